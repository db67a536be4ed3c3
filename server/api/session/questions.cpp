#include "api/session/questions.h"

#include "api/services/picking.h"
#include "api/view/view_description.h"

namespace voxcast {
namespace {

constexpr int kMaxUnanswered = 64;

Json replyToGet(const Scene& scene, const Json& document) {
    Json described = describeScene(scene);
    if (document.contains("viewer")) described["viewer"] = document["viewer"];
    return {{"view", std::move(described)}};
}

}  // namespace

void Questions::get(const Question& question) {
    // The revision is shared, since a copy of its `viewer` for each unanswered get would count against no
    // limit.
    answer("get", question,
           [this, revision = question.revision](const ResolvedViewPtr& view, const Done<Json>& done) {
               context_.renderer.describeScene(view, account_, [revision, done](Result<Scene> scene) {
                   done(attempt([&] { return replyToGet(scene.value(), documentOf(revision)); }));
               });
           });
}

void Questions::pick(const Question& question, std::array<int, 2> pixel) {
    answer("pick", question, [this, pixel](const ResolvedViewPtr& view, const Done<Json>& done) {
        const auto [width, height] = view->settings.size;
        if (pixel[0] >= width || pixel[1] >= height) {
            return done(
                Error(ErrorKind::BadRequest,
                      fmt::format("pixel: must lie within the view's size, {} by {}", width, height)));
        }
        pickValues(view, pixel, account_, context_.renderer, context_.volumes, done);
    });
}

void Questions::answer(const char* type, const Question& question, FindAnswer find) {
    if (unanswered_ == kMaxUnanswered) {
        fail(ErrorKind::Limit, "the limit is {} unanswered gets and picks a connection", kMaxUnanswered);
    }
    const Json heading = {{"type", type}, {"id", question.id}, {"pane", question.pane}};
    const auto sendReply = channel_.onThisThread<Result<Json>>([this, heading](Result<Json> reply) {
        --unanswered_;
        if (!reply.ok()) return channel_.sendError(heading.at("id"), reply.error());
        reply.value().update(heading);
        channel_.send(reply.value());
    });
    resolver_.resolve(documentOf(question.revision), question.id,
                      [this, sendReply, find = std::move(find)](const ResolvedViewPtr& view) {
                          ++unanswered_;
                          find(view, sendReply);
                      });
}

}  // namespace voxcast
