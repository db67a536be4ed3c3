#include "render/look/complete_look.h"

#include <algorithm>

#include "render/look/channel_color.h"
#include "render/look/data_kind.h"
#include "render/look/styles.h"
#include "render/volume/ct.h"
#include "render/volume/geometry.h"

namespace voxcast {
namespace {

constexpr glm::dvec3 kBlack(0);
constexpr glm::dvec3 kWhite(1);
constexpr glm::dvec3 kIvory(0.95, 0.9, 0.8);

/// Keeps a default within the numbers that a view can hold, since it may be written back into one.
double writable(double value) {
    constexpr double kLargest = 1e60;
    return std::clamp(value, -kLargest, kLargest);
}

/// Lays a curve of fractions along a ramp, which may run downwards.
template <typename Level>
std::vector<ControlPoint<Level>> along(const Window& ramp, std::vector<ControlPoint<Level>> points) {
    for (ControlPoint<Level>& point : points) point.value = writable(ramp.at(point.value));
    if (ramp.span() < 0) std::ranges::reverse(points);
    return points;
}

/// Lays one curve along a ramp of magnitudes below zero, and another above it.
template <typename Level>
std::vector<ControlPoint<Level>> aboutZero(const Window& ramp, const std::vector<ControlPoint<Level>>& below,
                                           const std::vector<ControlPoint<Level>>& above) {
    std::vector<ControlPoint<Level>> points = along({-ramp.low, -ramp.high}, below);
    std::ranges::copy(along(ramp, above), std::back_inserter(points));
    return points;
}

template <typename Level>
std::vector<ControlPoint<Level>> atPhysicalValues(Curve<Level> curve, const Window& window,
                                                  double water = 0) {
    if (curve.relative) return along(window, std::move(curve.points));
    for (ControlPoint<Level>& point : curve.points) point.value += curve.hounsfield ? water : 0;
    return std::move(curve.points);
}

/// Returns an opaque style that runs from black to `color`.
Style imageStyle(const glm::dvec3& color) {
    return {.opacity = {{0, 1}}, .color = {{0, kBlack}, {1, color}}};
}

bool isSolid(DataKind kind) {
    return kind == DataKind::Anatomy || kind == DataKind::Ct || kind == DataKind::Industrial ||
           kind == DataKind::Density;
}

/// Whether the layer is another volume that lies over the first layer's.
bool isOverlay(const ResolvedView& view, const ResolvedLayer& layer) {
    return layer.volume != view.layers.front().volume &&
           (layer.blend == Blend::Over || !isFlat(view.settings.mode));
}

/// Whether a slice or a projection shows the values in grey, whatever they are. A window alone asks for that.
bool isPlainImage(const ResolvedView& view, const LookRequest& look) {
    return isFlat(view.settings.mode) && look.window && !look.kind;
}

/// Whether the kind of data decides any of the layer's curves.
bool followsKind(const ResolvedView& view, const ResolvedLayer& layer) {
    const LookRequest& look = layer.look;
    return !layer.ids && !(look.window && look.opacity && look.color) && !isPlainImage(view, look);
}

/// Works out one layer's look. It borrows all that it is given.
class LookMaker {
public:
    LookMaker(const ResolvedView& view, const ResolvedLayer& layer, const ValueSummary& values)
        : view_(view),
          layer_(layer),
          header_(layer.volume->header()),
          request_(layer.look),
          values_(values),
          kind_(chooseKind()),
          window_(chooseWindow()) {}

    /// Whether it is an overlay that would be hidden inside a solid.
    [[nodiscard]] bool liesInside() const {
        return isOverlay(view_, layer_) && (layer_.ids || !isSolid(kind_));
    }

