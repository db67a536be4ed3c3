#include "render/renderer.h"

#include <future>

#include "render/backend/make_backend.h"
#include "render/base/bytes.h"
#include "render/base/log.h"
#include "render/frame/frame_director.h"
#include "render/picking/pick_task.h"

namespace voxcast {
namespace {

unsigned cores() {
    return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

struct Renderer::Parts {
    Parts(const BackendOptions& options, std::shared_ptr<Backend> chosen, std::size_t imageBytes)
        : backend(std::move(chosen)),
          cache(options.memory.value_or(backend->limits().memory), [this] { scheduler.tidyLanes(); }),
          lanes(options.lanes.value_or(backend->limits().lanes)),
          scheduler(*backend, lanes, [this] { loader.noteLeasesEnded(); }),
          images(imageBytes),
          bricks(*backend, cache.budget(), options.slowestBrick),
          loader(*backend, cache, [this] { reclaim(); }) {}

    /// Frees what the cache cannot evict.
    void reclaim() {
        sumsPool.dropStalled();
        if (const auto pool = BrickPool::findIn(cache)) pool->shrink();
    }

    std::shared_ptr<Backend> backend;
    ResourceCache cache;
    SumsPool sumsPool{backend, cache};
    Encoders encoders{WorkerPool(std::min(cores(), 16U)), WorkerPool(std::clamp(cores() / 2, 1U, 8U))};
    int lanes;
    Scheduler scheduler;
    ImageQueue images;
    BrickLoader bricks;
    SceneLoader loader;
    JobServices jobs{backend->limits(), cache, bricks};
    FrameDirector director{{jobs, sumsPool, encoders}, loader, images, scheduler};
};

Renderer::Renderer(const BackendOptions& options, std::size_t imageBytes)
    : Renderer(options, makeBackend(options), imageBytes) {}

Renderer::Renderer(const BackendOptions& options, std::shared_ptr<Backend> backend, std::size_t imageBytes)
    : parts_(std::make_unique<Parts>(options, std::move(backend), imageBytes)) {
    log::info("backend {}, target {}, encoder {} ({}; {} lanes; memory budget {})", info().backend,
              info().target, info().encoder, info().device, parts_->lanes,
              describeBytes(parts_->cache.budget()));
}

Renderer::~Renderer() {
    stop();
}

const BackendInfo& Renderer::info() const {
    return parts_->backend->info();
}

std::size_t Renderer::residentBytes() const {
    return parts_->cache.usedBytes();
}

std::size_t Renderer::budgetBytes() const {
    return parts_->cache.budget();
}

RendererStats Renderer::stats() const {
    const FrameTotals& totals = parts_->director.totals();
    return {.frames = totals.frames,
            .waitMs = totals.waitMs,
            .renderMs = totals.renderMs,
            .encodeMs = totals.encodeMs,
            .evictions = parts_->cache.evictions(),
            .bricksRead = parts_->bricks.bricksRead(),
            .residentBytes = residentBytes(),
            .budgetBytes = parts_->cache.budget(),
            .deviceBytes = parts_->backend->deviceBytes()};
}

void Renderer::describeScene(std::shared_ptr<const ResolvedView> view, std::weak_ptr<Account> account,
                             Done<Scene> done) {
    parts_->loader.load({std::move(view), SceneRequest::Need::Looks, std::move(account)}, std::move(done));
}

void Renderer::render(FrameRequest request, Done<Frame> done) {
    parts_->director.draw(std::move(request), std::move(done));
}

void Renderer::pick(std::shared_ptr<const ResolvedView> view, std::array<int, 2> pixel,
                    std::shared_ptr<Account> account, const CancelFlag& cancelled, Done<Picked> done) {
    SceneRequest request{std::move(view), SceneRequest::Need::Quick, account, cancelled};
    request.brief = true;
    parts_->loader.load(std::move(request), [&parts = *parts_, pixel, cancelled, account = std::move(account),
                                             done = std::move(done)](Result<Scene> scene) {
        if (!scene.ok()) return done(scene.error());
        parts.scheduler.submit(account, makePickTask(std::move(scene.value()), {pixel[0], pixel[1]},
                                                     parts.jobs, cancelled, done));
    });
}

void Renderer::preloadSeries(const ResolvedView& view) {
    parts_->loader.preloadSeries(view);
}

void Renderer::offerMesh(LoadedMesh mesh) {
    parts_->loader.offer(std::move(mesh));
}

SurveyResults& Renderer::surveyResults() {
    return parts_->loader.surveyResults();
}

void Renderer::stop() {
    parts_->loader.stop();
    parts_->images.stop();
    parts_->scheduler.stop();
    parts_->bricks.stop();
    parts_->encoders.prompt.stop();
    parts_->encoders.lossless.stop();
}

Frame renderAndWait(Renderer& renderer, FrameRequest request) {
    const auto promise = std::make_shared<std::promise<Result<Frame>>>();
    auto future = promise->get_future();
    renderer.render(std::move(request),
                    [promise](Result<Frame> frame) { promise->set_value(std::move(frame)); });
    return std::move(future.get().value());
}

}  // namespace voxcast
