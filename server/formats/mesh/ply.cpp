#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "formats/mesh/polygons.h"
#include "formats/mesh/words.h"
#include "render/volume/scalar_type.h"

namespace voxcast {
namespace {

enum class Encoding { Ascii, LittleEndian, BigEndian };

/// What a property is used for. X, Y and Z are also indices into a point.
enum class Role { X, Y, Z, Corners, Unused };

struct Property {
    ScalarType type;
    /// The type of a list's length. A property that is no list has none.
    std::optional<ScalarType> lengthType;
    Role role = Role::Unused;
};

struct Element {
    std::string name;
    std::uint64_t count = 0;
    std::vector<Property> properties;

    [[nodiscard]] bool has(Role role) const {
        return std::ranges::count(properties, role, &Property::role) == 1;
    }
};

struct Header {
    Encoding encoding;
    std::vector<Element> elements;
};

ScalarType typeNamed(const Source& source, std::string_view name) {
    using enum ScalarType;
    constexpr std::pair<std::string_view, ScalarType> kOldNames[] = {
        {"char", Int8}, {"uchar", UInt8}, {"short", Int16},   {"ushort", UInt16},
        {"int", Int32}, {"uint", UInt32}, {"float", Float32}, {"double", Float64}};
    for (const auto& [oldName, type] : kOldNames) {
        if (isKeyword(name, oldName)) return type;
    }
    const std::optional<ScalarType> type = scalarTypeNamed(text::lower(name));
    if (!type) source.reject("the property type {} is unknown", text::excerpt(name));
    return *type;
}

Encoding encodingNamed(const Source& source, std::string_view name) {
    if (isKeyword(name, "ascii")) return Encoding::Ascii;
    if (isKeyword(name, "binary_little_endian")) return Encoding::LittleEndian;
    if (isKeyword(name, "binary_big_endian")) return Encoding::BigEndian;
    source.reject("the format {} is unknown", text::excerpt(name));
}

Property parseProperty(const Source& source, Words& words, const std::string& element) {
    Property property{};
    std::string_view type = words.next();
    if (isKeyword(type, "list")) {
        property.lengthType = typeNamed(source, words.next());
        type = words.next();
    }
    property.type = typeNamed(source, type);
    const std::string name = text::lower(words.next());
    if (property.lengthType) {
        if (element == "face" && (name == "vertex_indices" || name == "vertex_index"))
            property.role = Role::Corners;
    } else if (element == "vertex" && (name == "x" || name == "y" || name == "z")) {
        property.role = static_cast<Role>(name[0] - 'x');
    }
    return property;
}

/// Parses the header, and leaves `lines` at the first byte of the data.
Header parseHeader(const Source& source, Words& lines, Polygons& polygons) {
    if (!isKeyword(text::trim(lines.line()), "ply")) source.reject("it does not start with \"ply\"");
    // A line feed is skipped only if the first line ended in CR LF. In other files, one that follows the
    // header is data.
    const bool windows = lines.rest().starts_with('\n');
    std::optional<Encoding> encoding;
    std::vector<Element> elements;
    while (!lines.rest().empty()) {
        Words words(source, lines.line());
        if (windows) lines.skip("\n");
        const std::string keyword = text::lower(words.next());
        if (keyword == "format") {
            encoding = encodingNamed(source, words.next());
        } else if (keyword == "element") {
            const std::string name = text::lower(words.next());
            const auto count = text::parse<std::uint64_t>(words.next());
            if (!count) source.reject("the element {} has no valid count", text::excerpt(name));
            elements.push_back({name, *count});
        } else if (keyword == "property") {
            if (elements.empty()) source.reject("a property comes before any element");
            elements.back().properties.push_back(parseProperty(source, words, elements.back().name));
        } else if (keyword == "end_header") {
            if (!encoding) source.reject("the header names no format");
            return {*encoding, std::move(elements)};
        } else {
            polygons.noteComment(words.rest());
        }
    }
    source.reject("the file is truncated: the header has no \"end_header\"");
}

/// Reads the numbers that follow the header, in any of the encodings.
class Values {
public:
    Values(const Source& source, std::string_view data, Encoding encoding)
        : source_(source), words_(source, data), bytes_(data), encoding_(encoding) {}

