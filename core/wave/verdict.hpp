// How much of what the GPU did a decoded trace shows, in numbers.
#pragma once

#include <gsl/span>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/state/records.hpp"
#include "core/token/header.hpp"

namespace wavescan {

struct StreamPlace {
  NibbleOffset offset;
  Cycles time;
  constexpr bool operator==(const StreamPlace&) const = default;
};

/// How often something happened, and where it did the first few times.
struct Incidents {
  std::uint64_t count = 0;
  std::array<StreamPlace, 16> first{};

  [[nodiscard]] gsl::span<const StreamPlace> places() const {
    return gsl::span(first).first(std::min<std::size_t>(count, first.size()));
  }
  void add(StreamPlace place) {
    if (count < first.size()) first[count] = place;
    ++count;
  }
  constexpr bool operator==(const Incidents&) const = default;
};

/// Why instructions were left without a PC.
enum class StitchProblem : std::uint8_t {
  no_entry,        ///< The trace does not say where the wave began, or where the jump at the address led.
  no_code,         ///< The source has no usable instruction at the address.
  mismatch,        ///< The code at the address is not what the wave ran.
  tokens_lost,     ///< Tokens are missing after the instruction at the address.
  too_much_search  ///< The code from the address on holds too many instructions that leave no token.
};

[[nodiscard]] std::string_view name(StitchProblem problem);

struct StitchFailure {
  StitchProblem problem{};
  Pc pc;
  Cycles time;  ///< Of the record at which the problem was met.
  constexpr bool operator==(const StitchFailure&) const = default;
};

/// Where stitching went on by a guess, so that the PCs after it may be wrong.
struct StitchGuesses {
  /// With Quirks::wrong_code_tolerated: lines that should have left a token, and were passed over.
  std::uint64_t dropped_lines = 0;
  /// Lines with an unknown mnemonic, which were taken to leave no token. Later waves pass them without counting.
  std::uint64_t unknown_lines = 0;
  /// gfx12: barrier waits that got no record for want of a start, or were not settled within the look-ahead.
  std::uint64_t barrier_waits = 0;

  constexpr StitchGuesses& operator+=(const StitchGuesses& more) {
    dropped_lines += more.dropped_lines;
    unknown_lines += more.unknown_lines;
    barrier_waits += more.barrier_waits;
    return *this;
  }
  constexpr bool operator==(const StitchGuesses&) const = default;
};

/// Final once the last chunk has been fed.
struct Verdict {
  std::uint64_t bytes = 0;
  /// Of an incomplete last token. Good traces often have one.
  std::uint64_t leftover_bits = 0;
  Cycles end_time;
  std::uint64_t dispatches = 0;
  std::uint64_t realtime_hz = 0;  ///< If a marker gives it.

  /// Places where the hardware says that it dropped tokens. It never says how many.
  Incidents packet_losses;
  /// Tokens with an unassigned prefix, or with a gfx9 slot above 9.
  Incidents unknown_tokens;
  /// gfx9: idle gaps whose length the trace does not give. The times after one are off by that much.
  std::uint64_t unknown_clock_gaps = 0;
  /// See Latched::ignored_code_objects. Addresses in such an object may stay raw, or go to another.
  std::uint64_t ignored_code_objects = 0;
  /// How often tokens came in a flood that no GPU writes, and a bound of docs/limits.md left a record as it was.
  std::uint64_t bounds_reached = 0;

  // Of the whole shader engine.
  std::uint64_t waves_started = 0;
  std::uint64_t waves_without_start = 0;
  std::uint64_t waves_without_end = 0;
  /// Waves, with or without a start, by `sa * 16 + cu`; from gfx10 on, `cu` is the WGP.
  std::array<std::uint64_t, 32> waves_by_cu{};

  // What was traced in detail, by the latest header.
  std::uint8_t traced_cu = 0;  ///< As in Wave::cu. On gfx9 a value above 15 names none.
  std::uint8_t traced_simd_mask = 0;
  std::uint64_t traced_waves = 0;
  std::uint64_t incomplete_traced_waves = 0;

  /// Instructions were wanted, and so have been counted. Records of category `context` are left out.
  bool instructions_counted = false;
  /// There was an instruction source too. Without one no instruction has a PC.
  bool stitched = false;
  std::uint64_t instructions_with_pc = 0;
  std::uint64_t instructions_without_pc = 0;
  std::uint64_t waves_with_wrong_code = 0;
  /// The stream's first failure. The first mismatch replaces an earlier failure, unless that was a loss of tokens.
  std::optional<StitchFailure> first_stitch_failure;
  /// Instruction tokens of running waves that got no record: their type is not known, or on gfx9 their issue is
  /// missing.
  std::uint64_t unlisted_instructions = 0;
  StitchGuesses stitch_guesses;

  /// The `cu` of records, for an index of `waves_by_cu`.
  [[nodiscard]] static constexpr std::uint8_t cu_at(std::size_t index) { return cu_number(index / 16, index % 16); }

  /// Nothing is known to be missing: no token, no time, no end of a wave and, if PCs were asked for, no PC.
  [[nodiscard]] constexpr bool is_complete() const {
    return packet_losses.count == 0 && unknown_tokens.count == 0 && unknown_clock_gaps == 0 && bounds_reached == 0 &&
           waves_without_start == 0 && waves_without_end == 0 && incomplete_traced_waves == 0 &&
           (!stitched || instructions_without_pc == 0);
  }

  constexpr bool operator==(const Verdict&) const = default;
};

}  // namespace wavescan
