#include "render/cache/voxel_reading.h"

#include <vector>

#include "render/base/error.h"
#include "render/volume/reduction.h"

namespace voxcast {
namespace {

/// No texture has a larger plane, so only those that are being reduced are ever split.
constexpr std::int64_t kMostPlaneVoxels = kMaxTextureSide * kMaxTextureSide;
constexpr std::int64_t kPartVoxels = 1 << 25;

/// Calls VolumeReader::read(), and checks that the reader keeps within the region and fills it.
void readChecked(const Volume& volume, const Region& region, const ReadProgress& progress,
                 const PlaneSink& sink) {
    const Index3& size = region.box.size;
    const std::size_t planeBytes = byteSize(volume.header().type) * size[0] * size[1];
    std::int64_t planesRead = 0;
    volume.reader->read(region, [&](const PlaneBatch& batch) {
        if (batch.firstPlane < 0 || batch.firstPlane + batch.planes > size[2] ||
            batch.voxels.size() != planeBytes * batch.planes) {
            fail(ErrorKind::Internal, "the reader of '{}' gave planes outside the region", volume.id);
        }
        sink(batch);
        planesRead += batch.planes;
        progress(static_cast<double>(planesRead) / static_cast<double>(size[2]));
    });
    if (planesRead != size[2]) {
        fail(ErrorKind::Internal, "the reader of '{}' gave {} of {} planes", volume.id, planesRead, size[2]);
    }
}

using PartReader = std::function<void(const Region& part, const ReadProgress& progress)>;

/// Has `region` read whole or, where its planes are too large to hold, in order in parts. Each part is some
/// rows of as many planes as `factors` reduces to one.
void readInParts(const Region& region, const Index3& factors, const ReadProgress& progress,
                 const PartReader& read) {
    const Index3& size = region.box.size;
    if (size[0] * size[1] <= kMostPlaneVoxels) return read(region, progress);
    const std::int64_t rows = std::max<std::int64_t>(kPartVoxels / size[0] / factors[1], 1) * factors[1];
    for (std::int64_t z = 0; z < size[2]; z += factors[2]) {
        for (std::int64_t y = 0; y < size[1]; y += rows) {
            Region part = region;
            part.box.origin[1] += y;
            part.box.origin[2] += z;
            part.box.size = {size[0], std::min(rows, size[1] - y), std::min(factors[2], size[2] - z)};
            const double done = static_cast<double>(z * size[1] + y * part.box.size[2]) /
                                static_cast<double>(size[2] * size[1]);
            read(part, [&](double /*fraction*/) { progress(done); });
        }
    }
}

void addToSurvey(const PlaneBatch& batch, const Region& part, Survey& survey) {
    survey.add(batch.voxels, batch.firstPlane * part.box.size[0] * part.box.size[1]);
}

}  // namespace

void readReduced(const TextureSpec& spec, Survey* survey, const ReadProgress& progress,
                 const PlaneSink& sink) {
    const ScalarType type = spec.volume->header().type;
    const Index3& factors = spec.levelSpec.factors;
    const Region source = spec.source();
    std::vector<std::byte> plane;
    std::int64_t planesJoined = 0;
    const PlaneSink joinParts = [&](const PlaneBatch& part) {
        plane.insert(plane.end(), part.voxels.begin(), part.voxels.end());
        if (plane.size() < byteSize(type) * spec.box.size[0] * spec.box.size[1]) return;
        sink({planesJoined++, 1, plane});
        plane.clear();
    };
    readInParts(source, factors, progress, [&](const Region& part, const ReadProgress& partProgress) {
        const bool isWhole = part.box.size == source.box.size;
        const PlaneSink reduce =
            reducingSink(spec.volume->header(), part.box.size, factors, spec.ids, isWhole ? sink : joinParts);
        readChecked(*spec.volume, part, partProgress, [&](const PlaneBatch& batch) {
            if (survey) addToSurvey(batch, part, *survey);
            reduce(batch);
        });
    });
}

void readForSurvey(const Voxels& voxels, const ReadProgress& progress, Survey& survey) {
    const VolumeHeader& header = voxels.volume->header();
    const int level = surveyedLevel(header);
    const Region region{level, voxels.time, voxels.channel, {.size = header.levels[level].size}};
    readInParts(region, {1, 1, 1}, progress, [&](const Region& part, const ReadProgress& partProgress) {
        readChecked(*voxels.volume, part, partProgress,
                    [&](const PlaneBatch& batch) { addToSurvey(batch, part, survey); });
    });
}

}  // namespace voxcast
