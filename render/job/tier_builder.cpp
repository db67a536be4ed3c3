#include "render/job/tier_builder.h"

#include <limits>

#include <glm/matrix.hpp>

#include "kernels/tracers/features.h"
#include "render/job/layer_builder.h"

namespace voxcast {
namespace {

/// A level in bricks, in the place of a whole texture. It has no cells or range of its own.
class BrickedTexture final : public Texture {
public:
    explicit BrickedTexture(const kernels::TextureRef& ref) : ref_(ref) {}

    [[nodiscard]] kernels::TextureRef ref(bool linear) const override {
        kernels::TextureRef filtered = ref_;
        filtered.linear = linear;
        return filtered;
    }
    [[nodiscard]] const kernels::ValueRange* cells() const override { return nullptr; }
    [[nodiscard]] kernels::ValueRange range() const override { return {}; }

private:
    kernels::TextureRef ref_;
};

/// Returns what any brick's texels may stand for. It must not depend on which bricks have been read, or a
/// finished picture would.
StoredValues valuesOfBricks(const ResidentTexture& whole, const TextureSpec& spec) {
    StoredValues values{.integers = whole.values.integers, .mapping = whole.values.mapping};
    if (whole.numbers) {
        values.numberedIds = whole.numbers->ids();
        values.range = {0, static_cast<float>(values.numberedIds.size() - 1)};
        return values;
    }
    values.airBeforePadding = whole.values.airBeforePadding;
    if (!values.integers) {
        constexpr float kLargest = std::numeric_limits<float>::max() / 4;
        values.range = {-kLargest, kLargest};
        values.holed = true;
        values.lowestData = whole.values.lowestData;
        return values;
    }
    values.range = {0, spec.texelType() == kernels::TexelType::UInt8 ? 255.0F : 65535.0F};
    if (keepsZeroForPadding(spec.volume->header()) || (spec.body && !spec.ids)) values.lowestData = 0.5F;
    values.holed = !values.airBeforePadding && whole.values.lowestData > 0;
    return values;
}

class TierBuilder {
public:
    TierBuilder(const Scene& scene, const JobSpec& spec, Lane& lane, ResourceCache& cache,
                PreparedTiers& tiers)
        : scene_(scene),
          spec_(spec),
          lane_(lane),
          leaser_{cache, tiers.leases, scene.workingRoom.get()},
          tiers_(tiers) {}

    kernels::Job jobOf(ResolvedView tierView) {
        const auto view = std::make_shared<const ResolvedView>(std::move(tierView));
        Scene scene{view, scene_.layers};
        for (std::size_t i = 0; i < scene.layers.size(); ++i) {
            const ResolvedLayer& layer = view->layers[i];
            const ResolvedLayer& whole = scene_.view->layers[i];
            putInBricks(scene.layers[i].texture, layer, whole.level, view->level);
            if (layer.mask) putInBricks(scene.layers[i].mask, *layer.mask, whole.mask->level, view->level);
        }
        kernels::Job job = startJob(*view, spec_);
        LayerBuilder layers(scene, job, lane_, leaser_,
                            [&](const ResidentTexture& texture, const LabelSubset& labels) {
                                return spec_.hurried ? 0 : surfaceSetOf(texture, labels, view->level);
                            });
        layers.addLayers();
        placeScissors(job, SceneScissors(*view, view->erase), lane_, leaser_);
        layers.speedUp(false);
        for (std::size_t i = 0; i < scene.layers.size(); ++i) {
            const ResolvedLayer& layer = view->layers[i];
            uses_.emplace_back(layer,
                               job.method == kernels::Method::Composite ? layers.soughtIn(i) : std::nullopt);
            if (layer.mask) uses_.emplace_back(*layer.mask, std::nullopt);
        }
        return job;
    }

    /// Tells each source what any tier seeks in its channel, and hands them over.
    void finish() {
        for (auto& [number, source] : sources_) {
            source.sought.emplace();
            for (const auto& [voxels, sought] : uses_) {
                if (voxels.volume->version != source.spec.volume->version ||
                    voxels.channel != source.spec.channel)
                    continue;
                if (!sought) source.sought.reset();
                if (source.sought) source.sought->push_back(*sought);
            }
            tiers_.sources[number] = std::make_shared<const BrickSource>(std::move(source));
        }
    }

private:
    /// What a texture in bricks is made from, and the name of its set.
    struct Origin {
        BrickSource source;
        Ingredients key;
    };

    int addSource(Origin origin, std::size_t usualBytes, int viewLevel) {
        origin.source.set =
            scene_.bricks->setFor(origin.key, {.level = origin.source.spec.level, .usualBytes = usualBytes});
        const int number = origin.source.set->number;
        sources_.emplace(number, std::move(origin.source));
        tiers_.viewLevels.emplace(number, viewLevel);
        return number;
    }

    int surfaceSetOf(const ResidentTexture& texture, const LabelSubset& labels, int viewLevel) {
        Origin origin = origins_.at(texture.texture.get());
        origin.source.surfaceOf = labels;
        origin.key.add(labels.others, labels.exceptions, labels.threshold, labels.isMask);
        // A surface passes through about a quarter of the cells of a brick that has any.
        const std::size_t cells =
            kernels::elementCount(glm::ivec3(origin.source.layout.inner() / kernels::kCellSide));
        return addSource(std::move(origin), cells / 4 * sizeof(kernels::SurfaceCell), viewLevel);
    }

    [[nodiscard]] Origin originOf(Voxels voxels, int level, const LevelSpec& levelSpec,
                                  const ResidentTexture& whole) const {
        voxels.level = level;
        const TextureSpec spec{std::move(voxels), levelSpec, {.size = levelSpec.grid.size}};
        Origin origin{{nullptr, scene_.bricks->layout(), spec, whole.body, whole.numbers},
                      spec.key().ingredients};
        origin.key.add(whole.numbers ? whole.identity : 0);
        return origin;
    }

