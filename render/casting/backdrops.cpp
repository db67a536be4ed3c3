#include "render/casting/backdrops.h"

#include <algorithm>

#include "kernels/sampling/sequence.h"
#include "kernels/tracers/pixels.h"

namespace voxcast {
namespace {

std::size_t pixelsIn(const kernels::PixelRect& rect) {
    return static_cast<std::size_t>(rect.width) * rect.height;
}

kernels::MeshColors colorsOf(const MeshPass& pass) {
    kernels::MeshColors meshes{};
    for (std::size_t i = 0; i < pass.draws.size(); ++i) {
        for (int c = 0; c < 4; ++c) meshes.colors[i][c] = kernels::toByte(pass.draws[i].color[c]);
    }
    return meshes;
}

}  // namespace

Backdrops::Backdrops(MeshPass pass, const kernels::OcclusionGrid& shadows, bool throughLens)
    : pass_(std::move(pass)), shadows_(shadows), throughLens_(throughLens) {
    pass_.writesNormals = shadows.depths != nullptr;
}

void Backdrops::keepIn(SumsPool& pool, int endRow, bool castsAgain) {
    castsAgain_ = castsAgain;
    pool_ = &pool;
    endRow_ = endRow;
}

void Backdrops::cover(const kernels::PixelRect& rect, int width) {
    if (rect.y >= area_.y && rect.y + rect.height <= area_.y + area_.height) return;
    area_ = {0, rect.y, width, std::max(rect.height, std::min(endRow_ - rect.y, kMostMeshPixels / width))};
    kept_ = {};
}

const kernels::BackdropPixel* Backdrops::rasterise(kernels::Job job, kernels::PixelRect rect,
                                                   kernels::SampleRange place, Lane& lane) {
    pass_.rect = rect;
    pass_.sampleOffset = kernels::sampleOffset(place.first, place.total);
    pass_.camera = job.camera;
    const kernels::BackdropPixel* surfaces = lane.drawMeshes(pass_);
    if (pass_.writesNormals) {
        job.rect = rect;
        job.samples = place;
        job.occlusion = shadows_;
        lane.lightMeshes(job, colorsOf(pass_));
    }
    return surfaces;
}

void Backdrops::attachTo(kernels::Job& job, Lane& lane) {
    job.surfaces = pass_.surfaces;
    const int places = std::min(job.samples.total, kPlaces);
    const kernels::SampleRange place{job.samples.first % places, 1, places};

    if (pool_ && !throughLens_) {
        cover(job.rect, job.imageSize.x);
        std::shared_ptr<Buffer>& kept = kept_.at(place.first);
        if (!kept && (castsAgain_ || pixelsIn(job.rect) < pixelsIn(area_) || job.samples.total > places)) {
            const std::size_t bytes = sizeof(kernels::BackdropPixel) * job.surfaces * pixelsIn(area_);
            std::shared_ptr<Buffer> buffer = pool_->trySpare(bytes, lane);
            if (buffer) lane.copy(rasterise(job, area_, place, lane), bytes, buffer.get());
            kept = std::move(buffer);
        }
        if (kept) {
            job.backdrop = static_cast<const kernels::BackdropPixel*>(kept->data()) +
                           static_cast<std::size_t>(job.rect.y - area_.y) * area_.width + job.rect.x;
            job.backdropPlane = pixelsIn(area_);
            return;
        }
    }
    job.backdrop = rasterise(job, job.rect, place, lane);
    job.backdropPlane = pixelsIn(job.rect);
}

}  // namespace voxcast
