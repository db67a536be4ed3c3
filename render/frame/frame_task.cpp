#include "render/frame/frame_task.h"

#include <cmath>

#include "render/base/cancellation.h"
#include "render/base/stopwatch.h"
#include "render/frame/frame_sampler.h"
#include "render/frame/tile_sizer.h"
#include "render/picking/hidden_annotations.h"
#include "render/view/ray_steps.h"

namespace voxcast {
namespace {

StepTime& stepTimeOf(Account& account, const ViewSettings& settings) {
    return account.stepTimes.at(static_cast<std::size_t>(settings.mode))
        .at(static_cast<std::size_t>(settings.lighting));
}

bool isSeeThrough(const ViewSettings& settings) {
    return settings.background.w < 1 || (settings.backgroundTop && settings.backgroundTop->w < 1);
}

kernels::PixelRect areaOf(const FrameSpec& spec) {
    const Strip rows = spec.rows.value_or(Strip{0, spec.size[1]});
    return {0, rows.first, spec.size[0], rows.count};
}

/// Takes a frame through its turns, and keeps account of their time. Tiling says which pixels come next,
/// FrameSampler adds up their samples where there are many, and FrameOutput makes the image.
class TiledFrame final : public FrameTask {
public:
    TiledFrame(Scene scene, FrameRequest request, const FrameServices& services, Done<Frame> done)
        : scene_(std::move(scene)),
          request_(std::move(request)),
          services_(services),
          done_(std::move(done)),
          frame_{.spec = request_.spec,
                 .level = view().finestLevel(),
                 .provisional = scene_.provisional,
                 .samples = request_.spec.samplesOf(view().settings)},
          hasAlpha_(frame_.spec.format == ImageFormat::Png && isSeeThrough(view().settings)),
          summed_(!frame_.spec.hasOneRay() && needsSums(view())),
          tiling_(areaOf(frame_.spec), view().meshes.empty() ? kMostTilePixels : kMostMeshPixels),
          limits_(scene_.bricks ? services.jobs.limits.forBricks() : services.jobs.limits),
          sizer_(limits_, stepsPerRay(view(), frame_.spec.hasOneRay()) * frame_.samples,
                 stepTimeOf(*request_.account, view().settings)) {
        if (sizesTiles()) tiling_.resize(sizer_.first(static_cast<double>(tiling_.pixelsInAll())));
    }

    [[nodiscard]] WorkKind kind() const override {
        if (frame_.spec.resting) return WorkKind::Resting;
        // OpenGL takes the whole GPU while it draws, and each lane that it draws on keeps a copy of the mesh.
        if (summed_ || !view().meshes.empty()) return WorkKind::Long;
        return tiling_.isOneTile() && sizesTiles() ? WorkKind::Short : WorkKind::Tiled;
    }

    bool runTurn(Lane& lane) override {
        frame_.waitMs += waiting_.milliseconds();
        Result<bool> more = attempt([&] { return drawTurn(lane); });
        waiting_ = {};
        if (more.ok() && more.value()) return true;

        // The memory is let go before anyone hears of the frame, so that their next frame can have it.
        if (more.ok() && prepared_->bricks && prepared_->bricks->isRough()) {
            frame_.provisional = true;
            frame_.level = prepared_->bricks->finestFound();
        }
        prepared_.reset();
        hidden_.letGo();
        scene_ = {};
        if (output_) output_->releaseCanvas();
        if (sampler_) sampler_->endFrame(more.ok());
        if (more.ok()) {
            std::move(*output_).deliver(std::move(frame_), request_.cancelled, services_.encoders,
                                        std::move(done_));
        } else {
            done_(more.error());
        }
        return false;
    }

    [[nodiscard]] const ResolvedView& view() const override { return *scene_.view; }

    [[nodiscard]] double turns() const override {
        const double steps = stepsPerRay(view(), frame_.spec.hasOneRay()) * frame_.samples;
        return steps * static_cast<double>(tiling_.pixelsInAll()) / services_.jobs.limits.firstSteps();
    }

    [[nodiscard]] Pause pause() const override { return prepared_ ? prepared_->pause() : hidden_.pause(); }

    [[nodiscard]] bool canBePutAside() const override {
        if (hidden_.isUnfinished() || isOutOfPatience()) return false;
        // Pixels that let go of their bricks before they have them all might never be finished.
        return !prepared_ || !prepared_->isUnfinished() || (!sampler_ && !prepared_->bricks->lacksBricks());
    }

    void putAside() override {
        if (prepared_ && prepared_->bricks) putAside_ = prepared_->bricks->takeProgress();
        prepared_.reset();
        scene_ = {scene_.view};
    }

    void takeUp(Scene scene) override { scene_ = std::move(scene); }

private:
    [[nodiscard]] kernels::Output pixelFormat() const {
        return hasAlpha_ ? kernels::Output::Rgba : kernels::Output::Rgb;
    }

    /// A tile that is summed, or that waits for bricks, is drawn in many short jobs, so it need not be small.
    [[nodiscard]] bool sizesTiles() const {
        return !summed_ && (!view().brickLevel || isHurried(frame_.spec));
    }

    /// Returns what JobSpec::hurried is for this frame.
    [[nodiscard]] std::shared_ptr<Account> hurried() const {
        return isHurried(frame_.spec) ? request_.account : nullptr;
    }

    [[nodiscard]] bool isOutOfPatience() const {
        return sinceStart_.milliseconds() > frame_.spec.sharpeningMilliseconds.value_or(HUGE_VAL);
    }

