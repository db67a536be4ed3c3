#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

/// The log goes to standard error. This header keeps spdlog out of the files that write to it.
namespace voxcast::log {

enum class Level { Info, Warning, Error };

enum class Format { Text, Json };

void setFormat(Format format);

void write(Level level, std::string_view message);

/// The line with which a command fails: "voxcast: CAUSE", or in a JSON log an entry like the others.
void writeFailure(std::string_view cause);

/// While one exists, lines are held back. They are written when it ends, unless an exception ends it:
/// a command that fails prints its one line and nothing else.
class Deferral {
public:
    Deferral();
    Deferral(const Deferral&) = delete;
    Deferral& operator=(const Deferral&) = delete;
    ~Deferral();
};

/// Escapes control characters and what is not UTF-8, so that a file name cannot forge a line or drive
/// the terminal.
std::string oneLine(std::string_view text);

template <typename... Args>
void info(fmt::format_string<Args...> message, Args&&... args) {
    write(Level::Info, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> message, Args&&... args) {
    write(Level::Warning, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> message, Args&&... args) {
    write(Level::Error, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace voxcast::log
