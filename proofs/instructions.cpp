#include "proofs/harness.hpp"  // First, since it replaces load_padded.

#include "core/code/machine_code.cpp"
#include "core/code/matrix_cycles.cpp"
#include "core/code/traits.cpp"
#include "core/code/waits.cpp"

using namespace wavescan;
using namespace wavescan::proofs;

/// Any bytes, for any chip or none, are refused or start with an instruction of whole words that lies within them.
extern "C" void instruction_reader(Generation generation) {
  const Bytes code = any_input();
  const Chip chip{.family = static_cast<Family>(any_number()), .kind = static_cast<Chip::Kind>(any_number())};
  const std::optional<InstructionTraits> traits = read_instruction(code, {generation, any_bool() ? &chip : nullptr});
  if (!traits) return;
  Ensures(traits->size >= 4 && traits->size % 4 == 0);
  Ensures(traits->size <= code.size() && traits->size <= longest_instruction);
}
