#include "render/backend/cpu/instruction_set.h"

#include <cstdlib>
#include <string>
#include <vector>

#include "render/backend/cpu/tracers.h"
#include "render/base/error.h"

namespace voxcast {

std::span<const InstructionSet> instructionSets() {
    static const auto sets = [] {
        std::vector<InstructionSet> found{{"baseline", &baseline::kTracers}};
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c"))
            found.push_back({"avx2", &avx2::kTracers});
#endif
        return found;
    }();
    return sets;
}

const InstructionSet& chooseInstructionSet() {
    const char* variable = std::getenv("VOXCAST_CPU_INSTRUCTIONS");
    const std::string_view wanted = variable ? variable : "";
    if (wanted.empty() || wanted == "auto") return instructionSets().back();
    std::string names = "auto";
    for (const InstructionSet& set : instructionSets()) {
        if (set.name == wanted) return set;
        names.append(", ").append(set.name);
    }
    fail(ErrorKind::Unsupported, "VOXCAST_CPU_INSTRUCTIONS is '{}', but on this processor it can be: {}",
         wanted, names);
}

}  // namespace voxcast
