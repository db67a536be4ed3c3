#include "kernels/launchers/self_test.h"

namespace voxcast::kernels {
namespace {

constexpr int kThreads = 256;

int blocksFor(int count) {
    return (count + kThreads - 1) / kThreads;
}

__device__ int threadIndex() {
    return blockIdx.x * kThreads + threadIdx.x;
}

__global__ void scrambleValues(std::uint32_t* values, int count) {
    const int i = threadIndex();
    if (i < count) values[i] = scramble(values[i], i);
}

/// Each thread writes out a value that another thread loaded, which tests shared memory and the barrier.
__global__ void transposeTiles(const std::uint32_t* from, std::uint32_t* to, int side) {
    __shared__ std::uint32_t tile[kTransposeTile][kTransposeTile + 1];
    const int left = blockIdx.x * kTransposeTile;
    const int top = blockIdx.y * kTransposeTile;
    tile[threadIdx.y][threadIdx.x] = from[(top + threadIdx.y) * side + left + threadIdx.x];
    __syncthreads();
    to[(left + threadIdx.y) * side + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void sampleRotated(cudaTextureObject_t texture, glm::vec2 cosineAndSine, float* output, int side) {
    const int i = threadIndex();
    if (i >= side * side) return;
    const glm::vec2 at = rotatedCoordinate(i % side, i / side, side, cosineAndSine);
    output[i] = tex2D<float>(texture, at.x, at.y);
}

__global__ void writePattern(std::uint32_t* pixels, int side) {
    const int i = threadIndex();
    if (i < side * side) pixels[i] = patternPixel(i % side, i / side);
}

}  // namespace

void launchScramble(std::uint32_t* values, int count, CUstream_st* stream) {
    scrambleValues<<<blocksFor(count), kThreads, 0, stream>>>(values, count);
}

void launchTranspose(const std::uint32_t* from, std::uint32_t* to, int side, CUstream_st* stream) {
    const dim3 blocks(side / kTransposeTile, side / kTransposeTile);
    transposeTiles<<<blocks, dim3(kTransposeTile, kTransposeTile), 0, stream>>>(from, to, side);
}

void launchRotation(unsigned long long texture2d, glm::vec2 cosineAndSine, float* output, int side,
                    CUstream_st* stream) {
    sampleRotated<<<blocksFor(side * side), kThreads, 0, stream>>>(texture2d, cosineAndSine, output, side);
}

void launchPattern(std::uint32_t* pixels, int side, CUstream_st* stream) {
    writePattern<<<blocksFor(side * side), kThreads, 0, stream>>>(pixels, side);
}

}  // namespace voxcast::kernels
