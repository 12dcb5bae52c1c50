// A client's ISA callback, as a source of instructions.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/code/instruction_source.hpp"
#include "ffi/c/rocprof/abi.hpp"

namespace wavescan::rocprof {

/// Serves one call of the ABI. Answers about a code object are kept from trace to trace. Those about a bare address are
/// not: tinygrad passes the traces of different kernels in one call, and answers for the current one.
class CallbackSource final : public InstructionSource {
 public:
  /// tinygrad cuts a text short rather than ask for more room.
  static constexpr std::size_t first_capacity = 256;
  static constexpr std::size_t largest_capacity = std::size_t{64} << 10U;

  CallbackSource(Memory& memory, IsaCallback callback)
      : callback_(callback), answer_(memory), known_(memory), known_text_(memory) {}

  [[nodiscard]] Result<std::optional<InstructionText>> read(Pc pc) override;

 private:
  struct Known {
    std::size_t text_start = 0;
    std::size_t text_length = 0;
    std::uint64_t size = 0;
  };

  [[nodiscard]] Result<std::optional<InstructionText>> ask(Pc pc);

  IsaCallback callback_;
  Buffer<char> answer_;
  OrderedMap<Pc, Known> known_;
  Buffer<char> known_text_;
};

}  // namespace wavescan::rocprof
