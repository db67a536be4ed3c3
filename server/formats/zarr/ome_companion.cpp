#include "formats/zarr/ome_companion.h"

#include <algorithm>
#include <cmath>

#include "formats/io/side_file.h"
#include "formats/io/text.h"
#include "formats/tiff/ome_xml.h"
#include "formats/zarr/zarr_tree.h"

namespace voxcast::zarr {
namespace {

namespace fs = std::filesystem;

bool statesSpacing(const Attributes& attributes, const AxisMap& map, std::size_t axes) {
    const Affine& toWorld = attributes.datasets.front().toWorld;
    if (!toWorld.empty() && toWorld != scaling(std::vector(axes, 1.0))) return true;
    return std::ranges::any_of(std::span(map.arrayAxis).first(3), [&](const auto& axis) {
        return axis && *axis < attributes.axes.size() && !attributes.axes[*axis].unit.empty();
    });
}

/// Returns the image at `path` below the collection. The group OME lists the paths, or else they are numbers.
const OmeImage* imageAt(const OmeDocument& document, const std::vector<std::string>& series,
                        const std::string& path) {
    const std::vector<OmeImage>& images = document.images;
    const std::size_t index = series.empty() ? text::parse<std::size_t>(path).value_or(images.size())
                                             : std::ranges::find(series, path) - series.begin();
    if (index < images.size()) return &images[index];
    // An old plate does not say which field is which image, but its fields are alike.
    const auto isLikeFirst = [&](const OmeImage& image) {
        return image.physicalSize == images[0].physicalSize && image.physicalUnit == images[0].physicalUnit;
    };
    return !images.empty() && std::ranges::all_of(images, isLikeFirst) ? images.data() : nullptr;
}

void takeFrom(const OmeImage& image, const Source& folder, const Extents& shape, const AxisMap& map,
              Attributes& attributes) {
    const Index5 size = map.pick(shape);
    if (image.width != size[0] || image.height != size[1]) return;
    std::vector<double> factors(shape.size(), 1);
    attributes.axes.resize(shape.size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double spacing = image.physicalSize[map.worldAxis[axis]];
        if (!map.arrayAxis[axis] || !std::isnormal(spacing) || spacing < 0) continue;
        factors[*map.arrayAxis[axis]] = spacing;
        attributes.axes[*map.arrayAxis[axis]].unit = image.physicalUnit[map.worldAxis[axis]];
    }
    for (Dataset& dataset : attributes.datasets)
        dataset.toWorld = followedBy(folder, dataset.toWorld, scaling(factors));
    if (attributes.channels.empty() && !attributes.labelMap) attributes.channels = image.channels;
}

}  // namespace

void applyOmeCompanion(const Source& folder, const Extents& shape, const AxisMap& map, Attributes& attributes,
                       std::vector<PinnedFile>& files, std::vector<std::string>& warnings) {
    if (!attributes.worldAxes.empty() || statesSpacing(attributes, map, shape.size())) return;
    const bool label = folder.path().parent_path().filename() == "labels";
    const fs::path image = label ? folder.path().parent_path().parent_path() : folder.path();
    SideFiles sideFiles(files, warnings);
    // An image lies in the collection, or in a row and a column of a plate.
    for (const fs::path& root : {image.parent_path(), image.parent_path().parent_path().parent_path()}) {
        // The first layouts had the XML in the collection's folder, or beside it.
        for (const fs::path& home : {root / "OME", root, root.parent_path()}) {
            if (home == root.parent_path() && root.filename() != "data.zarr") continue;
            const Source xml = folder.sibling(home / "METADATA.ome.xml");
            const auto use = [&](std::string_view content) {
                const Source group = folder.sibling(root / "OME");
                const Attributes listed =
                    group.kind() == Source::Kind::Folder ? readAttributes(group, files) : Attributes{};
                const OmeDocument document = parseOmeXml(xml, content);
                if (const OmeImage* found = imageAt(document, listed.series, image.lexically_relative(root)))
                    takeFrom(*found, folder, shape, map, attributes);
            };
            if (sideFiles.read(xml, use)) return;
        }
    }
}

}  // namespace voxcast::zarr