    [[nodiscard]] Look make(bool holdsOverlay) const {
        const Mode mode = view_.settings.mode;
        const double water = values_.water.value_or(0);
        Look look = isFlat(mode) ? flatLook() : solidLook(holdsOverlay && !isOverlay(view_, layer_));
        if (request_.kind || (!request_.opacity && followsKind(view_, layer_))) look.kind = kind_;
        look.window = window_;
        look.water = values_.water;
        look.gamma = request_.gamma.value_or(1);
        const bool keepsUsualThreshold = !request_.opacity && !layer_.ids && mode != Mode::Isosurface;
        look.threshold = request_.threshold.value_or(keepsUsualThreshold ? look.threshold : 0);
        look.isovalue = request_.isovalue.value_or(writable(usualIsovalue()));
        // What is clear has no surface, so the surface moves out to where the values start to show.
        if (std::abs(look.isovalue) < request_.threshold)
            look.isovalue = look.isovalue < 0 ? -look.threshold : look.threshold;
        if (mode == Mode::Isosurface) look.color = {{look.isovalue, surfaceColor(look.isovalue)}};
        // An empty map would only veil what it lies over.
        if (values_.constant && !request_.window && isOverlay(view_, layer_))
            look.opacity = {{window_.high, 0}};
        if (request_.opacity) look.opacity = atPhysicalValues(*request_.opacity, window_, water);
        if (request_.color) look.color = atPhysicalValues(*request_.color, window_, water);
        if (request_.gradientOpacity)
            look.gradientOpacity =
                atPhysicalValues(*request_.gradientOpacity, {0, window_.span() / layer_.voxelSide});
        if (request_.labels) {
            if (mode == Mode::Slice) look.outline = request_.outline.value_or(0);
            const bool overImage = isFlat(mode) && !view_.layers.front().look.labels && look.outline == 0;
            look.labels = completeLabels(*request_.labels, header_, layer_.channel, overImage ? 0.5 : 1);
            look.labels->threshold = look.threshold;
        }
        return look;
    }

private:
    /// Returns what the file says of the channel, which may be nothing.
    [[nodiscard]] const ChannelLabel& fileLook() const {
        static const ChannelLabel none;
        return header_.channelLabels.empty() ? none : header_.channelLabels[layer_.channel];
    }

    /// Returns the window that the file asks for, unless it misses all the values. Such a window is left over
    /// from the image that the file was computed from.
    [[nodiscard]] std::optional<Window> fileWindow() const {
        const auto& ends = fileLook().window;
        if (!ends || (*ends)[0] > values_.window.high || (*ends)[1] < values_.window.low) return std::nullopt;
        return Window{(*ends)[0], (*ends)[1]};
    }

    [[nodiscard]] DataKind chooseKind() const {
        if (request_.kind) return *request_.kind;
        // A summary that is there only for the camera or a colour bar must not change the picture.
        static const ValueSummary kUnknown;
        const DataKind kind = guessKind(header_, followsKind(view_, layer_) ? values_ : kUnknown);
        // Most formats cannot say that they hold a PET or a map of activity, but that is what people lay over
        // a scan.
        const bool unknown =
            header_.modality.empty() && (kind == DataKind::Anatomy || kind == DataKind::Industrial);
        return unknown && isOverlay(view_, layer_) ? DataKind::Pet : kind;
    }

    [[nodiscard]] Window chooseWindow() const {
        if (const auto& window = request_.window) {
            const double shift = request_.hounsfieldWindow ? values_.water.value_or(0) : 0;
            return {window->low + shift, window->high + shift, request_.scale.value_or(Scale::Linear)};
        }
        // A view's own curves were made for a linear scale, unless it says otherwise.
        const bool open = !request_.scale && !request_.opacity && !request_.color && !fileWindow();
        if (request_.scale == Scale::Log || (open && kind_ == DataKind::Field && spansDecades(values_))) {
            const double top = values_.window.high > 0 ? values_.window.high : 1;
            const Interval positive = values_.positive.value_or(Interval{top / 10, top});
            return {positive.low, positive.high, Scale::Log};
        }
        // An 8-bit RGB volume gets the full range, since a separate window for each primary would shift its
        // colours.
        const bool bytes = header_.type == ScalarType::UInt8 && header_.slope == 1 && header_.intercept == 0;
        Window window = fileWindow().value_or(
            isRgb(header_) && bytes ? Window{0, 255} : Window{values_.window.low, values_.window.high});
        const bool diverges =
            request_.color ? request_.color->diverging : kind_ == DataKind::Signed && !request_.opacity;
        if (diverges && (kind_ == DataKind::Signed || (window.low < 0 && window.high > 0))) {
            const double reach =
                std::max({-window.low, window.high, -values_.window.low, values_.window.high});
            window = {-reach, reach};
        }
        return window;
    }

