// Synthetic traces in which everything happens to a few waves, and code that has nothing to do with them.
#pragma once

#include "core/code/instruction_source.hpp"
#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

/// Well-formed tokens in a random order: launches, ends, instructions, jumps, traps, saves, losses and counters.
ByteVector busy_trace(Generation generation, std::size_t steps, Random& random);

/// Has an instruction of some class at nearly every address, and always the same one.
class RandomCode final : public InstructionSource {
 public:
  explicit RandomCode(std::uint64_t seed) : seed_(seed) {}
  Result<std::optional<InstructionText>> read(Pc pc) override;

 private:
  std::uint64_t seed_;
};

}  // namespace wavescan::support
