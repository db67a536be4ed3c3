#include "render/cache/survey_results.h"

#include <utility>

#include "render/base/result.h"
#include "render/cache/texture_spec.h"
#include "render/volume/ct.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostRecent = 8192;

/// Whether a survey of one time point sees the very values that the volume's statistics describe.
bool surveysGiveStatistics(const Volume& volume) {
    return volume.header().timepoints == 1 && !volume.reader->resamples();
}

}  // namespace

SurveyResults::Key SurveyResults::keyOf(const Voxels& voxels) {
    return Key::of(voxels.time, voxels.channel, voxels.volume->version);
}

void SurveyResults::conduct(const Voxels& voxels, const std::function<void(Survey&)>& read) {
    Key key = keyOf(voxels);
    std::unique_lock lock(mutex_);
    const auto announced = underWay_.insert(key);
    lock.unlock();

    Result<Findings> findings = attempt([&] {
        const VolumeHeader& header = voxels.volume->header();
        Survey survey(header, header.levels[surveyedLevel(header)].size);
        read(survey);
        Findings found{summarise(survey)};
        if (surveysGiveStatistics(*voxels.volume)) found.statistics = survey.statistics();
        return found;
    });

    lock.lock();
    underWay_.erase(announced);
    surveyEnded_.notify_all();
    Findings& found = findings.value();
    if (recall(key)) return;
    if (recent_.size() >= kMostRecent) older_ = std::exchange(recent_, {});
    recent_.emplace(std::move(key), std::move(found));
}

const SurveyResults::Findings* SurveyResults::recall(const Key& key) {
    if (const auto found = recent_.find(key); found != recent_.end()) return &found->second;
    auto node = older_.extract(key);
    return node ? &recent_.insert(std::move(node)).position->second : nullptr;
}

Voxels SurveyResults::decidingVoxels(const Voxels& voxels) {
    Voxels deciding{voxels.volume, voxels.channel};
    // A simulation often starts from nothing, which says nothing about its later values.
    if (const Findings* first = recall(keyOf(deciding)); first && first->summary.constant)
        deciding.time = voxels.time;
    return deciding;
}

bool SurveyResults::lacks(const Voxels& voxels) {
    const std::lock_guard lock(mutex_);
    return decidingVoxels(voxels).time == voxels.time && !recall(keyOf(voxels));
}

std::variant<ValueSummary, Voxels> SurveyResults::summaryFor(const ResolvedLayer& layer) {
    // All the other defaults follow from a window, unless a preset must first find the volume's water.
    const bool needsWater = layer.look.usesHounsfieldUnits() && mayBeShiftedCt(layer.volume->header());
    if ((layer.look.window && !needsWater) || hasNumberedIds(layer)) return ValueSummary{};
    const std::lock_guard lock(mutex_);
    Voxels deciding = decidingVoxels(layer);
    if (const Findings* findings = recall(keyOf(deciding))) return findings->summary;
    return deciding;
}

bool SurveyResults::covers(const VolumePtr& volume, int level) {
    if (level != surveyedLevel(volume->header()) || !surveysGiveStatistics(*volume)) return false;
    const std::lock_guard lock(mutex_);
    for (int channel = 0; channel < volume->header().channels; ++channel) {
        const Key key = keyOf({volume, channel});
        if (!recall(key) && !underWay_.contains(key)) return false;
    }
    return true;
}

std::vector<ChannelStatistics> SurveyResults::awaitStatistics(const VolumePtr& volume, int level,
                                                              const std::stop_token& stop) {
    if (!covers(volume, level)) return {};
    std::vector<ChannelStatistics> channels;
    std::unique_lock lock(mutex_);
    for (int channel = 0; channel < volume->header().channels; ++channel) {
        const Key key = keyOf({volume, channel});
        surveyEnded_.wait(lock, stop, [&] { return recall(key) || !underWay_.contains(key); });
        const Findings* findings = recall(key);
        if (!findings) return {};
        channels.push_back(findings->statistics.value());
    }
    return channels;
}

}  // namespace voxcast
