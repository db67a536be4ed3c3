#pragma once

#include <atomic>
#include <functional>

#include <gtest/gtest.h>

#include "render/renderer.h"
#include "render/view/resolve_view.h"

// What the renderer's tests share: volumes made from formulas, simple views, and a renderer on each back end.
namespace voxcast::testing {

/// Gives a voxel's stored value.
using Formula = std::function<double(glm::dvec3 index)>;

/// A volume whose voxels come from a formula when they are read.
VolumePtr makeVolume(VolumeHeader header, Formula formula);
VolumePtr makeVolume(Index3 size, ScalarType type, Formula formula, glm::dvec3 spacing = glm::dvec3(1));
VolumeHeader makeHeader(Index3 size, ScalarType type, glm::dvec3 spacing = glm::dvec3(1));

/// Returns an unlit, orthographic view down the z axis with y up. It has one ray a pixel, and no ray stops
/// early.
View viewAlongZ(glm::dvec3 target, double height, int side);

/// Returns a layer of one colour with the given opacity curve.
LayerRequest layerOf(glm::dvec3 color, std::vector<ControlPoint<double>> opacity);

/// Resolves a view, with the first of `volumes` as its main volume.
std::shared_ptr<const ResolvedView> resolved(View view, const std::vector<VolumePtr>& volumes,
                                             const MeshesById& meshes = {});

Image draw(Renderer& renderer, const View& view, const std::vector<VolumePtr>& volumes,
           const MeshesById& meshes = {});

std::optional<glm::dvec3> pick(Renderer& renderer, std::shared_ptr<const ResolvedView> view, int x, int y);

/// Returns the renderer that all tests share for a back end, or null if that back end cannot run.
Renderer* sharedRenderer(BackendChoice backend);

/// Skips the test without a GPU, or fails it if VOXCAST_REQUIRE_GPU is set.
void requireBackend(BackendChoice backend);

/// Runs a test's body on the CPU and on the GPU.
class OnBothBackends : public ::testing::TestWithParam<BackendChoice> {
protected:
    void SetUp() override { requireBackend(GetParam()); }

    static Renderer& renderer() { return *sharedRenderer(GetParam()); }
    static Image draw(const View& view, const VolumePtr& volume) {
        return testing::draw(renderer(), view, {volume});
    }
};

#define VOXCAST_ON_BOTH_BACKENDS(Suite)                                      \
    using Suite = OnBothBackends; /* NOLINT(bugprone-macro-parentheses) */   \
    INSTANTIATE_TEST_SUITE_P(                                                \
        , Suite, ::testing::Values(BackendChoice::Cpu, BackendChoice::Cuda), \
        [](const auto& test) { return test.param == BackendChoice::Cpu ? "cpu" : "gpu"; })

}  // namespace voxcast::testing
