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
          tile_(chooseTileSize()) {}

    [[nodiscard]] bool isLong() const override { return tile_ != glm::ivec2(width_, height_); }

    bool runSlice(Lane& lane) override {
        Result<bool> more = attempt([&] { return drawTile(lane); });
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
    /// Whole rows or a part of one, so that a tile's pixels lie together in the image.
    [[nodiscard]] glm::ivec2 chooseTileSize() const {
        const double pixels = std::min(services_.limits.stepsPerJob / scene_.view->stepsPerPixel(),
                                       static_cast<double>(kTargetBytes) / channels_);
        return {std::clamp<double>(pixels, 1, width_), std::clamp<double>(pixels / width_, 1, height_)};
    }

    /// Returns whether tiles remain.
    bool drawTile(Lane& lane) {
        throwIfCancelled(cancelled_);
        const Stopwatch sinceStart;
        if (!prepared_) {
            prepared_ = prepareJob(scene_, {width_, height_}, channels_, lane, services_.cache);
            const bool encodeOnLane =
                !isLong() && frame_.spec.format == ImageFormat::Jpeg && lane.encodesJpeg();
            if (!encodeOnLane) image_ = std::make_shared<Image>(width_, height_, channels_);
        }
        const double preparingMs = sinceStart.milliseconds();

        kernels::PixelRect& rect = prepared_->job.rect;
        rect = {next_.x, next_.y, std::min(tile_.x, width_ - next_.x), std::min(tile_.y, height_ - next_.y)};
        lane.cast(prepared_->job);
        if (image_) {
            lane.readPixels({image_->pixel(rect.x, rect.y),
                             static_cast<std::size_t>(rect.width) * rect.height * channels_});
        } else {
            frame_.image = lane.encodeJpeg(width_, height_, frame_.spec.quality);
        }
        const double renderMs = preparingMs + lane.castMilliseconds();
        frame_.renderMs += renderMs;
        frame_.encodeMs += std::max(0.0, sinceStart.milliseconds() - renderMs);

        next_.x += rect.width;
        if (next_.x == width_) next_ = {0, next_.y + rect.height};
        return next_.y < height_;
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
    glm::ivec2 tile_;
    glm::ivec2 next_{0};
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
