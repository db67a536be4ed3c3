#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/vec3.hpp>

#include "render/base/text.h"

/// Helpers for text headers. None depends on the locale.
namespace voxcast::text {

inline constexpr std::string_view kSpaces = " \t\r\n\v\f";

std::string_view trim(std::string_view text);

/// Returns the non-empty pieces between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators = kSpaces);

/// Returns only the letters and digits, in lower case: "Byte Skip" and "byteskip" have the same key.
std::string keyOf(std::string_view text);

/// Returns whether the key of `word` is among `keys`, which have spaces between them.
bool isAmong(std::string_view word, std::string_view keys);

/// A meaning, and the words that files use for it.
template <typename Meaning>
struct Spellings {
    Meaning meaning;
    /// The words' keys, with spaces between them.
    std::string_view keys;
};

template <typename Meaning, std::size_t Count>
std::optional<Meaning> meaningOf(std::string_view word,
                                 const std::array<Spellings<Meaning>, Count>& choices) {
    for (const auto& choice : choices) {
        if (isAmong(word, choice.keys)) return choice.meaning;
    }
    return std::nullopt;
}

/// Parses words as numbers. Returns nothing unless every word is a number that fits the type.
template <typename Number>
std::optional<std::vector<Number>> parseList(std::string_view text) {
    std::vector<Number> numbers;
    for (const std::string& word : split(text)) {
        const std::optional<Number> number = parse<Number>(word);
        if (!number) return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

/// Parses a colour such as "FF8000" or "#ff8000".
std::optional<glm::dvec3> colorOfHex(std::string_view digits);

/// Puts quotes around the bare NaN and Infinity that Python writes, which JSON does not allow.
std::string withNonFiniteQuoted(std::string_view document);

/// Makes text from a file fit for a message: in quotes, short and on one line.
std::string excerpt(std::string_view text);

}  // namespace voxcast::text
