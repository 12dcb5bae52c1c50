// What holds of the study of any trace.
#pragma once

#include <map>

#include "core/code/instruction_source.hpp"
#include "core/profile/profile.hpp"

namespace wavescan::support {

/// Studies the trace, merges each kernel twice over, and holds the results against each other and against `profile`,
/// which is the trace's. Returns the number of loops, or the error of the decoder or the memory.
Result<std::size_t> check_study(Memory& memory, Bytes trace, InstructionSource* source,
                                const std::map<ProfileKey, Totals>& profile);

}  // namespace wavescan::support
