// These tests compare rasterised meshes with the ray caster's own rays. Mesa's software driver serves where
// there is no GPU.

#include "render/backend/gl/mesh_rasteriser.h"

#include <epoxy/gl.h>

#include <numbers>

#include <gtest/gtest.h>
#include <glm/ext/matrix_transform.hpp>

#include "kernels/sampling/ray.h"
#include "render/backend/gl/egl.h"
#include "render/backend/gl/mesh_buffers.h"

namespace voxcast {
namespace {

using kernels::BackdropPixel;

MeshPtr makeMesh(const std::vector<glm::dvec3>& points, std::vector<glm::vec3> normals,
                 std::vector<std::uint32_t> indices) {
    Mesh mesh{points[0], points[0], {}, std::move(normals), std::move(indices)};
    for (const glm::dvec3& point : points) {
        mesh.low = glm::min(mesh.low, point);
        mesh.high = glm::max(mesh.high, point);
    }
    for (const glm::dvec3& point : points) mesh.positions.emplace_back(point - mesh.low);
    return std::make_shared<Mesh>(std::move(mesh));
}

MeshPtr quad(glm::dvec3 centre, glm::dvec3 u, glm::dvec3 v) {
    return makeMesh({centre - u - v, centre + u - v, centre - u + v, centre + u + v},
                    std::vector<glm::vec3>(4, glm::normalize(glm::cross(u, v))), {0, 1, 2, 2, 1, 3});
}

struct Sphere {
    glm::dvec3 centre;
    double radius;

    /// Returns a mesh whose facets lie within 0.0004 radii of the true sphere.
    [[nodiscard]] MeshPtr mesh() const {
        constexpr std::uint32_t kRings = 96;
        constexpr std::uint32_t kSectors = 2 * kRings;
        std::vector<glm::dvec3> points;
        std::vector<glm::vec3> normals;
        std::vector<std::uint32_t> indices;
        for (std::uint32_t ring = 0; ring <= kRings; ++ring) {
            for (std::uint32_t sector = 0; sector < kSectors; ++sector) {
                const glm::dvec2 angle = glm::dvec2(ring, sector) * (std::numbers::pi / kRings);
                const glm::dvec3 normal(std::sin(angle.x) * std::cos(angle.y), std::cos(angle.x),
                                        std::sin(angle.x) * std::sin(angle.y));
                points.push_back(centre + normal * radius);
                normals.emplace_back(normal);
                if (ring == kRings) continue;
                const std::uint32_t a = ring * kSectors + sector;
                const std::uint32_t b = ring * kSectors + (sector + 1) % kSectors;
                indices.insert(indices.end(), {a, b, a + kSectors, a + kSectors, b, b + kSectors});
            }
        }
        return makeMesh(points, normals, indices);
    }
};

struct PixelRay {
    glm::dvec3 origin;
    /// The ray's direction, scaled to advance by 1 along the camera's axis.
    glm::dvec3 step;

    [[nodiscard]] glm::dvec3 at(double depth) const { return origin + step * depth; }
    [[nodiscard]] double depthNearest(glm::dvec3 point) const {
        return glm::dot(point - origin, step) / glm::dot(step, step);
    }
    [[nodiscard]] double distanceFrom(glm::dvec3 point) const {
        return glm::distance(at(depthNearest(point)), point);
    }
    /// Returns the depth at which the ray enters the sphere if `side` is -1, or leaves it if `side` is 1.
    [[nodiscard]] double depthOn(const Sphere& sphere, int side) const {
        const double chord = std::sqrt(std::pow(sphere.radius, 2) - std::pow(distanceFrom(sphere.centre), 2));
        return depthNearest(sphere.centre) + side * chord / glm::length(step);
    }
};

class MeshPasses : public ::testing::TestWithParam<bool> {
protected:
    /// Makes a pass that looks at the origin, where the picture is 60 units high.
    static MeshPass passFrom(glm::vec3 position, glm::ivec2 size = {80, 60}) {
        const glm::vec3 forward = -glm::normalize(position);
        const glm::vec3 right = glm::normalize(glm::cross(forward, {0, 1, 0}));
        const float half = GetParam() ? 30 : 30 / glm::length(position);
        const float aspect = static_cast<float>(size.x) / static_cast<float>(size.y);
        return {.camera = {position, forward, right * half * aspect, glm::cross(right, forward) * half,
                           GetParam()},
                .imageSize = size,
                .rect = {0, 0, size.x, size.y}};
    }

