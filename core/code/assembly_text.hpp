// An instruction's traits from its text, for sources that have no bytes: listings, and the callbacks of clients.
#pragma once

#include "core/code/traits.hpp"

namespace wavescan {

/// `text` is as LLVM prints it. The size is left at 4. None for an empty text, for a branch that does not end in its
/// offset, and for data such as `.long`. An unknown mnemonic is SALU or VALU by its first letter, or leaves no token.
[[nodiscard]] std::optional<InstructionTraits> read_assembly(std::string_view text, Isa isa);

}  // namespace wavescan
