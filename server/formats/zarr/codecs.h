#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "formats/zarr/array_metadata.h"

namespace voxcast::zarr {

/// Memory that is reused, and is not touched until it is written.
class Buffer {
public:
    /// Returns room for `bytes`. What the buffer held before may be lost.
    std::span<std::byte> take(std::size_t bytes) {
        if (bytes > capacity_) {
            bytes_.reset();
            bytes_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
            capacity_ = bytes;
        }
        return {bytes_.get(), bytes};
    }

private:
    std::unique_ptr<std::byte[]> bytes_;
    std::size_t capacity_ = 0;
};

/// Checks the CRC-32C that ends `bytes`, and returns what comes before it.
std::span<std::byte> withoutChecksum(const Source& source, std::span<std::byte> bytes);

/// Decodes an array's chunks for one thread.
class ChunkDecoder {
public:
    explicit ChunkDecoder(const ArrayMetadata& array) : array_(array) {}

    /// Returns the values of the chunk that is stored in `length` bytes at `offset`. They are valid until the
    /// next call.
    std::span<const std::byte> decode(const InputFile& file, std::uint64_t offset, std::uint64_t length);

private:
    const ArrayMetadata& array_;
    /// Each codec reads the current buffer and writes the spare one, and then the two change places.
    Buffer current_;
    Buffer spare_;
};

}  // namespace voxcast::zarr
