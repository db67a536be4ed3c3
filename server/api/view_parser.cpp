#include "api/view_parser.h"

#include <limits>

#include <glm/matrix.hpp>
#include <nlohmann/json.hpp>

#include "api/embedded.h"
#include "api/field.h"
#include "render/resolved_view.h"

namespace voxcast {
namespace {

constexpr std::size_t kLongestId = 4096;
constexpr int kLargestIndex = std::numeric_limits<int>::max();

/// The entry of presetLibrary()[`list`] that `name` asks for.
Field libraryEntry(const char* list, const Field& name) {
    const Json& entries = presetLibrary().at(list);
    std::vector<std::string_view> names;
    for (const Json& entry : entries) names.emplace_back(entry.at("name").get_ref<const std::string&>());
    return {entries[name.choice(names)], ErrorKind::Internal, "preset"};
}

/// Names that the protocol reserves get an error that is not about spelling.
void refuseUnsupported(const Field& object, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (const auto field = object.member(name)) {
            field->refuse("is not supported by this version", ErrorKind::Unsupported);
        }
    }
}

template <typename Enum>
Enum readChoice(const Field& field, const std::vector<std::string_view>& names,
                std::initializer_list<const char*> reserved = {}) {
    for (const char* name : reserved) {
        if (field.json() == name) {
            field.refuse(fmt::format("\"{}\" is not supported by this version", name),
                         ErrorKind::Unsupported);
        }
    }
    return static_cast<Enum>(field.choice(names));
}

int readIndex(const Field& field) {
    return static_cast<int>(field.integer(0, kLargestIndex));
}

glm::dvec3 readPoint(const Field& field) {
    const auto items = field.items(3, 3, "[x, y, z]");
    return {items[0].number(), items[1].number(), items[2].number()};
}

glm::dmat4 readMatrix(const Field& field) {
    glm::dmat4 matrix;
    const auto rows = field.items(4, 4, "4 rows of 4 numbers");
    for (int row = 0; row < 4; ++row) {
        const auto items = rows[row].items(4, 4, "4 numbers");
        for (int column = 0; column < 4; ++column) matrix[column][row] = items[column].number();
    }
    if (glm::transpose(matrix)[3] != glm::dvec4(0, 0, 0, 1)) rows[3].expected("[0, 0, 0, 1]");
    if (glm::determinant(matrix) == 0) field.refuse("must be invertible");
    return matrix;
}

template <typename Level>
Curve<Level> readCurve(const Field& field, bool relative) {
    constexpr bool kIsColor = std::is_same_v<Level, glm::dvec3>;
    constexpr std::size_t kLength = kIsColor ? 4 : 2;
    const char* shape = kIsColor ? "[value, r, g, b]" : "[value, opacity]";
    Curve<Level> curve{.relative = relative};
    for (const Field& point : field.items(
             1, kMaxCurvePoints, fmt::format("a list of 1 to {} points {}", kMaxCurvePoints, shape))) {
        const auto items = point.items(kLength, kLength, shape);
        const double value = items[0].number();
        if (!curve.points.empty() && value < curve.points.back().value) {
            point.refuse("the points must be in ascending order of value");
        }
        if constexpr (kIsColor) {
            curve.points.push_back(
                {value, {items[1].number(0, 1), items[2].number(0, 1), items[3].number(0, 1)}});
        } else {
            curve.points.push_back({value, items[1].number(0, 1)});
        }
    }
    return curve;
}

LookRequest readLook(const Field& layer) {
    LookRequest look;
    if (const auto window = layer.member("window")) {
        const auto ends = window->items(2, 2, "[low, high]");
        look.window = Interval{ends[0].number(), ends[1].number()};
        if (!(look.window->span() > 0)) window->expected("[low, high] with low below high");
    }
    const auto relativeField = layer.member("relative");
    const bool relative = relativeField && relativeField->boolean();
    if (const auto opacity = layer.member("opacity")) look.opacity = readCurve<double>(*opacity, relative);
    if (const auto color = layer.member("color")) {
        look.color = color->json().is_string()
                         ? readCurve<glm::dvec3>(libraryEntry("colorMaps", *color).required("color"), true)
                         : readCurve<glm::dvec3>(*color, relative);
    }
    return look;
}

std::vector<LayerRequest> readLayers(const Field& list);

std::vector<LayerRequest> layersOfPreset(const Field& name) {
    const auto layers = libraryEntry("presets", name).required("view").member("layers");
    return layers ? readLayers(*layers) : std::vector<LayerRequest>();
}

LayerRequest readLayer(const Field& field) {
    refuseUnsupported(field, {"isovalue", "blend", "labels", "mask"});
    field.allowOnly({"volume", "channel", "time", "matrix", "preset", "window", "opacity", "color",
                     "relative", "interpolation"});
    LayerRequest layer{.look = readLook(field)};
    if (const auto volume = field.member("volume")) layer.volume = volume->text(kLongestId);
    if (const auto channel = field.member("channel")) layer.channel = readIndex(*channel);
    if (const auto time = field.member("time")) layer.time = readIndex(*time);
    if (const auto matrix = field.member("matrix")) layer.matrix = readMatrix(*matrix);
    if (const auto filter = field.member("interpolation")) {
        layer.interpolation = readChoice<Interpolation>(*filter, {"linear", "nearest"}, {"cubic"});
    }
    if (const auto preset = field.member("preset")) {
        const std::vector<LayerRequest> defaults = layersOfPreset(*preset);
        if (!defaults.empty()) layer = withDefaults(std::move(layer), defaults.front());
    }
    return layer;
}

std::vector<LayerRequest> readLayers(const Field& list) {
    std::vector<LayerRequest> layers;
    for (const Field& layer :
         list.items(0, kMaxLayers, fmt::format("a list of at most {} layers", kMaxLayers))) {
        layers.push_back(readLayer(layer));
    }
    return layers;
}

void readCamera(const Field& field, CameraRequest& camera) {
    field.allowOnly({"position", "target", "up", "fov", "height"});
    if (const auto position = field.member("position")) camera.position = readPoint(*position);
    if (const auto target = field.member("target")) camera.target = readPoint(*target);
    if (const auto up = field.member("up")) camera.up = readPoint(*up);
    const auto fov = field.member("fov");
    const auto height = field.member("height");
    if (fov && height) field.refuse("give either fov or height, not both");
    if (fov || height) {
        camera.fov = fov ? std::optional(fov->number(0.01, 179)) : std::nullopt;
        camera.height = height ? std::optional(height->positiveNumber()) : std::nullopt;
    }
}

void readSettings(const Field& view, ViewSettings& settings) {
    const auto readNumber = [&](const char* name, double& value, double low, double high) {
        if (const auto field = view.member(name)) value = field->number(low, high);
    };
    const auto readInteger = [&](const char* name, int& value, int low, int high) {
        if (const auto field = view.member(name)) value = static_cast<int>(field->integer(low, high));
    };
    readNumber("maxOpacity", settings.maxOpacity, 0.01, 1);
    readNumber("density", settings.density, 0, 1000);
    readNumber("brightness", settings.brightness, 0, 1000);
    readNumber("transferOffset", settings.transferOffset, -1000, 1000);
    readNumber("transferScale", settings.transferScale, -1000, 1000);
    readInteger("samples", settings.samples, 1, 64);
    readInteger("time", settings.time, 0, kLargestIndex);
    readInteger("quality", settings.quality, 1, 100);
    if (const auto adaptive = view.member("adaptive")) settings.adaptive = adaptive->boolean();
    if (const auto skip = view.member("skipEmptySpace")) settings.skipEmptySpace = skip->boolean();
    if (const auto format = view.member("format"))
        settings.format = readChoice<ImageFormat>(*format, {"jpeg", "png"});
    if (const auto lighting = view.member("lighting")) {
        settings.lighting = readChoice<Lighting>(*lighting, {"none", "phong"}, {"shadows", "cinematic"});
    }
    if (const auto size = view.member("size")) {
        const auto sides = size->items(2, 2, "[width, height]");
        for (int i = 0; i < 2; ++i) settings.size[i] = static_cast<int>(sides[i].integer(1, kMaxImageSide));
    }
    if (const auto background = view.member("background")) {
        const auto parts = background->items(3, 4, "[r, g, b] or [r, g, b, a]");
        settings.background.w = 1;
        for (int i = 0; i < static_cast<int>(parts.size()); ++i)
            settings.background[i] = parts[i].number(0, 1);
    }
}

/// All that a preset and a view have in common, over what `view` already holds.
void readOver(const Field& field, View& view) {
    readSettings(field, view.settings);
    if (const auto camera = field.member("camera")) readCamera(*camera, view.camera);
    if (const auto step = field.member("step")) view.step = step->number(0.001, 1e6);
    if (const auto distance = field.member("opacityDistance"))
        view.opacityDistance = distance->positiveNumber();
    if (const auto mode = field.member("mode")) {
        readChoice<int>(*mode, {"composite"}, {"mip", "minip", "average", "isosurface", "slice"});
    }
    if (const auto level = field.member("level")) {
        if (level->json() != "auto" && !level->json().is_number()) level->expected("\"auto\" or a number");
        view.level = level->json().is_number() ? std::optional(readIndex(*level)) : std::nullopt;
    }
}

}  // namespace

