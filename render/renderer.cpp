#include "render/renderer.h"

#include <future>

#include "render/frame_task.h"
#include "render/log.h"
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

    std::unique_ptr<Backend> backend;
    ResourceCache cache;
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
    return parts_->cache.usedBytes();
}

void Renderer::loadScene(std::shared_ptr<const ResolvedView> view, LoadProgress progress, Done<Scene> done) {
    parts_->loader.load(std::move(view), std::move(progress), std::move(done));
}

void Renderer::render(FrameRequest request, Done<Frame> done) {
    loadScene(
        std::move(request.view), std::move(request.progress),
        [&parts = *parts_, spec = request.spec, account = std::move(request.account),
         cancelled = std::move(request.cancelled), done = std::move(done)](Result<Scene> scene) mutable {
            if (!scene.ok()) return done(scene.error());
            const FrameServices services{parts.backend->limits(), parts.cache, parts.jpegEncoders,
                                         parts.losslessEncoders};
            parts.scheduler.submit(std::move(account),
                                   makeFrameTask(std::move(scene.value()), spec, std::move(cancelled),
                                                 services, std::move(done)));
        });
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
