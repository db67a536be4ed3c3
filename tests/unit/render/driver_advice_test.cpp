#include "render/backend/cuda/driver_advice.h"

#include <gmock/gmock.h>

namespace voxcast {
namespace {

TEST(DriverAdvice, AnOldDriverGetsTheOldestThatWouldDo) {
    EXPECT_EQ(adviceOnOldDriver({12040}, {13000}),
              "the NVIDIA driver supports CUDA 12.4, and this build needs CUDA 13: install NVIDIA driver 580 "
              "or later, or build with CUDA 12");
    // voxcast cannot be built with CUDA 11, so only the driver is named.
    EXPECT_THAT(adviceOnOldDriver({11080}, {12090}),
                ::testing::EndsWith("install NVIDIA driver 525 or later"));
}

TEST(DriverAdvice, NewerPtxNamesBothVersionsAndTheArchitecture) {
    EXPECT_THAT(
        adviceOnNewerPtx("RTX 5090", 120, {12080}, {12090}),
        ::testing::AllOf(::testing::HasSubstr("RTX 5090 (compute capability 12.0)"),
                         ::testing::HasSubstr("driver for CUDA 12.8 cannot compile PTX from CUDA 12.9"),
                         ::testing::EndsWith("a driver for CUDA 12.9, or build with CUDAARCHS=120")));
}

TEST(DriverAdvice, OnlyAGpuThatCanRunTheKernelsIsToldToRebuild) {
    EXPECT_THAT(adviceOnMissingKernels("T4", 75), ::testing::EndsWith("build with CUDAARCHS=75"));
    EXPECT_THAT(adviceOnMissingKernels("V100", 70), ::testing::EndsWith("a GPU of 7.5 or later"));
}

}  // namespace
}  // namespace voxcast
