#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

/// What every layer that reads text needs. Nothing here depends on the locale.
namespace voxcast::text {

inline std::string lower(std::string_view text) {
    std::string lowered(text);
    for (char& character : lowered) {
        if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
    }
    return lowered;
}

/// Empty unless the whole of `text` is a number that fits.
template <typename Number>
std::optional<Number> parse(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    Number number{};
    const char* const end = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), end, number);
    if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
    return number;
}

}  // namespace voxcast::text
