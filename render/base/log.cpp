#include "render/base/log.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <optional>
#include <vector>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <utf8proc.h>

namespace voxcast::log {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%d %H:%M:%S.%e %^%l%$ %v";
constexpr const char* kJsonPattern = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})";

std::atomic<Format> chosenFormat = Format::Text;
std::mutex heldMutex;
std::optional<std::vector<std::pair<Level, std::string>>> held;

spdlog::logger& logger() {
    // The logger is never destroyed, since a thread may log while the process exits.
    static spdlog::logger* const instance = [] {
        auto* made = new spdlog::logger("voxcast", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
        made->set_pattern(kTextPattern);
        return made;
    }();
    return *instance;
}

spdlog::level::level_enum toSpdlog(Level level) {
    if (level == Level::Info) return spdlog::level::info;
    return level == Level::Warning ? spdlog::level::warn : spdlog::level::err;
}

/// Returns the length of the printable UTF-8 character that `text` starts with, or 0 if it starts with none.
std::size_t printableLength(std::string_view text) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    if (length < 0) return 0;
    const utf8proc_category_t category = utf8proc_category(code);
    const bool breaksLine = category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
    return category == UTF8PROC_CATEGORY_CC || breaksLine ? 0 : length;
}

std::string entryFor(std::string_view message) {
    std::string line = oneLine(message);
    if (chosenFormat == Format::Text) return line;
    // oneLine() has replaced the control characters, so JSON needs only quotes and backslashes escaped.
    std::string escaped;
    for (const char character : line) {
        if (character == '"' || character == '\\') escaped += '\\';
        escaped += character;
    }
    return escaped;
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

void setFormat(Format format) {
    const std::lock_guard lock(heldMutex);
    chosenFormat = format;
    if (format == Format::Json) {
        logger().set_pattern(kJsonPattern, spdlog::pattern_time_type::utc);
    } else {
        logger().set_pattern(kTextPattern);
    }
}

void writeFailure(std::string_view cause) {
    if (chosenFormat == Format::Json) return write(Level::Error, cause);
    std::fprintf(stderr, "voxcast: %s\n", oneLine(cause).c_str());
}

void write(Level level, std::string_view message) {
    const std::lock_guard lock(heldMutex);
    if (held) {
        held->emplace_back(level, message);
    } else {
        logger().log(toSpdlog(level), spdlog::string_view_t(entryFor(message)));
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
