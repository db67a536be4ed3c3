#pragma once

#include "kernels/tracers/denoising.h"
#include "kernels/tracers/pixels.h"

namespace voxcast::kernels {

/// One stage of turning a film's sums into the pixels of a job's rectangle, which is whole rows. Each stage
/// must end before the next begins, and its pixels do not depend on each other. The last stage writes the
/// pixels, and any before it are the denoiser's.
class Development {
public:
    /// Returns how much working memory it needs.
    static std::size_t bytesFor(const Job& job, const Film& film) {
        return isDenoised(film) ? pixelsAround(job) * (sizeof(Guide) + 2 * sizeof(Exposure)) : 0;
    }

    static int stagesFor(const Film& film) { return isDenoised(film) ? kDenoiserLevels + 1 : 1; }

    Development(const Job& job, const Film& film, void* memory, int stage)
        : film_(film), stages_(stagesFor(film)), stage_(stage) {
        if (!isDenoised(film)) return;
        firstRow_ = rowsAround(job, kReachOfLevels).y;
        guides_ = static_cast<Guide*>(memory);
        exposures_ = reinterpret_cast<Exposure*>(guides_ + pixelsAround(job));
        pixels_ = pixelsAround(job);
        if (stage > 0) level_ = {stage - 1, film.samples};
    }

    [[nodiscard]] VOXCAST_HD bool isFirst() const { return stage_ == 0; }

    /// Returns the rows that the stage covers, which are those that the later stages read.
    [[nodiscard]] PixelRect rows(const Job& job) const {
        return rowsAround(job, (1 << (stages_ - 1)) - (1 << stage_));
    }

    VOXCAST_HD void run(const Job& job, glm::ivec2 pixel, std::uint8_t* output) const {
        if (stages_ == 1) return write(job, pixel, meanAt(pixel), output);
        const std::size_t index = static_cast<std::size_t>(pixel.y - firstRow_) * film_.width + pixel.x;
        Exposure* made = exposures_ + (stage_ & 1) * pixels_ + index;
        if (isFirst()) {
            guides_[index] = guideAt(film_, pixel);
            if (guides_[index].coverage > 0) *made = exposureAt(film_, pixel, job.imageSize);
            return;
        }
        const bool last = stage_ == stages_ - 1;
        if (guides_[index].coverage == 0) {
            if (last) write(job, pixel, meanAt(pixel), output);
            return;
        }
        const Exposure* earlier = exposures_ + ((stage_ - 1) & 1) * pixels_ + index;
        const Exposure smoother = smoothed(job, level_, pixel, guides_ + index, earlier);
        if (last) {
            write(job, pixel, relit(film_, pixel, smoother, meanAt(pixel)), output);
        } else {
            *made = smoother;
        }
    }

private:
    static bool isDenoised(const Film& film) { return film.clues && film.samples < kConvergedSamples; }

    static PixelRect rowsAround(const Job& job, int reach) {
        const int first = clamped(job.rect.y - reach, 0, job.imageSize.y);
        const int end = clamped(job.rect.y + job.rect.height + reach, 0, job.imageSize.y);
        return {0, first, job.imageSize.x, end - first};
    }

    static std::size_t pixelsAround(const Job& job) {
        return static_cast<std::size_t>(job.imageSize.x) * rowsAround(job, kReachOfLevels).height;
    }

    [[nodiscard]] VOXCAST_HD Composite meanAt(glm::ivec2 pixel) const {
        const PixelSum sum = film_.sums[film_.indexOf(pixel)];
        const auto count = static_cast<float>(film_.samples);
        return {sum.color() / count, sum.transmittance / count};
    }

    static VOXCAST_HD void write(const Job& job, glm::ivec2 pixel, const Composite& mean,
                                 std::uint8_t* output) {
        writePixel(job, mean, static_cast<std::size_t>(pixel.y - job.rect.y) * job.rect.width + pixel.x,
                   output);
    }

    Film film_;
    int stages_;
    int stage_;
    DenoiserLevel level_;
    /// The working memory holds `pixels_` guides from this row on, and then two such images of exposures,
    /// which the stages fill in turn.
    int firstRow_ = 0;
    std::size_t pixels_ = 0;
    Guide* guides_ = nullptr;
    Exposure* exposures_ = nullptr;
};

}  // namespace voxcast::kernels
