#include "formats/dicom/display_text.h"

#include <dcmtk/dcmdata/dcspchrs.h>

#include <algorithm>
#include <vector>

#include "formats/io/text.h"

namespace voxcast::dicom {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::size_t kLongestStored = 512;

std::string toUtf8(const Item& root, std::string stored) {
    stored.resize(std::min(stored.size(), kLongestStored));
    if (std::ranges::none_of(stored, [](unsigned char byte) { return byte >= 0x80 || byte == kEscape; }))
        return stored;
    OFString converted;
    DcmSpecificCharacterSet declared;
    if (declared.selectCharacterSet(root.text("SpecificCharacterSet").c_str()).good() &&
        declared.convertString(stored.data(), stored.size(), converted).good()) {
        return converted.c_str();
    }
    // Over glibc's iconv DCMTK has no Japanese, and many files declare nothing or the wrong thing.
    for (const char* guess : {"ISO-2022-JP-2", "UTF-8", "ISO-8859-1"}) {
        OFCharacterEncoding encoding;
        if (encoding.selectEncoding(guess, "UTF-8").good() &&
            encoding.convertString(stored.data(), stored.size(), converted).good()) {
            return converted.c_str();
        }
    }
    return {};
}

/// Latin, Greek and Cyrillic letters in one case, each at the offset that it had.
std::string folded(std::string_view utf8) {
    std::string result = text::lower(utf8);
    for (std::size_t i = 0; i + 1 < result.size(); ++i) {
        if ((result[i] & 0xE0) != 0xC0) continue;
        int letter = (result[i] & 0x1F) << 6 | (result[i + 1] & 0x3F);
        const auto within = [&](int first, int last) { return letter >= first && letter <= last; };
        if (within(0xC0, 0xDE) || within(0x391, 0x3AB) || within(0x410, 0x42F)) letter += 0x20;
        if (within(0x400, 0x40F)) letter += 0x50;
        if (within(0x100, 0x137) || within(0x14A, 0x177)) letter |= 1;
        if (within(0x139, 0x148) || within(0x179, 0x17E)) letter += letter & 1;
        result[i] = static_cast<char>(0xC0 | letter >> 6);
        result[i + 1] = static_cast<char>(0x80 | (letter & 0x3F));
    }
    return result;
}

std::vector<std::string> identifiers(const Item& root) {
    std::vector<std::string> found;
    const auto add = [&](Tag tag, std::string_view separators) {
        for (std::string& part : text::split(folded(toUtf8(root, root.text(tag))), separators))
            found.push_back(std::move(part));
    };
    add("PatientID", "\\");
    add("OtherPatientIDs", "\\");
    add("PatientName", "\\^=,._- ");
    add("OtherPatientNames", "\\^=,._- ");
    return found;
}

bool isWholeWord(std::string_view line, std::size_t start, std::size_t length) {
    const auto joins = [&](std::size_t at) {
        return at < line.size() && !text::keyOf(line.substr(at, 1)).empty();
    };
    return (start == 0 || !joins(start - 1)) && !joins(start + length);
}

}  // namespace

std::string displayText(const Item& root, const std::string& stored) {
    std::string line = toUtf8(root, stored);
    // What follows a control character may be other attributes, taken in by a damaged length.
    line.erase(std::ranges::find_if(line, [](unsigned char byte) { return byte < ' '; }), line.end());
    if (line.empty()) return line;

    // Shorter identifiers turn up within harmless words.
    constexpr std::size_t kShortestTelling = 4;
    const std::string searched = folded(line);
    for (const std::string& secret : identifiers(root)) {
        for (std::size_t at = searched.find(secret); at != std::string::npos;
             at = searched.find(secret, at + 1)) {
            if (secret.size() >= kShortestTelling || isWholeWord(searched, at, secret.size()))
                line.replace(at, secret.size(), secret.size(), ' ');
        }
    }
    std::string shown;
    for (const std::string& word : text::split(line, " ^")) shown += (shown.empty() ? "" : " ") + word;
    return shown;
}

}  // namespace voxcast::dicom
