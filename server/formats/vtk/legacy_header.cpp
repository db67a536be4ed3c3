// Legacy VTK files: https://docs.vtk.org/en/latest/vtk_file_formats/vtk_legacy_file_format.html

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/io/header_lines.h"
#include "formats/io/text.h"
#include "formats/vtk/vtk_image.h"

namespace voxcast {
namespace {

using Words = std::vector<std::string>;

constexpr std::array<text::Spellings<ScalarType>, 10> kTypes = {{
    {ScalarType::Int8, "char signedchar vtktypeint8"},
    {ScalarType::UInt8, "unsignedchar vtktypeuint8"},
    {ScalarType::Int16, "short vtktypeint16"},
    {ScalarType::UInt16, "unsignedshort vtktypeuint16"},
    {ScalarType::Int32, "int vtkidtype vtktypeint32"},
    {ScalarType::UInt32, "unsignedint vtktypeuint32"},
    {ScalarType::Int64, "long vtktypeint64"},
    {ScalarType::UInt64, "unsignedlong vtktypeuint64"},
    {ScalarType::Float32, "float vtktypefloat32"},
    {ScalarType::Float64, "double vtktypefloat64"},
}};

/// The attributes that are written as KEYWORD NAME TYPE, by their number of components.
constexpr std::array<text::Spellings<int>, 4> kComponents = {{{1, "scalars globalids pedigreeids edgeflags"},
                                                              {3, "vectors normals"},
                                                              {6, "tensors6"},
                                                              {9, "tensors"}}};

/// Decodes the percent coding of a name, such as %20 for a space.
std::string decodedName(const std::string& word) {
    int length = 0;
    const std::unique_ptr<char, decltype(&curl_free)> name(
        curl_easy_unescape(nullptr, word.c_str(), static_cast<int>(word.size()), &length), curl_free);
    if (!name) throw std::bad_alloc();
    return {name.get(), static_cast<std::size_t>(length)};
}

/// Reads a legacy file line by line, and notes where each array lies without decoding it.
class LegacyParser {
public:
    LegacyParser(const InputFile& file, std::uint64_t mostText)
        : source_(file.source()), lines_(file), textLeft_(mostText) {}

    VtkImage parse() && {
        readPreamble();
        while (!stopped_ && advance()) {
            const std::string key = text::keyOf(words_[0]);
            if (key == "pointdata" || key == "celldata") {
                beginSection(key == "celldata");
            } else if (key == "field") {
                readField();
            } else if (image_.setGeometry(source_, words_[0], line_.substr(words_[0].size()))) {
                sized_ = sized_ || key == "dimensions" || key == "extent";
                if (tuples_) checkSection();
            } else if (!tuples_ || !readAttribute(key)) {
                ignoreTheRest();
                break;
            }
        }
        return std::move(image_);
    }

private:
    /// Moves to the next line that has words and is no metadata.
    bool advance() {
        while (std::optional<std::string> line = lines_.next()) {
            line_ = std::move(*line);
            words_ = text::split(line_);
            if (text::lower(line_) == "metadata") {
                skipMetadata();
            } else if (!words_.empty() && !line_.starts_with('#')) {
                return true;
            }
        }
        return false;
    }

    /// Handles a line that has no known keyword. It is an error before the first array; after that, the rest
    /// of the file is ignored with a warning.
    void ignoreTheRest() {
        if (image_.arrays.empty()) {
            const std::string unknown = text::excerpt(words_[0]);
            requireLine();
            source_.reject("{} is not a VTK keyword here", unknown);
        }
        if (!binary_ && text::parse<double>(words_[0]))
            source_.reject("holds more numbers than its header describes");
        image_.warnings.push_back(fmt::format(
            "{} and what follows it are ignored: check the header's sizes and types", text::excerpt(line_)));
    }

    void requireLine() {
        if (!advance()) source_.reject("is truncated: it ends within the header");
    }

    [[nodiscard]] const std::string& word(std::size_t index) const {
        if (index >= words_.size())
            source_.reject("the line {} is incomplete or truncated", text::excerpt(line_));
        return words_[index];
    }

