#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

struct SliceIndex {
    int level = 0;
    int time = 0;
    int channel = 0;
    std::int64_t z = 0;
};

/// Decodes slices for one thread, so it may keep files and codecs open between them.
class SliceDecoder {
public:
    virtual ~SliceDecoder() = default;
    /// Fills `plane` with a whole slice of one channel, as a Slab holds it.
    virtual void decode(const SliceIndex& slice, std::span<std::byte> plane) = 0;
};

/// The reader of formats that store a slice at a time. It decodes several at once.
class SliceReader : public VolumeReader {
public:
    SliceReader(Source source, VolumeHeader header)
        : source_(std::move(source)), header_(std::move(header)) {}

    [[nodiscard]] const VolumeHeader& header() const final { return header_; }
    void read(const Region& region, const SlabSink& sink) const override;

protected:
    [[nodiscard]] virtual std::unique_ptr<SliceDecoder> makeDecoder() const = 0;
    [[nodiscard]] const Source& source() const { return source_; }

private:
    Source source_;
    VolumeHeader header_;
};

}  // namespace voxcast
