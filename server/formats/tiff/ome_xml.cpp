// https://ome-model.readthedocs.io/en/stable/ome-tiff/specification.html

#include "formats/tiff/ome_xml.h"

#include <cmath>
#include <map>

#include <pugixml.hpp>

#include "formats/io/text.h"
#include "formats/reader/geometry.h"
#include "formats/tiff/quantities.h"
#include "render/base/open_text.h"

namespace voxcast {
namespace {

/// Returns the child elements called `name`, with any namespace prefix.
std::vector<pugi::xml_node> childrenOf(const pugi::xml_node& parent, std::string_view name) {
    std::vector<pugi::xml_node> children;
    for (const pugi::xml_node& child : parent.children()) {
        const std::string_view qualified = child.name();
        if (qualified.substr(qualified.find(':') + 1) == name) children.push_back(child);
    }
    return children;
}

pugi::xml_node childOf(const pugi::xml_node& parent, std::string_view name) {
    const std::vector<pugi::xml_node> children = childrenOf(parent, name);
    return children.empty() ? pugi::xml_node() : children.front();
}

std::string_view textOf(const pugi::xml_node& node, const std::string& attribute) {
    return text::trim(node.attribute(attribute.c_str()).value());
}

std::optional<std::int64_t> countOf(const pugi::xml_node& node, const std::string& attribute) {
    const std::string_view value = textOf(node, attribute);
    if (value.empty()) return std::nullopt;
    return text::parse<std::int64_t>(value).value_or(-1);
}

ChannelLabel channelOf(const pugi::xml_node& channel) {
    ChannelLabel label{std::string(textOf(channel, "Name"))};
    if (label.name.empty()) label.name = textOf(channel, "Fluor");
    if (const auto rgba = text::parse<std::int64_t>(textOf(channel, "Color")))
        label.color = glm::dvec3(*rgba >> 24 & 255, *rgba >> 16 & 255, *rgba >> 8 & 255) / 255.0;
    if (label.color == glm::dvec3(0)) label.color.reset();
    return label;
}

OmeTiffData tiffDataOf(const pugi::xml_node& node, std::string_view ownUuid) {
    OmeTiffData data{.firstPage = countOf(node, "IFD").value_or(0), .count = countOf(node, "PlaneCount")};
    for (int axis = 0; axis < 3; ++axis)
        data.firstPlane[axis] = countOf(node, std::string("First") + "ZCT"[axis]).value_or(0);
    if (!data.count) data.count = countOf(node, "NumPlanes");
    if (!data.count && countOf(node, "IFD")) data.count = 1;
    // A file that has been renamed still recognises itself by its UUID.
    const pugi::xml_node uuid = childOf(node, "UUID");
    if (ownUuid.empty() || text::trim(uuid.child_value()) != ownUuid)
        data.fileName = textOf(uuid, "FileName");
    return data;
}

std::optional<double> secondsOf(const pugi::xml_node& node, const std::string& attribute) {
    const std::optional<double> duration = text::parse<double>(textOf(node, attribute));
    return duration ? inSeconds(*duration, textOf(node, attribute + "Unit")) : std::nullopt;
}

using Modulos = std::array<OmeModulo, 3>;

/// Returns the Modulo annotations by their ids.
std::map<std::string_view, Modulos> modulosIn(const pugi::xml_node& root) {
    std::map<std::string_view, Modulos> byId;
    for (const pugi::xml_node& annotation :
         childrenOf(childOf(root, "StructuredAnnotations"), "XMLAnnotation")) {
        const pugi::xml_node modulo = childOf(childOf(annotation, "Value"), "Modulo");
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const pugi::xml_node along = childOf(modulo, std::string("ModuloAlong") + "ZCT"[axis]);
            const auto number = [&](const char* name, double fallback) {
                return text::parse<double>(textOf(along, name)).value_or(fallback);
            };
            const std::size_t labels = childrenOf(along, "Label").size();
            const double size =
                labels > 0 ? static_cast<double>(labels)
                           : std::floor((number("End", 0) - number("Start", 0)) / number("Step", 1) + 1.001);
            if (size > 1 && size < 1e9)
                byId[textOf(annotation, "ID")][axis] = {static_cast<std::int64_t>(size),
                                                        std::string(textOf(along, "Type"))};
        }
    }
    return byId;
}

/// Reads the times of the planes, and their distance if the image does not state it otherwise.
void readPlanes(const pugi::xml_node& pixels, OmeImage& image) {
    std::map<std::int64_t, double> times;
    std::map<std::int64_t, double> depths;
    std::string_view depthUnit;
    for (const pugi::xml_node& plane : childrenOf(pixels, "Plane")) {
        const std::int64_t time = countOf(plane, "TheT").value_or(0);
        if (const std::optional<double> seconds = secondsOf(plane, "DeltaT");
            seconds && time >= 0 && time < image.size[2]) {
            double& earliest = times.try_emplace(time, *seconds).first->second;
            earliest = std::min(earliest, *seconds);
        }
        const std::optional<double> depth = text::parse<double>(textOf(plane, "PositionZ"));
        const std::int64_t z = countOf(plane, "TheZ").value_or(0);
        if (!depth || z < 0 || time != 0 || countOf(plane, "TheC").value_or(0) != 0) continue;
        depths[z] = *depth;
        depthUnit = textOf(plane, "PositionZUnit");
    }
    if (std::ssize(times) == image.size[2]) {
        for (const auto& [time, seconds] : times) image.times.push_back(seconds);
    }
    if (depthUnit.empty()) depthUnit = "um";
    if (image.physicalSize[2] != 0 || depths.size() < 2 || !millimetresPer(depthUnit)) return;
    const auto [first, last] = std::pair(*depths.begin(), *depths.rbegin());
    const std::int64_t steps = last.first / image.modulo[0].size - first.first / image.modulo[0].size;
    if (steps == 0) return;
    image.physicalSize[2] = std::abs(last.second - first.second) / static_cast<double>(steps);
    image.physicalUnit[2] = depthUnit;
}

OmeImage imageOf(const pugi::xml_node& node, std::string_view ownUuid,
                 const std::map<std::string_view, Modulos>& modulos) {
    const pugi::xml_node pixels = childOf(node, "Pixels");
    OmeImage image{.name = std::string(textOf(node, "Name")),
                   .width = countOf(pixels, "SizeX").value_or(-1),
                   .height = countOf(pixels, "SizeY").value_or(-1),
                   .dimensionOrder = text::lower(textOf(pixels, "DimensionOrder"))};
    for (int axis = 0; axis < 3; ++axis) {
        image.size[axis] = countOf(pixels, std::string("Size") + "ZCT"[axis]).value_or(1);
        const std::string attribute = std::string("PhysicalSize") + "XYZ"[axis];
        image.physicalSize[axis] = text::parse<double>(textOf(pixels, attribute)).value_or(0);
        const std::string_view unit = textOf(pixels, attribute + "Unit");
        image.physicalUnit[axis] = unit.empty() ? "um" : unit;
    }
    for (const pugi::xml_node& channel : childrenOf(pixels, "Channel"))
        image.channels.push_back(channelOf(channel));
    for (const pugi::xml_node& data : childrenOf(pixels, "TiffData"))
        image.data.push_back(tiffDataOf(data, ownUuid));
    for (const pugi::xml_node& parent : {node, pixels}) {
        for (const pugi::xml_node& reference : childrenOf(parent, "AnnotationRef")) {
            if (const auto found = modulos.find(textOf(reference, "ID")); found != modulos.end())
                image.modulo = found->second;
        }
    }
    image.timeIncrement = secondsOf(pixels, "TimeIncrement").value_or(0);
    readPlanes(pixels, image);
    return image;
}

}  // namespace

