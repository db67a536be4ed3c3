#include "render/cache/resident_texture.h"

#include <unordered_map>
#include <vector>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "render/base/error.h"
#include "render/look/texels.h"
#include "render/volume/reduction.h"

namespace voxcast {
namespace {

constexpr std::size_t kValuesPerTask = 1 << 19;
/// No texture has a larger plane, so only those that are being reduced are ever split.
constexpr std::int64_t kMostPlaneVoxels = kMaxTextureSide * kMaxTextureSide;
constexpr std::int64_t kPartVoxels = 1 << 25;

/// Gives each id the next free number, since a float cannot tell large ids apart.
class IdNumbers {
public:
    explicit IdNumbers(const Volume& volume) : volume_(volume) {}

    template <typename Stored>
    float numberOf(Stored value) {
        const VolumeHeader& header = volume_.header();
        const bool exact = std::is_integral_v<Stored> && header.slope == 1 && header.intercept == 0;
        const std::int64_t id = exact ? static_cast<std::int64_t>(value)
                                      : labelOf(header.slope * static_cast<double>(value) + header.intercept);
        if (id != ids_[last_]) last_ = find(id);
        return static_cast<float>(last_);
    }

    std::vector<std::int64_t> ids() && { return std::move(ids_); }

private:
    static constexpr std::size_t kMostIds = 1 << 21;

    std::size_t find(std::int64_t id) {
        const auto [entry, isNew] = numbers_.try_emplace(id, ids_.size());
        if (isNew) ids_.push_back(id);
        if (ids_.size() > kMostIds)
            fail(ErrorKind::Limit, "'{}' passes the limit of {} labels", volume_.id, kMostIds);
        return entry->second;
    }

    const Volume& volume_;
    std::vector<std::int64_t> ids_{0};
    std::unordered_map<std::int64_t, std::size_t> numbers_{{0, 0}};
    std::size_t last_ = 0;
};

/// Returns whether any texel is NaN.
template <typename Stored>
bool writeBatch(const PlaneBatch& batch, TextureBuilder& builder, IdNumbers* numbers,
                std::vector<TexelFor<Stored>>& converted) {
    const void* texels = batch.voxels.data();
    if constexpr (!std::is_unsigned_v<TexelFor<Stored>> || std::is_signed_v<Stored>) {
        const std::span values(static_cast<const Stored*>(texels), batch.voxels.size() / sizeof(Stored));
        converted.resize(values.size());
        if (numbers) {
            std::ranges::transform(values, converted.begin(),
                                   [&](Stored value) { return numbers->numberOf(value); });
        } else {
            tbb::parallel_for(tbb::blocked_range<std::size_t>(0, values.size(), kValuesPerTask),
                              [&](const auto& part) {
                                  std::ranges::transform(values.subspan(part.begin(), part.size()),
                                                         converted.data() + part.begin(),
                                                         [](Stored value) { return toTexel(value); });
                              });
        }
        texels = converted.data();
    }
    builder.write(static_cast<int>(batch.firstPlane), static_cast<int>(batch.planes), texels);
    // This counts, since a search cannot use vector instructions.
    return std::is_floating_point_v<Stored> &&
           std::ranges::count_if(converted, [](float texel) { return std::isnan(texel); }) > 0;
}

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

/// Hands `sink` the texture's planes, and `survey`, if there is one, those that they are made from.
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
            reducingSink(type, part.box.size, factors, spec.ids, isWhole ? sink : joinParts);
        readChecked(*spec.volume, part, partProgress, [&](const PlaneBatch& batch) {
            if (survey) addToSurvey(batch, part, *survey);
            reduce(batch);
        });
    });
}

kernels::TexelType texelTypeFor(ScalarType type) {
    if (byteSize(type) == 1) return kernels::TexelType::UInt8;
    return byteSize(type) == 2 ? kernels::TexelType::UInt16 : kernels::TexelType::Float32;
}

}  // namespace

ResidentTexture makeTexture(const TextureSpec& spec, Backend& backend, const ReadProgress& progress,
                            Survey* survey) {
    const VolumeHeader& header = spec.volume->header();
    const auto& [origin, size] = spec.box;
    const kernels::TexelType type = texelTypeFor(header.type);
    const auto builder = backend.startTexture({size[0], size[1], size[2]}, type);
    std::optional<IdNumbers> numbers;
    if (hasNumberedIds(spec)) numbers.emplace(*spec.volume);

    bool holed = false;
    visitScalarType(header.type, [&]<typename Stored>(Stored) {
        std::vector<TexelFor<Stored>> converted;
        readReduced(spec, survey, progress, [&](const PlaneBatch& batch) {
            holed = writeBatch<Stored>(batch, *builder, numbers ? &*numbers : nullptr, converted) || holed;
        });
    });

    ResidentTexture resident{
        .identity = spec.key().ingredients, .texture = builder->finish(), .box = spec.box};
    glm::dmat4 texelToIndex(1);
    texelToIndex[3] = {glm::dvec3(origin[0], origin[1], origin[2]) - 0.5, 1};
    resident.texelToWorld = spec.levelSpec.grid.indexToWorld * texelToIndex;
    resident.values = {resident.texture->range(), type != kernels::TexelType::Float32, texelMappingOf(header),
                       holed};
    if (numbers) resident.values.numberedIds = std::move(*numbers).ids();
    return resident;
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
