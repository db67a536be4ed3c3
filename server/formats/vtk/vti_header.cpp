// VTK's XML image data: https://docs.vtk.org/en/latest/vtk_file_formats/vtkxml_file_format.html

#include <algorithm>

#include <pugixml.hpp>

#include "formats/io/header_lines.h"
#include "formats/io/text.h"
#include "formats/reader/format.h"
#include "formats/vtk/vtk_image.h"

namespace voxcast {
namespace {

/// Copies only the tags of an XML file. Each run of text, which may be gigabytes of voxels, is replaced by
/// its offset.
class Skeleton {
public:
    Skeleton(FileStream& stream, std::uint64_t mostText) : stream_(stream) {
        while (skipSpaces()) {
            if (stream_.peek().front() == '<') {
                const std::size_t start = xml_.size();
                copyTag();
                inAppendedData_ = std::string_view(xml_).substr(start).starts_with("<AppendedData");
            } else if (inAppendedData_) {
                // What follows the underscore is not XML.
                xml_ += fmt::format("{}</AppendedData></VTKFile>", stream_.position() + 1);
                return;
            } else {
                xml_ += std::to_string(stream_.position());
                stopped_ = !skipText(mostText);
                if (stopped_) return;
            }
        }
    }

    [[nodiscard]] const std::string& xml() const { return xml_; }
    [[nodiscard]] bool stopped() const { return stopped_; }

private:
    bool skipSpaces() {
        for (std::string_view bytes = stream_.peek(); !bytes.empty(); bytes = stream_.peek()) {
            const std::size_t end = bytes.find_first_not_of(text::kSpaces);
            stream_.consume(std::min(end, bytes.size()));
            if (end != std::string_view::npos) return true;
        }
        return false;
    }

    bool skipText(std::uint64_t& allowance) {
        for (std::string_view bytes = stream_.peek(); !bytes.empty() && bytes[0] != '<';
             bytes = stream_.peek()) {
            const std::size_t length = std::min(bytes.find('<'), bytes.size());
            if (length > allowance) return false;
            allowance -= length;
            stream_.consume(length);
        }
        return true;
    }

    void copyTag() {
        constexpr std::size_t kLongestXml = 16 << 20;
        const std::size_t start = xml_.size();
        char quote = '\0';
        while (!stream_.peek().empty()) {
            if (xml_.size() > kLongestXml) stream_.source().reject("its XML has no end");
            const char character = stream_.peek().front();
            stream_.consume(1);
            xml_ += character;
            if (const std::string_view tag = std::string_view(xml_).substr(start); tag.starts_with("<!--")) {
                if (tag.ends_with("-->")) return;
            } else if (quote != '\0') {
                if (character == quote) quote = '\0';
            } else if (character == '"' || character == '\'') {
                quote = character;
            } else if (character == '>') {
                return;
            }
        }
    }

