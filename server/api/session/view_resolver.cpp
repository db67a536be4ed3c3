#include "api/session/view_resolver.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "api/view/view_parser.h"

namespace voxcast {

View ViewResolver::parse(const Json& document) const {
    return parseView(document, defaultVolume_);
}

void ViewResolver::resolve(const Json& document, const Json& id, std::function<void(ResolvedViewPtr)> then) {
    View view = parse(document);
    if (ResolvedViewPtr resolved = volumes_.resolveNow(view)) return then(std::move(resolved));
    openAndResolve(std::move(view), id, std::move(then));
}

void ViewResolver::resolveAgain(const Json& document, const Json& id,
                                std::function<void(ResolvedViewPtr)> then) {
    openAndResolve(parse(document), id, std::move(then));
}

void ViewResolver::openAndResolve(View view, const Json& id, std::function<void(ResolvedViewPtr)> then) {
    setWaiting(true);
    auto finish = [this, id, then = std::move(then)](Result<ResolvedViewPtr> resolved) {
        setWaiting(false);
        resolved.ok() ? then(resolved.value()) : channel_.sendError(id, resolved.error());
        // Deferred work may itself start another wait, which holds back the rest again.
        for (auto& work : std::exchange(deferred_, {})) whenIdle(std::move(work));
    };
    volumes_.resolve(std::move(view), channel_.left(),
                     channel_.onThisThread<Result<ResolvedViewPtr>>(std::move(finish)));
}

void ViewResolver::whenIdle(std::function<void()> work) {
    if (!waiting_) return work();
    deferred_.push_back(std::move(work));
}

void ViewResolver::setWaiting(bool waiting) {
    waiting_ = waiting;
    channel_.socket().setPaused(waiting);
}

}  // namespace voxcast
