#include "formats/reader/format.h"

#include <algorithm>
#include <array>

#include "formats/io/byte_stream.h"
#include "formats/io/text.h"

namespace voxcast {

Format nrrdFormat();
Format niftiFormat();
Format metaImageFormat();
Format mrcFormat();
Format vtkFormat();
Format vtiFormat();
Format npyFormat();
Format zarrFormat();
Format dicomFormat();
Format tiffFormat();
Format imageFolderFormat();
Format meshFormat();
Format rawFormat();

namespace {

/// Raw comes last: it takes whatever the user names and no other format knows.
const std::array kFormats = {zarrFormat(), dicomFormat(),       nrrdFormat(),      niftiFormat(),
                             tiffFormat(), imageFolderFormat(), metaImageFormat(), mrcFormat(),
                             vtkFormat(),  vtiFormat(),         npyFormat(),       meshFormat(),
                             rawFormat()};

struct Match {
    Format format;
    Contents contents;
};

Candidate examine(const Source& source, const RawOptions& raw, bool named) {
    constexpr std::size_t kHeadBytes = 1024;
    Candidate candidate{.source = source, .raw = raw, .named = named};
    // Checking the bounds costs a system call for each part of the path, and InputFile does it for a file.
    std::error_code missing;
    candidate.folder =
        std::filesystem::is_directory(source.path(), missing) && source.kind() == Source::Kind::Folder;
    if (candidate.folder) {
        candidate.entries = source.entries();
        return candidate;
    }

    const InputFile file(source);
    candidate.size = file.size();
    candidate.head = file.head(kHeadBytes);
    candidate.gzip = startsLikeGzip(candidate.head);
    if (candidate.gzip) {
        try {
            candidate.head = decodedHead(file, kHeadBytes);
        } catch (const Error&) {
            // The name may still tell the format, whose reader then reports the damage.
            candidate.head.clear();
        }
    }
    return candidate;
}

std::optional<Match> findFormat(const Candidate& candidate) {
    std::optional<Match> byName;
    for (const Format& format : kFormats) {
        if (candidate.folder && !format.takesFolders) continue;
        std::optional<Contents> contents = format.identify(candidate);
        if (contents && contents->byContent) return Match{format, std::move(*contents)};
        if (contents && !byName) byName = Match{format, std::move(*contents)};
    }
    return byName;
}

bool checksKeys(const Match& match) {
    const std::vector<Member>& members = match.contents.members;
    return match.format.takesFolders || members.empty() ||
           std::ranges::any_of(members, [](const Member& member) { return !member.key.empty(); });
}

std::optional<Contents> contentsOf(const Candidate& candidate) {
    std::optional<Match> match = findFormat(candidate);
    if (!match) return std::nullopt;
    return std::move(match->contents);
}

}  // namespace

std::optional<Contents> identifySource(const Source& source, const RawOptions& raw, bool named) {
    return contentsOf(examine(source, raw, named));
}

std::optional<Contents> identifyFolder(const Source& folder, std::vector<FolderEntry> entries,
                                       const RawOptions& raw, bool named) {
    return contentsOf(
        {.source = folder, .raw = raw, .named = named, .folder = true, .entries = std::move(entries)});
}

OpenedVolume openSource(const Source& source, const std::string& key, const RawOptions& raw, bool named) {
    const Candidate candidate = examine(source, raw, named);
    const std::optional<Match> match = findFormat(candidate);
    if (!match && candidate.folder) source.fail(ErrorKind::Unsupported, "is a folder, not a volume");
    if (!match) source.fail(ErrorKind::Unsupported, "is not in a format that voxcast reads");
    if (!key.empty() && !checksKeys(*match)) refuseKey(source, key, {});
    return match->format.open(candidate, key);
}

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
