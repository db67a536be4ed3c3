#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/reader/raw_options.h"
#include "formats/storage/source.h"
#include "render/base/open_text.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// Every channel has its own statistics, so a small file could otherwise ask for much memory.
inline constexpr std::int64_t kMostChannels = 4096;

/// A file or folder that may hold volumes.
struct Candidate {
    Source source;
    RawOptions raw;
    /// The user named this very path, so it is meant as a volume whatever it looks like.
    bool named = false;
    bool folder = false;
    std::uint64_t size = 0;
    /// Whether the file is a gzip stream.
    bool gzip = false;
    /// Its first kilobyte, decompressed. Shorter if the file is, or if it is damaged.
    std::string head;
    /// What a folder holds.
    std::vector<FolderEntry> entries;

    /// Returns `head` as text, for the formats that have a text header.
    [[nodiscard]] std::string_view text() const { return peekText(head); }
};

/// One of the volumes at a path. Where there are several, each has the id PATH::KEY.
struct Member {
    std::string key;
    /// What to list it as, where the path's name does not say.
    std::string title;
};

/// What a format makes of a candidate, from its header at most.
struct Contents {
    std::string format;
    /// False where only the name suggests the format. Any match by content beats such a match.
    bool byContent = true;
    /// With none, the candidate is not listed, and open() says what it is instead.
    std::vector<Member> members{Member{}};
    /// The files and folders that belong to these volumes, and so are not listed themselves.
    std::vector<std::filesystem::path> companions;
    /// Whether it is a surface, and no volume.
    bool mesh = false;
};

struct OpenedVolume {
    std::unique_ptr<VolumeReader> reader;
    /// The volume is the same for as long as these are.
    std::vector<PinnedFile> files;
};

/// To add a format, define one of these in a new folder and name it in registry/registry.cpp.
struct Format {
    /// Nothing if the candidate is not of this format. A damaged file of this format still has
    /// contents, so that it is listed and open() can say what is wrong with it.
    std::optional<Contents> (*identify)(const Candidate& candidate);
    /// A format that takes folders, or whose contents have keyed members or none, gets whatever key was
    /// asked for, the empty one included, and refuses those that it does not know. Others get no key.
    OpenedVolume (*open)(const Candidate& candidate, const std::string& key);
    /// Whether it is offered folders as well as files.
    bool takesFolders = false;
};

/// The first `count` bytes of a file, decompressed if it is a gzip stream. Throws if that is damaged.
std::string decodedHead(const InputFile& file, std::size_t count);

/// A member that is listed as "PATH (name)", or with the empty key as its path.
Member memberOf(const Source& source, const std::string& key, const std::string& name);

/// Throws an error that lists the first of the keys that could have been asked for.
[[noreturn]] void refuseKey(const Source& source, const std::string& key, const std::vector<Member>& members);

/// `count`, unless it is over kMostChannels.
int checkedChannels(const Source& source, std::int64_t count);

/// Throws unless `region` lies within the volume.
void checkRegion(const Source& source, const VolumeHeader& header, const Region& region);

/// Names and colours for `channels` channels of which the first three are red, green and blue.
std::vector<ChannelLabel> colorChannelLabels(std::size_t channels);

}  // namespace voxcast
