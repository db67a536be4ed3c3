#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/json/json.h"
#include "render/base/error.h"

namespace voxcast {

/// A value in a client's JSON, with the path that leads to it. Each reader checks type and range, and
/// throws an Error such as "camera.fov: expected a number from 0.01 to 179, got 200".
class Field {
public:
    /// Real coordinates and values lie within these bounds, and products of such numbers stay finite.
    static constexpr double kLargest = 1e60;
    static constexpr double kSmallest = 1e-60;

    /// Makes the root of a document. `name` stands for it in errors, but is no part of its members' paths.
    Field(const Json& json, ErrorKind kind, const char* name) : json_(&json), kind_(kind), rootName_(name) {}

    [[nodiscard]] const Json& json() const { return *json_; }

    /// Requires an object with no other members than these.
    void allowOnly(std::initializer_list<std::string_view> names) const;
    /// A member whose value is null counts as absent.
    [[nodiscard]] std::optional<Field> member(const char* name) const;
    [[nodiscard]] Field required(const char* name) const;
    /// Returns the members that are not null, for an object whose names are data and not fixed.
    [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;

    /// Returns the items of an array. `shape` says in errors what was expected, such as "[x, y, z]".
    [[nodiscard]] std::vector<Field> items(std::size_t fewest, std::size_t most,
                                           std::string_view shape) const;

    [[nodiscard]] double number(double low = -kLargest, double high = kLargest) const;
    [[nodiscard]] double positiveNumber() const;
    [[nodiscard]] long long integer(long long low, long long high) const;
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] std::string text(std::size_t longest) const;

    /// Returns the position of this string among `names`.
    [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& names) const;

    [[noreturn]] void expected(std::string_view what) const;
    [[noreturn]] void refuse(std::string_view reason) const;

private:
    [[nodiscard]] Field child(const Json& json, std::string path) const;
    [[nodiscard]] std::string pathOf(std::string_view member) const;

    const Json* json_;
    ErrorKind kind_;
    const char* rootName_;
    std::string path_;
};

}  // namespace voxcast
