#include "api/session/session.h"

#include "api/errors/client_json.h"
#include "api/json/field.h"
#include "api/pacing/pacer.h"
#include "api/services/picking.h"
#include "api/session/greeting.h"
#include "api/session/pane.h"
#include "api/view/choices.h"
#include "api/view/view_description.h"
#include "api/view/view_parser.h"
#include "net/limits.h"

namespace voxcast {
namespace {

constexpr std::size_t kLongestName = 256;
constexpr int kMaxPendingQuestions = 64;

std::string paneNameOf(const Field& message) {
    const auto pane = message.member("pane");
    return pane ? pane->text(kLongestName) : "main";
}

Json idOf(const Field& message) {
    const auto id = message.member("id");
    if (!id) return nullptr;
    if (id->json().is_string()) return id->text(kLongestName);
    if (!id->json().is_number()) id->expected("a number or a string");
    return id->json();
}

/// A little-endian length, and the header itself. Written directly: it is on every frame's path.
std::string headerOf(const Frame& frame, std::int64_t number, const std::string& pane,
                     const Pane::PendingFrame& pending) {
    const auto [width, height] = frame.spec.size;
    const auto& rows = frame.spec.rows;
    std::string bytes = fmt::format(
        R"(    {{"type":"frame","frame":{},"id":{},"pane":{},"width":{},"height":{},{}"format":"{}","final":{},)"
        R"("level":{},"samples":{},"waitMs":{:.6f},"renderMs":{:.6f},"encodeMs":{:.6f}}})",
        number, toText(pending.revision->id), toText(pane), width, height,
        rows ? fmt::format(R"("region":[0,{},{},{}],)", rows->first, width, rows->count) : "",
        kImageFormats.nameOf(frame.spec.format), pending.plan.isFinal(frame), frame.level, frame.samples,
        frame.waitMs, frame.renderMs, frame.encodeMs);
    for (std::size_t i = 0; i < 4; ++i) bytes[i] = static_cast<char>((bytes.size() - 4) >> (8 * i));
    return bytes;
}

class Session final : public net::SocketHandler, public std::enable_shared_from_this<Session> {
public:
    Session(net::Socket& socket, std::string defaultVolume, const SessionContext& context)
        : socket_(socket),
          post_(socket.poster()),
          defaultVolume_(std::move(defaultVolume)),
          volumes_(context.volumes),
          renderer_(context.renderer),
          errors_(context.errors),
          views_(context.views),
          pacer_(renderer_.info().backend == "cpu" ? Machine::cpu() : Machine::gpu(),
                 static_cast<unsigned>(socket.now().time_since_epoch().count())) {
        send(greeting(renderer_.info(), context.limits, context.uploadBytes));
    }

    void onMessage(std::string_view text, bool isText) override {
        Json id;
        try {
            if (!isText) fail(ErrorKind::BadRequest, "messages must be JSON text, not binary");
            const Json json = parseClientJson(text, "the message", errors_);
            const Field message(json, ErrorKind::BadRequest, "the message");
            id = idOf(message);
            dispatch(message, id);
        } catch (...) {
            sendError(id, toError(std::current_exception()));
        }
    }

    void onTimer() override {
        wakeAt_.reset();
        startDueFrames();
    }

    void onClosed() override {
        closed_ = true;
        while (!panes_.empty()) closePane(std::string(panes_.begin()->first));
    }

private:
    void dispatch(const Field& message, const Json& id) {
        const Field type = message.required("type");
        if (type.json() == "view") return onView(message, id);
        if (type.json() == "ack") return onAck(message);
        if (type.json() == "get") return onGet(message, id);
        if (type.json() == "close") return onClose(message);
        if (type.json() == "pick") return onPick(message, id);
        type.expected(R"(one of "view", "ack", "get", "pick", "close")");
    }

    void onView(const Field& message, const Json& id) {
        message.allowOnly({"type", "id", "pane", "view", "replace"});
        const std::string name = paneNameOf(message);
        if (!panes_.contains(name) && panes_.size() == kMaxPanes) {
            fail(ErrorKind::Limit, "pane: the limit is {} panes a connection; close one first", kMaxPanes);
        }
        const auto replace = message.member("replace");
        changeView(name, {id, message.required("view").json(), replace && replace->boolean()});
    }

