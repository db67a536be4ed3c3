#include "render/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace voxcast::log {
namespace {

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
    logger().log(toSpdlog(level), spdlog::string_view_t(oneLine(message)));
}

void setThreshold(Level level) {
    logger().set_level(toSpdlog(level));
}

}  // namespace voxcast::log
