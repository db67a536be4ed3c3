#include "formats/metaimage/metaimage_header.h"

#include <algorithm>

#include "formats/io/data_files.h"
#include "formats/io/header_lines.h"
#include "formats/io/text.h"

namespace voxcast {
namespace {

constexpr std::string_view kSeparators = "=:";

bool isComment(std::string_view line) {
    return line.starts_with('#') || line.starts_with("//");
}

/// If `value` is "LIST" or such as "LIST 2D", returns the dimension of each listed file, or 0 where it gives
/// none.
std::optional<std::size_t> listDimension(std::string_view value) {
    const std::vector<std::string> words = text::split(text::lower(value));
    if (words.empty() || words.size() > 2 || words[0] != "list") return std::nullopt;
    if (words.size() == 1) return 0;
    return text::parse<std::size_t>(words[1].substr(0, words[1].size() - (words[1].ends_with('d') ? 1 : 0)));
}

}  // namespace

bool startsLikeMetaImage(std::string_view head) {
    bool hasDimension = false;
    for (const std::string& stored : text::split(head, "\r\n")) {
        const std::string_view line = text::trim(stored);
        if (line.empty() || isComment(line)) continue;
        const std::size_t separator = line.find_first_of(kSeparators);
        if (separator == std::string_view::npos) return false;
        const std::string key = text::keyOf(line.substr(0, separator));
        // Tubes, meshes and scenes are written in the same way, and have no DimSize.
        if (key == "objecttype" && text::keyOf(line.substr(separator)) != "image") return false;
        if (hasDimension && (key == "dimsize" || key == "elementtype" || key == "transformmatrix"))
            return true;
        hasDimension = hasDimension || key == "ndims";
    }
    return false;
}

MetaImageHeader::MetaImageHeader(const InputFile& file) : source_(file.source()) {
    HeaderLines lines(file);
    while (!fields_.contains("elementdatafile")) {
        const std::optional<std::string> line = lines.next();
        if (!line) source_.reject("is truncated, or is no MetaImage header: it lacks \"ElementDataFile\"");
        if (!line->empty() && !isComment(*line)) addLine(*line);
    }
    end_ = lines.stream().position();

    const std::string value(field({"ElementDataFile"}));
    if (value.empty()) source_.reject("\"ElementDataFile\" names no file");
    const std::optional<std::size_t> listed = listDimension(value);
    const bool local = text::lower(value) == "local";
    // ITK would stop reading here. Fields that someone typed after the name of a data file are meant all the
    // same, so they are read.
    for (std::optional<std::string> line; !local && (line = lines.next());) {
        if (line->empty() || (!listed && line->find('=') == std::string::npos)) continue;
        if (listed && std::ssize(dataFileNames_) == kMostDataFiles)
            source_.reject("names over {} data files", kMostDataFiles);
        if (listed) dataFileNames_.push_back(unquotedName(*line));
        if (!listed && !isComment(*line)) addLine(*line);
    }
    readSizes();
    if (listed) {
        keepFilesOfDimension(*listed >= 1 && *listed <= sizes_.size() ? *listed : sizes_.size() - 1);
    } else if (value.find('%') != std::string::npos && source_.sibling(value).kind() != Source::Kind::File) {
        dataFileNames_ = namesFromPattern(value);
        keepFilesOfDimension(sizes_.size() - 1);
    } else if (!local) {
        dataFileNames_ = {unquotedName(value)};
    }
}

void MetaImageHeader::addLine(std::string_view line) {
    // A line without a separator is passed over, since ITK copies DICOM's tags into the header with whatever
    // line breaks their values have.
    const std::size_t separator = line.find_first_of(kSeparators);
    if (line.find('\0') < separator) source_.reject("is no MetaImage header: it runs into binary data");
    if (separator == std::string_view::npos) return;
    const std::string_view value = text::trim(line.substr(separator + 1));
    const auto [entry, added] = fields_.emplace(text::keyOf(line.substr(0, separator)), value);
    const bool matters = entry->first.starts_with("element") ||
                         text::isAmong(entry->first, "ndims dimsize offset origin position transformmatrix");
    if (!added && matters && entry->second != value)
        source_.reject("the field {} is given twice", text::excerpt(text::trim(line.substr(0, separator))));
}

void MetaImageHeader::readSizes() {
    if (const std::string_view type = field({"ObjectType"}); !type.empty() && text::keyOf(type) != "image")
        source_.fail(ErrorKind::Unsupported, "is a MetaIO {}, not an image", text::excerpt(type));
    const std::optional<std::int64_t> dimension = integer("NDims");
    if (!dimension) source_.reject("the MetaImage header lacks \"NDims\"");
    if (*dimension < 1 || *dimension > 4)
        source_.fail(ErrorKind::Unsupported, "has {} dimensions, not 1 to 4", *dimension);
    sizes_ = text::parseList<int>(field({"DimSize"})).value_or(std::vector<int>());
    if (std::ssize(sizes_) != *dimension || std::ranges::min(sizes_) < 1)
        source_.reject("\"DimSize\" is {}, not {} sizes", text::excerpt(field({"DimSize"})), *dimension);
}

/// Expands a value such as "slice %03d.raw FIRST LAST STEP", in which the numbers are optional.
std::vector<std::string> MetaImageHeader::namesFromPattern(std::string_view value) const {
    std::vector<std::int64_t> range;
    while (range.size() < 3) {
        const std::size_t space = value.find_last_of(text::kSpaces);
        const auto number = text::parse<int>(value.substr(space + 1));
        if (space == std::string_view::npos || !number) break;
        range.insert(range.begin(), *number);
        value = text::trim(value.substr(0, space));
    }
    if (range.empty()) range.push_back(1);
    if (range.size() == 1) range.push_back(range[0] + sizes_.back() - 1);
    if (range.size() == 2) range.push_back(1);
    return numberedNames(source_, unquotedName(value), range[0], range[1], range[2]);
}

void MetaImageHeader::keepFilesOfDimension(std::size_t dimension) {
    std::int64_t needed = 1;
    for (std::size_t axis = dimension; axis < sizes_.size() && needed <= kMostDataFiles; ++axis)
        needed *= sizes_[axis];
    const std::int64_t named = std::ssize(dataFileNames_);
    if (named < needed) source_.reject("names {} data files where its sizes need {}", named, needed);
    if (named > needed)
        warnings_.push_back(fmt::format("only {} of its {} data files are used", needed, named));
    dataFileNames_.resize(needed);
}

std::string_view MetaImageHeader::nameInUse(Names names) const {
    const auto* found = std::ranges::find_if(
        names, [&](std::string_view name) { return fields_.contains(text::keyOf(name)); });
    return found == names.end() ? *names.begin() : *found;
}

std::string_view MetaImageHeader::field(Names names) const {
    const auto found = fields_.find(text::keyOf(nameInUse(names)));
    return found == fields_.end() ? std::string_view("") : found->second;
}

std::optional<bool> MetaImageHeader::flag(Names names) const {
    constexpr std::array<text::Spellings<bool>, 2> kFlags = {{{true, "true t 1"}, {false, "false f 0"}}};
    const std::string_view value = field(names);
    const std::optional<bool> meaning = text::meaningOf(value, kFlags);
    if (!meaning && !value.empty())
        source_.reject("\"{}\" is {}, not True or False", nameInUse(names), text::excerpt(value));
    return meaning;
}

std::optional<std::int64_t> MetaImageHeader::integer(std::string_view name) const {
    const std::string_view value = field({name});
    const auto number = text::parse<std::int64_t>(value);
    if (!number && !value.empty())
        source_.reject("\"{}\" is {}, not a whole number", name, text::excerpt(value));
    return number;
}

std::vector<double> MetaImageHeader::numbers(Names names, std::size_t least) const {
    const auto list = text::parseList<double>(field(names));
    if (!list || (!list->empty() && list->size() < least))
        source_.reject("\"{}\" is {}, not {} numbers", nameInUse(names), text::excerpt(field(names)), least);
    return *list;
}

}  // namespace voxcast
