#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tiff/stack_pages.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {

/// An axis with the letter z, c or t, or p for positions of the stage. Each position is a volume of its own.
struct LetteredAxis {
    char letter = 'z';
    std::int64_t size = 1;
};

/// What an instrument's own tags say of the pages of its file.
struct Acquisition {
    /// The axes that the pages count through, the fastest first.
    std::vector<LetteredAxis> axes;
    /// The pages in that order. It is empty if they are all those of the file, as they come.
    std::vector<std::uint64_t> directories;
    /// A side is 0 where it is not given.
    glm::dvec3 voxelSize{0};
    std::string unit = "um";
    std::vector<ChannelLabel> channels;
    /// These are as in Calibration.
    std::vector<double> times;
    double interval = 0;
    std::vector<std::string> warnings;

    /// Returns the product of the axes with `letter`.
    [[nodiscard]] std::int64_t countOf(char letter) const;
};

/// Each of these takes a file at its first page, and returns nothing unless its instrument wrote the file.
std::optional<Acquisition> fluoViewAcquisition(TiffFile& tiff);
std::optional<Acquisition> lsmAcquisition(TiffFile& tiff);
std::optional<Acquisition> metaMorphAcquisition(TiffFile& tiff);
std::optional<Acquisition> microManagerAcquisition(TiffFile& tiff);
std::optional<Acquisition> scanImageAcquisition(TiffFile& tiff);

/// Tries all the instruments.
std::optional<Acquisition> acquisitionIn(TiffFile& tiff);
/// Tries only those whose files can hold several positions, which is all that a listing needs.
std::optional<Acquisition> acquisitionWithPositions(TiffFile& tiff);

/// Returns the volumes of a file. They have keys only if there are several.
std::vector<Member> positionsOf(const Source& source, const Acquisition& acquisition);
/// Returns the position that `key` names. The empty key names the first.
std::int64_t chosenPosition(const Source& source, const Acquisition& acquisition, const std::string& key,
                            std::vector<std::string>& warnings);
/// Returns the axes of all the pages, with positions posing as channels until keepPosition() drops them.
std::vector<Axis> stackAxes(const Acquisition& acquisition);
void keepPosition(const Acquisition& acquisition, std::int64_t position, ImageStack& stack);

/// Finds the pixels in an LSM file of over 4 GiB, whose 32-bit offsets have wrapped round.
void unwrapLsmOffsets(TiffFile& tiff, const Acquisition& acquisition, ImageStack& stack);

}  // namespace voxcast
