#include "render/log.h"

#include <algorithm>
#include <bit>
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

/// The length of the printable UTF-8 character that `text` starts with, or 0.
std::size_t printableLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    if (length == 1 || length > 4 || length > text.size()) return 0;
    char32_t code = lead & (0xffU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) return 0;
        code = code << 6U | (next & 0x3f);
    }
    constexpr char32_t kSmallest[] = {0xa0, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= kSmallest[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::string oneLine(std::string_view text) {
    std::string line;
    while (!text.empty()) {
        const std::size_t length = printableLength(text);
        line += length > 0 ? std::string(text.substr(0, length))
                           : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        text.remove_prefix(std::max<std::size_t>(length, 1));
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
