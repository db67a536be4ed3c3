#include "render/volume/ct.h"

#include <algorithm>
#include <numeric>

namespace voxcast {
namespace {

constexpr double kShiftedWater = 1024;
/// A smaller share of the voxels is noise or a stray value.
constexpr double kNegligible = 1e-5;

/// How a volume's physical values, without padding, are spread over the scale of a CT.
class CtScale {
public:
    static constexpr int kLowest = -3150;
    static constexpr int kHighest = 4250;

    explicit CtScale(const CountValues& countValues) { countValues(histogram_, kLowest, kHighest); }

    /// Returns the share of the voxels from `low` up to `high`, which are multiples of the bins' width.
    [[nodiscard]] double share(int low, int high) const {
        return count(low, high) / std::max(count(kLowest, kHighest), 1.0);
    }

    [[nodiscard]] bool holds(int low, int high) const { return share(low, high) > kNegligible; }

private:
    static constexpr int kBinWidth = 50;

    [[nodiscard]] double count(int low, int high) const {
        const auto bin = [&](int value) {
            return histogram_.counts().begin() + (value - kLowest) / kBinWidth;
        };
        return static_cast<double>(std::reduce(bin(low), bin(high)));
    }

    Histogram histogram_{kLowest, kHighest, (kHighest - kLowest) / kBinWidth};
};

bool mayBeCt(const VolumeHeader& header) {
    return header.channels == 1 && !header.labelMap && (header.modality.empty() || header.modality == "CT") &&
           (header.valueUnit.empty() || header.valueUnit == "HU");
}

/// Few formats name a modality, but air near -1000 and something as dense as bone give a CT away. Lower
/// values are padding that the file does not declare, and are believed to be that only beside plenty of air.
bool showsAirAndBone(const CtScale& values) {
    const bool air =
        values.holds(CtScale::kLowest, -3100) ? values.share(-1100, -900) >= 0.05 : values.holds(-3100, -900);
    return air && values.holds(500, CtScale::kHighest);
}

/// A shifted CT has no air or fat below 0. It shows itself by a peak of soft tissue about 1024, or by bone
/// that reaches the upper half of a scanner's 12 bits.
bool looksShifted(const CtScale& values) {
    if (values.holds(-1450, -50)) return false;
    const double tissue = values.share(900, 1150);
    const bool tissuePeak =
        tissue >= 0.01 && tissue > 2 * values.share(600, 850) && tissue > values.share(1150, 1400);
    const bool twelveBits = values.share(4200, CtScale::kHighest) < 0.01;
    return twelveBits && (tissuePeak || values.holds(2050, 4200));
}

}  // namespace

bool mayBeShiftedCt(const VolumeHeader& header) {
    constexpr double kAirIntercept = -1000;
    return mayBeCt(header) && header.modality == "CT" && header.intercept > kAirIntercept;
}

std::optional<double> waterOf(const VolumeHeader& header, const CountValues& count) {
    if (!mayBeCt(header)) return std::nullopt;
    if (header.modality.empty()) return showsAirAndBone(CtScale(count)) ? std::optional(0.0) : std::nullopt;
    return mayBeShiftedCt(header) && looksShifted(CtScale(count)) ? kShiftedWater : 0;
}

}  // namespace voxcast
