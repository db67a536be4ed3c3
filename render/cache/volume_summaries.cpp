#include "render/cache/volume_summaries.h"

#include <utility>

#include "render/cache/texture_spec.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostRecent = 8192;

}  // namespace

VolumeSummaries::Key VolumeSummaries::keyOf(const Voxels& voxels) {
    return Key::of(voxels.time, voxels.channel, voxels.volume->version);
}

void VolumeSummaries::record(const Voxels& voxels, const ValueSummary& summary) {
    Key key = keyOf(voxels);
    const std::lock_guard lock(mutex_);
    if (recall(key)) return;
    if (recent_.size() >= kMostRecent) older_ = std::exchange(recent_, {});
    recent_.emplace(std::move(key), summary);
}

const ValueSummary* VolumeSummaries::recall(const Key& key) {
    if (const auto found = recent_.find(key); found != recent_.end()) return &found->second;
    auto node = older_.extract(key);
    return node ? &recent_.insert(std::move(node)).position->second : nullptr;
}

std::variant<ValueSummary, Voxels> VolumeSummaries::find(const ResolvedLayer& layer) {
    // All the other defaults follow from a window.
    if (layer.look.window || hasNumberedIds(layer)) return ValueSummary{};
    Voxels surveyed{layer.volume, layer.channel};
    const Key firstKey = keyOf(surveyed);
    const std::lock_guard lock(mutex_);
    const ValueSummary* summary = recall(firstKey);
    // A simulation often starts from nothing, which says nothing about its later values.
    if (summary && summary->constant) {
        surveyed.time = layer.time;
        summary = recall(keyOf(surveyed));
    }
    if (summary) return *summary;
    return surveyed;
}

}  // namespace voxcast
