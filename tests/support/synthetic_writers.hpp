// What synthetic traces need, beyond the writers that a cut's context needs.
#pragma once

#include "core/state/event_ids.hpp"
#include "core/state/state_writer.hpp"

namespace wavescan::support {

/// A header of the given generation, which traces all of CU 0 on gfx9 and SIMD 0 of WGP 0 on the others.
[[nodiscard]] Header plain_header(Generation generation);

class SyntheticTokens : public TokenWriter {
 public:
  using TokenWriter::TokenWriter;

  /// The time of the last token, unless a gfx9 TIME_RESET has been written with `put`.
  [[nodiscard]] Cycles time() const { return {wrapping_add(elapsed().value, skipped_)}; }

  /// The last byte of a 48-bit WAVE_START_EXT from gfx12 on. Its lowest bit is set.
  [[nodiscard]] Result<> extension(std::uint8_t byte) { return raw(byte | 1U, 2); }

  /// gfx9: the TIME_RESET and TIMESTAMP that give the free-running clock its origin. They come first, at time 0.
  [[nodiscard]] Result<> start_clock(std::uint64_t value);

  /// Lets time pass with tokens that do nothing else. On gfx9 `cycles` is a multiple of 4.
  [[nodiscard]] Result<> wait(std::uint64_t cycles);

  /// Reaches a byte boundary and adds `count` zero bytes, which are padding on every generation (in pairs on gfx9).
  [[nodiscard]] Result<> pad(std::size_t count);

 private:
  std::optional<std::uint64_t> clock_base_;
  std::uint64_t skipped_ = 0;  ///< The cycles that resets of the clock have passed.
};

class SyntheticState : public StateWriter {
 public:
  using StateWriter::StateWriter;

  [[nodiscard]] Result<> unload(std::uint64_t id, Queue queue = {});

  /// The token that launches what the queue's registers describe.
  [[nodiscard]] Result<> launch(Queue queue, std::uint32_t initiator);
  [[nodiscard]] Result<> event(Queue queue, EventId id);
};

}  // namespace wavescan::support
