#include "render/base/shared_library.h"

#include <dlfcn.h>

#include "render/base/error.h"

namespace voxcast {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) : handle_(nullptr, dlclose) {
    std::string reason;
    for (const std::string& candidate : candidates) {
        // NVIDIA's libraries leave exit handlers behind, so they must stay mapped.
        handle_.reset(dlopen(candidate.c_str(), RTLD_NOW | RTLD_NODELETE));
        if (handle_) return;
        if (reason.empty()) reason = dlerror();
    }
    throw Error(ErrorKind::Device, reason);
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = dlsym(handle_.get(), name);
    if (!address) throw Error(ErrorKind::Device, dlerror());
    return address;
}

}  // namespace voxcast
