// gfx10 and later: the vector path from a block's events to each wave's records.
#pragma once

#include "core/wave/rdna_slot.hpp"
#include "core/wave/vector/routines.hpp"

namespace wavescan {

/// A slot's events wait here until there are many, or until the scalar path needs the slot. `drain` then leaves the
/// slot just as the scalar rules would have.
class RdnaDealer {
 public:
  static constexpr std::size_t slot_count = 32;
  using Slots = gsl::span<RdnaSlot, slot_count>;

  struct Rules {
    Generation generation{};
    Quirks quirks;
    bool wants_timeline = true;
  };

  RdnaDealer(Memory& memory, const RdnaRoutines& routines, const Rules& rules)
      : routines_(&routines), rules_(rules), lists_(memory), scratch_(memory) {}

  /// Before each block. The epoch changes only while no slot has events.
  void begin(const RdnaBlock& block, Cycles epoch) {
    block_ = &block;
    epoch_ = epoch;
    dealt_ = 0;
  }
  /// Gives the slots the block's events up to `end`.
  [[nodiscard]] Result<> deal(std::size_t end, Slots slots);
  [[nodiscard]] Result<> drain(std::size_t index, RdnaSlot& slot);

  /// The records that vectors have made.
  [[nodiscard]] std::uint64_t records_made() const { return records_made_; }

 private:
  /// The events of a slot, from element 1 on.
  struct List {
    explicit List(Memory& memory) : events(memory) {}
    AlignedBox<SlotEvents> events;
    std::size_t size = 1;
  };

  [[nodiscard]] Result<> take_singly(std::int32_t event, RdnaSlot& slot) const;
  [[nodiscard]] Result<std::size_t> take_many(List& list, std::size_t first, RdnaSlot& slot);
  [[nodiscard]] bool barriers_last() const { return RdnaSlot::barriers_last(rules_.generation, rules_.quirks); }

  const RdnaRoutines* routines_;
  Rules rules_;
  const RdnaBlock* block_ = nullptr;
  Cycles epoch_;
  std::size_t dealt_ = 0;
  Buffer<List> lists_;
  AlignedBox<RecordScratch> scratch_;
  std::uint64_t records_made_ = 0;
};

}  // namespace wavescan