    FileStream& stream_;
    std::string xml_;
    bool inAppendedData_ = false;
    bool stopped_ = false;
};

std::string_view attribute(const pugi::xml_node& node, const char* name) {
    return text::trim(node.attribute(name).value());
}

std::uint64_t wholeNumber(const Source& source, std::string_view what, std::string_view value) {
    constexpr std::uint64_t kLargest = std::uint64_t{1} << 60;
    const std::optional<std::uint64_t> number = text::parse<std::uint64_t>(value);
    if (!number || *number > kLargest)
        source.reject("an array's {} cannot be {}", what, text::excerpt(value));
    return *number;
}

/// Returns where the text of an element starts in the file.
std::uint64_t textOffset(const Source& source, const pugi::xml_node& node) {
    const std::optional<std::uint64_t> offset = text::parse<std::uint64_t>(node.child_value());
    if (!offset) source.reject("is truncated: the data of an array is missing");
    return *offset;
}

VtkArray readArray(const Source& source, const pugi::xml_node& node, const pugi::xml_node& appended) {
    VtkArray array{.name = std::string(attribute(node, "Name")),
                   .type = scalarTypeNamed(text::lower(attribute(node, "type"))),
                   .typeName = std::string(attribute(node, "type"))};
    if (const std::string_view components = attribute(node, "NumberOfComponents"); !components.empty())
        array.components = static_cast<std::int64_t>(wholeNumber(source, "NumberOfComponents", components));
    for (std::int64_t i = 0; i < std::min(array.components, kMostChannels); ++i) {
        const pugi::xml_attribute name = node.attribute(fmt::format("ComponentName{}", i).c_str());
        if (!name) break;
        array.componentNames.emplace_back(name.value());
    }

    const std::string format = text::lower(attribute(node, "format"));
    if (format == "appended") {
        const bool base64 = text::lower(attribute(appended, "encoding")) != "raw";
        array.storage = base64 ? VtkStorage::FramedBase64 : VtkStorage::Framed;
        array.offset =
            textOffset(source, appended) + wholeNumber(source, "offset", attribute(node, "offset"));
    } else if (format == "binary" || format == "ascii" || format.empty()) {
        array.storage = format == "binary" ? VtkStorage::FramedBase64 : VtkStorage::Ascii;
        array.offset = textOffset(source, node);
    } else {
        source.reject("an array's format cannot be {}", text::excerpt(format));
    }
    return array;
}

void readFraming(const Source& source, const pugi::xml_node& root, VtkImage& image) {
    const std::string order = text::lower(attribute(root, "byte_order"));
    if (!order.empty() && order != "bigendian" && order != "littleendian")
        source.reject("its byte_order cannot be {}", text::excerpt(order));
    image.byteOrder = order == "bigendian" ? std::endian::big : std::endian::little;
    image.lengthBytes = text::lower(attribute(root, "header_type")) == "uint64" ? 8 : 4;
    image.compressor = attribute(root, "compressor");
}

}  // namespace

VtkImage readVtiHeader(const InputFile& file, std::uint64_t mostText) {
    const Source& source = file.source();
    HeaderLines lines(file);
    const Skeleton skeleton(lines.stream(), mostText);
    pugi::xml_document document;
    // After an error the document holds what came before it.
    const pugi::xml_parse_result parsed = document.load_buffer(skeleton.xml().data(), skeleton.xml().size());
    const pugi::xml_node root = document.child("VTKFile");
    if (const std::string_view type = attribute(root, "type"); parsed && root && type != "ImageData")
        source.fail(ErrorKind::Unsupported, "holds {}, not an image (ImageData)", text::excerpt(type));
    if (!root) source.reject("is truncated, or is not a VTK XML file: it has no <VTKFile>");
    if (!parsed && !skeleton.stopped())
        source.reject("is truncated, or its XML is damaged ({})", parsed.description());

    VtkImage image;
    readFraming(source, root, image);
    const pugi::xml_node grid = root.child("ImageData");
    const pugi::xml_node piece = grid.child("Piece");
    if (piece.next_sibling("Piece"))
        source.fail(ErrorKind::Unsupported, "is divided into several pieces: save it as one");
    for (const char* name : {"Origin", "Spacing", "Direction"}) {
        if (grid.attribute(name)) image.setGeometry(source, name, attribute(grid, name));
    }
    image.setGeometry(
        source, "Extent",
        piece.attribute("Extent") ? attribute(piece, "Extent") : attribute(grid, "WholeExtent"));

    for (const bool ofCells : {false, true}) {
        const pugi::xml_node section = piece.child(ofCells ? "CellData" : "PointData");
        for (const pugi::xml_node& node : section.children("DataArray")) {
            if (image.arrays.size() == kMostVtkArrays) source.reject("has over {} arrays", kMostVtkArrays);
            VtkArray& array = image.arrays.emplace_back(readArray(source, node, root.child("AppendedData")));
            array.ofCells = ofCells;
            array.active = section.attribute("Scalars") && array.name == attribute(section, "Scalars");
        }
    }
    return image;
}

}  // namespace voxcast
