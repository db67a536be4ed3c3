#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace voxcast {

struct UnmapPages {
    std::size_t bytes = 0;
    void operator()(std::byte* pages) const { munmap(pages, bytes); }
};

/// Memory that goes back to the system when it is freed. The allocator would keep it for each thread that
/// ever loaded a volume. It costs nothing until it is touched.
using Pages = std::unique_ptr<std::byte[], UnmapPages>;

inline Pages allocatePages(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return {static_cast<std::byte*>(pages), UnmapPages{bytes}};
}

}  // namespace voxcast
