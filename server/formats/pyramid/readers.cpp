#include "formats/pyramid/readers.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "formats/pyramid/sampling.h"
#include "formats/pyramid/stack_pyramid.h"
#include "formats/reader/format.h"
#include "render/base/cancellation.h"
#include "render/base/result.h"
#include "render/volume/levels.h"

namespace voxcast::pyramid {
namespace {

/// Hands a box to `sink` in slabs that `make` fills. They are `depth` planes deep, unless that takes too much
/// memory.
void readInSlabs(const VoxelBox& box, ScalarType type, std::int64_t depth,
                 const std::function<void(Block& slab)>& make, const PlaneSink& sink) {
    const std::int64_t planeBytes = box.size[0] * box.size[1] * static_cast<std::int64_t>(byteSize(type));
    while (depth > 1 && depth * planeBytes > kMostPlaneBytes) depth /= 2;
    const Index3 slabSize{box.origin[0] + box.size[0], box.origin[1] + box.size[1], depth};
    forEachPart(box, slabSize, {}, [&](const VoxelBox& part) {
        Block slab(part, type);
        make(slab);
        sink({part.origin[2] - box.origin[2], part.size[2], slab.bytes()});
    });
}

class PyramidReader final : public VolumeReader {
public:
    explicit PyramidReader(std::shared_ptr<Subject> subject)
        : subject_(std::move(subject)), file_(*subject_->file), plan_(subject_->plan) {}
    ~PyramidReader() override { subject_->abandoned = true; }

    [[nodiscard]] const VolumeHeader& header() const override { return plan_.header; }

    void read(const Region& region, const PlaneSink& sink) const override {
        checkRegion(subject_->origin.source, header(), region);
        if (comesFromFile(region)) return file_.read(region, sink);
        StackPyramid& pyramid = pyramidOf({region.time, region.channel});
        readInSlabs(
            region.box, header().type, plan_.layouts[region.level].chunk[2],
            [&](Block& slab) { pyramid.read(region.level, slab); }, sink);
    }

    void readRows(const Region& region, const RowSink& sink) const override {
        checkRegion(subject_->origin.source, header(), region);
        if (comesFromFile(region)) return file_.readRows(region, sink);
        readBands(region, plan_.layouts[region.level].chunk[2], sink);
    }

    [[nodiscard]] Index3 chunkSize(int level) const override {
        return level < subject_->firstCachedLevel() ? file_.chunkSize(level) : plan_.layouts.at(level).chunk;
    }

    [[nodiscard]] bool readsPartsOfChunks(int level) const override {
        return level < subject_->firstCachedLevel() && file_.readsPartsOfChunks(level);
    }

    [[nodiscard]] bool storesNothingOf(const Region& region) const override {
        checkRegion(subject_->origin.source, header(), region);
        if (region.level <= plan_.base) return file_.storesNothingOf(region);
        return file_.storesNothingOf(
            {plan_.base, region.time, region.channel, plan_.sourceOf(region.box, region.level, plan_.base)});
    }

    [[nodiscard]] double readiness(int time, int channel) const override {
        return pyramidOf({time, channel}).readiness();
    }

    [[nodiscard]] bool resamples() const override { return file_.resamples(); }
    void scan(const ValueSink& sink) const override { file_.scan(sink); }
    void readVoxel(const Index3& voxel, int time, const ValueSink& sink) const override {
        file_.readVoxel(voxel, time, sink);
    }

private:
    /// The file's own levels never wait for the cache, even where that is to hold a copy.
    [[nodiscard]] bool comesFromFile(const Region& region) const {
        return region.level < subject_->firstCachedLevel() ||
               (region.level == plan_.base && !pyramidOf({region.time, region.channel}).isBuilt());
    }

    StackPyramid& pyramidOf(Stack stack) const {
        const std::lock_guard lock(mutex_);
        std::shared_ptr<StackPyramid>& pyramid = pyramids_[stack];
        if (!pyramid) pyramid = std::make_shared<StackPyramid>(subject_, stack);
        return *pyramid;
    }

