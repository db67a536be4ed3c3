#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/storage/source.h"
#include "render/volume/scalar_type.h"

namespace voxcast {

/// Yields decoded bytes from front to back. A stream borrows its InputFile, and throws on damaged data.
class ByteStream {
public:
    virtual ~ByteStream() = default;

    /// Returns the number of bytes read, which is short only where the data ends.
    [[nodiscard]] virtual std::size_t read(std::span<std::byte> into) = 0;

    /// Returns the number of bytes passed over, which is short only where the data ends.
    [[nodiscard]] virtual std::uint64_t skip(std::uint64_t count);

    /// Checks what follows the last wanted byte, such as a checksum.
    virtual void finish() {}
};

/// Yields a file's bytes as they are stored, with a buffer for short reads.
class FileStream final : public ByteStream {
public:
    FileStream(const InputFile& file, std::uint64_t offset) : file_(file), position_(offset) {}

    std::size_t read(std::span<std::byte> into) override;
    std::uint64_t skip(std::uint64_t count) override;

    /// Returns the next bytes without consuming them, or none at the end. They are valid until the next peek
    /// or read.
    std::string_view peek();
    /// Moves past `count` of the bytes that peek() gave.
    void consume(std::size_t count);

    /// Returns the next line without its `lineEnd`, cut to `longest` bytes, or nothing at the end of the
    /// file.
    std::optional<std::string> readLine(std::size_t longest, char lineEnd = '\n');

    [[nodiscard]] std::uint64_t position() const { return position_; }
    [[nodiscard]] const InputFile& file() const { return file_; }
    [[nodiscard]] const Source& source() const { return file_.source(); }

private:
    const InputFile& file_;
    std::uint64_t position_;
    std::string buffer_;
    std::string_view unread_;
};

/// Returns the offset at which the text of `file` starts. Throws where openText() does.
std::uint64_t textStart(const InputFile& file);

/// Decodes zlib, or gzip of any number of members.
std::unique_ptr<ByteStream> gzipStream(const InputFile& file, std::uint64_t offset);
std::unique_ptr<ByteStream> bzip2Stream(const InputFile& file, std::uint64_t offset);
std::unique_ptr<ByteStream> hexStream(const InputFile& file, std::uint64_t offset);
/// Decodes what `input` holds, up to the first character that is neither base64 nor space. Padding may come
/// in the middle, where parts were encoded one by one.
std::unique_ptr<ByteStream> base64Stream(std::unique_ptr<ByteStream> input);
/// Turns decimal numbers into values of `type` in this machine's byte order. Each read must ask for whole
/// values.
std::unique_ptr<ByteStream> asciiStream(const InputFile& file, std::uint64_t offset, ScalarType type);

/// Returns whether asciiStream() allows a character between numbers. '<' counts because XML's closing tag may
/// touch the last number.
inline bool separatesNumbers(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r') || character == ',' ||
           character == ';' || character == '<';
}

inline bool startsLikeGzip(std::string_view head) {
    return head.starts_with("\x1f\x8b\x08");
}

}  // namespace voxcast
