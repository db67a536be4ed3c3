#pragma once

#include <memory>
#include <string>
#include <vector>

namespace voxcast {

/// A library loaded at run time, so that the program also starts where it is missing.
class SharedLibrary {
public:
    /// Takes the first that loads. Throws with the loader's reason for the first otherwise.
    explicit SharedLibrary(const std::vector<std::string>& candidates);

    template <typename Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }

private:
    [[nodiscard]] void* symbol(const char* name) const;

    std::unique_ptr<void, int (*)(void*)> handle_;
};

}  // namespace voxcast
