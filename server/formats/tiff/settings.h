#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace voxcast {

/// Lines of the form "name = value". A name is looked up by its text::keyOf(). Several keys may be given with
/// spaces between them, and then the first that is present counts.
class Settings {
public:
    /// A name ends at the first of `separators`. Where a name is repeated, its first line counts.
    explicit Settings(std::string_view lines, std::string_view separators = "=");

    [[nodiscard]] bool has(std::string_view keys) const { return find(keys) != nullptr; }
    /// Returns an empty text if no key is present.
    [[nodiscard]] std::string text(std::string_view keys) const;
    /// Returns nothing unless the value is a finite number. It may have a decimal comma, or end in a comma.
    [[nodiscard]] std::optional<double> number(std::string_view keys) const;

private:
    [[nodiscard]] const std::string* find(std::string_view keys) const;

    std::map<std::string, std::string> values_;
};

}  // namespace voxcast
