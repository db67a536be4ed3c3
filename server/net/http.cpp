#include "net/http.h"

#include <algorithm>

#include "net/url.h"
#include "render/base/text.h"

namespace voxcast::net {

std::optional<std::string> Request::header(std::string_view name) const {
    return findField(headers, name);
}

std::optional<std::string> Request::parameter(std::string_view name) const {
    return findField(query, name);
}

void Request::setTarget(std::string_view target) {
    const std::size_t mark = target.find('?');
    path = percentDecode(target.substr(0, mark));
    query = mark == std::string_view::npos ? Fields() : parseQuery(target.substr(mark + 1));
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

}  // namespace voxcast::net
