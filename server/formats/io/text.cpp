#include "formats/io/text.h"

#include <algorithm>

#include "render/base/log.h"

namespace voxcast::text {

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(kSpaces);
    if (first == std::string_view::npos) return "";
    return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        pieces.emplace_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string keyOf(std::string_view text) {
    std::string key = lower(text);
    std::erase_if(key, [](char c) { return !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'); });
    return key;
}

bool isAmong(std::string_view word, std::string_view keys) {
    return fmt::format(" {} ", keys).find(fmt::format(" {} ", keyOf(word))) != std::string::npos;
}

std::optional<glm::dvec3> colorOfHex(std::string_view digits) {
    if (digits.starts_with('#')) digits.remove_prefix(1);
    unsigned rgb = 0;
    if (digits.size() < 6) return std::nullopt;
    const char* const start = std::to_address(digits.begin());
    if (std::from_chars(start, start + 6, rgb, 16).ptr != start + 6) return std::nullopt;
    return glm::dvec3(rgb >> 16, rgb >> 8 & 255, rgb & 255) / 255.0;
}

std::string withNonFiniteQuoted(std::string_view document) {
    std::string quoted;
    bool inString = false;
    while (!document.empty()) {
        std::size_t length = inString && document.front() == '\\' ? 2 : 1;
        if (document.front() == '"') inString = !inString;
        bool bare = false;
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (inString || !document.starts_with(word)) continue;
            bare = true;
            length = word.size();
        }
        const std::string_view piece = document.substr(0, length);
        quoted.append(bare ? 1 : 0, '"').append(piece).append(bare ? 1 : 0, '"');
        document.remove_prefix(piece.size());
    }
    return quoted;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t kLongest = 60;
    std::string shown(text.substr(0, kLongest));
    // A damaged file's bytes need not be UTF-8.
    std::ranges::replace_if(shown, [](unsigned char byte) { return byte >= 0x80; }, '?');
    return fmt::format("\"{}{}\"", log::oneLine(shown), text.size() > kLongest ? "..." : "");
}

}  // namespace voxcast::text
