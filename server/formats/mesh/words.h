#pragma once

#include <algorithm>
#include <string_view>

#include <glm/vec3.hpp>

#include "formats/io/text.h"
#include "formats/storage/source.h"

namespace voxcast {

/// Takes words and lines off the front of a text, without copying.
class Words {
public:
    Words(const Source& source, std::string_view content) : source_(source), rest_(content) {}

    [[nodiscard]] std::string_view rest() const { return rest_; }

    /// Takes the next word, which is empty at the end of the text.
    std::string_view next() {
        take(std::ranges::find_if_not(rest_, isBlank));
        return take(std::ranges::find_if(rest_, isBlank));
    }

    /// Takes the rest of this line, without the line feed or carriage return that ends it.
    std::string_view line() {
        const auto found = take(std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }));
        if (!rest_.empty()) rest_.remove_prefix(1);
        return found;
    }

    /// Passes over `prefix`, if it comes next.
    void skip(std::string_view prefix) {
        if (rest_.starts_with(prefix)) rest_.remove_prefix(prefix.size());
    }

    double number() {
        const std::string_view word = next();
        if (word.empty()) source_.reject("a number is missing: the file is truncated or damaged");
        const std::optional<double> value = text::parse<double>(word);
        if (!value) source_.reject("{} is not a number", text::excerpt(word));
        return *value;
    }

    glm::dvec3 point() { return {number(), number(), number()}; }

private:
    static constexpr auto isBlank = [](unsigned char c) { return c <= ' '; };

    std::string_view take(std::string_view::const_iterator end) {
        const std::string_view taken(rest_.begin(), end);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    const Source& source_;
    std::string_view rest_;
};

/// Returns whether `word` is `keyword` in any letter case. `keyword` must be in lower case.
inline bool isKeyword(std::string_view word, std::string_view keyword) {
    return word == keyword || (word.size() == keyword.size() && text::lower(word) == keyword);
}

}  // namespace voxcast
