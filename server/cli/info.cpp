#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "api/replies.h"
#include "catalog/catalog.h"
#include "catalog/probe.h"
#include "cli/commands.h"
#include "render/log.h"

namespace voxcast {
namespace {

std::string plain(const Json& value, std::string_view separator = ", ") {
    if (value.is_null()) return "none";
    if (value.is_string()) return log::oneLine(value.get<std::string>());
    if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
    if (!value.is_array()) return toText(value);
    std::vector<std::string> items;
    for (const Json& item : value) items.push_back(plain(item));
    return fmt::format("{}", fmt::join(items, separator));
}

void printTable(const Json& info) {
    const auto row = [](std::string_view label, const std::string& text) {
        fmt::print("{:<14}{}\n", label, text);
    };
    for (const char* name : {"id", "format", "type"}) row(name, plain(info.at(name)));
    for (const char* name : {"size", "spacing"}) row(name, plain(info.at(name), " x "));
    for (const char* name : {"unit", "space", "modality", "channels", "timepoints"})
        row(name, plain(info.at(name)));
    row("range", plain(info.at("range"), " to "));
    row("mean", plain(info.at("mean")));
    for (int i = 0; i < 3; ++i) row(i == 0 ? "indexToWorld" : "", plain(info.at("indexToWorld")[i]));
    for (const Json& probe : info.at("probes")) {
        row("probe", fmt::format("{}: {}", plain(probe.at("world")), plain(probe.at("values"))));
    }
    for (const Json& warning : info.at("warnings")) row("warning", plain(warning));
}

}  // namespace

void runInfo(const InfoOptions& options) {
    const VolumePtr volume = openLocalVolume(options.path, options.raw);
    Json info = describeVolume(*volume, computeStatistics(*volume->reader));
    Json& probes = info["probes"] = Json::array();
    for (const glm::dvec3& world : options.probes) {
        probes.push_back({{"world", {world.x, world.y, world.z}},
                          {"values", describeValues(probe(*volume->reader, world, 0))}});
    }
    if (options.json) {
        fmt::print("{}\n", toText(info));
    } else {
        printTable(info);
    }
}

}  // namespace voxcast