    /// Returns the voxels' level and all coarser ones up to `wholeLevel`, on the back end.
    const kernels::BrickLevel* chainOf(const Voxels& voxels, const std::vector<LevelSpec>& levels,
                                       int wholeLevel, const ResidentTexture& whole, int viewLevel) {
        std::vector<kernels::BrickLevel> chain;
        auto key = bufferKey("levels", whole.identity);
        for (int level = voxels.level; level < wholeLevel; ++level) {
            const Level& grid = levels[level].grid;
            const glm::dmat4 toCoarser =
                glm::inverse(texelToWorldOf(levels[level + 1].grid)) * texelToWorldOf(grid);
            const Origin origin = originOf(voxels, level, levels[level], whole);
            const BrickLayout& layout = origin.source.layout;
            const std::size_t bytes =
                layout.atlasBytes(origin.source.spec.texelType()) / layout.bricksPerAtlas +
                layout.recordBytes();
            chain.push_back({.set = addSource(origin, bytes, viewLevel + level - voxels.level),
                             .size = {grid.size[0], grid.size[1], grid.size[2]},
                             .toCoarser = {toCoarser[0].x, toCoarser[1].y, toCoarser[2].z},
                             .coarserOffset = toCoarser[3]});
            key.ingredients.add(chain.back().set);
        }
        chain.push_back({.whole = whole.texture->ref(true), .cells = whole.texture->cells()});
        const auto bytes = std::as_bytes(std::span(chain));
        const auto& uploaded = leaser_.need(key, bytes.size(), "a list of levels", whole.lifetime,
                                            [&] { return lane_.upload(bytes); });
        return static_cast<const kernels::BrickLevel*>(uploaded->data());
    }

    /// Replaces a whole texture of `wholeLevel` by bricks of the voxels' level, if that is finer.
    void putInBricks(TextureLease& texture, const Voxels& voxels, int wholeLevel, int viewLevel) {
        if (voxels.level == wholeLevel) return;
        const ResidentTexture& whole = *texture;
        const std::vector<LevelSpec> levels = levelsOf(voxels.volume->header());
        const Origin origin = originOf(voxels, voxels.level, levels[voxels.level], whole);
        const TextureSpec& spec = origin.source.spec;
        ResidentTexture bricked{.lifetime = whole.lifetime,
                                .texture = std::make_unique<BrickedTexture>(kernels::TextureRef{
                                    .bricks = chainOf(voxels, levels, wholeLevel, whole, viewLevel),
                                    .size = {spec.box.size[0], spec.box.size[1], spec.box.size[2]},
                                    .type = spec.texelType()}),
                                .texelToWorld = texelToWorldOf(spec.levelSpec.grid),
                                .values = valuesOfBricks(whole, spec)};
        // All its levels have the same values, and so share their tables until more ids are numbered.
        const std::uint64_t numbered = bricked.values.numberedIds.size();
        bricked.identity = whole.identity | (numbered + 1) << 40U;
        if (whole.numbers) tiers_.numberings.emplace_back(whole.numbers, numbered);
        origins_.insert_or_assign(bricked.texture.get(), origin);
        texture = std::make_shared<const ResidentTexture>(std::move(bricked));
    }

    const Scene& scene_;
    const JobSpec& spec_;
    Lane& lane_;
    Leaser leaser_;
    PreparedTiers& tiers_;
    std::map<const Texture*, Origin> origins_;
    std::map<int, BrickSource> sources_;
    /// The voxels of each tier's layers and masks, and the values that are sought there.
    std::vector<std::pair<Voxels, std::optional<kernels::VisibleValues>>> uses_;
};

}  // namespace

std::vector<Tier> tiersFor(const ResolvedView& view, const JobSpec& spec) {
    constexpr int kMostHurriedRows = 270;
    const bool coarser = spec.hurried && view.settings.mode != Mode::Slice;
    return tiersOf(view, coarser ? std::min((spec.imageSize.y + 1) / 2, kMostHurriedRows) : spec.imageSize.y);
}

PreparedTiers prepareTiers(const Scene& scene, const kernels::Job& whole, const JobSpec& spec,
                           std::span<const Tier> planned, Lane& lane, ResourceCache& cache) {
    const ResolvedView& view = *scene.view;
    PreparedTiers prepared;
    TierBuilder builder(scene, spec, lane, cache, prepared);
    std::vector<kernels::Tier> tiers;
    for (const Tier& plan : planned) {
        kernels::Tier& tier =
            tiers.emplace_back(kernels::Tier{whole, static_cast<float>(plan.from / view.stepLength)});
        if (plan.level < view.level) {
            ResolvedView own = viewOfTier(view, plan);
            tier.scale = static_cast<float>(view.stepLength / own.stepLength);
            tier.job = builder.jobOf(std::move(own));
            // The rays are those of the main job, whose eye may stand elsewhere.
            tier.job.sliceDepth = whole.sliceDepth * tier.scale;
            // All tiers take their shadows from the whole textures.
            tier.job.occlusion = whole.occlusion;
            tier.job.occlusion.corner *= tier.scale;
            tier.job.occlusion.cellSide *= tier.scale;
        }
        if (whole.pathTraced) tier.job.minTransmittance = kGuidesTransmittance;
        const kernels::Features features = kernels::featuresOf(tier.job);
        if (features.layers != kernels::Layering::One || features.extras) prepared.plain = false;
    }
    builder.finish();
    prepared.buffer = lane.upload(std::as_bytes(std::span(tiers)));
    prepared.count = static_cast<int>(tiers.size());
    return prepared;
}

}  // namespace voxcast
