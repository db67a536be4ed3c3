#include "formats/io/header_lines.h"

#include "formats/io/text.h"

namespace voxcast {

HeaderLines::HeaderLines(const InputFile& file) : stream_(file, textStart(file)) {
    const std::string_view start = stream_.peek();
    if (startsLikeGzip(start)) {
        file.source().reject("is compressed as a whole, which its format does not allow: gunzip it");
    }
    // The first line's ending is used for all lines. A line cannot be judged by itself, since the byte after
    // the header's last CR may be a voxel that looks like LF.
    const std::size_t end = start.find_first_of("\r\n");
    const std::size_t after = start.find_first_not_of('\r', end);
    if (after != std::string_view::npos && start[after] != '\n') lineEnd_ = '\r';
}

std::optional<std::string> HeaderLines::next() {
    constexpr std::size_t kLongestHeader = 16 << 20;
    const std::uint64_t start = stream_.position();
    const std::optional<std::string> line = stream_.readLine(kLongestHeader, lineEnd_);
    if (!line) return std::nullopt;
    bytesRead_ += stream_.position() - start;
    if (bytesRead_ >= kLongestHeader) stream_.source().reject("the header has no end");
    return std::string(text::trim(*line));
}

}  // namespace voxcast
