// gfx9: the vector path from bytes to each wave's records.
#pragma once

#include "core/wave/gfx9_slot.hpp"
#include "core/wave/vector/routines.hpp"

namespace wavescan {

/// First a block's ISSUE tokens are dealt to their slots. Then one loop goes over its INST tokens, and stores each as
/// the *answer* to its issue (see gfx9_block.hpp). That loop is scalar, because each INST token can move
/// Gfx9Waves::phase_. A slot's events wait here until there are many, or until the scalar path needs the slot.
/// `catch_up` then leaves the slot just as the scalar rules would have.
class Gfx9Dealer {
 public:
  /// 16 to a SIMD, of which hardware has 10.
  using Slots = gsl::span<Gfx9Slot, std::size_t{4} * 16>;

  struct Inst {
    std::uint64_t word = 0;
    Cycles time;
  };

  Gfx9Dealer(Memory& memory, const Gfx9Routines& routines, bool wants_timeline)
      : routines_(&routines), wants_timeline_(wants_timeline), block_(memory), lists_(memory), scratch_(memory) {}

  /// Makes a block from the start of `bytes`, where the time is `now`, and deals it. Returns false, and has dealt
  /// nothing, if a SIMD has two ISSUE tokens in a tick, which the vector rules do not allow for.
  [[nodiscard]] Result<bool> read(Bytes bytes, Cycles now, Slots slots);
  [[nodiscard]] const Gfx9Block& block() const { return *block_; }

  /// Answers issues with the block's INST tokens up to `end`. At a token that needs the scalar rules it stops, calls
  /// `reach` with the token's key, and returns the token.
  [[nodiscard]] std::optional<Inst> answer(std::size_t end, std::uint64_t& phase, Slots slots);
  /// Says that the tokens up to this key have been taken, and returns its time.
  Cycles reach(std::int32_t key) {
    reached_ = key | gfx9_key::code_mask;
    return epoch_ + gfx9_key::cycles(key);
  }

  /// Brings the slot up to date with its events, as far as the last call of `reach`.
  [[nodiscard]] Result<> catch_up(std::size_t index, Gfx9Slot& slot);
  [[nodiscard]] Result<> catch_up(Slots slots);

  /// The records that vectors have made.
  [[nodiscard]] std::uint64_t records_made() const { return records_made_; }

 private:
  /// How far a slot's lists have been used.
  struct Progress {
    Gfx9SlotLists* lists = nullptr;  ///< Null until the slot is named.
    std::uint32_t next_issue = 1;
    /// The number of issues if the vector rules have the slot, and else 0.
    std::uint32_t answerable = 0;
    std::uint32_t first_event = 1;
    std::uint32_t first_record = 1;
    std::int32_t last_answer = 0;
    std::int32_t last_message = 0;  ///< Its key, if it has an answer and no record yet.
  };

  [[nodiscard]] Result<> deal(std::size_t simd, std::uint32_t codes, Slots slots);
  [[nodiscard]] static bool answer_one(const Gfx9Block& block, std::size_t inst, std::size_t place, Progress& progress,
                                       std::uint32_t& phase);
  [[nodiscard]] std::size_t answer_plainly(std::size_t first, std::size_t end, std::uint32_t& phase);
  [[nodiscard]] bool answer_message(std::size_t index, std::uint32_t& phase);
  [[nodiscard]] bool take_over(Progress& progress, const Gfx9Slot& slot) const;
  [[nodiscard]] Result<> drain(Progress& progress, Gfx9Slot& slot);
  static void move_to_front(Progress& progress);

  const Gfx9Routines* routines_;
  bool wants_timeline_;
  AlignedBox<Gfx9Block> block_;
  Buffer<AlignedBox<Gfx9SlotLists>> lists_;
  AlignedBox<RecordScratch> scratch_;
  std::array<Progress, Slots::extent> progress_{};
  std::uint64_t waiting_ = 0;  ///< A bit for each slot that may have events.
  Cycles epoch_;
  std::int32_t reached_ = 0;                  ///< 0 before the first epoch.
  std::array<std::int32_t, 4> last_issue_{};  ///< By SIMD, as a key.
  std::size_t next_inst_ = 0;
  std::uint64_t records_made_ = 0;
};

}  // namespace wavescan
