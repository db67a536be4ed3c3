#include "render/figure/line_breaks.h"

#include <memory>

#include <unicode/brkiter.h>
#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include "render/base/error.h"
#include "render/figure/font.h"

namespace voxcast {
namespace {

constexpr char16_t kEllipsis = u'\u2026';

bool endsLine(UChar32 character) {
    const int kind = u_getIntPropertyValue(character, UCHAR_LINE_BREAK);
    return kind == U_LB_MANDATORY_BREAK || kind == U_LB_LINE_FEED || kind == U_LB_CARRIAGE_RETURN ||
           kind == U_LB_NEXT_LINE;
}

std::vector<icu::UnicodeString> paragraphsOf(std::string_view bytes, int mostCharacters) {
    icu::UnicodeString text = icu::UnicodeString::fromUTF8(bytes);
    if (text.truncate(text.moveIndex32(0, mostCharacters))) text.append(kEllipsis);
    std::vector<icu::UnicodeString> paragraphs(1);
    for (std::int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
        const UChar32 character = text.char32At(at);
        if (endsLine(character)) {
            paragraphs.emplace_back();
        } else {
            paragraphs.back().append(u_charType(character) == U_CONTROL_CHAR ? UChar32{' '} : character);
        }
    }
    for (icu::UnicodeString& paragraph : paragraphs) paragraph.trim();
    std::erase(paragraphs, icu::UnicodeString());
    return paragraphs;
}

/// Returns where the text from `start` on has used up `width`. That is after one character at the least.
std::int32_t endOfWidth(const icu::UnicodeString& text, std::int32_t start, double width) {
    std::int32_t end = start;
    for (; end < text.length(); end = text.moveIndex32(end, 1)) {
        width -= font::advanceOf(text.char32At(end));
        if (width < 0 && end > start && text[end] != u' ') break;
    }
    return end;
}

/// Returns the last place after `start` and up to `end` where a line may end, or else `end`.
std::int32_t lastBreak(const icu::UnicodeString& text, std::int32_t start, std::int32_t end) {
    UErrorCode status = U_ZERO_ERROR;
    thread_local const std::unique_ptr<icu::BreakIterator> breaks(
        icu::BreakIterator::createLineInstance(icu::Locale::getRoot(), status));
    if (!breaks) fail(ErrorKind::Internal, "ICU has no rules for breaking lines");
    breaks->setText(text);
    const std::int32_t found = breaks->isBoundary(end) ? end : breaks->preceding(end);
    return found > start ? found : end;
}

/// A line is ordered by itself when it is drawn, so it may need a mark that gives its paragraph's direction.
std::string inDirectionOf(const icu::UnicodeString& paragraph, icu::UnicodeString line) {
    const auto directionOf = [](const icu::UnicodeString& text) {
        return ubidi_getBaseDirection(text.getBuffer(), text.length()) == UBIDI_RTL ? u'\u200f' : u'\u200e';
    };
    if (directionOf(line) != directionOf(paragraph)) line.insert(0, directionOf(paragraph));
    std::string bytes;
    line.toUTF8String(bytes);
    return bytes;
}

}  // namespace

std::vector<std::string> breakIntoLines(std::string_view text, const TextRoom& room) {
    const std::vector<icu::UnicodeString> paragraphs = paragraphsOf(text, room.characters);
    std::vector<std::string> lines;
    for (const icu::UnicodeString& paragraph : paragraphs) {
        for (std::int32_t start = 0; start < paragraph.length() && lines.size() < room.lines;) {
            std::int32_t end = endOfWidth(paragraph, start, room.width);
            const bool overflows = end < paragraph.length();
            const bool isCut =
                lines.size() + 1 == room.lines && (overflows || &paragraph != &paragraphs.back());
            if (isCut) {
                end = endOfWidth(paragraph, start, room.width - font::advanceOf(kEllipsis));
            } else if (overflows) {
                end = lastBreak(paragraph, start, end);
            }
            icu::UnicodeString line(paragraph, start, end - start);
            line.trim();
            if (isCut) line.append(kEllipsis);
            lines.push_back(inDirectionOf(paragraph, line));
            start = end;
        }
    }
    return lines;
}

}  // namespace voxcast
