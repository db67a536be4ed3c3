#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "formats/io/byte_stream.h"
#include "formats/io/text.h"

namespace voxcast {
namespace {

bool isSpace(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

template <typename Value>
std::optional<Value> parseValue(std::string_view word) {
    if (const auto exact = text::parse<Value>(word)) return exact;
    // Scripts write whole numbers as 1.0 or 1e3, and floats too small for 32 bits.
    const auto number = text::parse<double>(word);
    using Limits = std::numeric_limits<Value>;
    if (!number || *number < static_cast<double>(Limits::lowest())) return std::nullopt;
    if (!(*number < static_cast<double>(Limits::max()) + 1)) return std::nullopt;
    if (Limits::is_integer && std::trunc(*number) != *number) return std::nullopt;
    return static_cast<Value>(*number);
}

class AsciiStream final : public ByteStream {
public:
    AsciiStream(const InputFile& file, std::uint64_t offset, ScalarType type)
        : input_(file, offset), type_(type) {
        if (offset == 0) {
            const std::string_view start = input_.peek();
            input_.consume(start.size() - text::withoutByteOrderMark(start).size());
        }
    }

    std::size_t read(std::span<std::byte> into) override {
        return visitScalarType(type_, [&]<typename Value>(Value) {
            std::size_t done = 0;
            for (; done + sizeof(Value) <= into.size() && nextWord(); done += sizeof(Value)) {
                const std::optional<Value> value = parseValue<Value>(word_);
                if (!value)
                    input_.source().reject("{} is not a {} value", text::excerpt(word_), nameOf(type_));
                std::memcpy(into.data() + done, &*value, sizeof(Value));
            }
            return done;
        });
    }

    /// Left-over numbers mean wrong sizes or decimal commas: either way the rest was misread.
    void finish() override {
        if (nextWord() && text::parse<double>(word_)) {
            input_.source().reject("holds more numbers than its header describes");
        }
    }

private:
    bool nextWord() {
        constexpr std::size_t kLongestWord = 1024;
        word_.clear();
        for (std::string_view bytes = input_.peek(); !bytes.empty(); bytes = input_.peek()) {
            for (std::size_t i = 0; i < bytes.size(); ++i) {
                if (!separatesNumbers(bytes[i])) {
                    word_ += bytes[i];
                } else if (!word_.empty()) {
                    input_.consume(i);
                    return true;
                }
            }
            input_.consume(bytes.size());
            if (word_.size() > kLongestWord)
                input_.source().reject("{} is not a number", text::excerpt(word_));
        }
        return !word_.empty();
    }

    FileStream input_;
    ScalarType type_;
    std::string word_;
};

class HexStream final : public ByteStream {
public:
    HexStream(const InputFile& file, std::uint64_t offset) : input_(file, offset) {}

    std::size_t read(std::span<std::byte> into) override {
        std::size_t digits = 0;
        while (digits < 2 * into.size()) {
            const std::string_view bytes = input_.peek().substr(0, 2 * into.size() - digits);
            if (bytes.empty()) break;
            for (const char character : bytes) {
                if (isSpace(character)) continue;
                std::byte& target = into[digits / 2];
                target = digits % 2 == 0 ? valueOf(character) << 4 : target | valueOf(character);
                ++digits;
            }
            input_.consume(bytes.size());
        }
        return digits / 2;
    }

private:
    [[nodiscard]] std::byte valueOf(char digit) const {
        if (digit >= '0' && digit <= '9') return static_cast<std::byte>(digit - '0');
        if (digit >= 'a' && digit <= 'f') return static_cast<std::byte>(digit - 'a' + 10);
        if (digit >= 'A' && digit <= 'F') return static_cast<std::byte>(digit - 'A' + 10);
        input_.source().reject("{} is not a hexadecimal digit", text::excerpt({&digit, 1}));
    }

    FileStream input_;
};

class Base64Stream final : public ByteStream {
public:
    explicit Base64Stream(std::unique_ptr<ByteStream> input) : input_(std::move(input)) {}

    std::size_t read(std::span<std::byte> into) override {
        std::size_t done = 0;
        while (done < into.size() && (next_ < text_.size() || refill())) {
            const unsigned char character = text_[next_];
            if (kDigits[character] >= 0) {
                bits_ = bits_ << 6 | static_cast<unsigned>(kDigits[character]);
                bitCount_ += 6;
                if (bitCount_ >= 8) into[done++] = static_cast<std::byte>(bits_ >> (bitCount_ -= 8));
            } else if (character == '=') {
                bitCount_ = 0;
            } else if (!isSpace(text_[next_])) {
                break;
            }
            ++next_;
        }
        return done;
    }

private:
    static constexpr std::array<int, 256> kDigits = [] {
        constexpr std::string_view kAlphabet =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<int, 256> digits{};
        digits.fill(-1);
        for (int i = 0; i < 64; ++i) digits[static_cast<unsigned char>(kAlphabet[i])] = i;
        return digits;
    }();

    bool refill() {
        text_.resize(16 << 10);
        text_.resize(input_->read(std::as_writable_bytes(std::span(text_))));
        next_ = 0;
        return !text_.empty();
    }

    std::unique_ptr<ByteStream> input_;
    std::string text_;
    std::size_t next_ = 0;
    unsigned bits_ = 0;
    int bitCount_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> base64Stream(std::unique_ptr<ByteStream> input) {
    return std::make_unique<Base64Stream>(std::move(input));
}

std::unique_ptr<ByteStream> asciiStream(const InputFile& file, std::uint64_t offset, ScalarType type) {
    return std::make_unique<AsciiStream>(file, offset, type);
}

std::unique_ptr<ByteStream> hexStream(const InputFile& file, std::uint64_t offset) {
    return std::make_unique<HexStream>(file, offset);
}

}  // namespace voxcast
