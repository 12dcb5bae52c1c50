// gfx9: a block of tokens, in the columns through which it passes.
#pragma once

#include "core/base/bytes.hpp"
#include "core/wave/vector/columns.hpp"

namespace wavescan {

/// A token's *key* is its time in ticks of 4 cycles, and below that a count that each ISSUE token of the tick raises.
/// An *event* is the key of an ISSUE token with one slot's code in the two lowest bits. So an event came before another
/// token if it is no greater than that token's key with those two bits set.
namespace gfx9_key {
inline constexpr unsigned tick_shift = 8;
inline constexpr std::int32_t tick_mask = -(1 << tick_shift);
inline constexpr std::int32_t code_mask = 3;

[[nodiscard]] constexpr std::int32_t cycles(std::int32_t key) { return (key >> tick_shift) * 4; }
[[nodiscard]] constexpr std::int32_t of_cycles(std::int32_t cycles) { return cycles / 4 * (1 << tick_shift); }
}  // namespace gfx9_key

inline constexpr std::uint64_t gfx9_slots_per_simd = 10;

/// What an ISSUE token says of each slot.
enum class IssueCode : std::uint8_t { nothing, stalled, issued, immediate };

/// An *answer* is what an INST token says of its issue, in 32 bits. From the top: the tick in which the instruction's
/// unit took it, as in a key; `quarters`, a remainder from working out that tick; the token's `type`; and `was_last`,
/// which is set if the issue was still the wave's last record. The answer of a message is negative.
namespace gfx9_answer {
inline constexpr Bits was_last = bit(0);
inline constexpr Bits type = bits(5, 1);
inline constexpr Bits quarters = bits(7, 6);
}  // namespace gfx9_answer

struct Gfx9Block {
  /// Framing goes by groups of this many words, and reads up to `group_bytes` from a group's start.
  static constexpr std::size_t group = 64;
  static constexpr std::size_t group_bytes = 2 * group + 16;
  /// The groups of a stretch go through each stage together. No stretch is begun past the four limits.
  static constexpr std::size_t stretch = 4 * group;
  static constexpr std::size_t enough_issues = 1216;
  static constexpr std::size_t enough_insts = 2048;
  static constexpr std::size_t enough_rare = 448;
  static constexpr std::size_t enough_words = 8192;
  static constexpr std::size_t most_issues = enough_issues + stretch / 2;

  struct Rare {
    std::uint32_t place = 0;  ///< In words from the block's first.
    std::uint32_t insts_before = 0;
    std::int32_t key = 0;
  };
  struct alignas(cache_line) Issues {
    Column<most_issues> keys{};
    Column<most_issues> words{};
    std::size_t count = 0;
  };

  Issues issues;
  std::array<Issues, 4> by_simd;
  Column<enough_insts + stretch> inst_keys{};
  Column<enough_insts + stretch> inst_words{};
  /// Its answer, if the rotation stands at 3 for its SIMD.
  Column<enough_insts + stretch> inst_answers{};
  /// Four times its slot among the CU's, so that its SIMD lies in the bits of `quarters`. The slot is `no_slot` if its
  /// type needs more than an answer.
  Column<enough_insts + stretch> inst_slots{};
  static constexpr std::size_t no_slot = 63;
  std::array<Rare, enough_rare + stretch> rare;
  std::size_t inst_count = 0;
  std::size_t rare_count = 0;
  std::size_t words = 0;  ///< That its tokens take.
  std::int32_t key = 0;   ///< Of its last token; before framing, of the token before.
};

/// What is known of a slot's instructions that have no records yet. Each list leaves its first element unused.
struct Gfx9SlotLists {
  static constexpr std::size_t capacity = 2048;

  Column<capacity> events{};
  Column<capacity> records{};  ///< The events that are no stalls. Two that are `never` follow them.
  Column<capacity> answers{};  ///< By record, for the issues that have had their INST token.
  Column<capacity> issues{};   ///< For each issue, the number of the record before it.
  std::size_t event_count = 1;
  std::size_t record_count = 1;
  std::size_t issue_count = 1;
};

struct Gfx9RecordJob : RecordJob {
  std::size_t first_event = 0;  ///< The event before tells whether the wave is stalled.
  std::size_t end_event = 0;    ///< Behind the last record's.
  std::size_t first_record = 0;
  std::int32_t finish = 0;     ///< Of the wave's last record.
  std::int32_t free_from = 0;  ///< The same, or the time of a message after that.
  /// The latest stall that no instruction has been charged with, plus 1. If there is none it is even. It moves on.
  std::int32_t stall = 0;
  /// By replay class: one past the latest of the new records that has it, or 0.
  std::array<std::size_t, 7> replayable{};
};

struct Gfx9Routines {
  /// It stops before a token that moves the clock.
  void (*frame)(Bytes bytes, Gfx9Block& block);
  void (*prepare_insts)(Gfx9Block& block);
  /// Fills `by_simd[simd]`, and returns all its words' bits. None if two of its tokens share a tick, or the first
  /// shares that of the key `before`.
  std::optional<std::uint32_t> (*deal_to_simd)(Gfx9Block& block, unsigned simd, std::int32_t before);
  void (*deal_to_slot)(const Gfx9Block::Issues& issues, unsigned slot, Gfx9SlotLists& lists);
  void (*make_records)(const Gfx9SlotLists& lists, Gfx9RecordJob& job, RecordScratch& scratch);
};

}  // namespace wavescan