    void changeView(const std::string& name, ViewChange change) {
        Json document = change.appliedTo(documentOf(name));
        // Patches could otherwise grow it without end.
        if (change.patch.contains("viewer") &&
            toText(document.value("viewer", Json())).size() > net::kMaxMessageBytes) {
            fail(ErrorKind::Limit, "viewer: passes the limit of {} bytes", net::kMaxMessageBytes);
        }
        auto share = views_.shareFor(document);
        const auto revision =
            std::make_shared<Revision>(Revision{change.id, std::move(document), nullptr, std::move(share)});
        resolveThen(revision->document, revision->id,
                    [this, name, change = std::move(change), revision](ResolvedViewPtr view) {
                        revision->view = std::move(view);
                        Pane& pane = panes_.try_emplace(name, pacer_.planner(name)).first->second;
                        const bool otherVoxels = pane.accept(change, revision);
                        startDueFrames();
                        if (otherVoxels) renderer_.preloadSeries(*revision->view);
                    });
    }

    void onAck(const Field& message) {
        message.allowOnly({"type", "id", "pane", "frame"});
        pacer_.acknowledged(message.required("frame").integer(0, pacer_.lastSent()), socket_.now());
        startDueFrames();
    }

    /// Has `ask(view, done)` find the fields of a reply about the message's pane.
    void answerAboutPane(const Field& message, const Json& id,
                         std::function<void(ResolvedViewPtr, Done<Json>)> ask) {
        const std::string name = paneNameOf(message);
        if (pendingQuestions_ == kMaxPendingQuestions) {
            fail(ErrorKind::Limit, "the limit is {} unanswered gets and picks a connection",
                 kMaxPendingQuestions);
        }
        const Json heading = {{"type", message.required("type").json()}, {"id", id}, {"pane", name}};
        resolveThen(documentOf(name), id, [this, id, heading, ask = std::move(ask)](ResolvedViewPtr view) {
            ++pendingQuestions_;
            ask(std::move(view), onThisThread<Result<Json>>([this, id, heading](Result<Json> reply) {
                    --pendingQuestions_;
                    if (!reply.ok()) return sendError(id, reply.error());
                    reply.value().update(heading);
                    send(reply.value());
                }));
        });
    }

    void onGet(const Field& message, const Json& id) {
        message.allowOnly({"type", "id", "pane"});
        const auto pane = panes_.find(paneNameOf(message));
        // A copy of its `viewer` for each unanswered get would count against no limit.
        const RevisionPtr revision = pane == panes_.end() ? nullptr : pane->second.revision();
        answerAboutPane(message, id, [this, revision](ResolvedViewPtr view, const Done<Json>& done) {
            renderer_.describeScene(std::move(view), account_, [revision, done](Result<Scene> scene) {
                done(attempt([&] {
                    Json described = describeScene(scene.value());
                    if (revision && revision->document.contains("viewer"))
                        described["viewer"] = revision->document["viewer"];
                    return Json{{"view", std::move(described)}};
                }));
            });
        });
    }

    void onPick(const Field& message, const Json& id) {
        message.allowOnly({"type", "id", "pane", "pixel"});
        const auto sides = message.required("pixel").items(2, 2, "[x, y]");
        const std::array<int, 2> pixel{static_cast<int>(sides[0].number(0, kMaxImageSide)),
                                       static_cast<int>(sides[1].number(0, kMaxImageSide))};
        answerAboutPane(message, id, [this, pixel](const ResolvedViewPtr& view, Done<Json> done) {
            const auto [width, height] = view->settings.size;
            if (pixel[0] >= width || pixel[1] >= height) {
                return done(
                    Error(ErrorKind::BadRequest,
                          fmt::format("pixel: must lie within the view's size, {} by {}", width, height)));
            }
            pickValues(view, pixel, account_, renderer_, volumes_, std::move(done));
        });
    }

    void onClose(const Field& message) {
        message.allowOnly({"type", "id", "pane"});
        closePane(paneNameOf(message));
        startDueFrames();
    }

    /// Cancels its frame.
    void closePane(const std::string& name) {
        panes_.erase(name);
        pacer_.close(name);
    }

    [[nodiscard]] const Json& documentOf(const std::string& name) const {
        const auto pane = panes_.find(name);
        return pane == panes_.end() ? emptyView() : pane->second.document();
    }

    /// Where a volume must be opened first, later messages wait: they build on whether this one is taken.
    template <typename Then>
    void resolveThen(const Json& document, const Json& id, Then then) {
        View view = parseView(document, defaultVolume_);
        if (ResolvedViewPtr resolved = volumes_.resolveNow(view)) return then(std::move(resolved));
        setResolving(true);
        volumes_.resolve(std::move(view),
                         onThisThread<Result<ResolvedViewPtr>>(
                             [this, id, then = std::move(then)](Result<ResolvedViewPtr> resolved) {
                                 setResolving(false);
                                 resolved.ok() ? then(resolved.value()) : sendError(id, resolved.error());
                                 for (const auto& handleFailure : std::exchange(deferredFailures_, {}))
                                     handleFailure();
                             }));
    }

