#pragma once

#include "render/casting/prepared_job.h"

namespace voxcast {

/// Finds what single pixels of a scene show. It must not outlive the scene.
class Sounder {
public:
    struct Hit {
        glm::dvec3 world;
        /// The direction of the pixel's ray.
        glm::dvec3 direction;
    };

    /// `hurried` is as in JobSpec.
    Sounder(const Scene& scene, Lane& lane, const JobServices& services,
            std::shared_ptr<Account> hurried = nullptr);

    /// Returns false if the pixel lacks bricks. It must then be called again in a turn after pause().
    [[nodiscard]] bool sound(glm::ivec2 pixel, Lane& lane);
    /// What the last pixel shows, or nothing on the background.
    [[nodiscard]] const std::optional<Hit>& hit() const { return hit_; }

    [[nodiscard]] Pause pause() const { return prepared_.pause(); }
    [[nodiscard]] const kernels::Job& job() const { return prepared_.job; }

private:
    const ResolvedView& view_;
    PreparedJob prepared_;
    std::optional<Hit> hit_;
};

}  // namespace voxcast
