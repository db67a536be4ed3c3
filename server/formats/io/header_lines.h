#pragma once

#include <optional>
#include <string>

#include "formats/io/byte_stream.h"

namespace voxcast {

/// The lines of a text header, saved on any system. Binary data may follow any of them.
class HeaderLines {
public:
    /// Throws for UTF-16, and for a file that is gzipped as a whole.
    explicit HeaderLines(const InputFile& file);

    /// The next line, without a byte-order mark or spaces at its ends; nothing at the end of the file.
    std::optional<std::string> next();

    /// Stands at the start of the next line.
    FileStream& stream() { return stream_; }

private:
    FileStream stream_;
    char lineEnd_ = '\n';
    std::uint64_t bytesRead_ = 0;
};

}  // namespace voxcast
