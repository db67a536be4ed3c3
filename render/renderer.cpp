#include "render/renderer.h"

#include <future>

#include "render/backend/make_backend.h"
#include "render/base/bytes.h"
#include "render/base/log.h"
#include "render/frame/frame_task.h"
#include "render/frame/image_queue.h"
#include "render/frame/pick_task.h"
#include "render/scene/scene_loader.h"

namespace voxcast {
namespace {

/// How often a frame is tried if it finds no memory for its tables and maps.
constexpr int kMostTries = 9;

/// A frame on its way from the request to the answer, over all its tries.
struct Drawing {
    FrameRequest request;
    Done<Frame> done;
    int failures = 0;
    int level = 0;
    ImageQueue::Room room;
};

/// Adds up the frames that were finished.
struct FrameTotals {
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<double> waitMs = 0;
    std::atomic<double> renderMs = 0;
    std::atomic<double> encodeMs = 0;

    void add(const Frame& frame) {
        ++frames;
        waitMs += frame.waitMs;
        renderMs += frame.renderMs;
        encodeMs += frame.encodeMs;
    }
};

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
          loader(*backend, cache, [this] { sumsPool.dropStalled(); }) {}

    void draw(const std::shared_ptr<Drawing>& drawing);
    void awaitRoom(const std::shared_ptr<Drawing>& drawing, std::unique_ptr<Task> task);
    void finish(const std::shared_ptr<Drawing>& drawing, Result<Frame> frame);

    std::shared_ptr<Backend> backend;
    ResourceCache cache;
    FrameTotals totals;
    SumsPool sumsPool{backend, cache};
    Encoders encoders{WorkerPool(std::min(cores(), 16U)), WorkerPool(std::clamp(cores() / 2, 1U, 8U))};
    int lanes;
    Scheduler scheduler;
    ImageQueue images;
    SceneLoader loader;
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

void Renderer::describeScene(std::shared_ptr<const ResolvedView> view, std::weak_ptr<Account> account,
                             Done<Scene> done) {
    parts_->loader.load({std::move(view), SceneRequest::Need::Looks, std::move(account)}, std::move(done));
}

void Renderer::Parts::draw(const std::shared_ptr<Drawing>& drawing) {
    const FrameRequest& request = drawing->request;
    const bool hurried = request.spec.quick && !request.spec.resting;
    SceneRequest wanted{.view = request.view,
                        .need = hurried ? SceneRequest::Need::Quick : SceneRequest::Need::Finest,
                        .account = request.account,
                        .cancelled = request.cancelled,
                        .progress = request.progress,
                        .failures = drawing->failures,
                        .failedLevel = drawing->level,
                        .shown = true};
    loader.load(std::move(wanted), [this, drawing](Result<Scene> scene) {
        if (!scene.ok()) return drawing->done(scene.error());
        drawing->level = scene.value().view->level;
        // A frame that waits for host memory has not stalled, so it keeps its sums from here on.
        sumsPool.resume(drawing->request.sums);
        const FrameServices services{backend->limits(), cache, sumsPool, encoders};
        awaitRoom(drawing,
                  makeFrameTask(std::move(scene.value()), drawing->request, services,
                                [this, drawing](Result<Frame> frame) { finish(drawing, std::move(frame)); }));
    });
}

void Renderer::Parts::awaitRoom(const std::shared_ptr<Drawing>& drawing, std::unique_ptr<Task> task) {
    // A short JPEG is drawn in one turn and encoded at once, so few of them are ever in memory.
    if (task->kind() == WorkKind::Short && drawing->request.spec.format == ImageFormat::Jpeg)
        return scheduler.submit(drawing->request.account, std::move(task));
    // A task that was cancelled meanwhile ends in its first turn, before it has allocated anything.
    images.submit(drawing->request,
                  [this, drawing,
                   held = std::make_shared<std::unique_ptr<Task>>(std::move(task))](ImageQueue::Room room) {
                      drawing->room = room;
                      scheduler.submit(drawing->request.account, std::move(*held));
                  });
}

void Renderer::Parts::finish(const std::shared_ptr<Drawing>& drawing, Result<Frame> frame) {
    images.release(std::exchange(drawing->room, {}));
    sumsPool.pause(drawing->request.sums);
    const bool outOfMemory = !frame.ok() && frame.error().kind() == ErrorKind::OutOfMemory;
    if (outOfMemory && ++drawing->failures < kMostTries) return draw(drawing);
    if (frame.ok()) totals.add(frame.value());
    drawing->done(std::move(frame));
}

void Renderer::render(FrameRequest request, Done<Frame> done) {
    parts_->draw(std::make_shared<Drawing>(Drawing{std::move(request), std::move(done)}));
}

void Renderer::pick(std::shared_ptr<const ResolvedView> view, std::array<int, 2> pixel,
                    std::shared_ptr<Account> account, Done<Picked> done) {
    SceneRequest request{std::move(view), SceneRequest::Need::Quick, account};
    parts_->loader.load(std::move(request), [&parts = *parts_, pixel, account = std::move(account),
                                             done = std::move(done)](Result<Scene> scene) {
        if (!scene.ok()) return done(scene.error());
        parts.scheduler.submit(
            account, makePickTask(std::move(scene.value()), {pixel[0], pixel[1]}, parts.cache, done));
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
