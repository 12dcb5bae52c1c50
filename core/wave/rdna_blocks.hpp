// gfx10 and later: the vector path from bytes to events. It gives what TokenQueue gives, a block at a time.
#pragma once

#include "core/wave/token_queue.hpp"
#include "core/wave/vector/routines.hpp"

namespace wavescan {

class RdnaBlocks {
 public:
  RdnaBlocks(Memory& memory, const RdnaRoutines& routines, const TokenTable& table, bool ready_is_late);

  /// Before the first block, and whenever a header has changed them.
  [[nodiscard]] Result<> set_types(const InstructionTypes& types);

  /// Whether the next block may have times that the epoch does not reach. If so `begin_epoch` must come first.
  [[nodiscard]] bool needs_epoch(const TokenReader& reader, const Window& window) const;
  /// Makes a block of the events that are held for an unfinished cycle, if the next token ends that cycle.
  void release_held(const TokenReader& reader, const Window& window);
  /// No slot has events left.
  void begin_epoch(const TokenReader& reader, const Window& window);
  /// Makes the next block. Returns false if it is the window's last.
  bool read(TokenReader& reader, const Window& window);

  /// The block's next token for the scalar path. The events before it, up to `reached`, come first.
  [[nodiscard]] std::optional<QueuedToken> next_scalar() {
    if (next_listed_ == listed_) {
      reached_ = released_;
      return std::nullopt;
    }
    const RdnaBlock& columns = block();
    reached_ = static_cast<std::size_t>(columns.listed[next_listed_++]);
    const auto word = wrapping_cast<std::uint32_t>(columns.words[reached_]);
    const Cycles time = epoch_ + wrapping_cast<std::uint32_t>(columns.times[reached_]);
    if (word % 16 != RdnaBlock::rare_tag) return QueuedToken{.word = word, .time = time, .kind = Kind::inst};
    const Rare& rare = storage_[0].rare[word / 16];
    return QueuedToken{rare.word, time, rare.offset, rare.kind, RecentWaves::unknown};
  }
  [[nodiscard]] std::size_t reached() const { return reached_; }

  [[nodiscard]] const RdnaBlock& block() const { return storage_[0].block; }
  [[nodiscard]] Cycles epoch() const { return epoch_; }
  [[nodiscard]] std::uint64_t crowded_cycles() const { return crowded_cycles_; }

 private:
  /// A block ends before a token that would be one more of these.
  static constexpr std::size_t most_rare = 768;

  /// gfx1250: the word of a VALU_INST whose slot is not known. It stands for the last rare token.
  static constexpr std::size_t unknown_valu = 16 * (most_rare + most_overtaken) + RdnaBlock::rare_tag;

  struct Rare {
    std::uint64_t word = 0;
    NibbleOffset offset;
    Kind kind = Kind::unknown;
  };
  struct Storage {
    RdnaBlock block{};
    std::array<Rare, most_rare + most_overtaken + 1> rare;
  };
  /// The tokens that have been framed, in nibbles from the first byte of `bytes`.
  struct Framed {
    Bytes bytes;
    NibbleOffset origin;
    std::size_t start = 0;
    std::size_t tokens = 0;
    std::size_t end = 0;
    bool extension_open = false;
  };

  [[nodiscard]] std::uint64_t long_gap(const TokenReader& reader, const Window& window) const;
  void keep_held();
  [[nodiscard]] Framed frame(const TokenReader& reader, const Window& window);
  void frame_singly(ExtensionReading reading, std::size_t near_end, Framed& framed);
  void take_rare(Framed& framed);
  void put_ready_first(std::size_t first);
  void follow_recent(std::size_t first);
  void release(std::size_t count);

  const RdnaRoutines* routines_;
  const TokenTable* table_;
  TokenLengths lengths_;
  Buffer<Storage> storage_;
  bool ready_is_late_;
  RecentWaves recent_;
  Cycles epoch_;
  bool has_epoch_ = false;
  /// How many nibbles the next block may have. It is small after one that was cut short, which wastes its framing.
  std::size_t allowed_ = RdnaBlock::enough_nibbles;
  std::size_t events_ = 0;
  std::size_t released_ = 0;  ///< The events behind these are held.
  std::size_t rare_count_ = 0;
  std::size_t listed_ = 0;
  std::size_t next_listed_ = 0;
  std::size_t reached_ = 0;
  std::uint64_t crowded_cycles_ = 0;
};

}  // namespace wavescan
