#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "net/limits.h"
#include "render/backend/backend_options.h"
#include "render/base/log.h"

// Each command takes what the command line gave, and throws on failure.
namespace voxcast {

struct ServeOptions {
    std::vector<std::filesystem::path> paths;
    /// Served beside the paths.
    std::vector<FixedVolume> fixed;
    std::string host = "127.0.0.1";
    int port = 8080;
    std::string token;
    std::string viewToken;
    std::filesystem::path tokenFile;
    std::filesystem::path viewTokenFile;
    bool noAuth = false;
    std::vector<std::string> allowedOrigins;
    bool allowUpload = false;
    std::size_t maxUpload = std::size_t{64} << 30U;
    net::Limits limits;
    log::Format logFormat = log::Format::Text;
    BackendOptions backend;
    RawOptions raw;
};

struct InfoOptions {
    std::filesystem::path path;
    bool json = false;
    std::vector<glm::dvec3> probes;
    RawOptions raw;
};

struct ViewSource {
    std::filesystem::path file;
    std::string preset;
    std::filesystem::path root;

    /// Where the ids of the view's other volumes lead.
    [[nodiscard]] std::filesystem::path rootFor(const std::filesystem::path& volume) const {
        return root.empty() ? folderOfLocalVolume(volume) : root;
    }
};

struct RenderOptions {
    std::filesystem::path path;
    std::filesystem::path output;
    /// The frames of a turntable; 0 for one image.
    int orbit = 0;
    double framesPerSecond = 30;
    ViewSource view;
    BackendOptions backend;
    RawOptions raw;
};

enum class BenchChange { Camera, Transfer };

struct BenchOptions {
    /// With `url`, the id of one of that server's volumes.
    std::string path;
    std::string url;
    std::string token;
    ViewSource view;
    int clients = 1;
    double seconds = 5;
    /// Each client's views a second; 0 is flat out.
    double rate = 0;
    double deadlineMs = 33;
    double dragSeconds = 1;
    double pauseSeconds = 0;
    BenchChange change = BenchChange::Camera;
    bool adaptive = false;
    int idle = 0;
    /// 0 is no bottleneck.
    double linkBitsPerSecond = 0;
    double roundTripMs = 0;
    bool noCompare = false;
    bool progress = false;
    bool json = false;
    std::filesystem::path save;
    BackendOptions backend;
    RawOptions raw;
};

struct DoctorOptions {
    std::filesystem::path save;
    BackendOptions backend;
};

struct HealthOptions {
    std::string host = ServeOptions().host;
    int port = ServeOptions().port;
};

void runServe(const ServeOptions& options);
void runInfo(const InfoOptions& options);
void runRender(const RenderOptions& options);
void runBench(const BenchOptions& options);
void runDoctor(const DoctorOptions& options);
void runHealth(const HealthOptions& options);

}  // namespace voxcast
