// This file reads little-endian voxels without a header. Their layout comes from options, the file's name or
// its length.

#include "formats/raw/raw.h"

#include <algorithm>
#include <cmath>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/text.h"
#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

constexpr std::string_view kAdvice =
    "pass --raw-size XxYxZ and --raw-type, or name it like foot_256x256x128_uint8.raw";

std::optional<Index3> sizeIn(std::string_view word) {
    // Letters may lead, as in head256x256x109.
    word.remove_prefix(std::min(word.find_first_of("0123456789"), word.size()));
    const std::vector<std::string> numbers = text::split(word, "x");
    if (numbers.size() != 3) return std::nullopt;
    Index3 size{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        size[axis] = text::parse<std::int64_t>(numbers[axis]).value_or(0);
        if (size[axis] < 1) return std::nullopt;
    }
    return size;
}

RawOptions layoutInName(const Source& source) {
    RawOptions layout;
    for (const std::string& word : text::split(text::lower(source.path().filename().native()), "_-. ,()[]")) {
        if (const auto size = sizeIn(word)) layout.size = size;
        if (const auto type = scalarTypeNamed(word)) layout.type = type;
    }
    return layout;
}

/// Returns the bytes that each voxel has, or 0 unless the voxels share `bytes` evenly.
std::uint64_t bytesPerVoxel(const Index3& size, std::uint64_t bytes) {
    for (const std::int64_t length : size) {
        if (length < 1 || bytes % length != 0) return 0;
        bytes /= length;
    }
    return bytes;
}

bool fits(const RawOptions& layout, std::uint64_t bytes) {
    return layout.size && layout.type && bytesPerVoxel(*layout.size, bytes) == byteSize(*layout.type);
}

/// Returns the layout that the options and the file's name state. The options come first, but yield to a name
/// that fits better in a served folder, whose files one set of options cannot all suit.
RawOptions statedLayout(const Candidate& candidate) {
    const RawOptions inName = layoutInName(candidate.source);
    const RawOptions merged{candidate.raw.size ? candidate.raw.size : inName.size,
                            candidate.raw.type ? candidate.raw.type : inName.type, candidate.raw.spacing};
    return !candidate.named && !fits(merged, candidate.size) && fits(inName, candidate.size) ? inName
                                                                                             : merged;
}

/// Uses the file's length to fill in what `layout` lacks, where that gives a likely answer.
RawOptions guessedLayout(RawOptions layout, std::uint64_t bytes) {
    if (!layout.size) {
        layout.type = layout.type.value_or(ScalarType::UInt8);
        const std::uint64_t voxels = bytes / byteSize(*layout.type);
        const std::int64_t edge = std::llround(std::cbrt(static_cast<double>(voxels)));
        layout.size = {edge, edge, edge};
        return layout;
    }
    for (const ScalarType type : {ScalarType::UInt8, ScalarType::UInt16, ScalarType::Float32}) {
        if (fits({layout.size, type}, bytes)) layout.type = type;
    }
    return layout;
}

std::string describe(const Index3& size) {
    return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
}

bool hasRawExtension(const Source& source) {
    return source.hasExtension(".raw") || source.hasExtension(".vol");
}

bool isCompressed(const Candidate& candidate) {
    // Voxels may begin like gzip by chance, so the name must say so too.
    return candidate.gzip && candidate.source.hasExtension(".gz");
}

std::optional<Contents> identifyRaw(const Candidate& candidate) {
    const RawOptions layout = statedLayout(candidate);
    const bool compressed = candidate.source.hasExtension(".raw.gz") && layout.size && layout.type;
    if (!candidate.named && !hasRawExtension(candidate.source) && !compressed &&
        !fits(layout, candidate.size)) {
        return std::nullopt;
    }
    return Contents{.format = "raw", .byContent = false};
}

RawOptions completeLayout(const Candidate& candidate, std::vector<std::string>& warnings) {
    const Source& source = candidate.source;
    const RawOptions stated = statedLayout(candidate);
    if (stated.size && stated.type) {
        // A longer file is refused too: 16-bit voxels read as bytes would be nonsense.
        if (isCompressed(candidate) || fits(stated, candidate.size)) return stated;
        source.reject(
            "has {} bytes, which is not {} voxels of {}: it is truncated, or needs another "
            "--raw-size or --raw-type",
            candidate.size, describe(*stated.size), nameOf(*stated.type));
    }
    const bool headerless = hasRawExtension(source) || source.hasExtension(".bin") ||
                            source.hasExtension(".dat") || candidate.raw.size || candidate.raw.type ||
                            candidate.raw.spacing;
    if (!headerless || isCompressed(candidate)) {
        source.fail(ErrorKind::Unsupported, "is not in a format that voxcast reads; if it is raw voxels, {}",
                    kAdvice);
    }
    const RawOptions guessed = guessedLayout(stated, candidate.size);
    if (!fits(guessed, candidate.size)) {
        source.reject("has no header, and its length of {} bytes does not tell its layout: {}",
                      candidate.size, kAdvice);
    }
    warnings.push_back(fmt::format("guessed {} voxels of {} from the file's length; if that is wrong, {}",
                                   describe(*guessed.size), nameOf(*guessed.type), kAdvice));
    return guessed;
}

OpenedVolume openRaw(const Candidate& candidate, const std::string& /*key*/) {
    const PinnedFile file = InputFile(candidate.source).pin();
    VolumeHeader header{.format = "raw"};
    const RawOptions layout = completeLayout(candidate, header.warnings);
    VoxelBlock block{.type = *layout.type,
                     .encoding = isCompressed(candidate) ? Encoding::Gzip : Encoding::Raw,
                     .pieces = {{file}}};
    for (const std::int64_t size : *layout.size) block.axes.push_back({AxisRole::Space, size});
    return openVoxelBlock(file, std::move(header),
                          withWorldScaled(glm::dmat4(1), layout.spacing.value_or(glm::dvec3(1))),
                          std::move(block));
}

}  // namespace

Format rawFormat() {
    return {identifyRaw, openRaw};
}

}  // namespace voxcast
