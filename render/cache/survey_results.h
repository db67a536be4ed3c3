#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <stop_token>
#include <variant>

#include "render/cache/cache_key.h"
#include "render/look/complete_look.h"
#include "render/view/resolved_view.h"
#include "render/volume/survey.h"

namespace voxcast {

/// Remembers what the surveys of channels found. Every level and region of a channel, and every time point of
/// a series, thus gets the same default look, and the statistics need not read a file that is being loaded
/// anyway. A survey is always of the volume's surveyedLevel(). Thread-safe.
class SurveyResults {
public:
    struct Findings {
        SummaryPtr summary;
        /// These are kept only where they are the channel's whole statistics, and not one time point's.
        std::optional<ChannelStatistics> statistics;
    };
    using Key = CacheKey<Findings>;

    static Key keyOf(const Voxels& voxels);

    /// Has `read` hand over the voxels, and records what a survey of them finds.
    void conduct(const Voxels& voxels, const std::function<void(const RowSink& survey)>& read);

    /// Whether the voxels have not been surveyed, and a default look may come to depend on them.
    [[nodiscard]] bool lacks(const Voxels& voxels);

    /// The summary for the layer's look, or else the voxels that must be surveyed first.
    std::variant<SummaryPtr, Voxels> summaryFor(const ResolvedView& view, const ResolvedLayer& layer);
    /// Gives one for each of the view's layers, or nothing if any of them must be surveyed first.
    std::optional<std::vector<SummaryPtr>> summariesFor(const ResolvedView& view);

    /// Whether surveys that are done or under way give the statistics of every channel of that level.
    [[nodiscard]] bool covers(const VolumePtr& volume, int level);

    /// Waits for those surveys, and gives each channel's statistics. It gives none if the surveys do not
    /// cover the level, if one of them fails, or if `stop` is requested.
    std::vector<ChannelStatistics> awaitStatistics(const VolumePtr& volume, int level,
                                                   const std::stop_token& stop);

private:
    // These need the mutex.
    const Findings* recall(const Key& key);
    /// The time point whose summary decides the default look of `voxels`.
    Voxels decidingVoxels(const Voxels& voxels);

    std::mutex mutex_;
    /// When `recent_` is full it replaces `older_`, so what is no longer asked for is forgotten.
    std::map<Key, Findings> recent_;
    std::map<Key, Findings> older_;
    std::size_t recentBytes_ = 0;
    std::multiset<Key> underWay_;
    std::condition_variable_any surveyEnded_;
};

}  // namespace voxcast
