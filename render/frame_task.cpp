#include "render/frame_task.h"

#include <algorithm>
#include <cmath>

#include "render/encode/encode.h"
#include "render/stopwatch.h"
#include "render/tile_sampler.h"

namespace voxcast {
namespace {

/// More samples than this are summed in memory, so that no pixel holds a lane for long.
constexpr int kMostSamplesAtOnce = 16;
/// With fewer, a path-traced frame would look worse than the quick one that it replaces.
constexpr int kFewestSamplesShown = 4;
/// A tile whose sums are too small to count against the pool.
constexpr double kSmallTilePixels = 1 << 18;

void throwIfCancelled(const CancelFlag& cancelled) {
    if (cancelled && *cancelled) fail(ErrorKind::Cancelled, "the frame was cancelled");
}

class FrameTask final : public Task {
public:
    FrameTask(Scene scene, FrameRequest request, const FrameServices& services, Done<Frame> done)
        : scene_(std::move(scene)),
          request_(std::move(request)),
          services_(services),
          done_(std::move(done)),
          frame_{.spec = request_.spec, .level = scene_.view->level, .provisional = scene_.provisional},
          top_(frame_.spec.rows ? frame_.spec.rows->first : 0),
          size_(frame_.spec.size[0], frame_.spec.rows ? frame_.spec.rows->count : frame_.spec.size[1]),
          channels_(frame_.spec.format == ImageFormat::Png && scene_.view->settings.background.w < 1 ? 4 : 3),
          samples_(frame_.spec.quick ? 1 : scene_.view->settings.samples),
          summed_(!frame_.spec.quick && (isPathTraced(scene_.view->settings) ||
                                         samples_ > (scene_.view->meshes.empty() ? kMostSamplesAtOnce : 1))),
          jobPixels_(services.limits.stepsPerJob / scene_.view->stepsPerRay(frame_.spec.quick)),
          tile_(tileOf(summed_ ? kMostTilePixels : jobPixels_ / samples_)) {}

    [[nodiscard]] bool isLong() const override { return summed_ || tile_ != size_; }

    bool runSlice(Lane& lane) override {
        frame_.waitMs += waiting_.milliseconds();
        Result<bool> more = attempt([&] { return draw(lane); });
        waiting_ = {};
        if (more.ok() && more.value()) return true;
        // Before anyone hears of the frame, so that their next one can have the memory.
        prepared_.reset();
        scene_ = {};
        if (state_ && (!more.ok() || !frame_.spec.milliseconds || !wholeSums_)) state_->sums = nullptr;
        if (!more.ok()) {
            done_(more.error());
        } else if (image_) {
            encodeOffLane();
        } else {
            services_.totals.add(frame_);
            done_(std::move(frame_));
        }
        return false;
    }

private:
    /// Whole rows or a part of one, so that a tile's pixels lie together in the image.
    [[nodiscard]] glm::ivec2 tileOf(double pixels) const {
        pixels = std::min<double>(pixels, scene_.view->meshes.empty() ? kMostTilePixels : kMostMeshPixels);
        return {std::clamp<double>(pixels, 1, size_.x), std::clamp<double>(pixels / size_.x, 1, size_.y)};
    }

    [[nodiscard]] kernels::Output output() const {
        return channels_ == 4 ? kernels::Output::Rgba : kernels::Output::Rgb;
    }

    void start(Lane& lane) {
        prepared_ =
            prepareJob(scene_, {{frame_.spec.size[0], frame_.spec.size[1]}, output(), frame_.spec.quick},
                       lane, services_.cache);
        frame_.samples = samples_;
        if (summed_) findSums(lane);
        const bool encodeOnLane =
            tile_ == size_ && frame_.spec.format == ImageFormat::Jpeg && lane.encodesJpeg();
        if (!encodeOnLane) image_ = std::make_shared<Image>(size_.x, size_.y, channels_);
    }

    void findSums(Lane& lane) {
        state_ = request_.convergence && !frame_.spec.rows ? request_.convergence
                                                           : std::make_shared<Convergence>();
        const int earlier = state_->samples;
        if (!state_->sums) {
            *state_ = {};
            if (tile_ == size_)
                state_->sums = services_.accumulations.tryAllocate(std::size_t(size_.x) * size_.y, lane);
        }
        wholeSums_ = state_->sums != nullptr;
        if (wholeSums_) return;
        tile_ = tileOf(kSmallTilePixels);
        state_->sums = lane.allocate(sizeof(kernels::PixelSum) * tile_.x * tile_.y);
        if (frame_.spec.milliseconds)
            frame_.samples = std::min(samples_, std::max(kFewestSamplesShown, 2 * earlier));
    }

