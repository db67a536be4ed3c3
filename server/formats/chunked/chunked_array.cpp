#include "formats/chunked/chunked_array.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "formats/io/doubles.h"
#include "formats/storage/parallel.h"
#include "render/base/bytes.h"
#include "render/base/cancellation.h"

namespace voxcast::chunked {
namespace {

/// Returns whether every size is positive and fits an int, and their product is at most `most`.
bool isWithin(const Extents& sizes, std::int64_t most) {
    for (const std::int64_t size : sizes) {
        if (size < 1 || size > std::numeric_limits<int>::max() || size > most) return false;
        most /= size;
    }
    return true;
}

Extents usualPieceOf(const Extents& shape, std::size_t valueBytes) {
    constexpr std::int64_t kPieceBytes = 2 << 20;
    std::int64_t room = kPieceBytes / static_cast<std::int64_t>(valueBytes);
    Extents piece(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; room /= piece[axis])
        piece[axis] = std::min(shape[axis], room);
    return piece;
}

template <std::size_t ValueBytes>
void copyAlong(std::size_t axis, const std::byte* from, const Extents& fromStrides, const Extents& size,
               std::byte* into, const Extents& intoStrides) {
    const std::int64_t fromStride = fromStrides[axis];
    const std::int64_t intoStride = intoStrides[axis];
    const std::int64_t count = size[axis];
    if (axis + 1 < size.size()) {
        for (std::int64_t i = 0; i < count; ++i) {
            copyAlong<ValueBytes>(axis + 1, from + i * fromStride, fromStrides, size, into + i * intoStride,
                                  intoStrides);
        }
    } else if (fromStride == ValueBytes && intoStride == ValueBytes) {
        std::memcpy(into, from, count * ValueBytes);
    } else if (fromStride == 0 && intoStride == ValueBytes) {
        // The compiler fills many values at once only if it knows that they are all the same.
        std::array<std::byte, ValueBytes> value{};
        std::memcpy(value.data(), from, ValueBytes);
        for (std::int64_t i = 0; i < count; ++i) std::memcpy(into + i * ValueBytes, value.data(), ValueBytes);
    } else {
        for (std::int64_t i = 0; i < count; ++i)
            std::memcpy(into + i * intoStride, from + i * fromStride, ValueBytes);
    }
}

class Zeros final : public Array {
public:
    using Array::Array;

