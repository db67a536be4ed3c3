#include "render/cache/voxel_reading.h"

#include "render/base/error.h"
#include "render/volume/reduction.h"

namespace voxcast {
namespace {

/// Follows what a reader hands over. It checks that the reader keeps within the region and fills it, and it
/// feeds the survey and reports the progress.
class RowTally {
public:
    RowTally(const Volume& volume, const Region& region, const RowSink& survey, const ReadProgress& progress)
        : volume_(volume),
          width_(region.box.size[0]),
          rows_(region.box.size[1] * region.box.size[2]),
          survey_(survey),
          progress_(progress) {}

    void add(const RowBatch& batch) {
        if (batch.firstRow < 0 || batch.firstRow + batch.rows > rows_ ||
            batch.voxels.size() != byteSize(volume_.header().type) * width_ * batch.rows) {
            fail(ErrorKind::Internal, "the reader of '{}' gave rows outside the region", volume_.id);
        }
        if (survey_) survey_(batch);
        rowsRead_ += batch.rows;
        progress_(static_cast<double>(rowsRead_) / static_cast<double>(rows_));
    }

    void requireAll() const {
        if (rowsRead_ != rows_)
            fail(ErrorKind::Internal, "the reader of '{}' gave {} of {} rows", volume_.id, rowsRead_, rows_);
    }

private:
    const Volume& volume_;
    std::int64_t width_;
    std::int64_t rows_;
    const RowSink& survey_;
    const ReadProgress& progress_;
    std::int64_t rowsRead_ = 0;
};

}  // namespace

void readReduced(const TextureSpec& spec, const RowSink& survey, const ReadProgress& progress,
                 const PlaneSink& sink) {
    const Volume& volume = *spec.volume;
    const Region source = spec.source();
    const Index3& size = source.box.size;
    RowTally tally(volume, source, survey, progress);
    if (spec.levelSpec.isReduced()) {
        const RowSink reduce = reducingSink(volume.header(), size, spec.levelSpec.factors, spec.ids, sink);
        volume.reader->readRows(source, [&](const RowBatch& batch) {
            tally.add(batch);
            reduce(batch);
        });
    } else {
        // These planes are the texture's own, so the budget bounds their size.
        volume.reader->read(source, [&](const PlaneBatch& batch) {
            tally.add({batch.firstPlane * size[1], batch.planes * size[1], batch.voxels});
            sink(batch);
        });
    }
    tally.requireAll();
}

void readForSurvey(const Voxels& voxels, const ReadProgress& progress, const RowSink& survey) {
    const VolumeHeader& header = voxels.volume->header();
    const int level = surveyedLevel(header);
    const Region region{level, voxels.time, voxels.channel, {.size = header.levels[level].size}};
    RowTally tally(*voxels.volume, region, survey, progress);
    voxels.volume->reader->readRows(region, [&](const RowBatch& batch) { tally.add(batch); });
    tally.requireAll();
}

}  // namespace voxcast
