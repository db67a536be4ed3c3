#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "render/base/error.h"

namespace voxcast {

/// A temporary folder that is removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder() {
        std::string pattern = std::filesystem::temp_directory_path() / "voxcast-test-XXXXXX";
        if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
        path_ = pattern;
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    std::filesystem::path write(const std::filesystem::path& relative, std::string_view content) const {
        std::filesystem::path file = path_ / relative;
        std::filesystem::create_directories(file.parent_path());
        std::ofstream(file, std::ios::binary) << content;
        return file;
    }

private:
    std::filesystem::path path_;
};

/// Matches a function that throws an Error of `kind` with `words` in its message, and no absolute path.
inline auto failsWith(ErrorKind kind, const std::string& words) {
    using namespace testing;
    const auto message = AllOf(HasSubstr(words), Not(HasSubstr("voxcast-test-")));
    return Throws<Error>(AllOf(Property(&Error::kind, kind), Property(&Error::what, message)));
}

}  // namespace voxcast
