// gfx9: a slot of the traced CU, and what an ISSUE token does to the wave in it.
#pragma once

#include "core/wave/open_wave.hpp"
#include "core/wave/vector/gfx9_block.hpp"

namespace wavescan {

/// Hardware has at most two records pending. What lies further back than this is not moved, which keeps time linear.
inline constexpr std::size_t furthest_edit = 64;

inline constexpr const TokenTable& gfx9_table = table_of<Generation::gfx9>;

/// What the `op` of an INST token means.
struct Gfx9Type {
  enum class Effect : std::uint8_t { unlisted, none, writes_pc, trap, message, replay };
  Effect effect = Effect::unlisted;
  Category category = Category::none;  ///< None if the instruction gets no record.
  std::uint8_t bias = 0;               ///< How far its unit's token trails the issue, in quarters of a rotation.
  std::uint8_t replay_class = 0;       ///< Shared by a memory type and its replay.

  /// The cycles by which the INST token trails the issue. `rotation` is the CU's phase plus the instruction's SIMD.
  [[nodiscard]] constexpr std::int32_t lag(std::uint64_t rotation) const {
    return static_cast<std::int32_t>((rotation % 4 + bias) / 4 * 4);
  }
};

inline constexpr std::array<Gfx9Type, 32> gfx9_types = [] {
  using enum Category;
  using Effect = Gfx9Type::Effect;
  std::array<Gfx9Type, 32> types{};
  types[1] = types[17] = {Effect::none, salu, 5};
  types[5] = types[18] = types[28] = {Effect::none, valu, 2};
  types[6] = {Effect::none, lds, 1};
  types[12] = {Effect::none, jump, 1};
  types[13] = {Effect::none, next, 1};
  types[7] = {Effect::writes_pc, salu};
  types[29] = {Effect::trap, context};
  types[15] = {Effect::message};
  // Reads and writes. Types 19 to 24 replay them, in this order.
  constexpr std::array<std::pair<std::size_t, Category>, 6> memory{
      {{0, smem}, {16, smem}, {2, vmem}, {3, vmem}, {4, flat}, {14, flat}}};
  std::uint8_t replay_class = 0;
  for (const auto& [type, category] : memory) {
    types[type] = {Effect::none, category, static_cast<std::uint8_t>(category == smem ? 5 : 0), ++replay_class};
    types[18U + replay_class] = {.effect = Effect::replay, .replay_class = replay_class};
  }
  return types;
}();

/// Ends an instruction no later than the next one's issue. Returns whether it had to.
bool clip(InstructionStore& records, std::size_t position, Cycles time);

struct Gfx9Slot {
  /// A context save takes a wave through all of the last three; a trap takes it straight to the last.
  enum class Mode : std::uint8_t { empty, running, asked_to_save, saved, returning };

  explicit Gfx9Slot(Memory& memory) : stalls(memory), wave(memory) {}

  [[nodiscard]] Result<> take_code(IssueCode code, Cycles time);
  /// The latest stall that has not been charged to an instruction.
  [[nodiscard]] std::optional<Cycles> open_stall() const {
    return first_stall < stalls.size() ? std::optional(stalls.back()) : std::nullopt;
  }

  Mode mode = Mode::empty;
  /// Records that await their INST token. They have no category yet.
  std::size_t pending = 0;
  std::size_t first_pending = 0;
  /// When the wave was reported stalled, in rising order. Those before `first_stall` have been charged to an
  /// instruction.
  Buffer<Cycles> stalls;
  std::size_t first_stall = 0;
  Cycles last_message;
  OpenWave wave;
  /// One past the position of the latest record of each type that can be replayed; the first is for all others.
  std::array<std::size_t, 7> replayable{};
};

}  // namespace wavescan
