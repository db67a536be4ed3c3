#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/storage/source.h"
#include "render/base/scratch.h"
#include "render/volume/scalar_type.h"

/// This folder reads volumes from arrays of any number of axes, for the formats that are containers of them.
namespace voxcast::chunked {

/// A number for each of an array's axes, the slowest first.
using Extents = std::vector<std::int64_t>;

struct Box {
    Extents start;
    Extents size;
};

/// Returns the cells of a grid that `box` meets, by their indices.
Box cellsUnder(const Box& box, const Extents& cellShape);

/// Where a box's values go: the place of its first, and the bytes from one to the next along each axis.
struct Target {
    std::byte* first = nullptr;
    Extents strides;

    /// Returns the target of `part`, which lies within this target's box `whole`.
    [[nodiscard]] Target of(const Box& part, const Box& whole) const;
};

/// Where a box's values lie, in this machine's byte order. Strides of 0 repeat one value.
struct Values {
    const std::byte* first = nullptr;
    Extents strides;
};

/// The values are valid only during the call.
using Visitor = std::function<void(const Values&)>;

/// An array of numbers in a file or a folder. Several threads may read it at once.
class Array {
public:
    /// Throws, in the name of `source`, if the array or its chunks are empty or absurdly large. An array that
    /// has no chunks gives none, and any part of it is then cheap to read.
    Array(Source source, ScalarType type, Extents shape, std::optional<Extents> chunks,
          std::int64_t mostChunkBytes = 1 << 30);
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;
    virtual ~Array() = default;

    [[nodiscard]] ScalarType type() const { return type_; }
    [[nodiscard]] std::size_t valueBytes() const { return byteSize(type_); }
    [[nodiscard]] const Extents& shape() const { return shape_; }
    [[nodiscard]] bool isChunked() const { return isChunked_; }
    /// An array without chunks is read in pieces of a few megabytes, and this is their shape.
    [[nodiscard]] const Extents& chunkShape() const { return chunkShape_; }

    /// Shows `visit` the values of a box that lies within one chunk.
    virtual void visitInChunk(const Box& box, const Visitor& visit) const = 0;

    /// Whether visitInChunk() reads little more than its box.
    [[nodiscard]] virtual bool readsParts() const { return false; }

    /// Whether mayStoreIn() can tell where no chunk was written, at a cost that follows what is stored.
    [[nodiscard]] virtual bool findsGaps() const { return false; }
    [[nodiscard]] virtual bool mayStoreIn(const Box& /*box*/) const { return true; }

    /// Whether the file that describes the chunks is as it was. It matters where the chunks are other files.
    [[nodiscard]] virtual bool isUnchanged() const { return true; }

    /// Reads any box, on the calling thread.
    void read(const Box& box, const Target& target) const;
    void readInParallel(const Box& box, const Target& target) const;

    /// Shows `visit` each chunk's piece of a box, from as many threads at once as are worth starting.
    void visitInParallel(const Box& box, const std::function<void(const Box&, const Values&)>& visit) const;

    /// Returns all the values, or none if there are more than about a million.
    [[nodiscard]] std::vector<double> numbers() const;

    /// Returns the whole chunk in which `box` starts. It may reach past the array's end.
    [[nodiscard]] Box chunkAround(const Box& box) const;

    /// Returns the chunks that `box` meets, as a box in the grid of chunks.
    [[nodiscard]] Box chunksUnder(const Box& box) const { return cellsUnder(box, chunkShape_); }

protected:
    /// Does the work of visitInChunk() for one thread. It may keep memory and a file from chunk to chunk.
    using Cursor = std::function<void(const Box&, const Visitor&)>;
    [[nodiscard]] virtual Cursor cursor() const { return std::bind_front(&Array::visitInChunk, this); }

    /// Returns where `box` lies among the packed values of `chunk`, which holds it.
    [[nodiscard]] Values partOf(const std::byte* values, const Box& chunk, const Box& box) const;
    [[nodiscard]] Values repeated(const std::byte* value) const { return {value, Extents(shape_.size())}; }
    [[nodiscard]] Values zeros() const;

private:
    Source source_;
    ScalarType type_;
    Extents shape_;
    bool isChunked_;
    Extents chunkShape_;
};

using SharedArray = std::shared_ptr<const Array>;

/// Numbers the pieces into which a grid of chunks cuts a box.
class Pieces {
public:
    Pieces(Box box, Extents chunkShape);

    [[nodiscard]] std::int64_t count() const;
    [[nodiscard]] Box at(std::int64_t number) const;

private:
    Box box_;
    Extents chunkShape_;
    Extents counts_;
};

std::int64_t productOf(const Extents& extents);

/// Returns how many bytes `part` starts after `whole`.
std::int64_t offsetOf(const Box& part, const Box& whole, const Extents& strides);

/// Returns the strides of values that lie without gaps, the last axis fastest.
Extents packedStrides(const Extents& size, std::size_t valueBytes);

void copyValues(const Values& from, const Extents& size, std::size_t valueBytes, const Target& target);

/// Room in which to put a box's values together, packed.
class PackedValues {
public:
    PackedValues(const Extents& size, std::size_t valueBytes)
        : memory_(productOf(size) * valueBytes), strides_(packedStrides(size, valueBytes)) {}

    [[nodiscard]] std::span<std::byte> bytes() const { return memory_.bytes(); }
    [[nodiscard]] Target target() const { return {memory_.data(), strides_}; }
    [[nodiscard]] Values values() const { return {memory_.data(), strides_}; }

private:
    Scratch memory_;
    Extents strides_;
};

/// Returns an array of zeros that is shaped like `model`.
SharedArray zerosLike(const Source& source, const Array& model);

}  // namespace voxcast::chunked