    void visitInChunk(const Box& /*box*/, const Visitor& visit) const override { visit(zeros()); }
};

}  // namespace

Target Target::of(const Box& part, const Box& whole) const {
    return {first + offsetOf(part, whole, strides), strides};
}

Array::Array(Source source, ScalarType type, Extents shape, std::optional<Extents> chunks,
             std::int64_t mostChunkBytes)
    : source_(std::move(source)), type_(type), shape_(std::move(shape)), isChunked_(chunks.has_value()) {
    constexpr std::int64_t kMostArrayBytes = std::int64_t{1} << 62;
    const auto bytes = static_cast<std::int64_t>(valueBytes());
    if (std::ranges::count(shape_, 0) > 0) source_.reject("holds no values: one of its axes has size 0");
    if (!isWithin(shape_, kMostArrayBytes / bytes))
        source_.reject("its sizes describe more data than any file can hold");
    chunkShape_ = chunks ? std::move(*chunks) : usualPieceOf(shape_, valueBytes());
    if (chunkShape_.size() != shape_.size() || std::ranges::any_of(chunkShape_, [](auto n) { return n < 1; }))
        source_.reject("its chunks are empty, or have other axes than it has");
    if (!isWithin(chunkShape_, mostChunkBytes / bytes))
        source_.fail(ErrorKind::Unsupported, "its chunks pass the limit of {}",
                     describeBytes(mostChunkBytes));
}

void Array::read(const Box& box, const Target& target) const {
    const Pieces pieces(box, chunkShape_);
    for (std::int64_t number = 0; number < pieces.count(); ++number) {
        stopIfUnwanted();
        const Box piece = pieces.at(number);
        visitInChunk(piece, [&](const Values& values) {
            copyValues(values, piece.size, valueBytes(), target.of(piece, box));
        });
    }
}

void Array::readInParallel(const Box& box, const Target& target) const {
    visitInParallel(box, [&](const Box& piece, const Values& values) {
        copyValues(values, piece.size, valueBytes(), target.of(piece, box));
    });
}

void Array::visitInParallel(const Box& box,
                            const std::function<void(const Box&, const Values&)>& visit) const {
    const Pieces pieces(box, chunkShape_);
    // Parts are less work than their chunks, but with its gaps each may take as much memory.
    const std::int64_t inChunk = productOf(chunkShape_);
    const std::int64_t chunksOfWork = readsParts() ? productOf(box.size) / inChunk : pieces.count();
    std::vector<Cursor> cursors(threadsWorthStarting(source_, chunksOfWork, inChunk * valueBytes()));
    const auto visitPiece = [&](std::size_t number, std::size_t thread) {
        stopIfUnwanted();
        if (!cursors[thread]) cursors[thread] = cursor();
        const Box piece = pieces.at(static_cast<std::int64_t>(number));
        cursors[thread](piece, [&](const Values& values) { visit(piece, values); });
    };
    inParallel(pieces.count(), visitPiece, cursors.size());
}

std::vector<double> Array::numbers() const {
    constexpr std::int64_t kMostNumbers = 1 << 20;
    if (productOf(shape_) > kMostNumbers) return {};
    std::vector<std::byte> bytes(productOf(shape_) * valueBytes());
    read({Extents(shape_.size()), shape_}, {bytes.data(), packedStrides(shape_, valueBytes())});
    return doublesIn(bytes, type_);
}

Box Array::chunkAround(const Box& box) const {
    Box chunk{box.start, chunkShape_};
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
        chunk.start[axis] -= box.start[axis] % chunkShape_[axis];
    return chunk;
}

Values Array::partOf(const std::byte* values, const Box& chunk, const Box& box) const {
    const Extents strides = packedStrides(chunk.size, valueBytes());
    return {values + offsetOf(box, chunk, strides), strides};
}

Values Array::zeros() const {
    alignas(double) static constexpr std::byte kZero[sizeof(double)]{};
    return repeated(kZero);
}

Box cellsUnder(const Box& box, const Extents& cellShape) {
    Box cells = box;
    for (std::size_t axis = 0; axis < cellShape.size(); ++axis) {
        cells.start[axis] /= cellShape[axis];
        cells.size[axis] = (box.start[axis] + box.size[axis] - 1) / cellShape[axis] - cells.start[axis] + 1;
    }
    return cells;
}

Pieces::Pieces(Box box, Extents chunkShape)
    : box_(std::move(box)), chunkShape_(std::move(chunkShape)), counts_(cellsUnder(box_, chunkShape_).size) {}

std::int64_t Pieces::count() const {
    return productOf(counts_);
}

Box Pieces::at(std::int64_t number) const {
    Box piece = box_;
    for (std::size_t axis = counts_.size(); axis-- > 0; number /= counts_[axis]) {
        const std::int64_t side = chunkShape_[axis];
        const std::int64_t start = (box_.start[axis] / side + number % counts_[axis]) * side;
        piece.start[axis] = std::max(start, box_.start[axis]);
        piece.size[axis] = std::min(start + side, box_.start[axis] + box_.size[axis]) - piece.start[axis];
    }
    return piece;
}

std::int64_t productOf(const Extents& extents) {
    return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t offsetOf(const Box& part, const Box& whole, const Extents& strides) {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        offset += (part.start[axis] - whole.start[axis]) * strides[axis];
    return offset;
}

Extents packedStrides(const Extents& size, std::size_t valueBytes) {
    Extents strides(size.size());
    auto bytes = static_cast<std::int64_t>(valueBytes);
    for (std::size_t axis = size.size(); axis-- > 0; bytes *= size[axis]) strides[axis] = bytes;
    return strides;
}

void copyValues(const Values& from, const Extents& size, std::size_t valueBytes, const Target& target) {
    // Without its last axes of size 1, a box is copied in longer runs.
    Extents runs = size;
    while (!runs.empty() && runs.back() == 1) runs.pop_back();
    if (runs.empty()) {
        std::memcpy(target.first, from.first, valueBytes);
        return;
    }
    switch (valueBytes) {
        case 1: return copyAlong<1>(0, from.first, from.strides, runs, target.first, target.strides);
        case 2: return copyAlong<2>(0, from.first, from.strides, runs, target.first, target.strides);
        case 4: return copyAlong<4>(0, from.first, from.strides, runs, target.first, target.strides);
        default: return copyAlong<8>(0, from.first, from.strides, runs, target.first, target.strides);
    }
}

SharedArray zerosLike(const Source& source, const Array& model) {
    return std::make_shared<Zeros>(source, model.type(), model.shape(), model.chunkShape());
}

}  // namespace voxcast::chunked
