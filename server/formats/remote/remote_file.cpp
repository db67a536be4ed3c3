#include "formats/remote/remote_file.h"

#include <cstring>

#include "formats/remote/answers.h"
#include "formats/storage/parallel.h"

namespace voxcast::remote {
namespace {

/// A request for less would cost about as much.
constexpr std::uint64_t kShortestFetch = 32 << 10;
constexpr std::uint64_t kLongestFetch = 8 << 20;
constexpr std::size_t kFetchesOfOneRead = 16;

/// A range of a file that one thread is fetching. No other thread fetches any of it meanwhile.
class Claim {
public:
    /// Claims from the key's offset up to `end`, or up to the next claim. If another thread has that offset,
    /// it waits for that thread and claims nothing.
    Claim(const PieceKey& key, std::uint64_t end) : end_(end) {
        std::unique_lock lock(all().mutex);
        for (const Claim* other : all().claims) {
            if (other->key_.file != key.file || other->key_.version != key.version ||
                other->end_ <= key.offset)
                continue;
            if (other->key_.offset > key.offset) {
                end_ = std::min(end_, other->key_.offset);
                continue;
            }
            const std::shared_ptr<const Flight> flight = other->flight_;
            lock.unlock();
            flight->wait();
            return;
        }
        key_ = key;
        flight_ = std::make_shared<Flight>();
        all().claims.push_back(this);
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    ~Claim() {
        if (!flight_) return;
        const std::lock_guard lock(all().mutex);
        std::erase(all().claims, this);
        flight_->land(failure);
    }

    [[nodiscard]] bool isHeld() const { return flight_ != nullptr; }
    [[nodiscard]] std::uint64_t end() const { return end_; }

    /// Those who wait get this too, or each would sit out the same outage in turn.
    std::optional<Error> failure;

private:
    struct All {
        std::mutex mutex;
        std::vector<const Claim*> claims;
    };

    static All& all() {
        static auto& claims = *new All;
        return claims;
    }

    PieceKey key_;
    std::uint64_t end_;
    std::shared_ptr<Flight> flight_;
};

class RemoteFile final : public FileVersion {
public:
    RemoteFile(Object object, Version version, std::function<void()> onChange)
        : object_(std::move(object)),
          version_(std::move(version)),
          stamp_(object_.stamp(version_)),
          firstKey_(object_.pieceKey(version_, 0)),
          onChange_(std::move(onChange)) {}

    [[nodiscard]] const FileStamp& stamp() const override { return stamp_; }

    [[nodiscard]] std::size_t readSpaced(std::uint64_t offset, std::size_t runBytes, std::uint64_t stride,
                                         std::span<std::byte> into) const override {
        if (into.empty() || offset >= version_.size) return 0;
        std::uint64_t ahead = 0;
        if (runBytes == into.size()) {
            into = into.first(std::min<std::uint64_t>(into.size(), version_.size - offset));
            ahead = readAheadFor(offset, into.size());
            stride = runBytes = kLongestFetch;
        }
        // Runs that lie close together are fetched with their gaps, and several such groups at once.
        const std::size_t runs = (into.size() + runBytes - 1) / runBytes;
        const std::size_t groupRuns =
            stride > runBytes + kShortestFetch
                ? 1
                : std::max<std::uint64_t>(kLongestFetch / std::max<std::uint64_t>(stride, 1), 1);
        const auto runOf = [&](std::size_t run) {
            return into.subspan(run * runBytes, std::min(runBytes, into.size() - run * runBytes));
        };
        const auto readGroup = [&](std::size_t group, std::size_t /*thread*/) {
            const std::size_t last = std::min((group + 1) * groupRuns, runs) - 1;
            const std::uint64_t end =
                offset + last * stride + runOf(last).size() + (last + 1 == runs ? ahead : 0);
            for (std::size_t run = group * groupRuns; run <= last; ++run)
                readRun(offset + run * stride, runOf(run), end);
        };
        inParallel((runs + groupRuns - 1) / groupRuns, readGroup, kFetchesOfOneRead);
        std::size_t done = 0;
        for (std::size_t run = 0; run < runs && offset + run * stride < version_.size; ++run)
            done += std::min<std::uint64_t>(runOf(run).size(), version_.size - offset - run * stride);
        return done;
    }

private:
    /// A stream gets twice what it has read so far. Two neighbouring chunks of a shard are no stream yet, but
    /// a chunk brings the next few along, since those are its neighbours in the volume too. A header brings
    /// none.
    std::uint64_t readAheadFor(std::uint64_t offset, std::uint64_t length) const {
        constexpr int kReadsOfStream = 3;
        constexpr std::uint64_t kMostOfNeighbours = 512 << 10;
        const std::lock_guard lock(mutex_);
        if (offset < stream_.end || offset > stream_.end + kShortestFetch) stream_ = {.begin = offset};
        stream_.end = offset + length;
        if (++stream_.reads >= kReadsOfStream) return 2 * (stream_.end - stream_.begin);
        return offset == 0 ? 0 : std::min(3 * length, kMostOfNeighbours);
    }

    /// Whatever has to be fetched is fetched up to `wantedEnd`.
    void readRun(std::uint64_t offset, std::span<std::byte> into, std::uint64_t wantedEnd) const {
        const std::uint64_t end = std::min(offset + into.size(), version_.size);
        for (std::uint64_t at = offset; at < end;) {
            stopIfUnwanted();
            for (const Piece& piece : piecesFrom(at, wantedEnd)) {
                if (piece.offset > at || piece.end() <= at || at == end) continue;
                const std::uint64_t count = std::min(piece.end(), end) - at;
                std::memcpy(&into[at - offset], &(*piece.bytes)[at - piece.offset], count);
                at += count;
            }
        }
    }

    /// Gives none after it has waited for another thread, whose pieces are then in the cache.
    std::vector<Piece> piecesFrom(std::uint64_t offset, std::uint64_t wantedEnd) const {
        PieceCache& cache = PieceCache::ofThisProcess();
        PieceKey key = firstKey_;
        key.offset = offset;
        if (std::optional<Piece> piece = cache.find(key)) return {std::move(*piece)};
        const std::uint64_t end =
            std::min({std::clamp(wantedEnd, offset + kShortestFetch, offset + kLongestFetch),
                      cache.nextStart(key).value_or(version_.size), version_.size});
        Claim claim(version_.comesWhole ? firstKey_ : key, version_.comesWhole ? version_.size : end);
        if (!claim.isHeld()) return {};
        if (std::optional<Piece> piece = cache.find(key)) return {std::move(*piece)};
        try {
            return object_.fetch(version_, offset, std::min(end, claim.end()));
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Changed) onChange_();
            claim.failure = error;
            throw;
        }
    }

    /// The latest reads that followed one another.
    struct Stream {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        int reads = 0;
    };

    const Object object_;
    const Version version_;
    const FileStamp stamp_;
    const PieceKey firstKey_;
    const std::function<void()> onChange_;
    /// Guards `stream_`.
    mutable std::mutex mutex_;
    mutable Stream stream_;
};

}  // namespace

std::shared_ptr<const FileVersion> openRemoteFile(Object object, Version version,
                                                  std::function<void()> onChange) {
    return std::make_shared<const RemoteFile>(std::move(object), std::move(version), std::move(onChange));
}

}  // namespace voxcast::remote