    /// Calls `check(ray, surfaces)` for each pixel, up to the first failure.
    template <typename Check>
    void forEachPixel(const MeshPass& pass, Check check) {
        const int area = pass.rect.width * pass.rect.height;
        std::vector<BackdropPixel> planes(static_cast<std::size_t>(area) * pass.surfaces);
        const std::size_t bytes = planes.size() * sizeof(BackdropPixel);
        const GlBuffer buffer = makePixelBuffer(bytes);
        rasteriser_.draw(pass, buffer);
        glBindBuffer(GL_COPY_READ_BUFFER, buffer.get());
        glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(bytes), planes.data());
        for (int i = 0; i < area && !HasFailure(); ++i) {
            const glm::ivec2 pixel(pass.rect.x + i % pass.rect.width, pass.rect.y + i / pass.rect.width);
            const auto ray = cameraRay(pass.camera, glm::vec2(pixel) + pass.sampleOffset, pass.imageSize);
            std::array<BackdropPixel, 4> surfaces{};
            for (int surface = 0; surface < pass.surfaces; ++surface)
                surfaces[surface] = planes[surface * area + i];
            const glm::dvec3 direction(ray.direction);
            check(PixelRay{ray.origin, direction / glm::dot(direction, glm::dvec3(pass.camera.forward))},
                  surfaces);
            if (HasFailure()) ADD_FAILURE() << "at pixel " << pixel.x << ", " << pixel.y;
        }
    }

    /// Checks the edges and depths of a quad about the origin, and returns how many pixels show it.
    int checkQuad(MeshPass pass, glm::dvec3 u, glm::dvec3 v, double tolerance, bool grazing = false) {
        pass.draws = {{quad({}, u, v)}};
        int covered = 0;
        forEachPixel(pass, [&](const PixelRay& ray, const auto& surfaces) {
            const glm::dvec3 hit = glm::inverse(glm::dmat3(u, v, -ray.step)) * ray.origin;
            const double outside = std::max(std::abs(hit.x), std::abs(hit.y)) - 1;
            if (std::abs(outside) < 1e-3) return;
            if (outside > 0 || hit.z < 0) {
                EXPECT_EQ(surfaces[0].depth, kernels::kInfinity);
            } else {
                // OpenGL snaps vertices to a 256th of a pixel, which matters where the plane is seen edge on.
                const glm::dvec3 shift = glm::dvec3(pass.camera.up) * (2.0 / pass.imageSize.y / 256);
                const PixelRay beside = GetParam() ? PixelRay{ray.origin + shift, ray.step}
                                                   : PixelRay{ray.origin, ray.step + shift};
                const double snapping =
                    std::abs((glm::inverse(glm::dmat3(u, v, -beside.step)) * beside.origin).z - hit.z);
                EXPECT_NEAR(surfaces[0].depth, hit.z, grazing ? tolerance + snapping : tolerance);
                ++covered;
            }
        });
        return covered;
    }

    const EglDisplay display_{std::nullopt};
    const GlContext context_{display_};
    MeshRasteriser rasteriser_{MeshRasteriser::Drawing::InBatches};
};

INSTANTIATE_TEST_SUITE_P(, MeshPasses, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "orthographic" : "perspective"; });

TEST_P(MeshPasses, MeetAPlaneWhereTheRaysDo) {
    MeshPass pass = passFrom({20, 30, 90});
    for (const glm::vec2 offset : {glm::vec2(0.5F), glm::vec2(0.1F, 0.8F)}) {
        pass.sampleOffset = offset;
        EXPECT_GT(checkQuad(pass, {25, 6, 15}, {-4, 18, -9}, 0.02), 1000);
    }
}

TEST_P(MeshPasses, LeaveOutWhatIsBehindTheCamera) {
    const int covered = checkQuad(passFrom({0, 5, 40}), {500, 0, 0}, {0, 200, 400}, 0.01, true);
    EXPECT_GT(covered, 2000);
    EXPECT_LT(covered, 80 * 60);
}

TEST_P(MeshPasses, DrawTilesOfAnyShapeFromAHugePicture) {
    MeshPass pass = passFrom({20, 30, 90}, {16384, 16384});
    for (const kernels::PixelRect& rect : {kernels::PixelRect{0, 9000, 16384, 3},
                                           {7001, 0, 2, 16384},
                                           {9000, 9001, 31, 17},
                                           {9031, 9001, 9, 17}}) {
        pass.rect = rect;
        EXPECT_GT(checkQuad(pass, {25, 6, 15}, {-4, 18, -9}, 2e-4), 150);
    }
}

