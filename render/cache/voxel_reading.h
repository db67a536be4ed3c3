#pragma once

#include <functional>

#include "render/cache/texture_spec.h"

namespace voxcast {

/// Is told the fraction that is done, and stops the work by throwing.
using ReadProgress = std::function<void(double fraction)>;

/// Hands `sink` the texture's planes, and `survey`, if there is one, those that they are made from.
void readReduced(const TextureSpec& spec, const RowSink& survey, const ReadProgress& progress,
                 const PlaneSink& sink);

/// Hands `survey` a channel's values at one time, without making a texture or taking any of the budget.
void readForSurvey(const Voxels& voxels, const ReadProgress& progress, const RowSink& survey);

}  // namespace voxcast
