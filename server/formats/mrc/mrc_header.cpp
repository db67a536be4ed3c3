#include "formats/mrc/mrc_header.h"

#include <algorithm>
#include <tuple>

#include "formats/io/byte_order.h"

namespace voxcast {
namespace {

/// The header's 32-bit words, counted from 1 as in the specification.
class Words {
public:
    Words(std::string_view head, std::endian byteOrder) {
        head.copy(reinterpret_cast<char*>(words_.data()), sizeof(words_));
        toNativeOrder(std::as_writable_bytes(std::span(words_)), sizeof(std::uint32_t), byteOrder);
    }

    template <typename Value = std::int32_t>
    [[nodiscard]] Value at(std::size_t number) const {
        return std::bit_cast<Value>(words_.at(number - 1));
    }

    template <typename Value = std::int32_t>
    [[nodiscard]] std::array<Value, 3> threeAt(std::size_t number) const {
        return {at<Value>(number), at<Value>(number + 1), at<Value>(number + 2)};
    }

private:
    std::array<std::uint32_t, 56> words_{};
};

MrcHeader parseAs(std::string_view head, std::endian byteOrder) {
    constexpr std::size_t kStampAt = 208;
    constexpr std::int32_t kImodStamp = 1146047817;
    const Words words(head, byteOrder);
    MrcHeader header{.byteOrder = byteOrder,
                     .stamped = head.size() > kStampAt && head.substr(kStampAt, 3) == "MAP",
                     .mode = words.at<MrcMode>(4),
                     .size = words.threeAt(1),
                     .start = words.threeAt(5),
                     .cellAxis = words.threeAt(17),
                     .intervals = words.threeAt(8),
                     .cellLengths = words.threeAt<float>(11),
                     .cellAngles = words.threeAt<float>(14),
                     .minimum = words.at<float>(20),
                     .maximum = words.at<float>(21),
                     .spaceGroup = words.at(23),
                     .extendedBytes = words.at(24)};
    if (header.stamped) header.origin = words.threeAt<float>(50);
    if (words.at(39) == kImodStamp)
        header.imod = {.signedBytes = (words.at(40) & 1) != 0, .standardOrigin = (words.at(40) & 4) != 0};
    // Before mode 101, two 4-bit values were stored as one byte of an image half as wide.
    const bool halved = header.imod && (words.at(40) & 16) != 0 && header.mode == MrcMode::Byte;
    if (halved && header.size[0] > 0 && header.size[0] < 1 << 30) {
        header.mode = MrcMode::Nibble;
        header.size[0] *= 2;
    }
    return header;
}

}  // namespace

bool MrcHeader::plausible() const {
    using enum MrcMode;
    constexpr std::array kModes = {Byte,   Int16,   Float32, ComplexInt16, ComplexFloat32,
                                   UInt16, Float16, Rgb,     Nibble};
    return std::ranges::min(size) > 0 && std::ranges::count(kModes, mode) > 0;
}

// The machine stamp is often missing or wrong, so both orders are tried. A small number read in the wrong
// order is huge.
MrcHeader parseMrcHeader(std::string_view head) {
    const auto sense = [](const MrcHeader& header) {
        return std::tuple(header.cellAxis[0] >= 1 && header.cellAxis[0] <= 3, header.plausible(),
                          -std::int64_t{std::ranges::max(header.size)});
    };
    const MrcHeader little = parseAs(head, std::endian::little);
    const MrcHeader big = parseAs(head, std::endian::big);
    return sense(big) > sense(little) ? big : little;
}

}  // namespace voxcast
