#define ZLIB_CONST
#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "formats/byte_stream.h"

namespace voxcast {
namespace {

/// What one call of a decompressor did.
struct Progress {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool memberEnded = false;
};

class GzipMember {
public:
    static constexpr std::string_view kName = "gzip";

    GzipMember() {
        constexpr int kDetectGzipOrZlib = 32;
        if (inflateInit2(&stream_, MAX_WBITS + kDetectGzipOrZlib) != Z_OK) throw std::bad_alloc();
    }
    GzipMember(const GzipMember&) = delete;
    GzipMember& operator=(const GzipMember&) = delete;
    ~GzipMember() { inflateEnd(&stream_); }

    Progress decode(std::string_view input, std::span<std::byte> output, const Source& source) {
        stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
        stream_.avail_in = static_cast<uInt>(input.size());
        stream_.next_out = reinterpret_cast<Bytef*>(output.data());
        stream_.avail_out = static_cast<uInt>(output.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            source.reject("the gzip data is corrupt ({})", stream_.msg ? stream_.msg : zError(status));
        }
        return {input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == Z_STREAM_END};
    }

private:
    z_stream stream_{};
};

class Bzip2Member {
public:
    static constexpr std::string_view kName = "bzip2";

    Bzip2Member() {
        if (BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK) throw std::bad_alloc();
    }
    Bzip2Member(const Bzip2Member&) = delete;
    Bzip2Member& operator=(const Bzip2Member&) = delete;
    ~Bzip2Member() { BZ2_bzDecompressEnd(&stream_); }

    Progress decode(std::string_view input, std::span<std::byte> output, const Source& source) {
        stream_.next_in = const_cast<char*>(std::to_address(input.begin()));
        stream_.avail_in = static_cast<unsigned>(input.size());
        stream_.next_out = reinterpret_cast<char*>(output.data());
        stream_.avail_out = static_cast<unsigned>(output.size());
        const int status = BZ2_bzDecompress(&stream_);
        if (status == BZ_MEM_ERROR) throw std::bad_alloc();
        if (status != BZ_OK && status != BZ_STREAM_END) source.reject("the bzip2 data is corrupt");
        return {input.size() - stream_.avail_in, output.size() - stream_.avail_out, status == BZ_STREAM_END};
    }

private:
    bz_stream stream_{};
};

/// Members one after another, as bgzip, pbzip2 and `cat` write them.
template <typename Member>
class CompressedStream final : public ByteStream {
public:
    CompressedStream(const InputFile& file, std::uint64_t offset) : input_(file, offset) {}

    std::size_t read(std::span<std::byte> into) override {
        std::size_t done = 0;
        while (done < into.size()) {
            if (!member_) {
                // Some writers pad the file with zeros.
                if (input_.peek().empty() || input_.peek().front() == '\0') break;
                member_.emplace();
            }
            done += decode(into.subspan(done, std::min(into.size() - done, kLargestStep)));
        }
        return done;
    }

    /// Only the checksum at a member's end shows most damage.
    void finish() override {
        std::vector<std::byte> surplus(4096);
        for (std::size_t total = 0; member_ && total < kLongestSurplus;) total += decode(surplus);
    }

private:
    /// Both libraries count in 32 bits.
    static constexpr std::size_t kLargestStep = 1 << 30;
    static constexpr std::size_t kLongestSurplus = 64 << 20;

    std::size_t decode(std::span<std::byte> into) {
        const Progress progress = member_->decode(input_.peek(), into, input_.source());
        input_.consume(progress.consumed);
        if (progress.memberEnded) {
            member_.reset();
        } else if (progress.consumed == 0 && progress.produced == 0) {
            input_.source().reject("is truncated: the {} data breaks off", Member::kName);
        }
        return progress.produced;
    }

    FileStream input_;
    std::optional<Member> member_;
};

}  // namespace

std::unique_ptr<ByteStream> gzipStream(const InputFile& file, std::uint64_t offset) {
    return std::make_unique<CompressedStream<GzipMember>>(file, offset);
}

std::unique_ptr<ByteStream> bzip2Stream(const InputFile& file, std::uint64_t offset) {
    return std::make_unique<CompressedStream<Bzip2Member>>(file, offset);
}

}  // namespace voxcast
