// Synthetic traces, written as what happens in them.
#pragma once

#include <array>

#include "core/state/wave_pairing.hpp"
#include "tests/support/must.hpp"
#include "tests/support/random.hpp"
#include "tests/support/synthetic_writers.hpp"

namespace wavescan::support {

struct Launch {
  std::uint64_t entry = 0x1000;  ///< A GPU virtual address, a multiple of 256.
  std::array<std::uint32_t, 3> workgroup{64, 1, 1};
  std::uint32_t rsrc1 = 0;
  std::uint32_t rsrc2 = 0;
  bool wave32 = true;  ///< Ignored on gfx9.
};

/// Begins with the header and, on gfx9, the clock's origin. Any mistake aborts.
class TraceBuilder {
 public:
  explicit TraceBuilder(const Header& header);
  explicit TraceBuilder(Generation generation) : TraceBuilder(plain_header(generation)) {}

  [[nodiscard]] Generation generation() const { return tokens.table().generation(); }
  [[nodiscard]] ByteVector bytes() const { return copy_of(tokens.bytes()); }

  /// These return where their token, or the last of their tokens, starts.
  NibbleOffset put(Kind kind, std::initializer_list<FieldValue> fields = {});
  NibbleOffset dispatch(Queue queue, const Launch& launch = {});
  NibbleOffset start_wave(WavePlace place, Queue queue = {});
  NibbleOffset end_wave(WavePlace place);
  NibbleOffset lose_packets();

  void wait(std::uint64_t cycles) { must(tokens.wait(cycles)); }

  /// A token of this kind with every field drawn at random.
  void put_random(Kind kind, Random& random);
  /// Tokens of instructions in slot `slot` of the traced SIMD, in about the proportions that hardware writes.
  void run_instructions(std::size_t count, std::uint8_t slot, Random& random);

 private:
  [[nodiscard]] NibbleOffset start_of_last(Kind kind) const;

  TestMemory memory_;

 public:
  SyntheticTokens tokens;
  SyntheticState state{tokens};
};

/// A well-formed trace of `count` random tokens of every kind but HEADER.
ByteVector random_trace(Generation generation, std::size_t count, Random& random);

}  // namespace wavescan::support
