#include "formats/reader/format.h"

#include <algorithm>

#include "formats/io/byte_stream.h"
#include "formats/io/text.h"

namespace voxcast {

std::string decodedHead(const InputFile& file, std::size_t count) {
    if (!startsLikeGzip(file.head(3))) return file.head(count);
    std::string bytes(count, '\0');
    bytes.resize(gzipStream(file, 0)->read(std::as_writable_bytes(std::span(bytes))));
    return bytes;
}

Member memberOf(const Source& source, const std::string& key, const std::string& name) {
    return {key, key.empty() ? "" : fmt::format("{} ({})", source.path().filename().native(), name)};
}

void refuseKey(const Source& source, const std::string& key, const std::vector<Member>& members) {
    constexpr std::size_t kMostShown = 20;
    std::string choices;
    for (std::size_t i = 0; i < members.size() && i <= kMostShown; ++i) {
        if (members[i].key.empty()) continue;
        choices += choices.empty() ? "; its keys are " : ", ";
        choices += i < kMostShown ? "::" + members[i].key : "...";
    }
    if (key.empty()) source.fail(ErrorKind::NotFound, "holds {} volumes{}", members.size(), choices);
    source.fail(ErrorKind::NotFound, "holds no volume with the key {}{}", text::excerpt(key), choices);
}

int checkedChannels(const Source& source, std::int64_t count) {
    if (count > kMostChannels)
        source.fail(ErrorKind::Unsupported, "has {} channels; the limit is {}", count, kMostChannels);
    return static_cast<int>(count);
}

void checkRegion(const Source& source, const VolumeHeader& header, const Region& region) {
    bool valid = region.level >= 0 && region.level < std::ssize(header.levels) && region.time >= 0 &&
                 region.time < header.timepoints && region.channel >= 0 && region.channel < header.channels;
    for (std::size_t axis = 0; valid && axis < 3; ++axis) {
        const std::int64_t origin = region.box.origin[axis];
        const std::int64_t size = region.box.size[axis];
        valid = origin >= 0 && size > 0 && size <= header.levels[region.level].size[axis] - origin;
    }
    if (!valid) source.fail(ErrorKind::BadRequest, "has no such level, time, channel or box");
}

std::vector<ChannelLabel> colorChannelLabels(std::size_t channels) {
    std::vector<ChannelLabel> labels = {{"red", glm::dvec3(1, 0, 0)},
                                        {"green", glm::dvec3(0, 1, 0)},
                                        {"blue", glm::dvec3(0, 0, 1)},
                                        {"alpha", std::nullopt}};
    labels.resize(std::min(channels, labels.size()));
    return labels;
}

}  // namespace voxcast
