#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "formats/block/voxel_block.h"

namespace voxcast {

/// Moves forwards through a block's values, across its files. It borrows the block.
class BlockCursor {
public:
    BlockCursor(const VoxelBlock& block, std::uint64_t pieceBytes) : block_(block), pieceBytes_(pieceBytes) {}
    BlockCursor(const BlockCursor&) = delete;
    BlockCursor& operator=(const BlockCursor&) = delete;

    /// Reads `count` values from index `first` on, which is not before the end of the previous read.
    void read(std::int64_t first, std::int64_t count, std::byte* into);

    /// Checks the end of the current file, if it is cheap to reach and another read of `lastRead` values
    /// would not fit before it.
    void finish(std::int64_t lastRead);

private:
    friend class ParkedCursors;

    void moveTo(std::uint64_t position);
    void leavePiece();
    void skip(std::uint64_t bytes);
    void require(bool complete) const;

    const VoxelBlock& block_;
    std::uint64_t pieceBytes_;
    const BlockPiece* piece_ = nullptr;
    std::uint64_t inPiece_ = 0;
    /// Closed while the cursor is parked. It is opened again in the same place, to which `stream_` refers.
    std::optional<InputFile> file_;
    std::unique_ptr<ByteStream> stream_;
};

/// Data that cannot seek is decoded once, and not once for each time point, because a read goes on from
/// where an earlier one ended. All volumes share a few places, and no parked cursor holds a file open.
class ParkedCursors {
public:
    /// Its holders keep it alive, in whatever order the program ends.
    static std::shared_ptr<ParkedCursors> shared();

    /// The parked cursor that is nearest before the value `first`, or else a new one.
    std::unique_ptr<BlockCursor> take(const VoxelBlock& block, std::uint64_t pieceBytes, std::int64_t first);
    /// Keeps `cursor` if that can save work, in place of the one that has waited longest.
    void park(std::unique_ptr<BlockCursor> cursor);
    /// Must come before `block` is destroyed.
    void forget(const VoxelBlock& block);

private:
    std::mutex mutex_;
    /// The latest first.
    std::list<std::unique_ptr<BlockCursor>> cursors_;
};

}  // namespace voxcast
