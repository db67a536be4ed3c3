#include "formats/storage/natural_order.h"

#include <algorithm>
#include <compare>
#include <utility>

namespace voxcast {

bool naturallyBefore(std::string_view first, std::string_view second) {
    // Takes a run of digits without its leading zeros, if the text starts with one.
    const auto takeNumber = [](std::string_view& text) {
        std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
        text.remove_prefix(digits.size());
        digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
        return std::pair(digits.size(), digits);
    };
    const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
    const auto folded = [](unsigned char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    std::string_view a = first;
    std::string_view b = second;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a.front()) && isDigit(b.front())) {
            if (const auto order = takeNumber(a) <=> takeNumber(b); std::is_neq(order))
                return std::is_lt(order);
            continue;
        }
        if (folded(a.front()) != folded(b.front())) return folded(a.front()) < folded(b.front());
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    return a.empty() == b.empty() ? first < second : a.empty();
}

}  // namespace voxcast
