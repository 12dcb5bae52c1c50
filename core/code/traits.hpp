// What we know about one instruction. Its bytes and its text lead to the same traits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/chips.hpp"
#include "core/state/records.hpp"

namespace wavescan {

/// The instruction set in which code is read.
struct Isa {
  Generation generation{};
  /// Of that generation. Null if unknown, which only costs the cycles of some gfx9 matrix instructions.
  const Chip* chip = nullptr;
};

/// The token that an instruction leaves in a trace.
enum class TokenClass : std::uint8_t {
  none,
  branch,
  scaled_matrix,  ///< One VALU token for a scale load and a matrix instruction.
  smem,
  salu,
  vmem,
  flat,
  lds,
  valu,
  immediate,
  bvh,
};

/// What an instruction does, as far as stitching and the analyses care.
enum class Operation : std::uint8_t {
  other,
  unknown,    ///< A mnemonic that tells nothing. It is taken to leave no token.
  matrix,     ///< MFMA, SMFMAC, WMMA or SWMMAC.
  wide_move,  ///< `v_mov_b64`, where its token understates its time.

  // Memory and messages. The operations of one counter return in order only while they are all of one sort.
  load,    ///< Vector memory that returns a value, atomics included.
  store,   ///< Vector memory that returns none.
  sample,  ///< An image sample or gather.
  bvh,
  lds,
  gds,
  scalar_memory,  ///< These return in any order.
  scalar_cache,   ///< An invalidation, a write-back or a probe. So do these.
  message,
  export_data,
  parameter_load,
  async_load,
  async_store,
  tensor,

  shader_data,  ///< `s_ttracedata`.
  pause,        ///< `s_nop`, `s_clause`, or a wait for the ALU.
  wait,         ///< For memory: see InstructionTraits::limit.

  // The barrier of the workgroup.
  barrier,  ///< It arrives and waits.
  barrier_signal,
  barrier_wait,
  // A named barrier, or that of a cluster or of the trap handler.
  other_barrier_signal,
  other_barrier_wait,

  jump,           ///< A branch that is always taken.
  branch,         ///< A conditional one.
  call,           ///< `s_call`.
  indirect_jump,  ///< It sets, swaps or adds to the PC, or returns from a trap.
  end,            ///< `s_endpgm`.
  padding,        ///< `s_code_end`, which no wave runs.
};

/// A wave's counts of outstanding operations. gfx9 to gfx11 use the first four; later generations `exp` and the rest.
enum class Counter : std::uint8_t { vm, vs, lgkm, exp, load, store, sample, bvh, ds, km, x, async, tensor };
inline constexpr std::size_t counter_count = 13;

/// As an assembler spells it, such as "vmcnt".
[[nodiscard]] std::string_view name(Counter counter);

struct CounterSet {
  std::uint16_t members = 0;

  [[nodiscard]] constexpr bool empty() const { return members == 0; }
  [[nodiscard]] constexpr bool has(Counter counter) const { return (members >> std::to_underlying(counter) & 1) != 0; }
  constexpr void add(Counter counter) { members |= static_cast<std::uint16_t>(1U << std::to_underlying(counter)); }
  constexpr bool operator==(const CounterSet&) const = default;
};

struct InstructionTraits {
  /// The limit of a wait that takes it from a register.
  static constexpr std::uint8_t unknown_limit = 0xFF;

  /// Bytes to the next instruction.
  std::uint32_t size = 4;
  /// For a jump, a branch or a call: its target lies this many dwords after the address + 4.
  std::int32_t branch_words = 0;
  /// The counters that stay raised until its operation is done. `x`, for address translation, is never among them.
  CounterSet raises;
  /// The counters for which a wait sets a limit.
  CounterSet waits_for;
  std::array<std::uint8_t, counter_count> limits{};
  TokenClass token = TokenClass::none;
  Operation operation = Operation::other;
  /// How long a matrix instruction holds the matrix pipe. 0 if that is not known.
  std::uint8_t matrix_cycles = 0;
  /// A call, direct or through a register: it saves the address behind it.
  bool is_call = false;

  /// The counters follow from these three.
  [[nodiscard]] static InstructionTraits of(TokenClass token, Operation operation, Generation generation);

  /// A wait ends when each counter is at or below its limit.
  [[nodiscard]] constexpr std::optional<std::uint8_t> limit(Counter counter) const {
    return waits_for.has(counter) ? std::optional(limits[std::to_underlying(counter)]) : std::nullopt;
  }
  constexpr void set_limit(Counter counter, std::uint8_t most) {
    waits_for.add(counter);
    limits[std::to_underlying(counter)] = most;
  }

  [[nodiscard]] std::uint64_t branch_target(std::uint64_t address) const;

  constexpr bool operator==(const InstructionTraits&) const = default;
};

/// The instructions that a decoder has read so far.
class KnownCode {
 public:
  /// Null if no wave has come there. A look-up is a search, so keep what it gives. The pointer lasts until the decoder
  /// goes on.
  [[nodiscard]] virtual const InstructionTraits* traits_at(Pc pc) const = 0;

 protected:
  ~KnownCode() = default;
};

}  // namespace wavescan
