#pragma once

#include <map>
#include <mutex>
#include <variant>

#include "render/cache/cache_key.h"
#include "render/look/value_summary.h"
#include "render/view/resolved_view.h"

namespace voxcast {

/// Remembers what default looks are made from, so that every level and region of a channel, and every time
/// of a series, gets the same one. Thread-safe.
class VolumeSummaries {
public:
    using Key = CacheKey<ValueSummary>;

    static Key keyOf(const Voxels& voxels);

    void record(const Voxels& voxels, const ValueSummary& summary);

    /// The summary for the layer's look, or else the voxels that must be surveyed first.
    std::variant<ValueSummary, Voxels> find(const ResolvedLayer& layer);

private:
    const ValueSummary* recall(const Key& key);

    std::mutex mutex_;
    /// When the first is full it replaces the second, so what is no longer asked for is forgotten.
    std::map<Key, ValueSummary> recent_;
    std::map<Key, ValueSummary> older_;
};

}  // namespace voxcast