    std::shared_ptr<Subject> subject_;
    const VolumeReader& file_;
    const Plan& plan_;
    mutable std::mutex mutex_;
    mutable std::map<Stack, std::shared_ptr<StackPyramid>> pyramids_;
};

class StandInReader final : public VolumeReader {
public:
    explicit StandInReader(std::shared_ptr<const Subject> subject)
        : subject_(std::move(subject)), plan_(subject_->plan), sampledLevel_(surveyedLevel(plan_.header)) {}

    [[nodiscard]] const VolumeHeader& header() const override { return plan_.header; }

    void read(const Region& region, const PlaneSink& sink) const override {
        constexpr std::int64_t kSlabPlanes = 16;
        checkRegion(subject_->origin.source, header(), region);
        const std::shared_ptr<const Block> sample = sampleOf({region.time, region.channel});
        readInSlabs(
            region.box, header().type, kSlabPlanes,
            [&](Block& slab) { pickNearest(*sample, region.level, slab); }, sink);
    }

private:
    std::shared_ptr<const Block> sampleOf(Stack stack) const {
        constexpr std::chrono::milliseconds kBetweenChecks(20);
        std::unique_lock lock(mutex_);
        while (!sampled_.wait_for(lock, kBetweenChecks, [&] { return !samples_[stack].isUnderWay; }))
            stopIfUnwanted();
        Sample& sample = samples_[stack];
        if (std::shared_ptr<const Block> known = sample.voxels.lock()) return known;
        sample.isUnderWay = true;
        lock.unlock();
        Result<std::shared_ptr<const Block>> taken = attempt([&] {
            // A moving camera gives up its frames sooner than a sample is taken, and the next frame needs it
            // too.
            const CancelScope scope([this] { return subject_->commons->stopping.load(); });
            return subject_->commons->keepForAWhile(
                sampleLevel(*subject_->file, plan_, sampledLevel_, stack));
        });
        lock.lock();
        sample.isUnderWay = false;
        sampled_.notify_all();
        sample.voxels = taken.value();
        return taken.value();
    }

    void pickNearest(const Block& sample, int level, Block& into) const {
        const VoxelBox& box = into.box();
        const Index3& size = sample.box().size;
        std::array<std::vector<std::int64_t>, 3> nearest;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (std::int64_t i = box.origin[axis]; i < box.origin[axis] + box.size[axis]; ++i)
                nearest[axis].push_back((2 * i + 1) * size[axis] / (2 * header().levels[level].size[axis]));
        }
        visitScalarType(header().type, [&]<typename Value>(Value) {
            const auto* const from = reinterpret_cast<const Value*>(sample.bytes().data());
            auto* next = reinterpret_cast<Value*>(into.bytes().data());
            for (const std::int64_t z : nearest[2]) {
                for (const std::int64_t y : nearest[1]) {
                    for (const std::int64_t x : nearest[0]) *next++ = from[(z * size[1] + y) * size[0] + x];
                }
            }
        });
    }

    struct Sample {
        std::weak_ptr<const Block> voxels;
        bool isUnderWay = false;
    };

    std::shared_ptr<const Subject> subject_;
    const Plan& plan_;
    int sampledLevel_;
    mutable std::mutex mutex_;
    mutable std::condition_variable sampled_;
    mutable std::map<Stack, Sample> samples_;
};

}  // namespace

std::unique_ptr<VolumeReader> makePyramidReader(std::shared_ptr<Subject> subject) {
    return std::make_unique<PyramidReader>(std::move(subject));
}

std::unique_ptr<VolumeReader> makeStandInReader(std::shared_ptr<const Subject> subject) {
    return std::make_unique<StandInReader>(std::move(subject));
}

}  // namespace voxcast::pyramid
