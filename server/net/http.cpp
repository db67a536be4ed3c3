#include "net/http.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "render/base/text.h"

namespace voxcast::net {
namespace {

std::optional<std::string> valueOf(const Fields& fields, std::string_view name) {
    const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
    return found == fields.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<std::string> Request::header(std::string_view name) const {
    return valueOf(headers, name);
}

std::optional<std::string> Request::parameter(std::string_view name) const {
    return valueOf(query, name);
}

void Request::setTarget(std::string_view target) {
    const std::size_t mark = target.find('?');
    path = percentDecode(target.substr(0, mark));
    query.clear();
    if (mark == std::string_view::npos) return;
    for (std::string& pair : splitList(target.substr(mark + 1), '&')) {
        std::ranges::replace(pair, '+', ' ');
        const std::size_t equals = pair.find('=');
        query.emplace_back(percentDecode(pair.substr(0, equals)),
                           equals == std::string::npos ? "" : percentDecode(pair.substr(equals + 1)));
    }
}

void Request::addHeader(std::string_view name, std::string_view value) {
    std::string lowered = text::lower(name);
    const auto found = std::ranges::find(headers, lowered, &Fields::value_type::first);
    if (found == headers.end()) {
        headers.emplace_back(std::move(lowered), value);
    } else {
        found->second.append(", ").append(value);
    }
}

std::string percentEncode(std::string_view text) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    std::string encoded;
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (std::isalnum(byte) || std::string_view("-._~").find(character) != std::string_view::npos) {
            encoded += character;
        } else {
            encoded += {'%', kDigits[byte >> 4U], kDigits[byte & 15U]};
        }
    }
    return encoded;
}

std::string percentDecode(std::string_view text) {
    std::string decoded;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        if (text[i] == '%' && i + 2 < text.size() &&
            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            decoded += static_cast<char>(byte);
            i += 2;
        } else {
            decoded += text[i];
        }
    }
    return decoded;
}

std::vector<std::string> splitList(std::string_view text, char separator) {
    std::vector<std::string> parts;
    while (!text.empty()) {
        const std::string_view part = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(text.size(), part.size() + 1));
        const std::size_t first = part.find_first_not_of(" \t");
        if (first != std::string_view::npos) {
            parts.emplace_back(part.substr(first, part.find_last_not_of(" \t") + 1 - first));
        }
    }
    return parts;
}

}  // namespace voxcast::net
