#include "cli/files.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <nlohmann/json.hpp>

#include "render/base/error.h"
#include "render/base/open_text.h"

namespace voxcast {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// The limit is far above the size of any view, and well below that of a volume which is given by mistake.
constexpr std::size_t kLargestFile = 16 << 20;

}  // namespace

std::string readTextFile(const std::filesystem::path& path) {
    const File file(std::fopen(path.c_str(), "rb"));
    std::string contents;
    std::array<char, 65536> block{};
    while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
        contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
        if (contents.size() > kLargestFile) {
            fail(ErrorKind::Limit, "{} passes the limit of {} bytes", path.string(), kLargestFile);
        }
    }
    if (!file || std::ferror(file.get())) {
        fail(ErrorKind::BadFile, "cannot read {}: {}", path.string(), std::strerror(errno));
    }
    return std::string(openText(contents, path.string()));
}

void writeFile(const std::filesystem::path& path, std::string_view contents) {
    std::error_code unresolved;
    std::filesystem::path target = std::filesystem::canonical(path, unresolved);
    if (unresolved) target = path;
    if (!unresolved && !std::filesystem::is_regular_file(target))
        fail(ErrorKind::BadFile, "cannot write {}: it is not a regular file", path.string());
    const std::string partial = fmt::format("{}.{}.partial", target.string(), getpid());
    File file(std::fopen(partial.c_str(), "wb"));
    if (file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
        std::fclose(file.release()) == 0 && std::rename(partial.c_str(), target.c_str()) == 0) {
        return;
    }
    const std::string reason = std::strerror(errno);
    std::remove(partial.c_str());
    fail(ErrorKind::BadFile, "cannot write {}: {}", path.string(), reason);
}

Json readView(const ViewSource& source) {
    Json view =
        source.file.empty() ? Json::object() : parseJson(readTextFile(source.file), source.file.string());
    if (!view.is_object()) fail(ErrorKind::BadView, "{}: a view must be a JSON object", source.file.string());
    if (!source.preset.empty()) view["preset"] = source.preset;
    return view;
}

}  // namespace voxcast