    double next(ScalarType type) {
        if (encoding_ == Encoding::Ascii) return words_.number();
        return visitScalarType(type, [&]<typename Value>(Value) {
            std::array<char, sizeof(Value)> stored{};
            if (bytes_.size() < stored.size()) source_.reject("the file is truncated");
            bytes_.remove_prefix(bytes_.copy(stored.data(), stored.size()));
            if (encoding_ == Encoding::BigEndian) std::ranges::reverse(stored);
            return static_cast<double>(std::bit_cast<Value>(stored));
        });
    }

    std::uint32_t nextWhole(ScalarType type, std::string_view meaning) {
        const double value = next(type);
        if (value >= 0 && value <= std::numeric_limits<std::int32_t>::max() && value == std::floor(value)) {
            return static_cast<std::uint32_t>(value);
        }
        source_.reject("it has the bad {} {}", meaning, value);
    }

private:
    const Source& source_;
    Words words_;
    std::string_view bytes_;
    Encoding encoding_;
};

void checkElement(const Source& source, const Element& element, Encoding encoding, std::size_t dataBytes) {
    if (element.name == "tristrips") source.fail(ErrorKind::Unsupported, "triangle strips are not supported");
    if (element.name == "vertex" && !(element.has(Role::X) && element.has(Role::Y) && element.has(Role::Z))) {
        source.reject("its vertices need the properties x, y and z");
    }
    if (element.name == "face" && !element.has(Role::Corners)) {
        source.reject("its faces need the list vertex_indices");
    }
    std::size_t leastBytes = 0;
    for (const Property& property : element.properties) {
        leastBytes += encoding == Encoding::Ascii ? 1 : byteSize(property.lengthType.value_or(property.type));
    }
    if (element.count > dataBytes / std::max<std::size_t>(leastBytes, 1)) {
        source.reject("the file is truncated: {} bytes cannot hold {} of the element {}", dataBytes,
                      element.count, text::excerpt(element.name));
    }
    if (element.name == "face") checkTriangleCount(source, element.count);
}

void readElement(const Element& element, Values& values, Polygons& polygons) {
    const bool isVertex = element.name == "vertex";
    for (std::uint64_t item = 0; item < element.count; ++item) {
        stopNowAndThen(item);
        glm::dvec3 point{};
        for (const Property& property : element.properties) {
            const std::uint32_t length =
                property.lengthType ? values.nextWhole(*property.lengthType, "list length") : 1;
            if (property.role == Role::Corners) polygons.faceSizes.push_back(length);
            for (std::uint32_t i = 0; i < length; ++i) {
                if (property.role == Role::Corners) {
                    polygons.corners.push_back(values.nextWhole(property.type, "vertex index"));
                } else if (const double value = values.next(property.type); property.role != Role::Unused) {
                    point[static_cast<int>(property.role)] = value;
                }
            }
        }
        if (isVertex) polygons.vertices.push_back(point);
    }
}

}  // namespace

void checkPlyHeader(const Source& source, std::string_view head, std::uint64_t fileBytes) {
    // A header that is longer than the head is left for parsePly() to check.
    if (text::lower(head).find("end_header") == std::string::npos) return;
    Polygons unused;
    Words lines(source, head);
    const Header header = parseHeader(source, lines, unused);
    std::uint64_t vertices = 0;
    bool faces = false;
    for (const Element& element : header.elements) {
        if (element.count == 0 || element.properties.empty()) continue;
        checkElement(source, element, header.encoding, fileBytes - (head.size() - lines.rest().size()));
        if (element.name == "vertex") vertices = element.count;
        faces = faces || element.name == "face";
    }
    if (!faces && vertices > 0) refusePointCloud(source, vertices);
}

Polygons parsePly(const Source& source, std::string_view content) {
    Polygons polygons;
    Words lines(source, content);
    const Header header = parseHeader(source, lines, polygons);
    Values values(source, lines.rest(), header.encoding);
    for (const Element& element : header.elements) {
        if (element.count == 0 || element.properties.empty()) continue;
        checkElement(source, element, header.encoding, lines.rest().size());
        readElement(element, values, polygons);
    }
    return polygons;
}

}  // namespace voxcast
