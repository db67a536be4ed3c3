#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "formats/dicom/dataset.h"
#include "render/volume/volume_reader.h"

namespace voxcast::dicom {

enum class Color { Grey, InvertedGrey, Palette, Rgb, Ybr, Ybr422 };

/// The colour look-up tables of an image whose values are indices.
struct Palette {
    /// The stored value that maps to the first entry.
    int first = 0;
    int bits = 16;
    /// The tables for red, green and blue are equally long, and not empty.
    std::array<std::vector<std::uint16_t>, 3> tables;
};

/// How the pixels of a file's frames are laid out.
struct PixelFormat {
    int columns = 0;
    int rows = 0;
    int frames = 1;
    int samples = 1;
    int bitsAllocated = 0;
    int bitsStored = 0;
    int highBit = 0;
    bool isSigned = false;
    bool planar = false;
    Color color = Color::Grey;

    [[nodiscard]] std::size_t pixels() const { return static_cast<std::size_t>(columns) * rows; }
    [[nodiscard]] std::size_t sampleBytes() const { return (bitsAllocated + 7) / 8; }
    /// Returns the length in bits of a frame that is not compressed.
    [[nodiscard]] std::uint64_t frameBits() const {
        return pixels() * bitsAllocated * (color == Color::Ybr422 ? 2 : samples);
    }
};

/// The attributes that put the frames at one position in order of time, the most telling first.
struct Moment {
    double temporalPosition = 0;
    double acquisition = 0;
    double triggerTime = 0;
    double clock = 0;
    double instance = 0;
    std::vector<double> dimensionIndices;
    double frame = 0;

    auto operator<=>(const Moment&) const = default;
};

/// One slice: a frame of the pixel data, or a tile of a mosaic.
struct Frame {
    /// The index of the stored frame that holds the slice.
    int stored = 0;
    /// Where the slice starts within the stored frame.
    glm::ivec2 corner{0};
    /// The position of the centre of the slice's first pixel.
    std::optional<glm::dvec3> position;
    /// The slice's distance along some normal, which is used where there is no position.
    std::optional<double> location;
    /// Unit vectors along a row and down a column.
    glm::dvec3 across{1, 0, 0};
    glm::dvec3 down{0, 1, 0};
    /// The distances between pixels along `across` and `down`.
    std::optional<glm::dvec2> spacing;
    /// The gap between slices and their thickness as the header claims them, or 0.
    double sliceSpacing = 0;
    double thickness = 0;
    double slope = 1;
    double intercept = 0;
    /// This key differs between echoes, between magnitude and phase, and between series that were given one
    /// UID.
    std::string contrast;
    int segment = 0;
    Moment moment;

    [[nodiscard]] glm::dvec3 normal() const { return glm::normalize(glm::cross(across, down)); }
};

/// What the header of a DICOM SEG says of its segments.
struct Segmentation {
    /// Whether pixels are segment numbers, and not a mask of their frame's segment.
    bool labelMap = false;
    bool mayOverlap = true;
    /// The value of a mask's pixel that is wholly inside.
    int full = 1;
    std::vector<Segment> segments;
};

/// What the header of one file says. It holds nothing that identifies the patient.
struct Instance {
    std::string sopClass;
    std::string sopInstance;
    /// The series' UID, which is empty only if the header breaks off before it.
    std::string series;
    std::string concatenation;
    int concatenationParts = 0;
    int seriesNumber = 0;
    std::string description;
    std::string modality;
    /// What the object is, if it is not an image: "an RT structure set (RTSTRUCT)".
    std::string nonImage;
    bool localizer = false;
    /// Why the file cannot be read. The message lacks the file's name.
    std::optional<Error> fault;

    PixelData data;
    PixelFormat format;
    std::optional<Palette> palette;
    std::optional<Segmentation> segmentation;
    /// The width and height of each of `frames`.
    glm::ivec2 size{0};
    /// There are no frames if the object is not an image, or has a fault.
    std::vector<Frame> frames;
    /// Whether the file is complete in itself, whatever else its series holds.
    bool standsAlone = false;
    std::vector<std::string> warnings;

    void warn(const std::string& warning) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    [[nodiscard]] int channels() const { return palette ? 3 : format.samples; }
};

}  // namespace voxcast::dicom
