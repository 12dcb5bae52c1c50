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

/// Over half of all tokens are *fillers*: a byte or less that only passes time. Framing lists only the other tokens,
/// each with a *mark*. Its six low bits are the cycles that fillers have passed since the listed token before.
namespace token_mark {
inline constexpr std::uint8_t listed = 0x80;
inline constexpr std::uint8_t whole = 0x40;  ///< The token starts on a whole byte.
/// A filler that would bring those cycles up to this is listed too.
inline constexpr std::uint8_t full = 0x40;
}  // namespace token_mark

/// A *note* is a token's mark, and above it the token's row, counted from the block's first byte.
namespace token_note {
inline constexpr Bits row = bits(30, 8);
}  // namespace token_note

/// By a token's first two nibbles. Its *step* is its length in nibbles, less 1.
struct TokenSteps {
  using ByNibble = std::array<std::uint8_t, 16>;

  /// A flag in the steps that are only a guess: those of unassigned prefixes, and of tokens with extension bytes.
  static constexpr std::uint8_t irregular = 0x40;

  std::array<std::uint8_t, 256> by_byte{};
  /// The same for CPUs that look up only 16 bytes at a time.
  ByNibble by_first{};
  /// The few first nibbles that do not give the step have a row each here.
  std::array<ByNibble, 4> row_masks{};  ///< All ones at the row's first nibble.
  std::array<ByNibble, 4> by_second{};
  /// By the first nibble. A filler passes `(second & mask) + bias` cycles. Other tokens count as token_mark::full.
  ByNibble time_masks{};
  ByNibble time_biases{};
};

/// A stretch of input in lanes, as the routine in rdna_framing_inl.hpp leaves it.
struct TokenMarks {
  static constexpr std::size_t tile = 16;
  static constexpr std::size_t lane_rows = 15 * tile;
  static constexpr std::size_t most_lanes = 64;
  /// Listing a lane loads up to this many bytes behind it.
  static constexpr std::size_t overreach = 64;
  using ByLane = std::array<std::uint8_t, most_lanes>;

  /// The tile before the first lane, and then the lanes. The input is copied here, and its marks take its place.
  std::array<std::uint8_t, tile + most_lanes * lane_rows + overreach> rows;
  /// The nibbles from the lane's start to its first token, and from its end to the next token.
  ByLane entries;
  ByLane exits;
  ByLane times_left;  ///< What the fillers behind its last listed token pass.
  ByLane steps_seen;  ///< The bits of all its steps.
};

struct RdnaBlock {
  /// No lane is begun past these.
  static constexpr std::size_t enough_tokens = 1536;
  static constexpr std::size_t enough_nibbles = 8192;
  static constexpr std::size_t most_tokens = enough_tokens + TokenMarks::lane_rows;
  /// Those of an unfinished cycle stay for the next block.
  static constexpr std::size_t most_held = 64;
  static constexpr std::size_t most_events = most_tokens + most_held;

  /// The low nibble of a word that stands for a rare token. The token's note lies above it.
  static constexpr std::int32_t rare_tag = 1;
  /// gfx1250: where the word of a VALU_INST gets its slot.
  static constexpr Bits recent_slot = bits(28, 24);

  TokenMarks marks;

  // By listed token.
  /// Framing gives the 32 bits from the byte before the token's row. `find_deltas` leaves the token's first 24 or 28.
  alignas(cache_line) Column<most_tokens> token_words;
  Column<most_tokens> notes;
  Column<most_tokens> deltas;  ///< With those of the fillers before it.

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

/// Some rows of one lane.
struct ListingJob {
  using Lane = gsl::span<const std::byte, TokenMarks::lane_rows + TokenMarks::overreach>;

  Lane input;  ///< From the byte before its first row.
  Lane marks;
  std::int32_t number_of_row_0 = 0;  ///< For the notes.
  std::size_t first_row = 0;
  std::size_t end_row = 0;  ///< At the end of a tile.
};

struct EventJob {
  std::size_t tokens = 0;
  bool ready_is_late = false;
  // These move on.
  std::size_t events = 0;
  std::int32_t time = 0;
  std::size_t late = 0;  ///< How many have been listed.
};

struct RdnaRecordJob : RecordJob {
  std::size_t first = 0;
  std::size_t end = 0;         ///< The event before this is no WAVE_READY. If that is a barrier, there is one here too.
  std::int32_t since = 0;      ///< The timeline's.
  std::int32_t finish = 0;     ///< Of the wave's last record.
  bool barriers_last = false;  ///< Until the wave's next event.
};

struct RdnaRoutines {
  std::size_t marking_lanes;
  void (*mark_tokens)(const TokenSteps& steps, TokenMarks& marks);
  /// Adds to the block's `count` tokens, and returns their new number.
  std::size_t (*list_marked)(const ListingJob& job, RdnaBlock& block, std::size_t count);
  /// Fills `deltas`, but for the long deltas of rare tokens. Lists the tokens that may have one, and returns how many
  /// they are.
  std::size_t (*find_deltas)(RdnaBlock& block, std::size_t tokens);
  /// Lists the WAVE_READY events that may have to go ahead of others.
  void (*list_events)(RdnaBlock& block, EventJob& job);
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
