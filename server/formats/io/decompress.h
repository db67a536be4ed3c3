#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

/// These functions decode pieces that are held whole in memory. byte_stream.h has the decoders for files.
namespace voxcast::decompress {

/// Deflate cannot compress better than this: at best two bits give 258 bytes.
inline constexpr std::uint64_t kBestDeflateRatio = 1032;

/// The decoded length, or nothing if the data is damaged or does not fit.
using Length = std::optional<std::size_t>;
using Packed = std::span<const std::byte>;

/// Decodes Deflate data in a gzip or a zlib wrapper.
Length deflate(Packed packed, std::span<std::byte> into);
Length bzip2(Packed packed, std::span<std::byte> into);
Length blosc(Packed packed, std::span<std::byte> into);
/// Decodes a bare LZ4 block, without a frame.
Length lz4(Packed packed, std::span<std::byte> into);
Length xz(Packed packed, std::span<std::byte> into);
Length zstd(Packed packed, std::span<std::byte> into);

}  // namespace voxcast::decompress
