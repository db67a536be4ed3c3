#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "formats/io/byte_stream.h"

namespace voxcast {

/// Turns each `From` of another stream into a `To`. Each read must ask for whole values.
template <typename From, typename To, To (*Convert)(From)>
class ConvertedStream final : public ByteStream {
public:
    explicit ConvertedStream(std::unique_ptr<ByteStream> input) : input_(std::move(input)) {}

    std::size_t read(std::span<std::byte> into) override {
        constexpr std::size_t kChunkValues = 16 << 10;
        const std::size_t wanted = into.size() / sizeof(To);
        std::size_t done = 0;
        while (done < wanted) {
            chunk_.resize(std::min(wanted - done, kChunkValues));
            const std::size_t count = input_->read(std::as_writable_bytes(std::span(chunk_))) / sizeof(From);
            for (std::size_t i = 0; i < count; ++i, ++done) {
                const To value = Convert(chunk_[i]);
                std::memcpy(&into[done * sizeof(To)], &value, sizeof(To));
            }
            if (count < chunk_.size()) break;
        }
        return done * sizeof(To);
    }

    std::uint64_t skip(std::uint64_t count) override {
        return input_->skip(count / sizeof(To) * sizeof(From)) / sizeof(From) * sizeof(To);
    }

    void finish() override { input_->finish(); }

private:
    std::unique_ptr<ByteStream> input_;
    std::vector<From> chunk_;
};

}  // namespace voxcast