    /// Returns whether there is more to draw.
    bool draw(Lane& lane) {
        throwIfCancelled(request_.cancelled);
        const Stopwatch sinceStart;
        if (!prepared_) start(lane);
        const kernels::PixelRect rect{next_.x, top_ + next_.y, std::min(tile_.x, size_.x - next_.x),
                                      std::min(tile_.y, size_.y - next_.y)};
        if (summed_ && addSamples(rect, lane)) {
            frame_.renderMs += sinceStart.milliseconds();
            report(rect, static_cast<double>(state_->samples) / frame_.samples);
            return true;
        }

        const double preparingMs = sinceStart.milliseconds();
        if (summed_) {
            sampler_->resolve(*prepared_, output(), lane);
            sampler_.reset();
        } else {
            prepared_->job.rect = rect;
            prepared_->cast(lane);
        }
        if (image_) {
            lane.readPixels({image_->pixel(next_.x, next_.y),
                             static_cast<std::size_t>(rect.width) * rect.height * channels_});
        } else {
            frame_.image = lane.encodeJpeg(size_.x, size_.y, frame_.spec.quality);
        }
        const double renderMs = preparingMs + lane.castMilliseconds();
        frame_.renderMs += renderMs;
        frame_.encodeMs += std::max(0.0, sinceStart.milliseconds() - renderMs);
        frame_.complete = frame_.samples == samples_;
        report(rect, 1);

        next_.x += rect.width;
        if (next_.x == size_.x) next_ = {0, next_.y + rect.height};
        return next_.y < size_.y;
    }

    /// Returns false, having drawn nothing, once the tile has enough.
    bool addSamples(const kernels::PixelRect& rect, Lane& lane) {
        if (!sampler_) {
            // The last tile's time says little about this one's.
            if (!wholeSums_) *state_ = {state_->sums};
            sampler_.emplace(rect, *state_, jobPixels_, services_.limits);
            samplesBefore_ = state_->samples;
        }
        const auto& allowed = frame_.spec.milliseconds;
        if (wholeSums_ && allowed && frame_.renderMs >= *allowed && sampler_->betweenPasses()) {
            frame_.samples =
                std::min(samples_, std::max({kFewestSamplesShown, samplesBefore_ + 1, state_->samples}));
        }
        if (state_->samples >= frame_.samples) return false;
        sampler_->drawSlice(*prepared_, frame_.samples, lane);
        return true;
    }

    void report(const kernels::PixelRect& rect, double share) const {
        if (!request_.drawn) return;
        const double before = static_cast<double>(next_.y) * size_.x + rect.x;
        request_.drawn((before + share * rect.width * rect.height) / size_.x / size_.y);
    }

    void encodeOffLane() {
        const bool jpeg = frame_.spec.format == ImageFormat::Jpeg;
        WorkerPool& pool = jpeg ? services_.jpegEncoders : services_.losslessEncoders;
        pool.post([frame = frame_, image = std::move(image_), cancelled = request_.cancelled,
                   done = std::move(done_), &totals = services_.totals]() mutable {
            done(attempt([&] {
                throwIfCancelled(cancelled);
                const Stopwatch stopwatch;
                frame.image = encode(*image, frame.spec.format, frame.spec.quality);
                frame.encodeMs += stopwatch.milliseconds();
                totals.add(frame);
                return std::move(frame);
            }));
        });
    }

    Scene scene_;
    FrameRequest request_;
    FrameServices services_;
    Done<Frame> done_;
    Frame frame_;
    Stopwatch waiting_;
    /// The first row and the size of what is drawn.
    int top_;
    glm::ivec2 size_;
    int channels_;
    int samples_;
    bool summed_;
    /// How many rays one job may cast.
    double jobPixels_;
    glm::ivec2 tile_;
    glm::ivec2 next_{0};
    std::optional<PreparedJob> prepared_;
    std::shared_ptr<Image> image_;

    std::shared_ptr<Convergence> state_;
    /// Whether the sums are the whole picture's, and so can serve the next frame.
    bool wholeSums_ = false;
    std::optional<TileSampler> sampler_;
    int samplesBefore_ = 0;
};

}  // namespace

std::unique_ptr<Task> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                    Done<Frame> done) {
    return std::make_unique<FrameTask>(std::move(scene), std::move(request), services, std::move(done));
}

}  // namespace voxcast
