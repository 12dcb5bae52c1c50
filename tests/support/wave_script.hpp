// Synthetic traces written token by token at stated times, and records as short texts to compare them with.
#pragma once

#include "tests/support/decoded.hpp"
#include "tests/support/trace_builder.hpp"

namespace wavescan::support {

/// Begins with a dispatch whose waves start at address 0x1000. Unless told otherwise, tokens are about slot 0.
class WaveScript : public TraceBuilder {
 public:
  explicit WaveScript(Generation generation, std::initializer_list<FieldValue> header_fields = {});

  /// The next token has this time.
  WaveScript& at(std::uint64_t time);

  void start(WavePlace place = {}) { start_wave(place); }
  void end(WavePlace place = {}) { end_wave(place); }
  /// A start token that is no launch.
  void start_with_count(std::uint64_t count, WavePlace place = {});
  /// On gfx9 the INST token alone.
  void inst(std::uint64_t type, std::uint8_t slot = 0) { put(Kind::inst, {{Field::op, type}, {Field::wave, slot}}); }
  void jump_target(std::uint64_t address) { put(Kind::new_pc, {{Field::pc, address / 4}}); }
  void immediate(std::uint8_t slot = 0);
  /// WAVE_READY, or on gfx9 an ISSUE that reports a stall.
  void stalled(std::uint8_t slot = 0);
  /// gfx9.
  void issued(std::uint8_t slot = 0) { put(Kind::issue, {{Field::slots, 2U << 2U * slot}}); }
  /// The tokens of one instruction on any generation, 8 cycles after the last.
  void run(Category category);

  /// With `code`, lines of 4 bytes each from address 0x1000 on, it stitches.
  [[nodiscard]] Decoded decoded(const Quirks& quirks = {}, const std::vector<std::string>& code = {}) const;
};

/// "category time stall duration; ..."
std::string instructions_of(const KeptWave& wave);
/// "state duration; ..."
std::string timeline_of(const KeptWave& wave);
/// The number of each instruction's line, or "?" for one without a PC.
std::string lines_of(const KeptWave& wave);
/// "+time cu.simd.slot entry; -time ...", with the entry's address in hex.
std::string occupancy_of(const Records& records);

}  // namespace wavescan::support
