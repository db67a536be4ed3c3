#include "formats/io/byte_stream.h"

#include <algorithm>

#include "render/base/open_text.h"

namespace voxcast {
namespace {

constexpr std::size_t kFirstBufferBytes = 4 << 10;
constexpr std::size_t kBufferBytes = 256 << 10;

}  // namespace

std::uint64_t ByteStream::skip(std::uint64_t count) {
    const std::size_t capacity = std::min<std::uint64_t>(count, kBufferBytes);
    const auto discarded = std::make_unique_for_overwrite<std::byte[]>(capacity);
    std::uint64_t done = 0;
    while (done < count) {
        const std::size_t wanted = std::min<std::uint64_t>(count - done, capacity);
        const std::size_t got = read({discarded.get(), wanted});
        done += got;
        if (got < wanted) break;
    }
    return done;
}

std::string_view FileStream::peek() {
    if (unread_.empty()) {
        // The buffer grows with use, so that a look at a header or at one voxel stays cheap.
        buffer_.resize(std::clamp(buffer_.size() * 2, kFirstBufferBytes, kBufferBytes));
        unread_ = {buffer_.data(), file_.readAt(position_, std::as_writable_bytes(std::span(buffer_)))};
    }
    return unread_;
}

void FileStream::consume(std::size_t count) {
    unread_.remove_prefix(count);
    position_ += count;
}

std::size_t FileStream::read(std::span<std::byte> into) {
    std::size_t done = 0;
    while (done < into.size()) {
        if (unread_.empty() && into.size() - done >= kFirstBufferBytes) {
            const std::size_t count = file_.readAt(position_, into.subspan(done));
            position_ += count;
            return done + count;
        }
        const std::string_view bytes = peek().substr(0, into.size() - done);
        if (bytes.empty()) break;
        std::ranges::copy(std::as_bytes(std::span(bytes)), into.data() + done);
        consume(bytes.size());
        done += bytes.size();
    }
    return done;
}

std::uint64_t FileStream::skip(std::uint64_t count) {
    count = std::min(count, file_.size() - std::min(position_, file_.size()));
    // One long jump makes another likely, so the buffer starts small again and little is read ahead in vain.
    if (count > unread_.size() + kFirstBufferBytes) {
        unread_ = {};
        buffer_.clear();
    }
    unread_.remove_prefix(std::min<std::uint64_t>(count, unread_.size()));
    position_ += count;
    return count;
}

std::optional<std::string> FileStream::readLine(std::size_t longest, char lineEnd) {
    if (peek().empty()) return std::nullopt;
    std::string line;
    for (std::string_view bytes = peek(); !bytes.empty(); bytes = peek()) {
        const std::size_t end = bytes.find(lineEnd);
        line += bytes.substr(0, std::min(end, longest - line.size()));
        consume(end == std::string_view::npos ? bytes.size() : end + 1);
        if (end != std::string_view::npos) break;
    }
    return line;
}

std::uint64_t textStart(const InputFile& file) {
    constexpr std::size_t kLongestMark = 3;
    const std::string head = file.head(kLongestMark);
    return head.size() - openText(head, file.source().name()).size();
}

}  // namespace voxcast
