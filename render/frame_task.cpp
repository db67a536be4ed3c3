#include "render/frame_task.h"

#include <algorithm>
#include <cmath>

#include "render/encode/encode.h"
#include "render/job_builder.h"
#include "render/stopwatch.h"

namespace voxcast {
namespace {

void throwIfCancelled(const CancelFlag& cancelled) {
    if (cancelled && *cancelled) fail(ErrorKind::Cancelled, "the frame was cancelled");
}

class FrameTask final : public Task {
public:
    FrameTask(Scene scene, const FrameSpec& spec, CancelFlag cancelled, const FrameServices& services,
              Done<Frame> done)
        : scene_(std::move(scene)),
          cancelled_(std::move(cancelled)),
          services_(services),
          done_(std::move(done)),
          frame_{.spec = spec, .level = scene_.view->level},
          width_(spec.size[0]),
          height_(spec.size[1]),
          channels_(spec.format == ImageFormat::Png && scene_.view->settings.background.w < 1 ? 4 : 3),
          bandHeight_(chooseBandHeight()) {}

    [[nodiscard]] bool isLong() const override { return bandHeight_ < height_; }

    bool runSlice(Lane& lane) override {
        Result<bool> more = attempt([&] { return drawBand(lane); });
        if (more.ok() && more.value()) return true;
        // Before anyone hears of the frame, so that their next one can have the memory.
        prepared_.reset();
        scene_ = {};
        if (!more.ok()) {
            done_(more.error());
        } else if (image_) {
            encodeOffLane();
        } else {
            done_(std::move(frame_));
        }
        return false;
    }

private:
    [[nodiscard]] int chooseBandHeight() const {
        const ResolvedView& view = *scene_.view;
        const double stepsPerRow = std::ceil(view.diameter / view.stepLength) * view.settings.samples *
                                   static_cast<double>(view.layers.size()) * width_;
        const double rows = std::min(services_.limits.stepsPerJob / std::max(stepsPerRow, 1.0),
                                     static_cast<double>(kTargetBytes) / (width_ * channels_));
        return static_cast<int>(std::clamp<double>(rows, 1, height_));
    }

    /// Returns whether bands remain.
    bool drawBand(Lane& lane) {
        throwIfCancelled(cancelled_);
        const Stopwatch sinceStart;
        if (!prepared_) prepared_ = prepareJob(scene_, {width_, height_}, channels_, lane, services_.cache);
        const double preparingMs = sinceStart.milliseconds();

        kernels::Job& job = prepared_->job;
        job.rect = {0, nextRow_, width_, std::min(bandHeight_, height_ - nextRow_)};
        lane.cast(job);
        if (!encodeOnLane(lane)) {
            if (!image_) image_ = std::make_shared<Image>(width_, height_, channels_);
            lane.readPixels({image_->pixel(0, nextRow_), image_->rowBytes() * job.rect.height});
        }
        const double renderMs = preparingMs + lane.castMilliseconds();
        frame_.renderMs += renderMs;
        frame_.encodeMs += std::max(0.0, sinceStart.milliseconds() - renderMs);
        nextRow_ += job.rect.height;
        return nextRow_ < height_;
    }

    bool encodeOnLane(Lane& lane) {
        if (isLong() || frame_.spec.format != ImageFormat::Jpeg) return false;
        std::optional<EncodedImage> jpeg = lane.encodeJpeg(width_, height_, frame_.spec.quality);
        if (jpeg) frame_.image = std::move(*jpeg);
        return jpeg.has_value();
    }

    void encodeOffLane() {
        const bool jpeg = frame_.spec.format == ImageFormat::Jpeg;
        WorkerPool& pool = jpeg ? services_.jpegEncoders : services_.losslessEncoders;
        pool.post([frame = frame_, image = std::move(image_), cancelled = cancelled_,
                   done = std::move(done_)]() mutable {
            done(attempt([&] {
                throwIfCancelled(cancelled);
                const Stopwatch stopwatch;
                frame.image = encode(*image, frame.spec.format, frame.spec.quality);
                frame.encodeMs += stopwatch.milliseconds();
                return std::move(frame);
            }));
        });
    }

    Scene scene_;
    CancelFlag cancelled_;
    FrameServices services_;
    Done<Frame> done_;
    Frame frame_;
    int width_;
    int height_;
    int channels_;
    int bandHeight_;
    int nextRow_ = 0;
    std::optional<PreparedJob> prepared_;
    std::shared_ptr<Image> image_;
};

}  // namespace

std::unique_ptr<Task> makeFrameTask(Scene scene, const FrameSpec& spec, CancelFlag cancelled,
                                    const FrameServices& services, Done<Frame> done) {
    return std::make_unique<FrameTask>(std::move(scene), spec, std::move(cancelled), services,
                                       std::move(done));
}

}  // namespace voxcast
