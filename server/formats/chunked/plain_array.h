#pragma once

#include <limits>

#include "formats/chunked/chunked_array.h"

namespace voxcast::chunked {

/// Some of a file's bytes.
struct FileRange {
    PinnedFile file;
    std::uint64_t offset = 0;
    std::uint64_t length = std::numeric_limits<std::uint64_t>::max();
};

/// An array whose values are stored as they are, the last axis fastest.
struct PlainLayout {
    ScalarType type = ScalarType::UInt8;
    std::endian byteOrder = std::endian::little;
    Extents shape;
    /// The ranges count as one run of bytes.
    std::vector<FileRange> ranges;
    /// The bytes from one entry of the first axis to the next, if other data lies between them.
    std::optional<std::int64_t> firstStride;
};

/// Throws, in the name of `source`, if the files are too short to hold the array.
SharedArray openPlainArray(const Source& source, PlainLayout layout);

/// Reads a box of `size` whose first value lies at `offset`, and whose others follow by `strides`. It leaves
/// out the long gaps along the slowest axis, and `memory` then holds all the rest.
Values readPart(const InputFile& file, std::uint64_t offset, Extents strides, const Extents& size,
                std::size_t valueBytes, Scratch& memory);

}  // namespace voxcast::chunked
