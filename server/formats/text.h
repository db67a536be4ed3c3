#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Helpers for text headers. None depends on the locale.
namespace voxcast::text {

inline constexpr std::string_view kSpaces = " \t\r\n\v\f";

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);

/// The non-empty pieces between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators = kSpaces);

/// Only the letters and digits, in lower case: "Byte Skip" and "byteskip" have the same key.
std::string keyOf(std::string_view text);

/// Text from a file, made fit for a message: in quotes, short and on one line.
std::string excerpt(std::string_view text);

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