bool looksLikeOmeXml(std::string_view text) {
    constexpr std::size_t kLongestProlog = 4096;
    const std::string_view start = text::trim(peekText(text)).substr(0, kLongestProlog);
    if (!start.starts_with('<')) return false;
    for (std::size_t at = start.find("OME"); at != std::string_view::npos; at = start.find("OME", at + 1)) {
        const std::string_view tag = start.substr(start.rfind('<', at) + 1);
        const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n>"));
        if (name == "OME" || name.ends_with(":OME")) return true;
    }
    return false;
}

OmeDocument parseOmeXml(const Source& source, std::string_view xml) {
    pugi::xml_document tree;
    const pugi::xml_parse_result result = tree.load_buffer(xml.data(), xml.size());
    if (!result) source.reject("its OME-XML is malformed ({})", result.description());
    const pugi::xml_node root = childOf(tree, "OME");
    OmeDocument document{.metadataFile = std::string(textOf(childOf(root, "BinaryOnly"), "MetadataFile"))};
    const std::map<std::string_view, Modulos> modulos = modulosIn(root);
    for (const pugi::xml_node& image : childrenOf(root, "Image"))
        document.images.push_back(imageOf(image, textOf(root, "UUID"), modulos));
    return document;
}

}  // namespace voxcast
