#pragma once

#include "render/backend/backend.h"
#include "render/backend/cuda/handles.h"

namespace voxcast {

/// A block of the device's memory pool.
class CudaBuffer : public Buffer {
public:
    CudaBuffer(std::size_t bytes, const CudaStream& stream, const CudaStream& releaseStream)
        : memory(bytes, stream, releaseStream) {}
    [[nodiscard]] void* data() const override { return memory.as<void>(); }

    DeviceMemory memory;
};

/// The buffers that it makes are freed on `releaseStream`, which must outlive them.
std::unique_ptr<Builder> makeCudaBuilder(const CudaStream& releaseStream);

}  // namespace voxcast
