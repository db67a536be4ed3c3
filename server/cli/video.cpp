#include "cli/video.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "render/base/error.h"
#include "render/base/text.h"

namespace voxcast {
namespace {

using Arguments = std::vector<std::string>;

/// Video players need 4:2:0 chroma, which needs an even width and height.
const Arguments kForPlayers{"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-crf", "18"};
const std::map<std::string, Arguments> kEncodings{
    {".mp4", kForPlayers},
    {".mov", kForPlayers},
    {".mkv", kForPlayers},
    {".webm", kForPlayers},
    {".gif", {"-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"}}};

std::string extensionOf(const std::filesystem::path& path) {
    return text::lower(path.extension().string());
}

/// Returns 0 on success, and otherwise the error's number.
int spawn(Arguments arguments, int input, int errors, pid_t& process) {
    std::vector<char*> pointers;
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const int error = posix_spawnp(&process, pointers.front(), &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

}  // namespace

bool namesVideo(const std::filesystem::path& path) {
    return kEncodings.contains(extensionOf(path));
}

VideoFile::VideoFile(std::filesystem::path path, double framesPerSecond)
    : path_(std::move(path)),
      partial_(fmt::format("{}.{}.partial{}", path_.string(), getpid(), extensionOf(path_))),
      report_(std::tmpfile()) {
    Arguments arguments{"ffmpeg",     "-loglevel", "error", "-y",         "-f",
                        "image2pipe", "-c:v",      "ppm",   "-framerate", fmt::format("{}", framesPerSecond),
                        "-i",         "pipe:0"};
    const Arguments& encoding = kEncodings.at(extensionOf(path_));
    arguments.insert(arguments.end(), encoding.begin(), encoding.end());
    // With the prefix, no name is taken for an option or a URL.
    arguments.push_back("file:" + partial_.string());

    // ffmpeg's input is a socket, since writing to a pipe that ffmpeg has closed would raise SIGPIPE.
    std::array<int, 2> ends{-1, -1};
    const bool ready = report_ && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
    const int error = ready ? spawn(std::move(arguments), ends[0], fileno(report_), encoder_) : errno;
    close(ends[0]);
    input_ = ends[1];
    if (error == 0) return;
    close(input_);
    if (report_) std::fclose(report_);
    fail(ErrorKind::Unsupported,
         "cannot write {}: ffmpeg did not start ({}); install it, or write .png frames", path_.string(),
         std::strerror(error));
}

VideoFile::~VideoFile() {
    endEncoder();
    std::fclose(report_);
    std::remove(partial_.c_str());
}

void VideoFile::addFrame(std::string_view ppm) {
    while (!ppm.empty()) {
        const ssize_t sent = send(input_, ppm.data(), ppm.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) failWithReport();
        if (sent > 0) ppm.remove_prefix(static_cast<std::size_t>(sent));
    }
}

void VideoFile::finish() {
    if (!endEncoder()) failWithReport();
    if (std::rename(partial_.c_str(), path_.c_str()) != 0) {
        fail(ErrorKind::BadFile, "cannot write {}: {}", path_.string(), std::strerror(errno));
    }
}

bool VideoFile::endEncoder() {
    if (encoder_ < 0) return false;
    close(input_);
    int status = -1;
    while (waitpid(encoder_, &status, 0) < 0 && errno == EINTR) {
    }
    encoder_ = -1;
    return status == 0;
}

void VideoFile::failWithReport() {
    endEncoder();
    std::array<char, 512> line{};
    std::fseek(report_, 0, SEEK_SET);
    std::string_view reason =
        std::fgets(line.data(), line.size(), report_) ? line.data() : "it gave no reason";
    fail(ErrorKind::BadFile, "cannot write {}: ffmpeg failed: {}", path_.string(),
         reason.substr(0, reason.find('\n')));
}

}  // namespace voxcast