    [[nodiscard]] std::int64_t count(std::size_t index) const {
        const std::int64_t number = text::parse<std::int64_t>(word(index)).value_or(-1);
        if (number < 0)
            source_.reject("{} in {} is not a count", text::excerpt(word(index)), text::excerpt(line_));
        return number;
    }

    void readPreamble() {
        std::optional<std::string> first = lines_.next();
        while (first && first->empty()) first = lines_.next();
        if (!first || !text::keyOf(*first).starts_with("vtkdatafile"))
            source_.reject("is not a VTK file: it does not start with \"# vtk DataFile\"");
        // The title is one line, perhaps empty, but people leave it out or put blank lines before it.
        const auto namesEncoding = [&] { return text::isAmong(line_, "ascii binary"); };
        requireLine();
        const std::string title = line_;
        const bool titleIsEncoding = namesEncoding();
        requireLine();
        if (!titleIsEncoding && !namesEncoding())
            source_.reject("{} is neither ASCII nor BINARY", text::excerpt(line_));
        binary_ = text::keyOf(namesEncoding() ? line_ : title) == "binary";
        if (namesEncoding()) requireLine();
        if (text::keyOf(word(0)) != "dataset" || text::keyOf(word(1)) != "structuredpoints") {
            source_.fail(ErrorKind::Unsupported, "holds {}, not an image (STRUCTURED_POINTS)",
                         text::excerpt(line_));
        }
    }

    void beginSection(bool ofCells) {
        if (!sized_) source_.reject("lacks DIMENSIONS");
        ofCells_ = ofCells;
        tuples_ = count(1);
        checkSection();
    }

    void checkSection() const {
        const auto [x, y, z] = image_.size(ofCells_);
        if (*tuples_ % x != 0 || *tuples_ / x % y != 0 || *tuples_ / x / y != z) {
            source_.reject("its DIMENSIONS make {}x{}x{} {}, but it has data for {}", x, y, z,
                           ofCells_ ? "cells" : "points", *tuples_);
        }
    }

    bool readAttribute(const std::string& key) {
        const std::string colorType = binary_ ? "unsigned_char" : "float";
        if (key == "lookuptable") {
            passOver({.components = 4, .typeName = colorType}, count(2));
        } else if (key == "colorscalars") {
            addArray({.name = decodedName(word(1)),
                      .components = count(2),
                      .typeName = "unsigned_char",
                      .active = true},
                     VtkStorage::AsciiColors);
        } else if (key == "texturecoordinates") {
            addArray({.name = decodedName(word(1)), .components = count(2), .typeName = word(3)});
        } else if (const std::optional<int> components = text::meaningOf(key, kComponents)) {
            const bool scalars = key == "scalars";
            VtkArray array{.name = decodedName(word(1)),
                           .components = scalars && words_.size() > 3 ? count(3) : *components,
                           .typeName = word(2),
                           .active = scalars};
            if (scalars) skipTableName();
            addArray(std::move(array));
        } else {
            return false;
        }
        return true;
    }

    /// Skips the line "LOOKUP_TABLE default" if it is there. VTK demands it, but other programs leave it out.
    void skipTableName() {
        FileStream& stream = lines_.stream();
        std::string ahead(64, '\0');
        ahead.resize(stream.file().readAt(stream.position(), std::as_writable_bytes(std::span(ahead))));
        if (text::lower(text::trim(ahead)).starts_with("lookup_table")) requireLine();
    }

    void readField() {
        for (std::int64_t left = count(2); left > 0 && !stopped_; --left) {
            requireLine();
            if (line_ == "NULL_ARRAY") continue;
            VtkArray array{.name = decodedName(word(0)), .components = count(1), .typeName = word(3)};
            if (count(2) == tuples_) {
                addArray(std::move(array));
            } else {
                passOver(array, count(2));
            }
        }
    }

    void addArray(VtkArray array, VtkStorage asText = VtkStorage::Ascii) {
        if (image_.arrays.size() == kMostVtkArrays) source_.reject("has over {} arrays", kMostVtkArrays);
        array.type = text::meaningOf(array.typeName, kTypes);
        array.ofCells = ofCells_;
        array.storage = binary_ ? VtkStorage::Raw : asText;
        array.offset = lines_.stream().position();
        passOver(array, *tuples_);
        image_.arrays.push_back(std::move(array));
        metadataIsOfLastArray_ = true;
    }

