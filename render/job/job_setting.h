#pragma once

#include "render/job/leaser.h"
#include "render/schedule/account.h"
#include "render/view/scissors.h"

// The parts of a job that do not depend on voxels: its camera, lights, background and cuts.
namespace voxcast {

/// Where guide rays stop. Paths take no notice of the view's `maxOpacity`, and less than this is lost in a
/// byte.
inline constexpr float kGuidesTransmittance = 1.0F / 256;

/// What is wanted of a scene.
struct JobSpec {
    /// This may differ from the view's size. The camera keeps the view's aspect ratio.
    glm::ivec2 imageSize{};
    kernels::Output output = kernels::Output::Rgb;
    /// Has the meaning of FrameSpec::quick.
    bool quick = false;
    /// Allows stored gradients, which make a pixel's last bit depend on how much memory there is to spare.
    bool lossy = false;
    /// Has the meaning of FrameSpec::paths.
    int paths = 0;
    /// A moving frame of this account makes do with the bricks that are resident. Without one, the job waits
    /// for all that it needs.
    std::shared_ptr<Account> hurried;
};

/// Returns a job that covers the whole picture and every sample, and has no layers or scissors yet.
kernels::Job startJob(const ResolvedView& view, const JobSpec& spec);

/// Returns what names the scissors in a key.
Ingredients placeScissors(kernels::Job& job, const SceneScissors& scissors, Lane& lane, const Leaser& leaser);

}  // namespace voxcast
