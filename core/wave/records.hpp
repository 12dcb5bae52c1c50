// What the decoder delivers. docs/decoding.md says how each record comes about.
//
// In all of them `cu` is the CU on gfx9, and `sa * 128 + wgp` from gfx10 on.
#pragma once

#include <gsl/span>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/state/records.hpp"
#include "core/state/wave_pairing.hpp"
#include "core/wave/instruction.hpp"
#include "core/wave/verdict.hpp"

namespace wavescan {

class KnownCode;

/// The values are AMD's. No timeline holds `empty`.
enum class WaveState : std::int32_t { empty, idle, exec, wait, stall };

[[nodiscard]] std::string_view name(WaveState state);

/// Entries follow one another from Wave::timeline_start on.
struct TimelineEntry {
  WaveState state = WaveState::empty;
  std::int64_t duration = 0;
  constexpr bool operator==(const TimelineEntry&) const = default;
};

/// What a start token says of its wave.
struct WaveTags {
  Queue queue;
  bool has_workgroup = false;
  std::uint8_t workgroup = 0;  ///< The hardware's small number for it, which is soon used again.
  std::uint8_t cluster = 0;    ///< gfx1250. 0 means none.
  constexpr bool operator==(const WaveTags&) const = default;
};

/// A wave of the CU (from gfx10 on, the SIMD) that was traced in detail, or a piece of one: see Wanted::piece_bytes.
struct Wave {
  std::uint64_t number = 0;  ///< Counts the stream's traced waves as they begin. A wave's pieces share it.
  /// Another piece follows. Until the last, `has_end` is false and `end_time` is where the next piece takes over.
  bool goes_on = false;
  /// In the wave's earlier pieces, each of which has at least one.
  std::uint64_t instructions_before = 0;
  std::uint8_t cu = 0;
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
  std::uint32_t contexts = 0;  ///< Context saves, and from gfx10 on restores too.
  WaveTags tags;
  bool has_start = false;    ///< The trace holds its launch.
  bool has_end = false;      ///< If not, `end_time` is 4 after its last instruction, or 0 if none was built.
  bool lost_tokens = false;  ///< Some of its tokens may be missing.
  Cycles begin_time;
  Cycles end_time;
  std::uint64_t dispatch = no_dispatch;  ///< Dispatch::index.
  Pc entry;
  /// Of `instructions`, leaving out those of category `context`.
  std::uint64_t instructions_without_pc = 0;
  Cycles timeline_start;  ///< `begin_time`, or where the timeline of the piece before ended.
  /// Empty unless it is wanted.
  gsl::span<const TimelineEntry> timeline;
  InstructionList instructions;
  /// Why some of them have no PC, if there was an instruction source.
  std::optional<StitchFailure> stitch_failure;
  /// It has the traits of each instruction that has a PC. Null without a source.
  const KnownCode* code = nullptr;

  [[nodiscard]] constexpr bool is_first_piece() const { return instructions_before == 0; }
  [[nodiscard]] constexpr bool is_complete() const { return has_start && has_end && !lost_tokens; }
  /// It ran other instructions than the source has, and so has no PCs. Those of its earlier pieces fitted by chance.
  [[nodiscard]] constexpr bool has_wrong_code() const {
    return stitch_failure && stitch_failure->problem == StitchProblem::mismatch;
  }
};

/// A wave takes or leaves its slot, on any CU of the shader engine.
struct Occupancy {
  enum class Cause : std::uint8_t {
    launch_or_end,
    context_switch,  ///< A save or a restore of a wave that goes on.
    lost_end,        ///< Another wave has started in the slot, so this one must have ended some time before.
  };

  Pc entry;
  Cycles time;
  std::uint64_t dispatch = no_dispatch;  ///< Dispatch::index.
  std::uint8_t cu = 0;
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
  bool start = false;
  WaveTags tags;  ///< Zero unless a start token made the record.
  Cause cause = Cause::launch_or_end;
  constexpr bool operator==(const Occupancy&) const = default;
};

/// A value that a wave wrote with `s_ttracedata`, on any CU.
struct ShaderData {
  Cycles time;
  std::uint32_t value = 0;
  std::uint8_t cu = 0;
  std::uint8_t simd = 0;
  std::uint8_t slot = 0;
  bool immediate = false;   ///< From `s_ttracedata_imm`.
  bool privileged = false;  ///< From the trap handler.
  constexpr bool operator==(const ShaderData&) const = default;
};

/// What bears on the markers of a wave, besides its start and its end.
struct SlotEvent {
  enum class What : std::uint8_t { nothing, word, save, restore, loss };
  What what = What::nothing;
  ShaderData word;  ///< Of a context's save or restore only the time and the slot; of a loss of packets only the time.
  bool is_traced = false;  ///< The word is from a SIMD whose instructions are traced.
};

/// A memory instruction of the SIMD that shares the traced one's memory path, from gfx11 on.
struct OtherSimdInstruction {
  Cycles time;
  std::uint16_t cycles = 0;
  std::uint8_t cu = 0;
  Category category = Category::none;
  constexpr bool operator==(const OtherSimdInstruction&) const = default;
};

/// gfx9: four performance counters of one CU. Four zeros may be ours, and say that they fell silent.
struct PerfSample {
  Cycles time;
  std::array<std::uint16_t, 4> counters{};
  std::uint8_t cu = 0;
  std::uint8_t bank = 0;  ///< 0 for counters 0 to 3, 1 for 4 to 7.
  constexpr bool operator==(const PerfSample&) const = default;
};

/// AMD's warnings, with their values. Each is given at most once per stream; the Verdict says far more.
enum class Notice : std::uint8_t { data_lost = 1, stitch_incomplete = 2, wave_incomplete = 3 };

}  // namespace wavescan