    void passOver(const VtkArray& array, std::int64_t tuples) {
        metadataIsOfLastArray_ = false;
        lastComponents_ = array.components;
        const std::optional<ScalarType> type = text::meaningOf(array.typeName, kTypes);
        const bool strings = text::isAmong(array.typeName, "string utf8string");
        if (!type && !strings && text::keyOf(array.typeName) != "bit")
            source_.fail(ErrorKind::Unsupported, "the type {} is not supported",
                         text::excerpt(array.typeName));
        constexpr std::int64_t kMostValues = std::int64_t{1} << 56;
        if (array.components > 0 && tuples > kMostValues / array.components)
            source_.reject("its sizes describe more data than any file can hold");
        const std::uint64_t values = tuples * array.components;

        if (strings || !binary_) {
            // Each value takes at least two bytes.
            stopped_ = values > textLeft_ / 2;
            if (stopped_) return;
            textLeft_ -= 2 * values;
        }
        const bool complete = strings    ? skipStrings(values)
                              : !binary_ ? skipWords(values)
                                         : skipBytes(type ? values * byteSize(*type) : (values + 7) / 8);
        if (!complete) source_.reject("is truncated: it ends within the array {}", text::excerpt(array.name));
    }

    bool skipBytes(std::uint64_t bytes) { return lines_.stream().skip(bytes) == bytes; }

    bool skipWords(std::uint64_t words) {
        FileStream& stream = lines_.stream();
        bool inWord = false;
        for (std::string_view bytes = stream.peek(); words > 0 && !bytes.empty(); bytes = stream.peek()) {
            std::size_t used = 0;
            for (; used < bytes.size(); ++used) {
                const bool wasInWord = std::exchange(inWord, !separatesNumbers(bytes[used]));
                if (wasInWord && !inWord && --words == 0) break;
            }
            stream.consume(used);
        }
        return words == 0 || (words == 1 && inWord);
    }

    bool skipStrings(std::uint64_t strings) {
        for (; strings > 0; --strings) {
            if (!(binary_ ? skipCountedString() : lines_.next().has_value())) return false;
        }
        return true;
    }

    /// Skips a binary string, which starts with its length. The top two bits of that length tell how many
    /// bytes it has.
    bool skipCountedString() {
        FileStream& stream = lines_.stream();
        std::byte byte{};
        if (stream.read({&byte, 1}) == 0) return false;
        auto length = std::to_integer<std::uint64_t>(byte & std::byte{0x3f});
        for (int more = (8 >> std::to_integer<int>(byte >> 6)) - 1; more > 0; --more) {
            if (stream.read({&byte, 1}) == 0) return false;
            length = length << 8 | std::to_integer<std::uint64_t>(byte);
        }
        return skipBytes(length);
    }

    /// Skips a METADATA section, but keeps the names of components. A blank line ends the section, except
    /// among those names.
    void skipMetadata() {
        for (auto line = lines_.next(); line && !line->empty(); line = lines_.next()) {
            if (text::keyOf(*line) != "componentnames") continue;
            Words names;
            while (std::ssize(names) < lastComponents_ && (line = lines_.next()))
                names.push_back(decodedName(*line));
            if (metadataIsOfLastArray_) image_.arrays.back().componentNames = std::move(names);
        }
    }

    const Source& source_;
    HeaderLines lines_;
    std::uint64_t textLeft_;
    bool stopped_ = false;
    std::string line_;
    Words words_;
    VtkImage image_;
    bool binary_ = false;
    bool sized_ = false;
    bool ofCells_ = false;
    /// How many tuples the current POINT_DATA or CELL_DATA has.
    std::optional<std::int64_t> tuples_;
    std::int64_t lastComponents_ = 0;
    bool metadataIsOfLastArray_ = false;
};

}  // namespace

VtkImage readLegacyHeader(const InputFile& file, std::uint64_t mostText) {
    return LegacyParser(file, mostText).parse();
}

}  // namespace voxcast
