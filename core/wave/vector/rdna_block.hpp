// gfx10 and later: a block of tokens, in the columns through which it passes.
#pragma once

#include "core/token/table.hpp"
#include "core/wave/instruction_types.hpp"
#include "core/wave/vector/columns.hpp"

namespace wavescan {

/// What a token does to one wave, in 32 bits: a code, above it the cycles of an issue, and above those the time.
namespace rdna_event {
/// A code below 13 is the category of an issue, but `immediate` is a wait. A token with code 0 takes the scalar path.
inline constexpr std::int32_t wait = std::to_underlying(Category::immediate);
inline constexpr std::int32_t short_valu = 13;
inline constexpr std::int32_t ready = 14;
inline constexpr std::int32_t barrier = 15;

inline constexpr Bits code = bits(3, 0);
inline constexpr Bits cycles = bits(10, 4);
inline constexpr Bits time = bits(31, 11);
}  // namespace rdna_event

/// A token's length in nibbles, by its first byte.
struct TokenLengths {
  using ByNibble = std::array<std::uint8_t, 16>;

  /// A length that leads out of any window, and so stops the framing. It marks the tokens whose first byte does not
  /// give their length. It also marks unassigned prefixes, which are so short that a window could have more steps than
  /// half its places.
  static constexpr std::uint8_t unknown = 100;

  std::array<std::uint8_t, 256> by_byte{};
  /// The same by the low nibble; and for the few low nibbles that do not tell, by the high one, in a row each.
  ByNibble by_low{};
  std::array<ByNibble, 4> row_masks{};  ///< All ones at the row's low nibble.
  std::array<ByNibble, 4> by_high{};

  /// By the low nibble, or 0 if that is no filler's. A filler's delta is `(high nibble & mask) + bias`.
  ByNibble filler_lengths{};
  ByNibble filler_masks{};
  ByNibble filler_biases{};
};

struct RdnaBlock {
  /// Framing goes by groups of this many nibbles, and reads up to `group_bytes` from a group's start.
  static constexpr std::size_t group = 256;
  static constexpr std::size_t group_bytes = group / 2 + 64;
  /// No group is begun past these.
  static constexpr std::size_t enough_tokens = 1536;
  static constexpr std::size_t enough_nibbles = 8192;
  static constexpr std::size_t most_tokens = enough_tokens + group;
  /// Those of an unfinished cycle stay for the next block.
  static constexpr std::size_t most_held = 64;
  static constexpr std::size_t most_events = most_tokens + most_held;

  /// The low nibble of a word that stands for a rare token. The token's number among those lies above it.
  static constexpr std::int32_t rare_tag = 1;
  /// gfx1250: where the word of a VALU_INST gets its slot.
  static constexpr Bits recent_slot = bits(28, 24);

  // By token, leaving out most fillers.
  Column<most_tokens> token_words;  ///< The first 24 bits.
  Column<most_tokens> places;       ///< In nibbles from the block's first byte.
  Column<most_tokens> deltas;
  Column<most_tokens> filler_times;  ///< What the fillers behind it add.

  // By event, which is a token that does more than pass time.
  Column<most_events> words;
  Column<most_events> times;
  Column<most_events> events;
  Column<most_events> slots;  ///< A bit for each that the event is about.

  Column<most_events> listed;  ///< The numbers of the tokens or events that a routine leaves to a scalar loop.
  /// By `op`: the event's code and cycles; and the same as its two bytes. Those from 256 on are all 0.
  std::array<std::int32_t, 512> types;
  std::array<std::array<std::uint8_t, 256>, 2> type_bytes;
};

/// The events of one slot. The first is not one: it tells whether the wave is stalled.
using SlotEvents = Column<most_drained>;

struct FramingJob {
  Bytes bytes;
  std::size_t stop = 0;    ///< No group starts at or after this nibble.
  std::size_t place = 0;   ///< Of the next token. It moves on.
  std::size_t tokens = 0;  ///< In the block so far.
  /// The last token's length is `unknown`, and `place` has not moved.
  bool is_stuck = false;
};

struct RdnaRecordJob : RecordJob {
  std::size_t first = 0;
  std::size_t end = 0;         ///< The event before this is no WAVE_READY. If that is a barrier, there is one here too.
  std::int32_t since = 0;      ///< The timeline's.
  std::int32_t finish = 0;     ///< Of the wave's last record.
  bool barriers_last = false;  ///< Until the wave's next event.
};

struct RdnaRoutines {
  void (*frame)(const TokenLengths& lengths, FramingJob& job, RdnaBlock& block);
  /// Fills `deltas`, but for the rare tokens. Lists those, and returns how many they are.
  std::size_t (*find_deltas)(RdnaBlock& block, std::size_t tokens);
  /// Adds to the block's `events` so far, and returns their new number. `time` moves on.
  std::size_t (*list_events)(RdnaBlock& block, std::size_t tokens, std::size_t events, std::int32_t& time,
                             bool ready_is_late);
  /// Lists the WAVE_READY events that may have to go ahead of others.
  std::size_t (*find_late)(RdnaBlock& block, std::size_t first, std::size_t end);
  /// Fills `events` and `slots`, and lists those that take the scalar path.
  std::size_t (*classify)(RdnaBlock& block, std::size_t first, std::size_t end);
  std::uint32_t (*named_slots)(const RdnaBlock& block, std::size_t first, std::size_t end);
  /// Adds the slot's events to the `size` that it has, and returns their new number.
  std::size_t (*deal)(const RdnaBlock& block, std::size_t first, std::size_t end, unsigned slot, SlotEvents& to,
                      std::size_t size);
  /// Returns `job.end`; or else the number of an event that only the scalar rules can take, and has made no record.
  std::size_t (*make_records)(const SlotEvents& events, RdnaRecordJob& job, RecordScratch& scratch);
};

/// As `with_generation`, for code about the common tokens, which lie alike on gfx10 and gfx11.
constexpr decltype(auto) with_rdna_layout(Generation generation, auto visit) {
  switch (generation) {
    case Generation::gfx9:  // It has its own decoder.
    case Generation::gfx10:
    case Generation::gfx11: break;
    case Generation::gfx12: return visit.template operator()<Generation::gfx12>();
    case Generation::gfx1250: return visit.template operator()<Generation::gfx1250>();
  }
  return visit.template operator()<Generation::gfx11>();
}

}  // namespace wavescan
