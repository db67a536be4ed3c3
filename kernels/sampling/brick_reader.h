#pragma once

#include "kernels/sampling/empty_space.h"
#include "kernels/sampling/page_table.h"
#include "kernels/sampling/sampling.h"

// Reading the brick at a point, or what stands in for it.
namespace voxcast::kernels {

/// Returns the t at which a ray leaves the cube that starts at `first`.
VOXCAST_HD float exitOfCube(const Ray& ray, glm::vec3 first, float side) {
    return spanInBox({ray.origin - first, ray.direction}, glm::vec3(side)).exit;
}

/// A ray's way through a grid of cells.
class CellWalk {
public:
    /// In the ray's coordinates, cell i reaches from i to i + 1.
    VOXCAST_HD CellWalk(const ValueRange* cells, glm::ivec3 count, const Ray& ray)
        : cells_(cells), count_(count), ray_(ray), exits_(ray, 0.5F, 1) {}

    [[nodiscard]] VOXCAST_HD glm::ivec3 cellAt(float t) const {
        const glm::vec3 at = ray_.at(t);
        return {clamped(roundedDown(at.x), 0, count_.x - 1), clamped(roundedDown(at.y), 0, count_.y - 1),
                clamped(roundedDown(at.z), 0, count_.z - 1)};
    }
    [[nodiscard]] VOXCAST_HD ValueRange rangeOf(glm::ivec3 cell) const {
        return cells_[cellIndex(cell, count_)];
    }
    [[nodiscard]] VOXCAST_HD float exitOf(glm::ivec3 cell) const {
        return leastOf(exits_.beyond(exits_.middleOf(cell), 0.5F));
    }

private:
    const ValueRange* cells_;
    glm::ivec3 count_;
    Ray ray_;
    CubeExits exits_;
};

/// The texels that serve one brick of a level: its own, or else those of the nearest coarser level that has
/// any. Each thread has one, which it keeps until it enters another brick. `Base` is the Sampler of whole
/// textures.
template <typename Base>
class BrickReader {
public:
    using Table = PageTable<Base>;

    /// The texture must be in bricks, and `at` must lie within it.
    static VOXCAST_HD const BrickReader& of(const TextureRef& texture, glm::vec3 at) {
        auto& reader = ofThread<BrickReader>();
        if (reader.owner_ != &texture || !reader.reaches(at, 0)) enter(texture, at);
        return reader;
    }

    /// A pixel starts afresh, so that it tells of every brick that it needs.
    static VOXCAST_HD void startPixel() {
        ofThread<BrickReader>().owner_ = nullptr;
        Table::misses() = {0, 0};
    }

    /// Whether it serves a point too. A trilinear sample may lie a little way into the brick's border.
    [[nodiscard]] VOXCAST_HD bool reaches(glm::vec3 at, float border = kBrickBorder - 0.6F) const {
        const glm::vec3 within = at - first_;
        return leastOf(within) >= -border && largestOf(within) < side_ + border;
    }

    template <int N>
    VOXCAST_HD void samplesAlong(const Ray& ray, const float (&t)[N], float (&values)[N]) const {
        if (!texture_) {
            VOXCAST_TOGETHER
            for (float& value : values) value = uniform();
            return;
        }
        Base::samplesAlong(*texture_, {ray.origin * scale_ + offset_, ray.direction * scale_}, t, values,
                           slot_);
        VOXCAST_TOGETHER
        for (float& value : values) value = stored(value) < lowestData_ ? kNan : stored(value);
    }

    [[nodiscard]] VOXCAST_HD float fetch(glm::vec3 at) const {
        return texture_ ? stored(Base::fetch(*texture_, texelAt(inTexture(at)))) : uniform();
    }

    [[nodiscard]] VOXCAST_HD float spline(glm::vec3 at) const {
        return texture_ ? stored(Base::spline(*texture_, inTexture(at))) : uniform();
    }

    /// A stand-in's differences are scaled to this level's texels, so that it is lit as its neighbours are.
    [[nodiscard]] VOXCAST_HD glm::vec3 differences(glm::vec3 at) const {
        return texture_ ? Base::differences(*texture_, inTexture(at)) * scale_ * perTexel_ : glm::vec3(0);
    }

    /// The range of all its values, and whether cells() can tell more.
    [[nodiscard]] VOXCAST_HD ValueRange range() const { return range_; }
    [[nodiscard]] VOXCAST_HD bool hasCells() const { return texture_ != nullptr; }
    [[nodiscard]] VOXCAST_HD float exitOf(const Ray& ray) const { return exitOfCube(ray, first_, side_); }

