#include "formats/chunked/plain_array.h"

#include <algorithm>
#include <utility>

#include "formats/io/byte_order.h"

namespace voxcast::chunked {
namespace {

/// Reading this many bytes for nothing costs about as much as one more call.
constexpr std::int64_t kShortGap = 4096;

/// Returns the bytes from the start of a box's first value to the end of its last.
std::int64_t bytesSpanned(const Extents& size, const Extents& strides, std::size_t valueBytes) {
    auto bytes = static_cast<std::int64_t>(valueBytes);
    for (std::size_t axis = 0; axis < size.size(); ++axis) bytes += (size[axis] - 1) * strides[axis];
    return bytes;
}

/// Reads the ranges' bytes for one thread, and keeps the last file open.
class RangeReader {
public:
    explicit RangeReader(const std::vector<FileRange>& ranges) : ranges_(ranges) {}

    void read(std::uint64_t position, std::span<std::byte> into) {
        for (const FileRange& range : ranges_) {
            if (into.empty()) break;
            if (position >= range.length) {
                position -= range.length;
                continue;
            }
            if (open_ != &range) file_.emplace(range.file);
            open_ = &range;
            const auto part = into.first(std::min<std::uint64_t>(into.size(), range.length - position));
            if (file_->readAt(range.offset + position, part) != part.size())
                range.file.source.failAsChanged();
            into = into.subspan(part.size());
            position = 0;
        }
    }

private:
    const std::vector<FileRange>& ranges_;
    const FileRange* open_ = nullptr;
    std::optional<InputFile> file_;
};

class PlainArray final : public Array {
public:
    PlainArray(const Source& source, PlainLayout layout)
        : Array(source, layout.type, layout.shape, std::nullopt),
          byteOrder_(layout.byteOrder),
          ranges_(std::move(layout.ranges)),
          strides_(packedStrides(shape(), valueBytes())) {
        if (layout.firstStride && !shape().empty()) {
            if (*layout.firstStride > std::numeric_limits<std::int64_t>::max() / 2 / shape().front())
                source.reject("its sizes describe more data than any file can hold");
            strides_.front() = *layout.firstStride;
        }
        std::uint64_t lacking = spanOf(shape());
        for (const FileRange& range : ranges_) {
            const std::uint64_t wanted = std::min(lacking, range.length);
            const std::uint64_t held = range.file.stamp.size - std::min(range.file.stamp.size, range.offset);
            if (held < wanted)
                range.file.source.reject("is truncated: it has {} of {} bytes of values", held, wanted);
            lacking -= wanted;
        }
        if (lacking > 0) source.reject("is corrupt: its storage lacks {} bytes of values", lacking);
    }

    void visitInChunk(const Box& box, const Visitor& visit) const override {
        const PackedValues packed(box.size, valueBytes());
        RangeReader reader(ranges_);
        Scratch memory;
        readDensely(box, packed.target(), reader, memory);
        toNativeOrder(packed.bytes(), valueBytes(), byteOrder_);
        visit(packed.values());
    }

private:
    [[nodiscard]] std::int64_t spanOf(const Extents& size) const {
        return bytesSpanned(size, strides_, valueBytes());
    }

    /// Reads a box at once if its gaps are short, and otherwise one entry of its slowest axis at a time.
    /// `target` is packed.
    void readDensely(const Box& box, const Target& target, RangeReader& reader, Scratch& memory) const {
        constexpr std::int64_t kMostBytes = 8 << 20;
        const auto slowest = static_cast<std::size_t>(
            std::ranges::find_if(box.size, [](auto size) { return size > 1; }) - box.size.begin());
        const std::int64_t span = spanOf(box.size);
        if (slowest < box.size.size()) {
            Box part = box;
            part.size[slowest] = 1;
            if (strides_[slowest] - spanOf(part.size) > kShortGap || span > kMostBytes) {
                for (std::int64_t i = 0; i < box.size[slowest]; ++i, ++part.start[slowest])
                    readDensely(part, target.of(part, box), reader, memory);
                return;
            }
        }
        std::uint64_t position = 0;
        for (std::size_t axis = 0; axis < strides_.size(); ++axis)
            position += box.start[axis] * strides_[axis];
        if (span == productOf(box.size) * static_cast<std::int64_t>(valueBytes()))
            return reader.read(position, std::span(target.first, span));
        reader.read(position, memory.take(span));
        copyValues({memory.data(), strides_}, box.size, valueBytes(), target);
    }

    std::endian byteOrder_;
    std::vector<FileRange> ranges_;
    Extents strides_;
};

}  // namespace

SharedArray openPlainArray(const Source& source, PlainLayout layout) {
    return std::make_shared<PlainArray>(source, std::move(layout));
}

Values readPart(const InputFile& file, std::uint64_t offset, Extents strides, const Extents& size,
                std::size_t valueBytes, Scratch& memory) {
    std::int64_t runBytes = bytesSpanned(size, strides, valueBytes);
    std::int64_t runs = 1;
    std::int64_t stride = 0;
    std::optional<std::size_t> slowest;
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        if (size[axis] > 1 && (!slowest || strides[axis] > strides[*slowest])) slowest = axis;
    }
    if (slowest) {
        const std::int64_t entryBytes = runBytes - (size[*slowest] - 1) * strides[*slowest];
        if (strides[*slowest] - entryBytes > kShortGap) {
            runBytes = entryBytes;
            runs = size[*slowest];
            stride = std::exchange(strides[*slowest], entryBytes);
        }
    }
    const std::span<std::byte> bytes = memory.take(runs * runBytes);
    if (file.readSpaced(offset, runBytes, stride, bytes) != bytes.size()) file.source().failAsChanged();
    return {bytes.data(), std::move(strides)};
}

}  // namespace voxcast::chunked
