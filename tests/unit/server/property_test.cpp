// Properties of the view's parser and of patches. RC_PARAMS="seed=N max_success=M" tries other inputs.
#include <cstdlib>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <nlohmann/json.hpp>

#include "api/view/view_parser.h"
#include "render/base/error.h"

namespace voxcast {
namespace {

template <typename Property>
bool holds(const Property& property) {
    setenv("RC_PARAMS", "seed=1 max_success=2000", 0);
    return rc::check(property);
}

// The functions below draw their random choices from the property that calls them, which can then shrink each
// choice.
int between(int low, int high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

double fraction() {
    return between(0, 1000) / 1000.0;
}

Json oneOf(const Json& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
}

/// Uses few member names, so that a document and its patch often have some in common.
Json anyJson(int depth) {
    static const Json leaves = Json::parse(
        R"([null, null, true, 0, -1, 0.5, 3, 1e308, -1e308, 1e-320, 2147483648, 18446744073709551615,
                        "", "auto", "a \"[{\\", "\u0000"])");
    const int kind = depth == 0 ? 0 : between(0, 3);
    if (kind == 0) return oneOf(leaves);
    Json json = kind == 1 ? Json::array() : Json::object();
    for (int count = between(0, 3); count > 0; --count) {
        Json member = anyJson(depth - 1);
        (kind == 1 ? json.emplace_back() : json[oneOf({"a", "b", "c"}).get<std::string>()]) =
            std::move(member);
    }
    return json;
}

Json anyPoint() {
    return {between(-99, 99) * fraction(), between(-99, 99), between(1, 99)};
}

Json anyLayer() {
    Json opacity = Json::array();
    for (int count = between(1, 5), value = 0; count > 0; --count)
        opacity.push_back({value += between(0, 9), fraction()});
    const int low = between(-99, 99);
    return {{"channel", between(0, 3)}, {"window", {low, low + between(1, 99)}}, {"opacity", opacity}};
}

/// Returns a view whose values lie within the ranges of docs/view.md.
Json anyView() {
    Json layers = Json::array();
    for (int count = between(0, 8); count > 0; --count) layers.push_back(anyLayer());
    return {{"size", {between(1, 16384), between(1, 16384)}},
            {"camera", {{"position", anyPoint()}, {"up", anyPoint()}, {"fov", between(1, 179)}}},
            {"mode", oneOf({"composite", "mip", "minip", "average", "isosurface", "slice"})},
            {"density", 1000 * fraction()},
            {"quality", between(1, 100)},
            {"adaptive", between(0, 1) == 1},
            {"background", {fraction(), fraction(), fraction()}},
            {"clip", Json::array({{{"point", anyPoint()}, {"normal", anyPoint()}}})},
            {"layers", layers}};
}

struct Place {
    Json* json;
    /// The path is written as errors write it.
    std::string path;
};

/// Returns a random place at or below one of the view's fields.
Place anyPlaceIn(Json& view) {
    Place place{&view, ""};
    do {
        const int index = between(0, static_cast<int>(place.json->size()) - 1);
        const auto member = std::next(place.json->begin(), index);
        place.path += place.json->is_array() ? fmt::format("[{}]", index)
                                             : (place.path.empty() ? "" : ".") + member.key();
        place.json = &*member;
    } while (place.json->is_structured() && !place.json->empty() && between(0, 3) > 0);
    return place;
}

/// Returns the parser's error, or an empty string if it accepts the view. Any other exception fails the
/// property.
std::string refusalOf(const Json& view) {
    try {
        parseView(view, "volume");
        return "";
    } catch (const Error& error) {
        RC_ASSERT(error.kind() == ErrorKind::BadView);
        return error.what();
    }
}

/// The procedure that defines a merge patch, in section 2 of RFC 7386.
Json mergedByRfc(Json target, const Json& patch) {
    if (!patch.is_object()) return patch;
    if (!target.is_object()) target = Json::object();
    for (const auto& [name, value] : patch.items()) {
        if (value.is_null()) {
            target.erase(name);
        } else {
            target[name] = mergedByRfc(target[name], value);
        }
    }
    return target;
}

int depthOf(const Json& json) {
    if (!json.is_structured()) return 0;
    int deepest = 0;
    for (const Json& member : json) deepest = std::max(deepest, depthOf(member));
    return deepest + 1;
}

TEST(Property, PatchesInTurnMergeAsTheRfcSays) {
    EXPECT_TRUE(holds([] {
        Json ours = Json::object();
        Json expected = ours;
        for (int count = between(1, 5); count > 0; --count) {
            const Json patch = {{oneOf({"viewer", "light"}), anyJson(3)}};
            ours = patchedView(std::move(ours), patch);
            expected = mergedByRfc(std::move(expected), patch);
            RC_ASSERT(ours.dump() == expected.dump());
        }
    }));
}

TEST(Property, TheLastOfFovAndHeightWinsAndNothingElseChanges) {
    EXPECT_TRUE(holds([] {
        Json view = anyView();
        Json expected = view;
        for (int count = between(1, 5); count > 0; --count) {
            const std::string name = oneOf({"fov", "height"});
            const int value = between(1, 179);
            view = patchedView(std::move(view), {{"camera", {{name, value}}}});
            expected["camera"].erase(name == "fov" ? "height" : "fov");
            expected["camera"][name] = value;
            RC_ASSERT(view.dump() == expected.dump());
        }
    }));
}

TEST(Property, ALegalViewIsReadAsWritten) {
    EXPECT_TRUE(holds([] {
        const Json document = anyView();
        const View view = parseView(parseJson(toText(document), "the view"), "volume");
        const glm::dvec3 position = view.camera.position.value();
        const glm::dvec4 background = view.settings.background;
        RC_ASSERT(Json(view.settings.size) == document["size"]);
        RC_ASSERT(Json({position.x, position.y, position.z}) == document["camera"]["position"]);
        RC_ASSERT(Json({background.x, background.y, background.z}) == document["background"]);
        RC_ASSERT(Json(view.camera.fov.value()) == document["camera"]["fov"]);
        RC_ASSERT(Json(view.settings.density) == document["density"]);
        RC_ASSERT(Json(view.settings.quality) == document["quality"]);
        RC_ASSERT(Json(view.settings.adaptive) == document["adaptive"]);
        RC_ASSERT(view.layers.value().size() == document["layers"].size());
    }));
}

TEST(Property, AnyValueAnywhereIsTakenOrItsFieldIsNamed) {
    EXPECT_TRUE(holds([] {
        Json view = anyView();
        const Place place = anyPlaceIn(view);
        *place.json = anyJson(2);
        const std::string refusal = refusalOf(view);
        RC_ASSERT(refusal.empty() ||
                  refusal.starts_with(place.path.substr(0, place.path.find_first_of(".["))));
    }));
}

TEST(Property, AWrongTypeIsRefusedWithItsWholePath) {
    EXPECT_TRUE(holds([] {
        Json view = anyView();
        const Place place = anyPlaceIn(view);
        *place.json = place.json->is_string() ? Json(7) : Json("seven");
        RC_ASSERT(refusalOf(view).starts_with(place.path + ": expected"));
    }));
}

TEST(Property, AnUnknownFieldIsRefusedWithItsWholePath) {
    EXPECT_TRUE(holds([] {
        Json view = anyView();
        Place place = anyPlaceIn(view);
        if (!place.json->is_object()) place = {&view, ""};
        (*place.json)["colour"] = anyJson(1);
        RC_ASSERT(
            refusalOf(view).starts_with(place.path + (place.path.empty() ? "" : ".") + "colour: unknown"));
    }));
}

TEST(Property, OnlyRealNestingCountsAgainstTheLimit) {
    EXPECT_TRUE(holds([] {
        Json json = anyJson(3);
        for (int count = between(26, 34); count > 0; --count)
            json = Json::array({anyJson(0), std::move(json)});
        if (depthOf(json) > 32) {
            RC_ASSERT_THROWS_AS(parseJson(json.dump(), "it"), Error);
        } else {
            RC_ASSERT(parseJson(json.dump(), "it") == json);
        }
    }));
}

}  // namespace
}  // namespace voxcast
