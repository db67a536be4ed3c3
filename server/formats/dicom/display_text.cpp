#include "formats/dicom/display_text.h"

#include <dcmtk/dcmdata/dcspchrs.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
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
    // The text is tried in other encodings because DCMTK cannot decode Japanese with glibc's iconv, and many
    // files declare no encoding or the wrong one.
    for (const char* guess : {"ISO-2022-JP-2", "UTF-8", "ISO-8859-1"}) {
        OFCharacterEncoding encoding;
        if (encoding.selectEncoding(guess, "UTF-8").good() &&
            encoding.convertString(stored.data(), stored.size(), converted).good()) {
            return converted.c_str();
        }
    }
    return {};
}

/// Text with its letter case folded away. Folding can change the length of a letter, so a match is traced
/// back to the original through `origins`.
struct FoldedText {
    std::string text;
    /// The offset in the original of the letter that gave each byte, followed by the original's length.
    std::vector<std::size_t> origins;
};

FoldedText foldCase(std::string_view utf8) {
    FoldedText folded;
    for (std::size_t at = 0; at < utf8.size();) {
        const auto* letter = reinterpret_cast<const utf8proc_uint8_t*>(&utf8[at]);
        utf8proc_int32_t code = 0;
        const auto length =
            std::max<utf8proc_ssize_t>(utf8proc_iterate(letter, std::ssize(utf8.substr(at)), &code), 1);
        utf8proc_uint8_t* mapped = nullptr;
        utf8proc_map(letter, length, &mapped, UTF8PROC_CASEFOLD);
        const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
        folded.text +=
            mapped ? std::string_view(reinterpret_cast<const char*>(mapped)) : utf8.substr(at, length);
        folded.origins.resize(folded.text.size(), at);
        at += length;
    }
    folded.origins.push_back(utf8.size());
    return folded;
}

std::vector<std::string> identifiers(const Item& root) {
    std::vector<std::string> found;
    const auto add = [&](Tag tag, std::string_view separators) {
        for (std::string& part : text::split(foldCase(toUtf8(root, root.text(tag))).text, separators))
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
    // The text is cut at a control character, since a damaged length may have taken in other attributes after
    // it.
    line.erase(std::ranges::find_if(line, [](unsigned char byte) { return byte < ' '; }), line.end());
    if (line.empty()) return line;

    // An identifier shorter than this turns up within harmless words, so it is removed only as a whole word.
    constexpr std::size_t kShortestTelling = 4;
    const auto [searched, origins] = foldCase(line);
    for (const std::string& secret : identifiers(root)) {
        for (std::size_t at = searched.find(secret); at != std::string::npos;
             at = searched.find(secret, at + 1)) {
            if (secret.size() < kShortestTelling && !isWholeWord(searched, at, secret.size())) continue;
            const std::size_t start = origins[at];
            const std::size_t end = *std::ranges::upper_bound(origins, origins[at + secret.size() - 1]);
            line.replace(start, end - start, end - start, ' ');
        }
    }
    std::string shown;
    for (const std::string& word : text::split(line, " ^")) shown += (shown.empty() ? "" : " ") + word;
    return shown;
}

}  // namespace voxcast::dicom
