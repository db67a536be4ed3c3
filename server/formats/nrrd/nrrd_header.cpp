#include "formats/nrrd/nrrd_header.h"

#include <algorithm>

#include "formats/io/data_files.h"
#include "formats/io/header_lines.h"
#include "formats/io/text.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostWarnings = 8;

bool isKnownField(const std::string& key) {
    return text::isAmong(
        key,
        "dimension type blocksize encoding endian content min max oldmin oldmax datafile lineskip byteskip "
        "number sampleunits sizes spacings thicknesses axismins axismaxs centers labels units kinds space "
        "spacedimension spaceunits spaceorigin spacedirections measurementframe");
}

std::string_view lookUp(const std::map<std::string, std::string>& values, std::string_view name) {
    const auto found = values.find(text::keyOf(name));
    return found == values.end() ? std::string_view("") : found->second;
}

/// Returns whether the value is "LIST", perhaps followed by the dimension of each file.
bool announcesList(std::string_view dataFile) {
    const std::vector<std::string> words = text::split(dataFile);
    return !words.empty() && text::lower(words[0]) == "list" &&
           (words.size() == 1 || (words.size() == 2 && text::parse<int>(words[1])));
}

}  // namespace

bool startsLikeNrrd(std::string_view head) {
    return text::lower(text::trim(head).substr(0, 6)) == "nrrd00";
}

NrrdHeader::NrrdHeader(const InputFile& file) : source_(file.source()) {
    HeaderLines lines(file);
    if (!startsLikeNrrd(lines.stream().peek()))
        source_.reject("is not a NRRD file: it does not start with NRRD000");

    // A blank line ends an attached header. A detached header has no data, so its fields may go on after one.
    const bool detached = source_.hasExtension(".nhdr");
    bool seenMagic = false;
    while (const std::optional<std::string> line = lines.next()) {
        if (!seenMagic) {
            seenMagic = !line->empty();
        } else if (!line->empty()) {
            addLine(*line);
        } else if (!detached) {
            break;
        }
    }
    end_ = lines.stream().position();
}

void NrrdHeader::addLine(std::string_view line) {
    if (line.find('\0') != std::string_view::npos) {
        source_.reject("the NRRD header runs into binary data: a blank line must end it");
    }
    if (listsFiles_) {
        if (std::ssize(listedFiles_) == kMostDataFiles)
            source_.reject("names over {} data files", kMostDataFiles);
        listedFiles_.emplace_back(line);
        return;
    }
    if (line.starts_with('#')) return;
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) {
        source_.reject("the NRRD header line {} is not \"field: value\"", text::excerpt(line));
    }
    std::string key = text::keyOf(line.substr(0, colon));
    if (key == "centerings") key = "centers";
    const std::string_view value = text::trim(line.substr(colon + 1));

    const std::size_t assignment = line.find(":=");
    if (assignment == colon || (assignment != std::string_view::npos && !isKnownField(key))) {
        annotations_[text::keyOf(line.substr(0, assignment))] = text::trim(line.substr(assignment + 2));
    } else if (!isKnownField(key)) {
        if (warnings_.size() == kMostWarnings) return;
        warnings_.push_back(
            fmt::format("the unknown field {} is ignored", text::excerpt(line.substr(0, colon))));
    } else if (fields_.emplace(key, value).first->second != value) {
        source_.reject("the field {} is given twice", text::excerpt(line.substr(0, colon)));
    } else if (key == "datafile") {
        listsFiles_ = announcesList(value);
    }
}

std::string_view NrrdHeader::field(std::string_view name) const {
    return lookUp(fields_, name);
}

std::string_view NrrdHeader::requiredField(std::string_view name) const {
    const std::string_view value = field(name);
    if (value.empty()) source_.reject("the NRRD header lacks the field \"{}\"", name);
    return value;
}

std::string_view NrrdHeader::annotation(std::string_view key) const {
    return lookUp(annotations_, key);
}

std::vector<std::string> NrrdHeader::items(std::string_view name) const {
    std::vector<std::string> found;
    for (std::string_view rest = field(name); !rest.empty();) {
        std::size_t length = std::min(rest.find_first_of(text::kSpaces), rest.size());
        if (rest.front() == '"' || rest.front() == '(') {
            const std::size_t close = rest.find(rest.front() == '(' ? ')' : '"', 1);
            if (close == std::string_view::npos)
                source_.reject("\"{}\" has an unclosed {}", name, rest.front());
            length = close + 1;
        }
        found.emplace_back(rest.front() == '"' ? rest.substr(1, length - 2) : rest.substr(0, length));
        rest = text::trim(rest.substr(length));
    }
    return found;
}

std::vector<std::string> NrrdHeader::items(std::string_view name, std::size_t count) const {
    std::vector<std::string> found = items(name);
    if (!found.empty() && found.size() != count) {
        source_.reject("\"{}\" has {} entries where {} are needed", name, found.size(), count);
    }
    found.resize(count);
    return found;
}

std::int64_t NrrdHeader::integer(std::string_view name, std::string_view item) const {
    const auto value = text::parse<std::int64_t>(item);
    if (!value) source_.reject("{} in \"{}\" is not a whole number", text::excerpt(item), name);
    return *value;
}

double NrrdHeader::number(std::string_view name, std::string_view item) const {
    const auto value = text::parse<double>(text::trim(item));
    if (!value) source_.reject("{} in \"{}\" is not a number", text::excerpt(item), name);
    return *value;
}

std::vector<std::string> NrrdHeader::dataFileNames() const {
    if (listsFiles_) {
        if (listedFiles_.empty()) source_.reject("no file names follow \"data file: LIST\"");
        return listedFiles_;
    }
    const std::string_view name = field("data file");
    if (name.empty()) return {};
    const std::size_t space = std::min(name.find_first_of(text::kSpaces), name.size());
    const auto numbers = text::parseList<int>(name.substr(space));
    if (name.find('%') < space && numbers && (numbers->size() == 3 || numbers->size() == 4)) {
        return numberedNames(source_, name.substr(0, space), numbers->at(0), numbers->at(1), numbers->at(2));
    }
    return {unquotedName(name)};
}

}  // namespace voxcast