TEST_P(MeshPasses, PeelNestedSpheresInOrder) {
    const Sphere outer{{3, -2, 0}, 25};
    const Sphere inner{{8, 4, 1}, 12};
    MeshPass pass = passFrom({-30, 20, 100});
    pass.surfaces = 4;
    pass.draws = {{inner.mesh(), glm::dmat4(1), {0, 0.2, 1, 1}},
                  {quad({0, 0, 40}, {99, 0, 0}, {0, 99, 0}), glm::dmat4(1), {1, 1, 1, 0}},
                  {outer.mesh(), glm::dmat4(1), {1, 0.4, 0, 0.6}}};
    int throughBoth = 0;
    forEachPixel(pass, [&](const PixelRay& ray, const auto& surfaces) {
        if (ray.distanceFrom(outer.centre) > outer.radius + 0.02) {
            for (const BackdropPixel& surface : surfaces) EXPECT_EQ(surface.depth, kernels::kInfinity);
        } else if (ray.distanceFrom(inner.centre) < 0.95 * inner.radius) {
            ++throughBoth;
            EXPECT_NEAR(surfaces[0].depth, ray.depthOn(outer, -1), 0.04);
            EXPECT_NEAR(surfaces[1].depth, ray.depthOn(inner, -1), 0.04);
            EXPECT_NEAR(surfaces[2].depth, ray.depthOn(inner, 1), 0.04);
            EXPECT_NEAR(surfaces[3].depth, ray.depthOn(outer, 1), 0.04);
            EXPECT_EQ(std::to_array(surfaces[1].color), (std::array<std::uint8_t, 4>{0, 51, 255, 255}));
            EXPECT_EQ(std::to_array(surfaces[3].color), (std::array<std::uint8_t, 4>{255, 102, 0, 153}));
        } else if (ray.distanceFrom(inner.centre) > inner.radius + 0.02) {
            EXPECT_EQ(surfaces[2].depth, kernels::kInfinity);
        }
    });
    EXPECT_GT(throughBoth, 300);
}

TEST_P(MeshPasses, SeeAMeshFromInside) {
    const Sphere room{{1, 2, 3}, 100};
    MeshPass pass = passFrom({10, 5, 20});
    pass.surfaces = 2;
    pass.draws = {{room.mesh()}};
    forEachPixel(pass, [&](const PixelRay& ray, const auto& surfaces) {
        EXPECT_NEAR(surfaces[0].depth, ray.depthOn(room, 1), 0.06);
        EXPECT_EQ(surfaces[1].depth, kernels::kInfinity);
    });
}

TEST_P(MeshPasses, TellCloseSurfacesApartFromFarAway) {
    const glm::dvec3 away(4e9, -7e9, 1e9);
    const glm::dmat4 back = glm::translate(glm::dmat4(1), -away);
    MeshPass pass = passFrom({0, 0, 5e6});
    EXPECT_GT(checkQuad(pass, {25, 6, 15}, {-4, 18, -9}, 1), 1000);
    pass.surfaces = 2;
    pass.draws = {{quad(away, {50, 0, 0}, {0, 50, 0}), back, {0, 0, 0, 1}},
                  {quad(away + glm::dvec3(0, 0, 0.01), {50, 0, 0}, {0, 50, 0}), back, {1, 0, 0, 1}}};
    forEachPixel(pass, [&](const PixelRay&, const auto& surfaces) {
        EXPECT_EQ(surfaces[0].color[0], 255);
        EXPECT_EQ(surfaces[1].color[0], 0);
        EXPECT_EQ(surfaces[1].depth, 5e6F);
    });
}

TEST_P(MeshPasses, LightBothSidesOfAStretchedAndMirroredMesh) {
    const glm::dvec3 radii(-30, 20, 12);
    MeshPass pass = passFrom({10, 20, 80});
    pass.surfaces = 2;
    pass.lit = true;
    pass.towardsLight = glm::normalize(glm::vec3(1, 2, 3));
    pass.ambient = {0.1, 0.2, 0.3};
    pass.key = {0.7, 0.6, 0.5};
    pass.specular = 0.2F;
    pass.draws = {{Sphere{{}, 1}.mesh(), glm::scale(glm::dmat4(1), radii), {1, 0.8, 0.6, 1}}};
    int checked = 0;
    forEachPixel(pass, [&](const PixelRay& ray, const auto& surfaces) {
        if (PixelRay{ray.origin / radii, ray.step / radii}.distanceFrom({}) > 0.95) return;
        ++checked;
        for (const int side : {0, 1}) {
            const glm::vec3 outwards = glm::normalize(ray.at(surfaces[side].depth) / (radii * radii));
            const glm::vec3 normal = side == 0 ? outwards : -outwards;
            const float mirrored =
                glm::dot(glm::reflect(pass.towardsLight, normal), glm::vec3(glm::normalize(ray.step)));
            const glm::vec3 light =
                pass.ambient + pass.key * std::max(0.0F, glm::dot(normal, pass.towardsLight));
            const glm::vec3 expected = glm::vec3(pass.draws[0].color) * light +
                                       pass.specular * std::pow(std::max(0.0F, mirrored), 16.0F);
            for (const int c : {0, 1, 2}) EXPECT_NEAR(surfaces[side].color[c], 255 * expected[c], 1.5);
        }
    });
    EXPECT_GT(checked, 1000);
}