    void prepare(Lane& lane) {
        const FrameSpec& spec = frame_.spec;
        prepared_ = prepareJob(scene_,
                               {{spec.size[0], spec.size[1]},
                                pixelFormat(),
                                spec.quick,
                                spec.format == ImageFormat::Jpeg,
                                spec.paths,
                                hurried()},
                               lane, services_.jobs);
        scene_.workingRoom = nullptr;
        if (prepared_->bricks) prepared_->bricks->goOnFrom(std::exchange(putAside_, std::nullopt));
        if (prepared_->meshes)
            prepared_->meshes->keepIn(services_.sumsPool, tiling_.area().y + tiling_.area().height,
                                      !sizesTiles() && prepared_->bricks);
        if (output_) return;
        if (prepared_->lacksSurfaces && sizesTiles())
            tiling_.resize(sizer_.startSlowed(services_.jobs.limits.slowdownWithoutSurfaces));
        if (request_.measuresTextures && !scene_.layers.empty() && !prepared_->meshes && !prepared_->bricks)
            frame_.textureUse = lane.measureTextures(prepared_->job);
        if (summed_) sampler_.emplace(request_, view(), limits_, tiling_, services_.sumsPool, lane);
        output_.emplace(spec, scene_, hidden_.found(), hasAlpha_ ? 4 : 3, tiling_, services_.sumsPool, lane);
    }

    /// Returns whether there is more to draw.
    bool drawTurn(Lane& lane) {
        throwIfCancelled(request_.cancelled);
        const CancelScope scope([this] { return isSet(request_.cancelled); });
        const Stopwatch turn;
        const double queuedBefore = lane.queuedMilliseconds();
        // Books the time that the turn stood behind other lanes as waiting, and gives the rest.
        const auto endTurn = [&] {
            const double queued = lane.queuedMilliseconds() - queuedBefore;
            frame_.waitMs += queued;
            return turn.milliseconds() - queued;
        };
        if (hidden_.takeTurn(scene_, lane, services_.jobs, hurried())) {
            frame_.renderMs += endTurn();
            return true;
        }
        if (!prepared_) prepare(lane);
        if (sampler_ &&
            sampler_->addSamples(tiling_.tile(), frame_.renderMs + frame_.waitMs, *prepared_, lane)) {
            frame_.renderMs += endTurn();
            reportProgress(tiling_.pixelsBefore());
            return true;
        }

        const double preparingMs = turn.milliseconds();
        if (!castTile(lane)) {
            frame_.renderMs += endTurn();
            return true;
        }
        const double castMs = sampler_ ? lane.castMilliseconds() : prepared_->castMilliseconds(lane);
        const double renderMs = preparingMs + (sampler_ ? 0 : prepared_->meshesMs) + lane.castMilliseconds();
        frame_.renderMs += renderMs;
        frame_.encodeMs += std::max(0.0, endTurn() - renderMs);
        reportProgress(tiling_.pixelsBefore() + tiling_.tilePixels());
        return moveToNextTile(castMs);
    }

    /// Makes the present tile's pixels, or returns false if some still lack bricks.
    bool castTile(Lane& lane) {
        prepared_->job.rect = tiling_.tile();
        if (sampler_) {
            prepared_->job.output = pixelFormat();
            lane.develop(prepared_->job, sampler_->film(), output_->canvasOf(tiling_));
            frame_.samples = sampler_->film().samples;
            frame_.complete = frame_.samples == frame_.spec.samplesOf(view().settings);
        } else {
            // The frame is hurried only once it has had to wait, so that one which lacks nothing is finished.
            if (prepared_->bricks && prepared_->bricks->lacksBricks() && isOutOfPatience())
                prepared_->bricks->hurry(request_.account);
            if (!prepared_->cast(lane, output_->canvasOf(tiling_))) return false;
        }
        output_->collect(tiling_, lane);
        return true;
    }

    /// Returns false if that was the last tile.
    bool moveToNextTile(double castMs) {
        const bool last = tiling_.isAtLastTile();
        const auto pixels = static_cast<double>(tiling_.tilePixels());
        tiling_.moveOn();
        if (sizesTiles()) tiling_.resize(sizer_.next(pixels, castMs));
        return !last;
    }

    void reportProgress(std::size_t pixelsMade) const {
        // Nearly all of a summed frame's time goes into its samples.
        constexpr double kSampling = 0.9;
        if (!request_.drawn) return;
        const double made = static_cast<double>(pixelsMade) / static_cast<double>(tiling_.pixelsInAll());
        request_.drawn(sampler_ ? std::lerp(made, sampler_->fraction(), kSampling) : made);
    }

    Scene scene_;
    FrameRequest request_;
    FrameServices services_;
    Done<Frame> done_;
    Frame frame_;
    Stopwatch sinceStart_;
    Stopwatch waiting_;
    bool hasAlpha_;
    bool summed_;
    Tiling tiling_;
    BackendLimits limits_;
    TileSizer sizer_;
    HiddenAnnotations hidden_;
    /// These are made in the first turn, since they need a lane.
    std::optional<PreparedJob> prepared_;
    std::optional<FrameSampler> sampler_;
    std::optional<FrameOutput> output_;
    std::optional<BrickCaster::Progress> putAside_;
};

}  // namespace

std::unique_ptr<FrameTask> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                         Done<Frame> done) {
    return std::make_unique<TiledFrame>(std::move(scene), std::move(request), services, std::move(done));
}

}  // namespace voxcast
