#include "render/log.h"

#include <mutex>
#include <optional>
#include <vector>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace voxcast::log {
namespace {

std::mutex heldMutex;
std::optional<std::vector<std::pair<Level, std::string>>> held;

spdlog::logger& logger() {
    static spdlog::logger instance = [] {
        spdlog::logger made("voxcast", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
        made.set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
        return made;
    }();
    return instance;
}

spdlog::level::level_enum toSpdlog(Level level) {
    if (level == Level::Info) return spdlog::level::info;
    return level == Level::Warning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

std::string oneLine(std::string_view text) {
    std::string line;
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte < 0x20 || byte == 0x7f) {
            line += fmt::format("\\x{:02x}", byte);
        } else {
            line += character;
        }
    }
    return line;
}

void write(Level level, std::string_view message) {
    const std::lock_guard lock(heldMutex);
    if (held) {
        held->emplace_back(level, message);
    } else {
        logger().log(toSpdlog(level), spdlog::string_view_t(oneLine(message)));
    }
}

Deferral::Deferral() {
    const std::lock_guard lock(heldMutex);
    held.emplace();
}

Deferral::~Deferral() {
    std::unique_lock lock(heldMutex);
    const auto lines = std::exchange(held, std::nullopt);
    lock.unlock();
    if (std::uncaught_exceptions() > 0) return;
    for (const auto& [level, message] : *lines) write(level, message);
}

}  // namespace voxcast::log
