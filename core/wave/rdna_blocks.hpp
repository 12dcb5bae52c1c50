// gfx10 and later: the vector path from bytes to events. It gives what TokenQueue gives, a block at a time.
#pragma once

#include "core/wave/rdna_framer.hpp"
#include "core/wave/token_queue.hpp"

namespace wavescan {

class RdnaBlocks {
 public:
  RdnaBlocks(Memory& memory, const RdnaRoutines& routines, const TokenTable& table, bool ready_is_late);

  /// Before the first block, and at each header.
  [[nodiscard]] Result<> set_types(const InstructionTypes& types);

  /// Whether the next block may have times that the epoch does not reach. If so `begin_epoch` must come first.
  [[nodiscard]] bool needs_epoch(const TokenReader& reader, const Window& window) const;
  /// Makes a block of the events that are held for an unfinished cycle, if the next token ends that cycle.
  void release_held(const TokenReader& reader, const Window& window);
  /// No slot has events left.
  void begin_epoch(const TokenReader& reader, const Window& window);
  /// Makes the next block. Returns false if it is the window's last.
  bool read(TokenReader& reader, const Window& window);

  /// Gives `take` the block's tokens for the scalar path. The events before each, up to `reached`, come first.
  [[nodiscard]] Result<> for_each_scalar(auto take) {
    const Storage& storage = *storage_;
    const Cycles epoch = epoch_;
    for (std::size_t next = 0; next < listed_;) {
      const std::size_t event = reached_ = wrapping_cast<std::uint32_t>(storage.block.listed[next++]);
      const auto word = wrapping_cast<std::uint32_t>(storage.block.words[event]);
      const Cycles time = epoch + wrapping_cast<std::uint32_t>(storage.block.times[event]);
      if (word % 16 == RdnaBlock::rare_tag) [[likely]] {
        const Rare rare = rare_of(word);
        TRY(take(rare.kind, rare.word, time, rare.offset));
        // A header has made the list anew, from the next event on.
        if (rare.kind == Kind::header) [[unlikely]]
          next = 0;
      } else {
        TRY(take(Kind::inst, word, time, NibbleOffset{}));
      }
    }
    reached_ = released_;
    return {};
  }
  [[nodiscard]] std::size_t reached() const { return reached_; }

  [[nodiscard]] const RdnaBlock& block() const { return storage_->block; }
  [[nodiscard]] Cycles epoch() const { return epoch_; }
  [[nodiscard]] std::uint64_t crowded_cycles() const { return crowded_cycles_; }

 private:
  /// A word with this bit stands for a rare token that is kept, whose number lies above RdnaBlock::rare_tag.
  static constexpr std::uint32_t is_kept = 1U << 30U;
  /// They take turns in a ring, with room for those that a block releases and those that it holds.
  static constexpr std::size_t most_kept = 2 * most_overtaken;
  /// gfx1250: the word of a VALU_INST whose slot is not known.
  static constexpr std::uint32_t unknown_valu = is_kept + 16 * most_kept + RdnaBlock::rare_tag;

  struct Rare {
    std::uint64_t word = 0;
    NibbleOffset offset;
    Kind kind = Kind::unknown;
  };
  struct Storage {
    RdnaBlock block{};
    /// Those among the held events, which outlive their window; and what `unknown_valu` stands for.
    std::array<Rare, most_kept + 1> kept;
  };

  [[nodiscard]] Rare rare_of(std::uint32_t word) const {
    if ((word & is_kept) != 0) [[unlikely]] {
      return storage_->kept[word % is_kept / 16];
    }
    const std::size_t place = framed_.place_of(static_cast<std::int32_t>(word / 16));
    const std::uint64_t first_bits = load_at_nibble(window_, place);
    const TokenShape& shape = table_->shape(first_bits);
    Rare rare{first_bits, {origin_.value + place}, shape.kind};
    if (shape.nibbles > 16) [[unlikely]]
      rare.word = load_at_nibble(window_, place + 2);
    return rare;
  }
  [[nodiscard]] std::uint64_t long_gap(const TokenReader& reader, const Window& window) const;
  void keep_held();
  void add_long_deltas();
  void keep_rare();
  void put_ready_first(std::size_t count);
  void follow_recent(std::size_t first);
  void release(std::size_t count);

  const RdnaRoutines* routines_;
  const TokenTable* table_;
  RdnaFramer framer_;
  // Of the latest block. The window is valid until the block's tokens have been taken.
  Bytes window_;
  NibbleOffset origin_;  ///< Of the window.
  RdnaFramer::Framed framed_;
  AlignedBox<Storage> storage_;
  bool ready_is_late_;
  RecentWaves recent_;
  Cycles epoch_;
  bool has_epoch_ = false;
  /// How many nibbles the next block may have. It is small after one that was cut short, which wastes its framing.
  std::size_t allowed_ = RdnaBlock::enough_nibbles;
  std::size_t events_ = 0;
  std::size_t released_ = 0;  ///< The events behind these are held.
  std::size_t next_kept_ = 0;
  std::size_t listed_ = 0;
  std::size_t reached_ = 0;
  std::uint64_t crowded_cycles_ = 0;
};

}  // namespace wavescan
