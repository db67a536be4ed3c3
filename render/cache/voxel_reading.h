#pragma once

#include <functional>

#include "render/cache/texture_spec.h"
#include "render/volume/survey.h"

namespace voxcast {

/// Is told the fraction that is done, and stops the work by throwing.
using ReadProgress = std::function<void(double fraction)>;

/// Hands `sink` the texture's planes, and `survey`, if there is one, those that they are made from.
void readReduced(const TextureSpec& spec, Survey* survey, const ReadProgress& progress,
                 const PlaneSink& sink);

/// Adds a channel's values at one time to `survey`, without making a texture or taking any of the budget.
void readForSurvey(const Voxels& voxels, const ReadProgress& progress, Survey& survey);

}  // namespace voxcast
