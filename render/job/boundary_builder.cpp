#include "render/job/boundary_builder.h"

#include <algorithm>

namespace voxcast {
namespace {

/// What kernels::Boundary::counts points to.
struct CountedLabels {
    std::unique_ptr<Buffer> table;
    /// The indices at which the table's entries change, which name it briefly.
    std::vector<std::uint32_t> changes;
};

CountedLabels tabulateCounts(const StoredValues& values, std::size_t entries, const LabelSubset& labels,
                             Lane& lane) {
    std::vector<std::uint8_t> counts(entries);
    std::vector<std::uint32_t> changes;
    for (std::uint32_t i = 0; i < entries; ++i) {
        counts[i] = labels.has(values.labelAt(i)) ? 1 : 0;
        if (counts[i] != changes.size() % 2) changes.push_back(i);
    }
    return {lane.upload(std::as_bytes(std::span(counts))), std::move(changes)};
}

}  // namespace

kernels::BoundarySet BoundaryBuilder::add(const ResidentTexture& texture, const kernels::Grid& grid,
                                          const LabelSubset& labels, bool blocky) {
    const kernels::ValueRange range = texture.values.range;
    const auto entries = static_cast<std::size_t>(range.high - range.low) + 1;
    const CountedLabels& counted = leaser_.need(
        CacheKey<CountedLabels>::of(labels.others, labels.exceptions, labels.threshold, texture.identity),
        entries, "a table of labels", texture.lifetime,
        [&] { return tabulateCounts(texture.values, entries, labels, lane_); });

    Entry entry{{grid}, &texture};
    kernels::Boundary& boundary = entry.boundary;
    boundary.counts = static_cast<const std::uint8_t*>(counted.table->data());
    boundary.lowest = range.low;
    boundary.lastIndex = static_cast<float>(entries - 1);
    boundary.isMask = labels.isMask;
    boundary.blocky = blocky;
    boundary.outside = labels.isMask && labels.has(0) ? 1 : kernels::kNothing;
    if (grid.texture.bricks && followed_) {
        boundary.surfaceSet = blocky ? 0 : surfaceSets_(texture, labels);
        boundary.blocky = boundary.surfaceSet == 0;
    }
    entry.parts.add(texture.identity, counted.changes, labels.isMask);
    entry.placed.add(entry.parts, grid.sceneToTexel, grid.texelOffset, boundary.blocky, boundary.outside,
                     boundary.surfaceSet);

    const auto same = std::ranges::find(entries_, entry.placed, &Entry::placed);
    if (same != entries_.end()) return 1U << (same - entries_.begin());
    if (followed_ && !grid.texture.bricks) {
        const BoundaryMap& map = leaser_.need(
            CacheKey<BoundaryMap>::of(entry.parts), kernels::elementCount(grid.cells), "a distance map",
            texture.lifetime, [&] { return lane_.builder().buildBoundaryMap(*texture.texture, boundary); });
        boundary.distances = static_cast<const std::uint8_t*>(map.distances->data());
        entry.surfaceCells = map.surfaceCells;
    }
    entries_.push_back(std::move(entry));
    return 1U << (entries_.size() - 1);
}

bool BoundaryBuilder::storeSurfaces() {
    bool all = true;
    for (Entry& entry : entries_) {
        kernels::Boundary& boundary = entry.boundary;
        if (!followed_ || boundary.blocky || boundary.texture.bricks) continue;
        void* stored =
            leaser_.want(bufferKey("surface", entry.parts),
                         kernels::storedSurfaceBytes(boundary, entry.surfaceCells), entry.texture->lifetime,
                         [&] { return lane_.builder().buildSurface(boundary, entry.surfaceCells); });
        all = all && stored;
        if (!stored) continue;
        boundary.surface = static_cast<const kernels::SurfaceCell*>(stored);
        boundary.surfaceNumbers = kernels::surfaceNumbersIn(stored, entry.surfaceCells);
    }
    return all;
}

void BoundaryBuilder::attachTo(kernels::Job& job) const {
    if (entries_.empty()) return;
    std::vector<kernels::Boundary> boundaries;
    auto key = bufferKey("boundaries");
    for (const Entry& entry : entries_) {
        kernels::Boundary& boundary = boundaries.emplace_back(entry.boundary);
        if (!skipsEmptySpace_) boundary.distances = nullptr;
        // What was evicted and made again may lie elsewhere, so the addresses are part of the key.
        const auto addressOf = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
        key.ingredients.add(entry.placed, addressOf(boundary.counts), addressOf(boundary.distances),
                            addressOf(boundary.surface), addressOf(boundary.texture.bricks));
    }
    const auto bytes = std::as_bytes(std::span(boundaries));
    const auto& uploaded =
        leaser_.need(key, bytes.size(), "a list of label maps", entries_.front().texture->lifetime,
                     [&] { return lane_.upload(bytes); });
    job.boundaries = static_cast<const kernels::Boundary*>(uploaded->data());
    job.boundaryCount = static_cast<int>(boundaries.size());
}

float BoundaryBuilder::longestSmoothedSide() const {
    float side = 0;
    for (const Entry& entry : entries_) {
        if (entry.boundary.blocky) continue;
        const glm::mat3 voxel = glm::inverse(entry.boundary.sceneToTexel);
        for (int axis = 0; axis < 3; ++axis) side = std::max(side, glm::length(voxel[axis]));
    }
    return side;
}

Ingredients BoundaryBuilder::matter() const {
    Ingredients matter;
    for (const Entry& entry : entries_) matter.add(entry.placed);
    return matter;
}

}  // namespace voxcast
