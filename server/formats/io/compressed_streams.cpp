#include <bzlib.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <new>
#include <vector>

#include "formats/io/byte_stream.h"

namespace voxcast {
namespace {

/// What one call of a decompressor did.
struct Progress {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool memberEnded = false;
};

/// Decodes one gzip or zlib member with ISA-L, which inflates two to three times as fast as zlib.
class GzipMember {
public:
    static constexpr std::string_view kName = "gzip";

    GzipMember() {
        isal_inflate_init(&state_);
        isal_gzip_header_init(&header_);
    }

    Progress decode(std::string_view input, std::span<std::byte> output, const Source& source) {
        if (state_.crc_flag == ISAL_DEFLATE) {
            inHeader_ = input.starts_with('\x1f');
            state_.crc_flag = inHeader_ ? ISAL_GZIP_NO_HDR_VER : ISAL_ZLIB;
        }
        state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(std::to_address(input.begin())));
        state_.avail_in = static_cast<std::uint32_t>(input.size());
        state_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
        state_.avail_out = static_cast<std::uint32_t>(output.size());
        int status = ISAL_DECOMP_OK;
        if (inHeader_) {
            // isal_inflate() would read the header too, but forgets its flags where the input is divided.
            status = isal_read_gzip_header(&state_, &header_);
            inHeader_ = status != ISAL_DECOMP_OK;
        }
        if (!inHeader_) status = isal_inflate(&state_);
        if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) {
            source.reject("the gzip data is corrupt{}",
                          status == ISAL_INCORRECT_CHECKSUM ? " (its checksum or length is wrong)" : "");
        }
        return {input.size() - state_.avail_in, output.size() - state_.avail_out,
                state_.block_state == ISAL_BLOCK_FINISH};
    }

private:
    inflate_state state_;
    isal_gzip_header header_{};
    bool inHeader_ = false;
};

/// Decodes one bzip2 member.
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

/// Decodes compressed members one after another, as bgzip, pbzip2 and `cat` write them.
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

    /// Decodes to the end of the member, since most damage shows only in the checksum there.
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
