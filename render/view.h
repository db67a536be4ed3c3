#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "render/image.h"

// A view as it was asked for: whatever is empty gets a default that depends on the volume.
// docs/view.md gives the meanings.
namespace voxcast {

enum class Lighting { None, Phong };
enum class Interpolation { Linear, Nearest };

template <typename Level>
struct ControlPoint {
    double value = 0;
    Level level{};
};

/// At least one point, in ascending order of value.
template <typename Level>
struct Curve {
    std::vector<ControlPoint<Level>> points;
    /// Whether the values are fractions of the layer's window.
    bool relative = false;
};

using OpacityCurve = Curve<double>;
using ColorCurve = Curve<glm::dvec3>;

struct Interval {
    double low = 0;
    double high = 1;

    [[nodiscard]] double span() const { return high - low; }
    [[nodiscard]] double at(double fraction) const { return low + fraction * span(); }
};

struct LookRequest {
    std::optional<Interval> window;
    std::optional<OpacityCurve> opacity;
    std::optional<ColorCurve> color;
};

struct LayerRequest {
    std::optional<std::string> volume;
    std::optional<int> channel;
    std::optional<int> time;
    std::optional<glm::dmat4> matrix;
    std::optional<Interpolation> interpolation;
    LookRequest look;
};

struct CameraRequest {
    std::optional<glm::dvec3> position;
    std::optional<glm::dvec3> target;
    std::optional<glm::dvec3> up;
    std::optional<double> fov;
    std::optional<double> height;
};

/// The fields whose defaults are the same for every volume.
struct ViewSettings {
    std::array<int, 2> size{1024, 1024};
    Lighting lighting = Lighting::Phong;
    int samples = 1;
    double maxOpacity = 0.99;
    double density = 1;
    double brightness = 1;
    double transferOffset = 0;
    double transferScale = 1;
    glm::dvec4 background{0, 0, 0, 1};
    int time = 0;
    ImageFormat format = ImageFormat::Jpeg;
    int quality = 85;
    bool adaptive = true;
    bool skipEmptySpace = true;
};

struct View {
    std::string volume;
    ViewSettings settings;
    CameraRequest camera;
    std::optional<double> step;
    std::optional<double> opacityDistance;
    std::optional<int> level;
    std::optional<std::vector<LayerRequest>> layers;
    /// From the preset: entry i fills in what layer i leaves empty.
    std::vector<LayerRequest> layerDefaults;
};

/// `layer`, with its empty fields taken from `defaults`.
LayerRequest withDefaults(LayerRequest layer, const LayerRequest& defaults);

/// The ids that must be opened to resolve `view`, each once.
std::vector<std::string> volumeIdsOf(const View& view);

}  // namespace voxcast
