// Cuda.cmake builds this to learn whether the toolkit works with this machine's compiler and C++ library.
#include <cuda_fp16.h>

#include <bit>
#include <cmath>

__global__ void store(__half* output, float value) {
    *output = __float2half(std::sqrt(value));
}

int main() {
    store<<<1, 1>>>(nullptr, std::bit_cast<float>(0U));
}
