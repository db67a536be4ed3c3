// A Siemens mosaic tiles the slices of a volume into one image:
// https://nipy.org/nibabel/dicom/dicom_mosaic.html

#include "formats/dicom/mosaic.h"

#include <cmath>

#include "formats/io/text.h"

namespace voxcast::dicom {
namespace {

/// Returns the first `count` numbers of a field of a CSA2 header, or as many as it has.
std::vector<double> csaNumbers(std::span<const std::byte> header, std::string name, std::size_t count) {
    constexpr std::size_t kFieldHeaderBytes = 84;
    constexpr std::size_t kCsaItemHeaderBytes = 16;
    const std::string_view characters(reinterpret_cast<const char*>(header.data()), header.size());
    name += '\0';
    std::size_t at = characters.starts_with("SV10") ? characters.find(name) : std::string_view::npos;
    if (at == std::string_view::npos) return {};
    std::vector<double> numbers;
    for (at += kFieldHeaderBytes; numbers.size() < count && at + kCsaItemHeaderBytes <= header.size();) {
        const std::size_t length = numberIn(header.subspan(at + 4, 4));
        const std::string_view value = characters.substr(at + kCsaItemHeaderBytes, length);
        const std::optional<double> number =
            text::parse<double>(text::trim(value.substr(0, value.find('\0'))));
        if (!number || !std::isfinite(*number)) break;
        numbers.push_back(*number);
        at += kCsaItemHeaderBytes + (length + 3) / 4 * 4;
    }
    return numbers;
}

}  // namespace

void unpackMosaic(const Item& root, Instance& instance) {
    std::span<const std::byte> csa = root.bytes("SiemensImageHeader");
    if (csaNumbers(csa, "NumberOfImagesInMosaic", 1).empty()) csa = root.bytes("SiemensMovedImageHeader");
    std::vector<double> stated = csaNumbers(csa, "NumberOfImagesInMosaic", 1);
    if (const auto bytes = root.bytes("SiemensImagesInMosaic"); stated.empty() && bytes.size() == 2)
        stated.push_back(numberIn(bytes));

    const Frame whole = instance.frames.front();
    const double gap = std::abs(whole.sliceSpacing != 0 ? whole.sliceSpacing : whole.thickness);
    constexpr double kMostTiles = 1024;
    if (stated.empty() || stated[0] < 1 || stated[0] > kMostTiles || !whole.position || !whole.spacing ||
        gap == 0)
        fail(ErrorKind::Unsupported,
             "is a Siemens mosaic that does not say how many slices it holds, or where");
    const int count = static_cast<int>(stated[0]);
    const int side = static_cast<int>(std::ceil(std::sqrt(count)));
    const glm::ivec2 tile = instance.size / side;
    if (tile * side != instance.size || instance.frames.size() > 1 || instance.data.isFloat)
        fail(ErrorKind::BadFile, "is a Siemens mosaic whose size does not fit its {} slices", count);

    glm::dvec3 step = gap * whole.normal();
    if (const std::vector<double> normal = csaNumbers(csa, "SliceNormalVector", 3); normal.size() < 3) {
        instance.warn("the mosaic does not say which way its slices run: the volume may be mirrored");
    } else if (glm::dot(step, glm::dvec3(normal[0], normal[1], normal[2])) < 0) {
        step = -step;
    }
    // The stated position is that of a slice as large as the whole mosaic, with the same centre.
    const glm::dvec2 margin = glm::dvec2(instance.size - tile) / 2.0 * *whole.spacing;
    const glm::dvec3 first = *whole.position + margin.x * whole.across + margin.y * whole.down;
    instance.size = tile;
    instance.frames.assign(count, whole);
    for (int index = 0; index < count; ++index) {
        instance.frames[index].corner = glm::ivec2(index % side, index / side) * tile;
        instance.frames[index].position = first + static_cast<double>(index) * step;
    }
}

}  // namespace voxcast::dicom
