#include "render/frame/frame_task.h"

#include <algorithm>
#include <cmath>

#include "render/base/stopwatch.h"
#include "render/frame/tile_sampler.h"
#include "render/frame/tile_sizer.h"
#include "render/image/encode/encode.h"

namespace voxcast {
namespace {

/// More samples than this, or steps than the next, are summed in memory, so that no pixel holds a lane for
/// long.
constexpr int kMostSamplesAtOnce = 16;
constexpr double kMostStepsAtOnce = 1 << 16;
/// With fewer, a path-traced frame would look worse than the quick one that it replaces.
constexpr int kFewestSamplesShown = 4;
/// A tile whose sums are too small to count against the pool.
constexpr double kSmallTilePixels = 1 << 18;

void throwIfCancelled(const CancelFlag& cancelled) {
    if (cancelled && *cancelled) fail(ErrorKind::Cancelled, "the frame was cancelled");
}

bool needsSums(const ResolvedView& view) {
    const int samples = view.settings.samples;
    if (isPathTraced(view.settings)) return true;
    return samples > 1 && (!view.meshes.empty() || samples > kMostSamplesAtOnce ||
                           samples * view.stepsPerRay(false) > kMostStepsAtOnce);
}

std::atomic<float>& stepTimeOf(Account& account, const ViewSettings& settings) {
    return account.millisecondsPerStep.at(static_cast<std::size_t>(settings.mode))
        .at(static_cast<std::size_t>(settings.lighting));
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
          summed_(!frame_.spec.quick && needsSums(*scene_.view)),
          stepsPerRay_(scene_.view->stepsPerRay(frame_.spec.quick)),
          sizer_(services.limits, stepsPerRay_ * samples_,
                 stepTimeOf(*request_.account, scene_.view->settings)),
          tile_(tileOf(summed_ ? kMostTilePixels : sizer_.first(static_cast<double>(pixelCount())))) {}

    [[nodiscard]] WorkKind kind() const override {
        if (frame_.spec.resting) return WorkKind::Resting;
        // OpenGL takes the whole GPU while it draws, and each lane that it draws on keeps a copy of the mesh.
        return summed_ || tile_ != size_ || !scene_.view->meshes.empty() ? WorkKind::Long : WorkKind::Short;
    }

    bool runTurn(Lane& lane) override {
        frame_.waitMs += waiting_.milliseconds();
        Result<bool> more = attempt([&] { return draw(lane); });
        waiting_ = {};
        if (more.ok() && more.value()) return true;
        // Before anyone hears of the frame, so that their next one can have the memory.
        prepared_.reset();
        canvas_ = nullptr;
        scene_ = {};
        if (state_ && !(more.ok() && sumsGoOn())) state_->sums = nullptr;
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
    [[nodiscard]] std::size_t pixelCount() const { return static_cast<std::size_t>(size_.x) * size_.y; }

    /// Whole rows or a part of one, so that a tile's pixels lie together in the image.
    [[nodiscard]] glm::ivec2 tileOf(double pixels) const {
        pixels = std::min<double>(pixels, scene_.view->meshes.empty() ? kMostTilePixels : kMostMeshPixels);
        return {std::clamp<double>(pixels, 1, size_.x), std::clamp<double>(pixels / size_.x, 1, size_.y)};
    }

    [[nodiscard]] kernels::Output output() const {
        return channels_ == 4 ? kernels::Output::Rgba : kernels::Output::Rgb;
    }

    /// Whether a later frame will want this one's sums.
    [[nodiscard]] bool sumsGoOn() const {
        if (sums_ == SumsOf::ConvergedPicture) return top_ + size_.y < frame_.spec.size[1];
        return sums_ == SumsOf::Frame && frame_.spec.milliseconds;
    }

    void start(Lane& lane) {
        const JobSpec spec{{frame_.spec.size[0], frame_.spec.size[1]},
                           output(),
                           frame_.spec.quick,
                           frame_.spec.format == ImageFormat::Jpeg};
        prepared_ = prepareJob(scene_, spec, lane, services_.cache);
        frame_.samples = samples_;
        if (request_.measuresTextures && !scene_.layers.empty() && !prepared_->meshes)
            frame_.textureUse = lane.measureTextures(prepared_->job);
        if (summed_) findSums(lane);
        if (frame_.spec.format == ImageFormat::Jpeg && lane.encodesJpeg() &&
            pixelCount() <= kMostTilePixels) {
            if (tile_ == size_) return;
            // It only saves time, so it is not worth an eviction.
            const std::size_t bytes = pixelCount() * channels_;
            if (services_.cache.usedBytes() + bytes <= services_.cache.budget())
                canvas_ = services_.sumsPool.tryAllocate(bytes, lane);
            if (canvas_) return;
        }
        image_ = std::make_shared<Image>(size_.x, size_.y, channels_);
    }

    void findSums(Lane& lane) {
        state_ = request_.sums;
        if (frame_.spec.rows && state_ && state_->sums && state_->samples >= samples_) {
            sums_ = SumsOf::ConvergedPicture;
            return;
        }
        if (!state_ || frame_.spec.rows) state_ = std::make_shared<Sums>();
        const int earlier = state_->samples;
        if (!state_->sums) {
            *state_ = {};
            if (tile_ == size_)
                state_->sums = services_.sumsPool.tryAllocate(pixelCount() * sizeof(kernels::PixelSum), lane);
        }
        sums_ = state_->sums ? SumsOf::Frame : SumsOf::Tile;
        if (state_->sums) return;
        tile_ = tileOf(kSmallTilePixels);
        state_->sums = lane.allocate(sizeof(kernels::PixelSum) * tile_.x * tile_.y);
        if (frame_.spec.milliseconds)
            frame_.samples = std::min(samples_, std::max(kFewestSamplesShown, 2 * earlier));
    }

    /// Returns whether there is more to draw.
    bool draw(Lane& lane) {
        throwIfCancelled(request_.cancelled);
        const Stopwatch sinceStart;
        const double queuedBefore = lane.queuedMilliseconds();
        const auto ownTime = [&] {
            const double queued = lane.queuedMilliseconds() - queuedBefore;
            frame_.waitMs += queued;
            return sinceStart.milliseconds() - queued;
        };
        if (!prepared_) start(lane);
        const kernels::PixelRect rect{next_.x, top_ + next_.y, std::min(tile_.x, size_.x - next_.x),
                                      next_.x > 0 ? 1 : std::min(tile_.y, size_.y - next_.y)};
        if (summed_ && addSamples(rect, lane)) {
            frame_.renderMs += ownTime();
            report(rect, static_cast<double>(state_->samples) / frame_.samples);
            return true;
        }

        const double preparingMs = sinceStart.milliseconds();
        const bool last = next_ + glm::ivec2(rect.width, rect.height) == size_;
        const double meshesMs = castPixels(rect, lane);
        if (image_) {
            lane.readPixels({image_->pixel(next_.x, next_.y),
                             static_cast<std::size_t>(rect.width) * rect.height * channels_});
        } else if (last) {
            frame_.image = lane.encodeJpeg(canvasAt({0, 0}), size_.x, size_.y, frame_.spec.quality);
        } else {
            lane.wait();
        }
        const double renderMs = preparingMs + meshesMs + lane.castMilliseconds();
        frame_.renderMs += renderMs;
        frame_.encodeMs += std::max(0.0, ownTime() - renderMs);
        frame_.complete = frame_.samples == samples_;
        report(rect, 1);

        if (!summed_)
            tile_ =
                tileOf(sizer_.next(static_cast<double>(rect.width) * rect.height, lane.castMilliseconds()));
        next_.x += rect.width;
        if (next_.x == size_.x) next_ = {0, next_.y + rect.height};
        return !last;
    }

    /// Returns how long its meshes took.
    double castPixels(const kernels::PixelRect& rect, Lane& lane) {
        prepared_->job.rect = rect;
        if (summed_) {
            const std::size_t rowsAbove = sums_ == SumsOf::ConvergedPicture ? rect.y : 0;
            showSums(prepared_->job, *state_, rowsAbove * size_.x, output());
            sampler_.reset();
        }
        return prepared_->cast(lane, canvasAt(next_));
    }

    [[nodiscard]] std::uint8_t* canvasAt(glm::ivec2 pixel) const {
        if (!canvas_) return nullptr;
        return static_cast<std::uint8_t*>(canvas_->data()) +
               (static_cast<std::size_t>(pixel.y) * size_.x + pixel.x) * channels_;
    }

    /// Returns false, having drawn nothing, once the tile has enough.
    bool addSamples(const kernels::PixelRect& rect, Lane& lane) {
        if (!sampler_) {
            // The last tile's time says little about this one's.
            if (sums_ == SumsOf::Tile) *state_ = {state_->sums};
            sampler_.emplace(rect, *state_, services_.limits.firstSteps() / stepsPerRay_, services_.limits);
            samplesBefore_ = state_->samples;
        }
        const auto& allowed = frame_.spec.milliseconds;
        if (sums_ == SumsOf::Frame && allowed && frame_.renderMs + frame_.waitMs >= *allowed &&
            sampler_->betweenPasses()) {
            frame_.samples =
                std::min(samples_, std::max({kFewestSamplesShown, samplesBefore_ + 1, state_->samples}));
        }
        if (state_->samples >= frame_.samples) return false;
        sampler_->drawTurn(*prepared_, frame_.samples, lane);
        return true;
    }

    void report(const kernels::PixelRect& rect, double share) const {
        if (!request_.drawn) return;
        const double before = static_cast<double>(next_.y) * size_.x + rect.x;
        request_.drawn((before + share * rect.width * rect.height) / size_.x / size_.y);
    }

    void encodeOffLane() {
        const bool prompt = frame_.spec.quick || frame_.spec.format == ImageFormat::Jpeg;
        WorkerPool& pool = prompt ? services_.jpegEncoders : services_.losslessEncoders;
        pool.post([frame = frame_, image = std::move(image_), cancelled = request_.cancelled,
                   done = std::move(done_), &totals = services_.totals, posted = Stopwatch()]() mutable {
            done(attempt([&] {
                throwIfCancelled(cancelled);
                frame.waitMs += posted.milliseconds();
                const Stopwatch stopwatch;
                frame.image = encode(*image, frame.spec.format, frame.spec.quality);
                frame.encodeMs += stopwatch.milliseconds();
                totals.add(frame);
                return std::move(frame);
            }));
        });
    }

    /// What the sums cover. Only those of a whole frame can serve the next.
    enum class SumsOf { Tile, Frame, ConvergedPicture };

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
    double stepsPerRay_;
    TileSizer sizer_;
    glm::ivec2 tile_;
    glm::ivec2 next_{0};
    std::optional<PreparedJob> prepared_;
    /// Where slices are put together: in the back end's memory if a lane is to encode them.
    std::shared_ptr<Buffer> canvas_;
    std::shared_ptr<Image> image_;

    std::shared_ptr<Sums> state_;
    SumsOf sums_ = SumsOf::Tile;
    std::optional<TileSampler> sampler_;
    int samplesBefore_ = 0;
};

}  // namespace

std::unique_ptr<Task> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                    Done<Frame> done) {
    return std::make_unique<FrameTask>(std::move(scene), std::move(request), services, std::move(done));
}

}  // namespace voxcast
