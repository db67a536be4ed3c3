#include "formats/io/side_file.h"

namespace voxcast {

bool SideFiles::read(const Source& file, const std::function<void(std::string_view content)>& use) {
    constexpr std::uint64_t kLongestSideFile = 64 << 20;
    const Source::Kind kind = file.kind();
    // The volume changes if the file comes later.
    if (kind == Source::Kind::Missing) files_.push_back({file, {}});
    if (kind != Source::Kind::File) return false;
    try {
        files_.push_back(file.pin());
        const InputFile input(files_.back());
        if (input.size() > kLongestSideFile) file.reject("is too long for metadata");
        use(input.head(input.size()));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        warnings_.push_back(fmt::format("a side file is ignored: {}", error.what()));
    }
    return true;
}

}  // namespace voxcast