    void setResolving(bool resolving) {
        resolving_ = resolving;
        socket_.setPaused(resolving);
    }

    void startDueFrames() {
        const auto due =
            pacer_.startDueFrames(socket_.now(), [this](const std::string& name, const auto& plan) {
                startFrame(name, panes_.at(name).start(plan));
            });
        // Waking too soon costs less than setting the timer anew for every frame.
        if (due && (!wakeAt_ || *due < *wakeAt_)) socket_.wakeAt(wakeAt_.emplace(*due));
    }

    void startFrame(const std::string& name, const Pane::PendingFrame& pending) {
        const auto report = onThisThread<Json>([this](const Json& progress) { send(progress); });
        const auto progress = [report, name, id = pending.revision->id, cancelled = pending.cancelled](
                                  const std::string& volume, double fraction) {
            if (*cancelled) return;
            report({{"type", "progress"},
                    {"id", id},
                    {"pane", name},
                    {"volume", volume},
                    {"fraction", fraction}});
        };
        renderer_.render({pending.revision->view, pending.plan.spec, account_, pending.cancelled, progress,
                          nullptr, pending.sums},
                         onThisThread<Result<Frame>>([this, name, pending](Result<Frame> frame) {
                             frame.ok() ? onFrame(name, pending, std::move(frame.value()))
                                        : onFailure(name, pending, frame.error());
                         }));
    }

    Pane* paneAwaiting(const std::string& name, const Pane::PendingFrame& pending) {
        const auto pane = panes_.find(name);
        return pane != panes_.end() && pane->second.awaits(pending) ? &pane->second : nullptr;
    }

    void onFrame(const std::string& name, const Pane::PendingFrame& pending, Frame frame) {
        Pane* pane = paneAwaiting(name, pending);
        if (!pane) return;
        pane->succeeded(frame);
        std::string header = headerOf(frame, pacer_.finished(name, frame, socket_.now()), name, pending);
        socket_.sendBinary(std::move(header), std::move(frame.image));
        startDueFrames();
    }

    void onFailure(const std::string& name, const Pane::PendingFrame& pending, const Error& error) {
        // The message that is being resolved builds on the view that this may take back.
        if (resolving_) {
            deferredFailures_.emplace_back([this, name, pending, error] { onFailure(name, pending, error); });
            return;
        }
        Pane* pane = paneAwaiting(name, pending);
        if (!pane) return;
        const Pane::Failure failure = pane->failed();
        sendError(failure.id, error);
        try {
            if (failure.replay) changeView(name, *failure.replay);
        } catch (const Error& refusal) {
            sendError(failure.replay->id, refusal);
        }
        startDueFrames();
    }

    /// A callback for any thread, which has `work` run on this one unless the connection has closed.
    template <typename Argument, typename Work>
    std::function<void(Argument)> onThisThread(Work work) {
        return [weak = weak_from_this(), post = post_,
                work = std::make_shared<Work>(std::move(work))](Argument argument) {
            post([weak, work, argument = std::move(argument)]() mutable {
                const auto self = weak.lock();
                if (self && !self->closed_) (*work)(std::move(argument));
            });
        };
    }

    void send(const Json& message) { socket_.sendText(toText(message)); }

    void sendError(const Json& id, const Error& error) { socket_.sendText(errors_.message(id, error)); }

    net::Socket& socket_;
    net::Poster post_;
    std::string defaultVolume_;
    VolumeService& volumes_;
    Renderer& renderer_;
    ErrorReporter& errors_;
    const ViewAllowance& views_;
    std::shared_ptr<Account> account_ = std::make_shared<Account>();
    Pacer pacer_;
    std::map<std::string, Pane> panes_;
    std::optional<net::Clock::time_point> wakeAt_;
    bool resolving_ = false;
    std::vector<std::function<void()>> deferredFailures_;
    int pendingQuestions_ = 0;
    bool closed_ = false;
};

}  // namespace

std::shared_ptr<net::SocketHandler> startSession(net::Socket& socket, std::string defaultVolume,
                                                 const SessionContext& context) {
    return std::make_shared<Session>(socket, std::move(defaultVolume), context);
}

}  // namespace voxcast
