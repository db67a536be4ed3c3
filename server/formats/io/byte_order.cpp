#include "formats/io/byte_order.h"

#include <cstring>

namespace voxcast {
namespace {

std::uint16_t reversed(std::uint16_t word) {
    return __builtin_bswap16(word);
}
std::uint32_t reversed(std::uint32_t word) {
    return __builtin_bswap32(word);
}
std::uint64_t reversed(std::uint64_t word) {
    return __builtin_bswap64(word);
}

template <typename Word>
void reverseEach(std::span<std::byte> words) {
    for (std::size_t at = 0; at < words.size(); at += sizeof(Word)) {
        Word word{};
        std::memcpy(&word, &words[at], sizeof(Word));
        word = reversed(word);
        std::memcpy(&words[at], &word, sizeof(Word));
    }
}

}  // namespace

void toNativeOrder(std::span<std::byte> values, std::size_t valueBytes, std::endian order) {
    if (order == std::endian::native) return;
    if (valueBytes == 2) reverseEach<std::uint16_t>(values);
    if (valueBytes == 4) reverseEach<std::uint32_t>(values);
    if (valueBytes == 8) reverseEach<std::uint64_t>(values);
}

}  // namespace voxcast
