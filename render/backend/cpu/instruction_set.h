#pragma once

#include <span>
#include <string_view>

namespace voxcast {

struct Tracers;

/// The tracers as compiled for one instruction set.
struct InstructionSet {
    std::string_view name;
    const Tracers* tracers;
};

/// Returns the instruction sets that this processor can run, from the plainest to the best.
std::span<const InstructionSet> instructionSets();

/// Returns the instruction set that VOXCAST_CPU_INSTRUCTIONS names, or else the best. Throws if this
/// processor cannot run the named set.
const InstructionSet& chooseInstructionSet();

}  // namespace voxcast