    [[nodiscard]] VOXCAST_HD CellWalk cells(const Ray& ray) const {
        // A whole texture's cells start at the centre of its first texel.
        const float perSide = isBrick_ ? 1.0F / kBrickCellSide : 1.0F / kCellSide;
        return {cells_,
                isBrick_ ? glm::ivec3(brickCellsAlong(Table::cast().inner)) : cellGridSize(texture_->size),
                {(ray.origin * scale_ + offset_ - (isBrick_ ? kBrickBorder : 0.5F)) * perSide,
                 ray.direction * scale_ * perSide}};
    }

private:
    /// A blank that does not serve this texture counts as missing.
    static VOXCAST_HD Page pageAt(const TextureRef& texture, const BrickLevel& level, glm::vec3 at) {
        Page page =
            Table::find({level.set, glm::ivec3(glm::min(at, level.size - 0.5F) * Table::cast().perInner)});
        const auto* brick = page.record<Brick>();
        if (brick && brick->isBlank() &&
            (!Table::cast().takesBlanks || !texture.sought || mayShow(brick->range, *texture.sought)))
            page.content = 0;
        return page;
    }

    static VOXCAST_OUTLINED_MEMBER void enter(const TextureRef& texture, glm::vec3 at) {
        const Page page = pageAt(texture, *texture.bricks, at);
        const int inner = Table::cast().inner;
        auto& reader = ofThread<BrickReader>();
        reader.owner_ = &texture;
        reader.first_ = page.address.index * inner;
        reader.side_ = static_cast<float>(page.address.bricksAlong() * inner);
        reader.scale_ = glm::vec3(1);
        reader.offset_ = glm::vec3(0);
        page.isMissing() ? reader.standInFor(page.address, at) : reader.take(page);
    }

    /// `offset_` must lead to the page's level so far.
    VOXCAST_HD void take(const Page& page) {
        offset_ -= glm::vec3(page.address.index * Table::cast().inner - kBrickBorder);
        const auto* brick = page.record<Brick>();
        if (!brick || brick->isBlank()) {
            texture_ = nullptr;
            range_ = {};
            range_.include(brick ? brick->range.low : page.uniformValue());
            return;
        }
        take(*brick, brick->atlas, brick->cells());
        isBrick_ = true;
    }

    VOXCAST_HD void take(const Brick& brick, const TextureRef& texture, const ValueRange* cells) {
        texture_ = &texture;
        cells_ = cells;
        range_ = brick.range;
        slot_ = {brick.firstPlane};
        base_ = brick.base;
        perTexel_ = brick.perTexel;
        lowestData_ = brick.lowestData;
    }

    /// Asks for a missing brick, and finds a coarser one. Even a pixel that will be drawn again reads that,
    /// so as not to ask for what lies behind its matter.
    VOXCAST_HD void standInFor(const BrickAddress& missing, glm::vec3 at) {
        const bool asks = Table::countMiss(missing);
        if (asks) Table::request(missing);
        for (const BrickLevel* level = owner_->bricks;;) {
            scale_ *= level->toCoarser;
            offset_ = offset_ * level->toCoarser + level->coarserOffset;
            if ((++level)->set == 0) {
                take({.range = {-kInfinity, kInfinity}}, level->whole, level->cells);
                isBrick_ = false;
                return;
            }
            const glm::vec3 there = glm::max(at * scale_ + offset_, 0.0F);
            const Page page = pageAt(*owner_, *level, there);
            if (!page.isMissing()) {
                take(page);
                return keepWithin(at, there, page.address);
            }
            if (asks && !Table::cast().drawn) Table::request(page.address);
        }
    }

    /// Shrinks the cube that it serves to one about `at` that lies in a coarser level's brick too. That
    /// matters only where the levels' bricks are not lined up.
    VOXCAST_HD void keepWithin(glm::vec3 at, glm::vec3 there, const BrickAddress& brick) {
        const auto inner = static_cast<float>(Table::cast().inner);
        const glm::vec3 before = there - glm::vec3(brick.index) * inner;
        const glm::vec3 after = static_cast<float>(brick.bricksAlong()) * inner - before;
        const glm::vec3 low = glm::max(first_, at - (before + 0.5F) / scale_);
        const glm::vec3 high = glm::min(first_ + side_, at + (after + 0.5F) / scale_);
        side_ = greater(0, leastOf(high - low));
        first_ = glm::max(low, glm::min(at - side_ / 2, high - side_));
    }

    [[nodiscard]] VOXCAST_HD glm::vec3 inTexture(glm::vec3 at) const {
        return inSlot(at * scale_ + offset_, slot_);
    }
    [[nodiscard]] VOXCAST_HD float stored(float texel) const { return texel * perTexel_ + base_; }
    [[nodiscard]] VOXCAST_HD float uniform() const { return range_.low > range_.high ? kNan : range_.low; }

    const TextureRef* owner_;
    /// This is null where the value is uniform.
    const TextureRef* texture_;
    const ValueRange* cells_;
    /// The cube that it serves, in the level's texel coordinates.
    glm::vec3 first_;
    float side_;
    /// These take the level's texel coordinates to those of the brick, or of the whole texture.
    glm::vec3 scale_;
    glm::vec3 offset_;
    /// These are as in Brick.
    ValueRange range_;
    Slot slot_;
    float base_;
    float perTexel_;
    float lowestData_;
    bool isBrick_;
};

}  // namespace voxcast::kernels