    [[nodiscard]] bool hasTwoSides() const {
        return kind_ == DataKind::Signed && window_.low < 0 && window_.high > 0;
    }

    [[nodiscard]] bool isInverted() const { return header_.inverted || fileLook().inverted; }

    /// Returns the values over which the style runs.
    [[nodiscard]] Window ramp() const {
        Window ramp = request_.window && !hasTwoSides() ? window_ : rampOf(kind_, window_.scale, values_);
        if (hasTwoSides()) {
            if (request_.window) ramp.high = std::max(-window_.low, window_.high);
            ramp.low = std::min(ramp.low, ramp.high / 2);
        } else if (isInverted() || (request_.window && request_.kind == DataKind::Micrograph)) {
            const bool stated = request_.window || fileWindow();
            const double foot = std::lerp(window_.high, std::max(values_.threshold, window_.low), 0.8);
            return {stated ? window_.high : foot, window_.low, window_.scale};
        } else if (!request_.window && fileWindow() && kind_ != DataKind::Ct && ramp.span() > 0 &&
                   (window_.low > values_.window.low || window_.high < values_.window.high)) {
            // A file's window was chosen for slices, and often takes in background that would be fog in 3D.
            return {ramp.low < window_.at(0.5) ? std::max(ramp.low, window_.low) : window_.low, window_.high,
                    window_.scale};
        }
        // Whatever a view's threshold lets through must show.
        if (const auto& threshold = request_.threshold;
            threshold > 0 &&
            (hasTwoSides() || (!request_.window && !isSolid(kind_) && ramp.span() > 0 && ramp.high > 0))) {
            ramp.high = std::max(ramp.high, 1.5 * *threshold);
            ramp.low = window_.scale == Scale::Log ? std::max(*threshold, window_.low) : *threshold;
        }
        return ramp;
    }

    /// Channels that are shown together need their colours to be told apart. A single one that a view picks
    /// is a grey image, unless it is a projection and the file gives its colour.
    [[nodiscard]] bool keepsChannelColor() const {
        const auto isOtherChannel = [&](const ResolvedLayer& other) {
            return other.volume == layer_.volume && other.channel != layer_.channel;
        };
        return view_.layersByDefault || std::ranges::any_of(view_.layers, isOtherChannel) ||
               (isProjection(view_.settings.mode) && fileLook().color);
    }

    /// Returns the kind's style, in the channel's own colour where it has one.
    [[nodiscard]] Style style() const {
        const glm::dvec3 color = channelColor(header_, layer_.channel);
        if (header_.channels == 1 && (color == kWhite || kind_ != DataKind::Fluorescence))
            return styleOf(kind_);
        const std::vector<ControlPoint<glm::dvec3>> shades{{0, color * 0.85}, {1, color}};
        return {styleOf(hasTwoSides() ? kind_ : DataKind::Fluorescence).opacity, shades, shades};
    }

    [[nodiscard]] Look styled(const Style& style, const Window& ramp) const {
        if (!hasTwoSides() || style.negativeColor.empty())
            return {.opacity = along(ramp, style.opacity), .color = along(ramp, style.color)};
        return {.threshold = ramp.low,
                .opacity = aboutZero(ramp, style.opacity, style.opacity),
                .color = aboutZero(ramp, style.negativeColor, style.color)};
    }

    /// Returns an image in which zero is black, and each side of it runs through its own colours.
    [[nodiscard]] Look signedImage() const {
        Style image = style();
        image.opacity = {{0, 1}};
        for (auto* side : {&image.color, &image.negativeColor}) {
            *side = along({0.35, 1}, *side);
            side->insert(side->begin(), {0, kBlack});
        }
        return styled(image, {0, ramp().high});
    }

    [[nodiscard]] Look image(const glm::dvec3& color, double top) const {
        if (hasTwoSides()) return signedImage();
        return styled(imageStyle(color), isInverted() ? Window{window_.high, window_.low, window_.scale}
                                                      : Window{window_.low, top, window_.scale});
    }

