#pragma once

#include <span>
#include <string_view>

namespace voxcast {

struct Tracers;

struct InstructionSet {
    std::string_view name;
    const Tracers* tracers;
};

/// Those that this processor runs, from the plainest to the best.
std::span<const InstructionSet> instructionSets();

/// The one that VOXCAST_CPU_INSTRUCTIONS names, or else the best. Throws if the named one cannot run.
const InstructionSet& chooseInstructionSet();

}  // namespace voxcast
