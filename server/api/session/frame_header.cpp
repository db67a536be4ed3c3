#include "api/session/frame_header.h"

#include "api/view/choices.h"

namespace voxcast {

// The JSON is formatted directly, since this is on the path of every frame. The four spaces hold the length's
// place.
std::string frameHeader(const Frame& frame, std::int64_t number, const std::string& pane,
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

}  // namespace voxcast
