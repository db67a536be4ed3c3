#include "formats/image_folder/numbered_names.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "formats/io/text.h"

namespace voxcast {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMostDigits = 18;
/// This many digits are read on each side of a decimal point.
constexpr std::size_t kMostPlaces = kMostDigits / 2;

constexpr const char* kDashDoubt =
    "the dash before the slice numbers is taken for a separator; if it is a minus sign, the slices are in "
    "reverse order";
constexpr const char* kDecimalDoubt =
    "the slice numbers are taken for decimals, so .25 comes before .5; if they are not, pad them with zeros";
constexpr const char* kCounterDoubt =
    "the digits after the dot are taken for whole slice numbers, so .5 comes before .25; if they are "
    "decimals, give all as many places";

std::int64_t valueOf(std::string_view digits) {
    // Only the last digits of a very long number are used.
    if (digits.size() > kMostDigits) digits.remove_prefix(digits.size() - kMostDigits);
    return text::parse<std::int64_t>(digits).value_or(0);
}

/// A number as a name spells it, such as "-1.5". Its dash and its dot may yet turn out to be separators.
struct Numeral {
    std::string sign;
    std::string whole;
    std::string fraction;

    [[nodiscard]] std::int64_t magnitude(const Notation& notation) const {
        const double part = text::parse<double>("0." + fraction + "0").value_or(0);
        return valueOf(whole) * notation.one() + std::llround(part * static_cast<double>(notation.one()));
    }
};

struct SpelledName {
    std::string name;
    std::vector<Numeral> numerals;
};

/// The numerals at one place in names that have the same words.
using Column = std::vector<Numeral>;

/// How the dashes and dots of one column are to be read.
struct Reading {
    bool hasSign = false;
    bool hasPoint = false;
    Notation notation;
};

/// Removes the numeral that `rest` starts with, and removes its sign from `word`. The parts of a date or a
/// version, which have several dots between them, get no fractions.
Numeral takeNumeral(std::string& word, std::string_view& rest, bool followsNumeral) {
    const auto digitsAt = [&](std::size_t at) {
        return rest.substr(at, rest.find_first_not_of(kDigits, at) - at);
    };
    const auto fractionAt = [&](std::size_t at) { return rest[at] == '.' ? digitsAt(at + 1) : ""; };
    Numeral numeral{.whole = std::string(digitsAt(0))};
    const std::size_t point = numeral.whole.size();
    const std::string_view fraction = fractionAt(point);
    if (!fraction.empty() && point <= kMostPlaces && !(followsNumeral && word == ".") &&
        fractionAt(point + 1 + fraction.size()).empty()) {
        numeral.fraction = fraction;
    }
    rest.remove_prefix(numeral.fraction.empty() ? point : point + 1 + fraction.size());
    if ((word.ends_with('-') || word.ends_with('+')) && !(followsNumeral && word.size() == 1)) {
        numeral.sign = word.back();
        word.pop_back();
    }
    return numeral;
}

std::map<std::vector<std::string>, std::vector<SpelledName>> spell(const std::vector<std::string>& names) {
    std::map<std::vector<std::string>, std::vector<SpelledName>> byWords;
    for (const std::string& name : names) {
        std::string lowered = text::lower(name);
        if (lowered.ends_with(".tiff")) lowered.pop_back();
        if (lowered.starts_with('.') || (!lowered.ends_with(".tif") && !lowered.ends_with(".png"))) continue;
        std::string_view rest = lowered;
        std::vector<std::string> words;
        SpelledName spelled{name};
        for (std::size_t start = 0; (start = rest.find_first_of(kDigits)) != std::string_view::npos;) {
            std::string& word = words.emplace_back(rest.substr(0, start));
            rest.remove_prefix(start);
            spelled.numerals.push_back(takeNumeral(word, rest, words.size() > 1));
        }
        words.emplace_back(rest);
        if (words.size() > 1) byWords[words].push_back(std::move(spelled));
    }
    return byWords;
}

Notation decimalNotationOf(const Column& column) {
    std::size_t places = 0;
    for (const Numeral& numeral : column) {
        if (numeral.whole.size() > kMostPlaces) return {};
        places = std::max(places, numeral.fraction.size());
    }
    return {.places = static_cast<int>(std::min(places, kMostPlaces))};
}

bool isEvenlySpaced(const std::set<std::int64_t>& values, const Notation& notation) {
    if (values.size() < 3) return false;
    std::set<std::int64_t> steps;
    for (auto value = std::next(values.begin()); value != values.end(); ++value)
        steps.insert(*value - *std::prev(value));
    return notation.isSameStep(*steps.rbegin(), *steps.begin());
}

/// Decides whether a column's dashes are minus signs. They are where the names without a dash continue the
/// count (z-1, z0, z1), or where a separator comes before the dash (z_-1).
Reading readSigns(const Column& column, std::string_view word, const Notation& notation) {
    std::set<std::string> signs;
    std::set<std::int64_t> values;
    bool hasZero = false;
    bool isPadded = false;
    for (const Numeral& numeral : column) {
        const std::int64_t magnitude = numeral.magnitude(notation);
        // Only a rounded decimal is ever minus zero.
        if (numeral.sign == "-" && magnitude == 0 && numeral.fraction.empty()) return {};
        signs.insert(numeral.sign);
        values.insert(numeral.sign == "-" ? -magnitude : magnitude);
        hasZero = hasZero || (magnitude == 0 && numeral.sign != "-");
        isPadded = isPadded || (numeral.whole.size() > 1 && numeral.whole.starts_with('0'));
    }
    if (!signs.contains("-") || values.size() < 2) return {};
    const bool isSeparated = word.empty() || std::string_view(" _-=(").find(word.back()) != word.npos;
    const bool goesOn =
        signs.size() > 1 && (hasZero || signs.contains("+") || isEvenlySpaced(values, notation));
    if (goesOn || (isSeparated && !isPadded)) return {.hasSign = true};
    // Most dashes, as in plane-1, are plainly no signs.
    const bool couldBeSigned =
        isSeparated || hasLabel(word, "x y z pos position loc location depth height") || notation.places > 0;
    return {.notation = {.doubt = couldBeSigned ? kDashDoubt : nullptr}};
}

/// Decides whether a column's dots are decimal points. They are, unless the digits after the dot count by
/// themselves, as in SERIES.PLANE.
Reading readPoints(const Column& column, const Notation& notation) {
    std::set<std::pair<std::int64_t, std::string>> spellings;
    std::set<std::int64_t> values;
    std::set<std::int64_t> wholes;
    std::set<std::int64_t> fractions;
    std::set<std::size_t> widths;
    bool startsWithZero = false;
    bool endsWithZero = false;
    for (const Numeral& numeral : column) {
        spellings.emplace(valueOf(numeral.whole), numeral.fraction);
        values.insert(numeral.magnitude(notation));
        wholes.insert(valueOf(numeral.whole));
        fractions.insert(valueOf(numeral.fraction));
        widths.insert(numeral.fraction.size());
        startsWithZero = startsWithZero || (numeral.fraction.size() > 1 && numeral.fraction.front() == '0');
        endsWithZero = endsWithZero || (numeral.fraction.size() > 1 && numeral.fraction.back() == '0');
    }
    // The dot is a separator if both readings give the same order, or if decimals would give two files one
    // place.
    if ((wholes.size() == 1 && widths.size() == 1) || values.size() < spellings.size()) return {};
    widths.erase(0);
    // Decimals have either a fixed width or no zeros at their end.
    const bool isRagged = widths.size() > 1;
    if (isRagged && endsWithZero) return {};
    if (isEvenlySpaced(values, notation) || (isRagged && startsWithZero)) return {.hasPoint = true};

    const std::int64_t span = *fractions.rbegin() - *fractions.begin() + 1;
    const bool isDense = 4 * std::ssize(fractions) >= 3 * span && span < notation.one();
    const bool isGrid = wholes.size() > 1 && wholes.size() * fractions.size() == values.size();
    if (isDense || isGrid) return {.notation = {.doubt = isRagged ? kCounterDoubt : nullptr}};
    return {.hasPoint = true,
            .notation = {.doubt = isRagged && wholes.size() == 1 ? kDecimalDoubt : nullptr}};
}

Reading readColumn(const Column& column, std::string_view word) {
    const Notation decimal = decimalNotationOf(column);
    Reading reading = readSigns(column, word, decimal);
    if (decimal.places == 0) return reading;
    const Reading points = reading.hasSign ? Reading{.hasPoint = true} : readPoints(column, decimal);
    reading.hasPoint = points.hasPoint;
    if (reading.hasPoint) reading.notation.places = decimal.places;
    if (!reading.notation.doubt) reading.notation.doubt = points.notation.doubt;
    return reading;
}

NumberedName numberedAs(const SpelledName& spelled, const std::vector<std::string>& words,
                        const std::vector<Reading>& readings) {
    NumberedName numbered{spelled.name};
    for (std::size_t field = 0; field < readings.size(); ++field) {
        const Numeral& numeral = spelled.numerals[field];
        const Reading& reading = readings[field];
        const auto add = [&](std::string word, std::int64_t number) {
            numbered.words.push_back(std::move(word));
            numbered.numbers.push_back(number);
            numbered.notations.push_back(reading.notation);
        };
        const std::int64_t magnitude =
            reading.hasPoint ? numeral.magnitude(reading.notation) : valueOf(numeral.whole);
        if (reading.hasSign) {
            add(words[field], numeral.sign == "-" ? -magnitude : magnitude);
        } else {
            add(words[field] + numeral.sign, magnitude);
        }
        if (!reading.hasPoint && !numeral.fraction.empty()) add(".", valueOf(numeral.fraction));
    }
    numbered.words.push_back(words.back());
    return numbered;
}

}  // namespace

