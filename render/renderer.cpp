#include "render/renderer.h"

#include <future>

#include "render/frame_task.h"
#include "render/log.h"
#include "render/pick_task.h"
#include "render/scene_loader.h"

namespace voxcast {
namespace {

unsigned cores() {
    return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

struct Renderer::Parts {
    explicit Parts(const BackendOptions& options)
        : backend(makeBackend(options)),
          cache(options.memory.value_or(backend->limits().memory)),
          lanes(options.lanes.value_or(backend->limits().lanes)),
          scheduler(*backend, lanes),
          loader(*backend, cache) {}

    std::shared_ptr<Backend> backend;
    ResourceCache cache;
    FrameTotals totals;
    AccumulationPool accumulations{backend, cache.budget() / 16};
    WorkerPool jpegEncoders{std::min(cores(), 16U)};
    WorkerPool losslessEncoders{std::clamp(cores() / 2, 1U, 8U)};
    int lanes;
    Scheduler scheduler;
    SceneLoader loader;
};

Renderer::Renderer(const BackendOptions& options) : parts_(std::make_unique<Parts>(options)) {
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
    return parts_->cache.usedBytes() + parts_->accumulations.usedBytes();
}

RendererStats Renderer::stats() const {
    const FrameTotals& totals = parts_->totals;
    return {.frames = totals.frames,
            .waitMs = totals.waitMs,
            .renderMs = totals.renderMs,
            .encodeMs = totals.encodeMs,
            .evictions = parts_->cache.evictions(),
            .residentBytes = residentBytes(),
            .budgetBytes = parts_->cache.budget(),
            .deviceBytes = parts_->backend->deviceBytes()};
}

void Renderer::loadScene(std::shared_ptr<const ResolvedView> view, LoadProgress progress, Done<Scene> done) {
    parts_->loader.load(std::move(view), std::move(progress), std::move(done));
}

void Renderer::render(FrameRequest request, Done<Frame> done) {
    auto view = std::move(request.view);
    auto progress = std::move(request.progress);
    loadScene(std::move(view), std::move(progress),
              [&parts = *parts_, request = std::move(request),
               done = std::move(done)](Result<Scene> scene) mutable {
                  if (!scene.ok()) return done(scene.error());
                  const FrameServices services{parts.backend->limits(), parts.cache,
                                               parts.accumulations,     parts.jpegEncoders,
                                               parts.losslessEncoders,  parts.totals};
                  std::shared_ptr<Account> account = std::move(request.account);
                  parts.scheduler.submit(
                      std::move(account),
                      makeFrameTask(std::move(scene.value()), std::move(request), services, std::move(done)));
              });
}

void Renderer::pick(std::shared_ptr<const ResolvedView> view, std::array<int, 2> pixel,
                    std::shared_ptr<Account> account, Done<Picked> done) {
    loadScene(
        std::move(view), nullptr,
        [&parts = *parts_, pixel, account = std::move(account), done = std::move(done)](Result<Scene> scene) {
            if (!scene.ok()) return done(scene.error());
            parts.scheduler.submit(
                account, makePickTask(std::move(scene.value()), {pixel[0], pixel[1]}, parts.cache, done));
        });
}

void Renderer::preloadSeries(const ResolvedView& view) {
    parts_->loader.preloadSeries(view);
}

std::shared_ptr<Convergence> startConvergence() {
    return std::make_shared<Convergence>();
}

void Renderer::stop() {
    parts_->loader.stop();
    parts_->scheduler.stop();
    parts_->jpegEncoders.stop();
    parts_->losslessEncoders.stop();
}

Frame renderAndWait(Renderer& renderer, FrameRequest request) {
    const auto promise = std::make_shared<std::promise<Result<Frame>>>();
    auto future = promise->get_future();
    renderer.render(std::move(request),
                    [promise](Result<Frame> frame) { promise->set_value(std::move(frame)); });
    return std::move(future.get().value());
}

}  // namespace voxcast