TEST_P(MeshPasses, OutlineWhereMeshesCrossASlice) {
    const Sphere sphere{{-10, 3, 0}, 20};
    MeshPass pass = passFrom({0, 0, 100});
    pass.rect = {5, 4, 70, 50};
    pass.surfaces = 2;
    pass.lit = true;
    // The wall is seen exactly edge on by the orthographic camera.
    pass.draws = {{sphere.mesh()}, {quad({25.2, 0, 0}, {0, 99, 0}, {0, 0, 50})}};
    for (const double z : {12.0, 12.0, -5.0}) {
        pass.outlineDepth = 100 - z;
        const double pixel = GetParam() ? 1 : *pass.outlineDepth / 100;
        int drawn = 0;
        forEachPixel(pass, [&](const PixelRay& ray, const auto& surfaces) {
            const glm::dvec2 at = ray.at(*pass.outlineDepth);
            const double fromCircle = glm::distance(at, glm::dvec2(sphere.centre)) - std::sqrt(400 - z * z);
            const double distance = std::min(std::abs(fromCircle), std::abs(at.x - 25.2)) / pixel;
            if (distance < 0.9) {
                ++drawn;
                EXPECT_EQ(surfaces[0].depth, *pass.outlineDepth);
                EXPECT_EQ(surfaces[0].color[1], 255);
            }
            EXPECT_EQ(surfaces[distance > 1.15 ? 0 : 1].depth, kernels::kInfinity);
        });
        EXPECT_GT(drawn, 200);
    }
}

TEST_P(MeshPasses, DrawEveryBatchOfAPile) {
    // Each triangle covers the whole picture, and the last is the nearest.
    constexpr std::uint32_t kTriangles = 2000;
    Mesh pile{.low = {-200, -200, -20}, .high = {600, 600, 0}};
    for (std::uint32_t triangle = 1; triangle <= kTriangles; ++triangle) {
        const float z = 20.0F * static_cast<float>(triangle) / kTriangles;
        for (const glm::vec3 corner : {glm::vec3(0, 0, z), glm::vec3(800, 0, z), glm::vec3(0, 800, z)}) {
            pile.indices.push_back(pile.positions.size());
            pile.positions.push_back(corner);
        }
    }
    pile.normals.resize(pile.positions.size());
    MeshPass pass = passFrom({0, 0, 100});
    pass.draws = {{std::make_shared<Mesh>(pile)}};
    forEachPixel(pass, [](const PixelRay& ray, const auto& surfaces) {
        EXPECT_NEAR(ray.at(surfaces[0].depth).z, 0, 0.003);
    });
}

TEST_P(MeshPasses, ClearWhatAnEarlierPassDrew) {
    MeshPass pass = passFrom({0, 0, 100});
    EXPECT_GT(checkQuad(pass, {20, 0, 0}, {0, 20, 0}, 1e-3), 1000);
    forEachPixel(pass, [](const PixelRay&, const auto& surfaces) {
        EXPECT_EQ(surfaces[0].depth, kernels::kInfinity);
        EXPECT_EQ(surfaces[0].color[3], 0);
    });
}

TEST(MeshBufferCache, KeepsOneCopyOfAMeshForAsLongAsThatLives) {
    const EglDisplay display(std::nullopt);
    const GlContext context(display);
    MeshBufferCache cache;
    const MeshPtr owned = quad({}, {1, 0, 0}, {0, 1, 0});
    const std::weak_ptr kept = cache.get(owned);
    const std::weak_ptr dropped = cache.get(quad({}, {2, 0, 0}, {0, 2, 0}));
    EXPECT_TRUE(cache.dropUnowned());
    EXPECT_TRUE(dropped.expired());
    ASSERT_FALSE(kept.expired());
    EXPECT_EQ(cache.get(owned), kept.lock());
    EXPECT_FALSE(cache.dropUnowned());
}

}  // namespace
}  // namespace voxcast
