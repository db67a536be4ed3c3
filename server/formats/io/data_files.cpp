#include "formats/io/data_files.h"

#include "formats/io/text.h"
#include "render/base/cancellation.h"

namespace voxcast {

// The pattern comes from an untrusted file, so it is never passed to printf.
std::vector<std::string> numberedNames(const Source& header, std::string_view pattern, std::int64_t first,
                                       std::int64_t last, std::int64_t step) {
    const std::size_t percent = pattern.find('%');
    const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
    const bool wellFormed = pattern.size() <= 1024 && percent != std::string_view::npos &&
                            letter != std::string_view::npos && letter - percent <= 3 &&
                            (pattern[letter] == 'd' || pattern[letter] == 'i' || pattern[letter] == 'u');
    if (!wellFormed || step == 0) {
        header.reject("its data files need a pattern such as slice%03d.raw, with first, last and step");
    }
    const std::int64_t count = (last - first) / step + 1;
    if (count < 1 || count > kMostDataFiles)
        header.reject("its data files must number from 1 to {}", kMostDataFiles);

    const std::string_view digits = pattern.substr(percent + 1, letter - percent - 1);
    const int width = text::parse<int>(digits).value_or(0);
    std::vector<std::string> names;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t value = first + i * step;
        const std::string padded = digits.starts_with('0') ? fmt::format("{:0{}}", value, width)
                                                           : fmt::format("{:{}}", value, width);
        names.push_back(
            fmt::format("{}{}{}", pattern.substr(0, percent), padded, pattern.substr(letter + 1)));
    }
    return names;
}

std::string unquotedName(std::string_view name) {
    const bool quoted = name.size() > 2 && name.starts_with('"') && name.ends_with('"');
    return std::string(quoted ? name.substr(1, name.size() - 2) : name);
}

std::vector<std::filesystem::path> dataFilesOf(
    const Source& header, const std::function<std::vector<std::string>(const InputFile&)>& readNames) {
    std::vector<std::filesystem::path> paths;
    try {
        for (const std::string& name : readNames(InputFile(header))) {
            const Source data = header.findSibling(name);
            if (data.kind() != Source::Kind::File) break;
            paths.push_back(data.path());
        }
    } catch (const Error&) {
        stopIfUnwanted();
        return {};
    }
    return paths;
}

}  // namespace voxcast