std::int64_t Notation::one() const {
    return std::llround(std::pow(10.0, places));
}

std::string Notation::spell(std::int64_t number) const {
    if (places == 0) return std::to_string(number);
    return fmt::format("{}{}.{:0{}}", number < 0 ? "-" : "", std::abs(number) / one(),
                       std::abs(number) % one(), places);
}

bool Notation::isSameStep(std::int64_t step, std::int64_t least) const {
    return step - least <= (places > 0 && least > 2 ? 1 : 0);
}

std::vector<NameFamily> findNameFamilies(const std::vector<std::string>& names) {
    std::vector<NameFamily> families;
    for (const auto& [words, files] : spell(names)) {
        std::vector<Reading> readings;
        for (std::size_t field = 0; field + 1 < words.size(); ++field) {
            Column column;
            for (const SpelledName& file : files) column.push_back(file.numerals[field]);
            readings.push_back(readColumn(column, words[field]));
        }
        // Dashes and dots that are separators belong to the words.
        std::map<std::vector<std::string>, NameFamily> byWords;
        for (const SpelledName& file : files) {
            NumberedName numbered = numberedAs(file, words, readings);
            NameFamily& family = byWords[numbered.words];
            family.push_back(std::move(numbered));
        }
        for (auto& [allWords, family] : byWords) families.push_back(std::move(family));
    }
    return families;
}

bool hasLabel(std::string_view word, std::string_view labels) {
    constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
    word = word.substr(0, word.find_last_not_of(" _-=") + 1);
    return text::isAmong(word.substr(word.find_last_not_of(kLetters) + 1), labels);
}

}  // namespace voxcast
