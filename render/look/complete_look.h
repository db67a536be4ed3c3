#pragma once

#include <memory>
#include <span>

#include "render/look/look.h"
#include "render/look/value_summary.h"
#include "render/view/resolved_view.h"

namespace voxcast {

using SummaryPtr = std::shared_ptr<const ValueSummary>;

/// Whether anything that the view leaves open of this layer depends on its values.
bool needsSummary(const ResolvedView& view, const ResolvedLayer& layer);

/// Fills in what the view leaves open of each layer's look, from the mode, the kind of data and the summary
/// of its values. A layer that needs no summary has an empty one.
std::vector<Look> completeLooks(const ResolvedView& view, std::span<const SummaryPtr> summaries);

}  // namespace voxcast
