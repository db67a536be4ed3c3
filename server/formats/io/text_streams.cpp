#include <openssl/evp.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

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

/// Parses decimal numbers into values of one type.
class AsciiStream final : public ByteStream {
public:
    AsciiStream(const InputFile& file, std::uint64_t offset, ScalarType type)
        : input_(file, offset == 0 ? textStart(file) : offset), type_(type) {}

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

    /// Refuses left-over numbers. They mean wrong sizes or decimal commas, and either way the values were
    /// misread.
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

/// Decodes pairs of hexadecimal digits, with any spaces between the digits.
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

/// Decodes base64 with OpenSSL, a few kilobytes at a time.
class Base64Stream final : public ByteStream {
public:
    explicit Base64Stream(std::unique_ptr<ByteStream> input) : input_(std::move(input)) {
        if (!decoder_) throw std::bad_alloc();
        EVP_DecodeInit(decoder_.get());
    }

    std::size_t read(std::span<std::byte> into) override {
        std::size_t done = 0;
        while (done < into.size() && !(unread_.empty() && ended_)) {
            if (unread_.empty()) decodeMore();
            const std::size_t count = std::min(unread_.size(), into.size() - done);
            std::ranges::copy(unread_.first(count), into.subspan(done).begin());
            unread_ = unread_.subspan(count);
            done += count;
        }
        return done;
    }

private:
    static constexpr std::size_t kTextBytes = 16 << 10;

    /// Decodes the text up to the next padding sign, since OpenSSL takes nothing after one in the same call.
    void decodeMore() {
        if (undecoded_.empty())
            undecoded_ = std::span(text_).first(input_->read(std::as_writable_bytes(std::span(text_))));
        // A tag ends the data. So does a dash, after which OpenSSL would silently drop the rest of the call's
        // text.
        const auto stop = std::ranges::find_if(
            undecoded_, [](unsigned char c) { return c == '=' || c == '<' || c == '-'; });
        const bool padded = stop != undecoded_.end() && *stop == '=';
        ended_ = undecoded_.empty() || (stop != undecoded_.end() && !padded);
        const auto length = static_cast<int>(stop - undecoded_.begin()) + (padded ? 1 : 0);

        int count = 0;
        const int status =
            EVP_DecodeUpdate(decoder_.get(), decoded_.data(), &count, undecoded_.data(), length);
        if (status == 0) EVP_DecodeInit(decoder_.get());
        if (status < 0) ended_ = true;
        undecoded_ = undecoded_.subspan(length);
        unread_ = std::as_bytes(std::span(decoded_).first(count));
    }

    std::unique_ptr<ByteStream> input_;
    std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> decoder_{EVP_ENCODE_CTX_new(),
                                                                             EVP_ENCODE_CTX_free};
    std::vector<unsigned char> text_ = std::vector<unsigned char>(kTextBytes);
    std::vector<unsigned char> decoded_ = std::vector<unsigned char>(kTextBytes);
    std::span<const unsigned char> undecoded_;
    std::span<const std::byte> unread_;
    bool ended_ = false;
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
