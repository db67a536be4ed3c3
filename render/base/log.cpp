#include "render/base/log.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <mutex>
#include <optional>
#include <vector>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

namespace voxcast::log {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%d %H:%M:%S.%e %^%l%$ %v";
constexpr const char* kJsonPattern = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})";

std::atomic<Format> chosenFormat = Format::Text;
std::mutex heldMutex;
std::optional<std::vector<std::pair<Level, std::string>>> held;

spdlog::logger& logger() {
    // Never destroyed, since a thread may log while the process exits.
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
    const bool breaksLine = code == 0x2028 || code == 0x2029;
    return code >= kSmallest[length - 2] && code <= 0x10ffff && !surrogate && !breaksLine ? length : 0;
}

std::string entryFor(std::string_view message) {
    std::string line = oneLine(message);
    if (chosenFormat == Format::Text) return line;
    // Of all that JSON must escape, only these are left.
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