    [[nodiscard]] Look flatLook() const {
        if (!isPlainImage(view_, request_) && liesInside() && header_.channels == 1) {
            Style wash = style();
            wash.opacity = {{0.03, 0}, {0.3, 0.55}, {1, 0.8}};
            // The threshold gives a statistical map a hard edge.
            if (hasTwoSides()) wash.opacity = {{0, 0.9}};
            return styled(wash, ramp());
        }
        const glm::dvec3 color = keepsChannelColor() ? channelColor(header_, layer_.channel) : kWhite;
        Look look = image(color, window_.high);
        if (layer_.blend == Blend::Over && &layer_ != view_.layers.data() && !hasTwoSides()) {
            const Window rising = isInverted() ? Window{window_.high, window_.low, window_.scale} : window_;
            look.opacity = along<double>(rising, {{0, 0}, {0.5, 0.6}});
        }
        return look;
    }

    [[nodiscard]] Look solidLook(bool holdsOverlay) const {
        const glm::dvec3 color = channelColor(header_, layer_.channel);
        const bool stated = request_.window || fileWindow() || isRgb(header_) || window_.scale == Scale::Log;
        if (isSheet(header_) && !liesInside()) return image(color, stated ? window_.high : values_.bright);
        if (isRgb(header_)) {
            Style glow = imageStyle(color);
            glow.opacity = {{0, 0}, {0.1, 0.002}, {1, 0.6}};
            return styled(glow, window_);
        }
        if (values_.constant && !request_.window) {
            // A faint box shows that the volume is there.
            return {.opacity = {{window_.high, 0.015}}, .color = {{window_.high, color * 0.8}}};
        }
        if (!holdsOverlay || !isSolid(kind_) || header_.channels > 1) return styled(style(), ramp());
        return styled(glassStyleOf(request_.window ? DataKind::Anatomy : kind_), ramp());
    }

    [[nodiscard]] double usualIsovalue() const {
        if (request_.window) return window_.at(0.5);
        if (kind_ == DataKind::Ct) return values_.water.value_or(0) + 300;
        if (window_.scale == Scale::Log || kind_ == DataKind::Pet || kind_ == DataKind::Dose)
            return ramp().at(0.5);
        return kind_ == DataKind::Signed || (kind_ == DataKind::Density && ramp().span() > 0)
                   ? ramp().low
                   : values_.threshold;
    }

    [[nodiscard]] glm::dvec3 surfaceColor(double isovalue) const {
        if (header_.channels > 1) return channelColor(header_, layer_.channel);
        if (kind_ == DataKind::Anatomy || kind_ == DataKind::Ct) return kIvory;
        const Style own = style();
        return (hasTwoSides() && isovalue < 0 ? own.negativeColor : own.color).at(1).level;
    }

    const ResolvedView& view_;
    const ResolvedLayer& layer_;
    const VolumeHeader& header_;
    const LookRequest& request_;
    const ValueSummary& values_;
    DataKind kind_;
    Window window_;
};

}  // namespace

bool needsSummary(const ResolvedView& view, const ResolvedLayer& layer) {
    const VolumeHeader& header = layer.volume->header();
    // Only the values can say where a CT's water lies, and whether a colour bar is in Hounsfield units.
    const bool needsWater = (layer.look.usesHounsfieldUnits() && mayBeShiftedCt(header)) ||
                            (view.settings.overlays.colorBar && header.valueUnit.empty() && !layer.ids);
    return followsKind(view, layer) || view.fitsContent() || needsWater;
}

std::vector<Look> completeLooks(const ResolvedView& view, std::span<const SummaryPtr> summaries) {
    std::vector<LookMaker> makers;
    makers.reserve(summaries.size());
    for (std::size_t i = 0; i < summaries.size(); ++i)
        makers.emplace_back(view, view.layers[i], *summaries[i]);
    const bool holdsOverlay = std::ranges::any_of(makers, &LookMaker::liesInside);
    std::vector<Look> looks;
    looks.reserve(makers.size());
    for (const LookMaker& maker : makers) looks.push_back(maker.make(holdsOverlay));
    return looks;
}

}  // namespace voxcast
