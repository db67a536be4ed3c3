// https://ngff.openmicroscopy.org: versions 0.1 to 0.5.

#include "formats/zarr/attributes.h"

#include <algorithm>
#include <map>

#include "formats/io/text.h"
#include "formats/zarr/json.h"

namespace voxcast::zarr {
namespace {

std::vector<NamedAxis> axesOf(const Json& list) {
    std::vector<NamedAxis> axes;
    for (const Json& axis : elements(list)) {
        axes.push_back({text::lower(stringOf(axis.is_string() ? axis : member(axis, "name"))),
                        text::lower(stringOf(member(axis, "type"))), stringOf(member(axis, "unit"))});
    }
    return axes;
}

void addTransformations(const Source& source, const Json& owner, std::vector<Transformation>& all) {
    constexpr std::size_t kMostTransformations = 16;
    for (const Json& step : elements(member(owner, "coordinateTransformations"))) {
        const std::string type = stringOf(member(step, "type"));
        if (type == "identity") continue;
        if ((type != "scale" && type != "translation") || step.contains("path") ||
            all.size() == kMostTransformations) {
            source.fail(ErrorKind::Unsupported, "this coordinate transformation of type {} is not supported",
                        text::excerpt(type));
        }
        Transformation& transformation = all.emplace_back(Transformation{type == "translation"});
        for (const Json& value : elements(member(step, type.c_str()))) {
            if (!value.is_number()) source.reject("its {} holds {}", type, text::excerpt(value.dump()));
            transformation.values.push_back(value.get<double>());
        }
    }
}

std::vector<Dataset> datasetsOf(const Source& source, const Json& multiscale) {
    constexpr std::size_t kMostLevels = 64;
    if (multiscale.contains("coordinateSystems"))
        source.fail(ErrorKind::Unsupported, "the coordinateSystems of OME-Zarr 0.6 are not supported");
    const Json::array_t& entries = elements(member(multiscale, "datasets"));
    if (entries.empty() || entries.size() > kMostLevels)
        source.reject("a multiscale image cannot have {} datasets", entries.size());
    std::vector<Dataset> datasets;
    for (const Json& entry : entries) {
        Dataset& dataset = datasets.emplace_back(Dataset{stringOf(member(entry, "path"))});
        addTransformations(source, entry, dataset.transformations);
        dataset.hasOwnScale = !dataset.transformations.empty();
        addTransformations(source, multiscale, dataset.transformations);
    }
    return datasets;
}

std::optional<glm::dvec3> colorOfHex(std::string_view digits) {
    if (digits.starts_with('#')) digits.remove_prefix(1);
    unsigned rgb = 0;
    if (digits.size() < 6) return std::nullopt;
    const char* const start = std::to_address(digits.begin());
    if (std::from_chars(start, start + 6, rgb, 16).ptr != start + 6) return std::nullopt;
    return glm::dvec3(rgb >> 16, rgb >> 8 & 255, rgb & 255) / 255.0;
}

std::vector<Segment> segmentsOf(const Json& imageLabel) {
    std::map<std::int64_t, Segment> byLabel;
    for (const char* const list : {"colors", "properties"}) {
        for (const Json& entry : elements(member(imageLabel, list))) {
            const Json& value = member(entry, "label-value");
            if (!value.is_number_integer() || value == 0) continue;
            Segment& segment = byLabel[value.get<std::int64_t>()];
            segment.label = value.get<std::int64_t>();
            // The specification does not say which key holds a label's name, so the usual keys are tried.
            for (const char* const key : {"name", "label-name", "label", "class", "description"}) {
                if (segment.name.empty()) segment.name = stringOf(member(entry, key));
            }
            const Json::array_t& rgba = elements(member(entry, "rgba"));
            if (rgba.size() < 3 || !std::ranges::all_of(rgba, &Json::is_number)) continue;
            const auto part = [&](std::size_t index) {
                return std::clamp(rgba[index].get<double>() / 255, 0.0, 1.0);
            };
            segment.color = glm::dvec3(part(0), part(1), part(2));
        }
    }
    std::vector<Segment> segments;
    segments.reserve(byLabel.size());
    for (auto& [label, segment] : byLabel) segments.push_back(std::move(segment));
    return segments;
}

}  // namespace

Attributes parseAttributes(const Source& source, std::string_view document) {
    const Json root = parseObject(source, document);
    const Json& all = root.contains("node_type") ? member(root, "attributes") : root;
    const Json& ome = member(all, "ome").is_object() ? member(all, "ome") : all;
    Attributes attributes{.isArray = member(root, "node_type") == "array",
                          .labelMap = ome.contains("image-label")};

    const Json::array_t& multiscales = elements(member(ome, "multiscales"));
    attributes.multiscaleCount = multiscales.size();
    if (!multiscales.empty()) {
        attributes.axes = axesOf(member(multiscales.front(), "axes"));
        attributes.datasets = datasetsOf(source, multiscales.front());
    } else {
        attributes.axes = axesOf(member(root, "dimension_names"));
        // xarray keeps the names of the axes in an attribute of its own.
        if (attributes.axes.empty()) attributes.axes = axesOf(member(all, "_ARRAY_DIMENSIONS"));
    }
    for (const Json& channel : elements(member(member(ome, "omero"), "channels")))
        attributes.channels.push_back(
            {stringOf(member(channel, "label")), colorOfHex(stringOf(member(channel, "color")))});
    attributes.segments = segmentsOf(member(ome, "image-label"));
    return attributes;
}

}  // namespace voxcast::zarr
