// https://cfconventions.org: "Missing data" and "Packed data".

#include "formats/zarr/value_meaning.h"

#include <openssl/evp.h>

#include <algorithm>
#include <cmath>

#include "formats/io/byte_order.h"
#include "formats/io/doubles.h"
#include "formats/io/text.h"

namespace voxcast::zarr {
namespace {

using namespace json_values;

/// Reads a number. In version 3, xarray writes a float's _FillValue as the base64 of a little-endian double.
std::optional<double> attributeNumber(const Json& value) {
    const std::string word = stringOf(value);
    if (word.empty()) return numberOf(value);
    if (word.size() != 12 || !word.ends_with('=')) return text::parse<double>(word);
    std::array<unsigned char, 9> bytes{};
    if (EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(word.data()), 12) < 0)
        return std::nullopt;
    return std::bit_cast<double>(unsignedIn(std::as_bytes(std::span(bytes)).first(8), std::endian::little));
}

/// Returns the range of stored values that the missing values make. Only neighbours can share a range.
std::optional<Padding> paddingOf(std::vector<double> missing, VolumeHeader& header) {
    // Values that are not finite are never drawn anyway.
    std::erase_if(missing, [](double value) { return !std::isfinite(value); });
    if (missing.empty()) return std::nullopt;
    const bool whole = !isFloatingPoint(header.type);
    Padding padding{missing.front(), missing.front()};
    std::ranges::sort(missing, {}, [&](double value) { return std::abs(value - padding.low); });
    for (const double value : missing) {
        if (whole && value == padding.low - 1) padding.low = value;
        if (whole && value == padding.high + 1) padding.high = value;
        if (padding.holds(value)) continue;
        header.warnings.push_back(
            fmt::format("it marks missing data in several ways: {} is drawn as data", value));
        break;
    }
    return padding;
}

}  // namespace

ValueMeaning parseValueMeaning(const Json& attributes) {
    ValueMeaning meaning{.unit = stringOf(member(attributes, "units")),
                         .isUnsigned = text::lower(stringOf(member(attributes, "_Unsigned"))) == "true",
                         .fillIsMissing = attributes.contains("_ARRAY_DIMENSIONS")};
    const double scale = attributeNumber(member(attributes, "scale_factor")).value_or(1);
    const double offset = attributeNumber(member(attributes, "add_offset")).value_or(0);
    if (std::isnormal(scale)) meaning.scale = scale;
    if (std::isfinite(offset)) meaning.offset = offset;
    for (const char* const key : {"_FillValue", "missing_value"}) {
        std::vector<double> values = numbersOf(member(attributes, key));
        if (const auto value = attributeNumber(member(attributes, key))) values = {*value};
        meaning.missing.insert(meaning.missing.end(), values.begin(), values.end());
    }
    return meaning;
}

void applyValueMeaning(const ValueMeaning& meaning, const ArrayMetadata& array, VolumeHeader& header) {
    header.type = array.type;
    header.slope = meaning.scale;
    header.intercept = meaning.offset;
    header.valueUnit = meaning.unit;

    std::vector<double> missing = meaning.missing;
    const double fill = doublesIn(std::span(array.fill).first(byteSize(array.type)), array.type).front();
    // Zarr's own default is 0, which in an array that is not packed is far more often data.
    const bool packed = meaning.scale != 1 || meaning.offset != 0;
    if (meaning.fillIsMissing && array.statesFill && (fill != 0 || (packed && missing.empty())))
        missing.push_back(fill);

    const std::string_view name = nameOf(array.type);
    const bool becomesUnsigned = meaning.isUnsigned && name.starts_with("int");
    if (becomesUnsigned) header.type = *scalarTypeNamed(fmt::format("u{}", name));
    for (double& value : missing) {
        if (becomesUnsigned && value < 0) value += std::ldexp(1, 8 * static_cast<int>(byteSize(array.type)));
        // The attribute has the digits of a double, and must equal what was stored.
        if (array.type == ScalarType::Float32 && std::abs(value) < 0x1.ffffffp127)
            value = static_cast<float>(value);
    }
    header.padding = paddingOf(std::move(missing), header);
}

}  // namespace voxcast::zarr
