#pragma once

#include <optional>
#include <string>

#include "formats/io/byte_stream.h"

namespace voxcast {

/// Reads the lines of a text header that was saved on any system. Binary data may follow any line.
class HeaderLines {
public:
    /// Throws for UTF-16, and for a file that is gzipped as a whole.
    explicit HeaderLines(const InputFile& file);

    /// Returns the next line without spaces at its ends, or nothing at the end of the file.
    std::optional<std::string> next();

    /// Returns the underlying stream, which stands at the start of the next line.
    FileStream& stream() { return stream_; }

private:
    FileStream stream_;
    char lineEnd_ = '\n';
    std::uint64_t bytesRead_ = 0;
};

}  // namespace voxcast