View parseView(const Json& document, const std::string& defaultVolume) {
    const Field root(document, ErrorKind::BadView, "view");
    // First, since a newer view's other fields would give misleading errors.
    if (const auto version = root.member("version"); version && version->json() != kViewVersion) {
        version->expected(fmt::format("{}, the only version that this server reads", kViewVersion));
    }
    refuseUnsupported(root, {"crop", "clip", "slab", "outside", "meshes"});
    root.allowOnly({"version",        "viewer",          "volume",     "size",          "camera",
                    "mode",           "lighting",        "preset",     "layers",        "step",
                    "samples",        "opacityDistance", "maxOpacity", "density",       "brightness",
                    "transferOffset", "transferScale",   "background", "time",          "level",
                    "format",         "quality",         "adaptive",   "skipEmptySpace"});
    if (const auto viewer = root.member("viewer"); viewer && !viewer->json().is_object()) {
        viewer->expected("an object");
    }

    View view;
    if (const auto preset = root.member("preset")) {
        readOver(libraryEntry("presets", *preset).required("view"), view);
        view.layerDefaults = layersOfPreset(*preset);
    }
    readOver(root, view);
    if (const auto layers = root.member("layers")) view.layers = readLayers(*layers);
    const auto volume = root.member("volume");
    view.volume = volume ? volume->text(kLongestId) : defaultVolume;
    if (view.volume.empty()) fail(ErrorKind::BadView, "volume: name one, in the view or as ?volume=ID");
    return view;
}

Json patchedView(Json document, const Json& patch) {
    if (const auto camera = Field(patch, ErrorKind::BadView, "view").member("camera");
        camera && document.contains("camera") && document["camera"].is_object()) {
        if (camera->member("fov")) document["camera"].erase("height");
        if (camera->member("height")) document["camera"].erase("fov");
    }
    document.merge_patch(patch);
    return document;
}

const Json& presetLibrary() {
    static const Json library = Json::parse(*embeddedFile("presets.json"));
    return library;
}

}  // namespace voxcast
