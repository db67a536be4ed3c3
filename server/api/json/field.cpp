#include "api/json/field.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace voxcast {
namespace {

constexpr std::size_t kLongestQuote = 60;

std::string shortened(std::string text) {
    if (text.size() > kLongestQuote) text.replace(kLongestQuote, std::string::npos, "...");
    return text;
}

}  // namespace

Field Field::child(const Json& json, std::string path) const {
    Field field(json, kind_, rootName_);
    field.path_ = std::move(path);
    return field;
}

std::string Field::pathOf(std::string_view member) const {
    return path_.empty() ? std::string(member) : fmt::format("{}.{}", path_, member);
}

void Field::allowOnly(std::initializer_list<std::string_view> names) const {
    if (!json_->is_object()) expected("an object");
    for (auto member = json_->begin(); member != json_->end(); ++member) {
        if (std::ranges::find(names, member.key()) != names.end()) continue;
        child(*member, pathOf(shortened(member.key())))
            .refuse(fmt::format("unknown field; the fields here are {}", fmt::join(names, ", ")));
    }
}

std::optional<Field> Field::member(const char* name) const {
    if (!json_->is_object()) expected("an object");
    const auto found = json_->find(name);
    if (found == json_->end() || found->is_null()) return std::nullopt;
    return child(*found, pathOf(name));
}

Field Field::required(const char* name) const {
    std::optional<Field> found = member(name);
    if (!found) child(*json_, pathOf(name)).refuse("is missing");
    return std::move(*found);
}

std::vector<std::pair<std::string, Field>> Field::members() const {
    if (!json_->is_object()) expected("an object");
    std::vector<std::pair<std::string, Field>> found;
    for (auto member = json_->begin(); member != json_->end(); ++member) {
        if (!member->is_null())
            found.emplace_back(member.key(), child(*member, pathOf(shortened(member.key()))));
    }
    return found;
}

std::vector<Field> Field::items(std::size_t fewest, std::size_t most, std::string_view shape) const {
    if (!json_->is_array() || json_->size() < fewest || json_->size() > most) expected(shape);
    std::vector<Field> fields;
    fields.reserve(json_->size());
    for (const Json& item : *json_)
        fields.push_back(child(item, fmt::format("{}[{}]", path_, fields.size())));
    return fields;
}

double Field::number(double low, double high) const {
    if (!json_->is_number()) expected("a number");
    const auto value = json_->get<double>();
    if (value < low || value > high) expected(fmt::format("a number from {} to {}", low, high));
    return value;
}

double Field::positiveNumber() const {
    const double value = number();
    if (value < kSmallest) expected(fmt::format("a positive number, at least {}", kSmallest));
    return value;
}

long long Field::integer(long long low, long long high) const {
    const double value = json_->is_number() ? json_->get<double>() : std::nan("");
    if (value != std::floor(value) || value < static_cast<double>(low) || value > static_cast<double>(high)) {
        expected(fmt::format("a whole number from {} to {}", low, high));
    }
    return static_cast<long long>(value);
}

bool Field::boolean() const {
    if (!json_->is_boolean()) expected("true or false");
    return json_->get<bool>();
}

std::string Field::text(std::size_t longest) const {
    if (!json_->is_string()) expected("a string");
    const auto& value = json_->get_ref<const std::string&>();
    if (value.size() > longest) expected(fmt::format("a string of at most {} bytes", longest));
    return value;
}

std::size_t Field::choice(const std::vector<std::string_view>& names) const {
    const auto found =
        json_->is_string() ? std::ranges::find(names, json_->get_ref<const std::string&>()) : names.end();
    if (found == names.end()) {
        expected(fmt::format("{}\"{}\"", names.size() > 1 ? "one of " : "", fmt::join(names, "\", \"")));
    }
    return found - names.begin();
}

void Field::expected(std::string_view what) const {
    refuse(fmt::format("expected {}, got {}", what, shortened(toText(*json_))));
}

void Field::refuse(std::string_view reason) const {
    fail(kind_, "{}: {}", path_.empty() ? rootName_ : path_, reason);
}

}  // namespace voxcast
