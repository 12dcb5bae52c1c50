// The input as machine code and as lines of assembly, for every GPU: traits are consistent, and depend on no byte
// beyond the instruction.
#include "core/base/text.hpp"
#include "core/code/assembly_text.hpp"
#include "core/code/machine_code.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

void check(const InstructionTraits& traits) {
  ensure(traits.size % 4 == 0 && traits.size >= 4 && traits.size <= longest_instruction);
  ensure(traits.matrix_cycles == 0 || (traits.operation == Operation::matrix && traits.matrix_cycles <= 64));
  ensure(traits.waits_for.empty() || traits.operation == Operation::wait);
  ensure((traits.token == TokenClass::branch) ==
         (traits.operation == Operation::jump || traits.operation == Operation::branch));
  ensure(traits.branch_words == 0 || traits.token == TokenClass::branch || traits.operation == Operation::call);
  ensure(traits.branch_target(0x20000) <= 0x40000);
}

void read_all(Bytes input, Isa isa) {
  for (std::size_t at = 0; at < input.size(); at += 4) {
    const std::optional<InstructionTraits> traits = read_instruction(input.subspan(at), isa);
    if (!traits) continue;
    check(*traits);
    ensure(read_instruction(input.subspan(at, traits->size), isa) == traits);
    ensure(read_instruction(input.subspan(at, traits->size - 1), isa) != traits);
  }
  for (std::string_view text = as_text(input); !text.empty();) {
    if (const std::optional<InstructionTraits> traits = read_assembly(take_until(text, '\n'), isa)) check(*traits);
  }
}

}  // namespace

WAVESCAN_FUZZ(input) {
  for (const Generation generation : all_generations) read_all(input, {generation});
  const Chip& chip = known_chips()[choices_for(input).below(known_chips().size())];
  read_all(input, {chip.target.generation(), &chip});
}
