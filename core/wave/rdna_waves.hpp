// gfx10, gfx11, gfx12 and gfx1250: from tokens to waves.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/scan/finder.hpp"
#include "core/wave/rdna_slot.hpp"
#include "core/wave/recorder.hpp"
#include "core/wave/token_queue.hpp"

namespace wavescan {

/// gfx1250: the five slots that last ran a VALU instruction, by whose position a VALU_INST names its wave.
class RecentWaves {
 public:
  /// An entry from before the stream began.
  static constexpr std::uint8_t unknown = 0xFF;

  /// Returns the slot at `position`, which becomes the most recent.
  std::uint8_t take(std::size_t position) {
    const std::uint8_t slot = slots_[position];
    for (; position > 0; --position) slots_[position] = slots_[position - 1];
    return slots_[0] = slot;
  }

  void touch(std::uint8_t slot) {
    std::size_t position = 0;
    while (position + 1 < slots_.size() && slots_[position] != slot) ++position;
    slots_[position] = slot;
    take(position);
  }

 private:
  std::array<std::uint8_t, 5> slots_{unknown, unknown, unknown, unknown, unknown};
};

class RdnaWaves {
 public:
  /// The recorder has been started.
  RdnaWaves(Memory& memory, Recorder& recorder, ScanBackend backend)
      : recorder_(&recorder),
        slots_(memory),
        buried_(memory),
        saved_(memory),
        finder_(memory, backend),
        queue_(recorder.header().table(), recorder.wanted()) {}

  [[nodiscard]] Result<> start();
  /// Takes in all the tokens that the window holds.
  [[nodiscard]] Result<> read(TokenReader& reader, const Window& window);
  /// At the end of a stretch of Wanted::piece_bytes.
  [[nodiscard]] Result<> deliver_pieces();
  /// Ends the stream.
  [[nodiscard]] Result<> finish();

  /// See Decoder::earliest_open.
  [[nodiscard]] std::optional<Cycles> earliest_open() const {
    std::optional<Cycles> earliest;
    for (std::size_t index = 0; index < slot_count; ++index) {
      const RdnaSlot& oldest = buried_[index].empty() ? slots_[index] : buried_[index][0];
      const Cycles begin = oldest.wave.progress.finish;
      if (oldest.is_open() || oldest.is_lingering()) earliest = std::min(earliest.value_or(begin), begin);
    }
    return earliest;
  }

 private:
  static constexpr std::size_t slot_count = 32;

  template <Generation G>
  [[nodiscard]] Result<> read_as(TokenReader& reader, const Window& window);
  template <Generation G>
  [[nodiscard]] Result<> skim(TokenReader& reader, const Window& window);
  template <Generation G>
  [[nodiscard]] Result<> take_all(gsl::span<const TokenQueue::Entry> entries);
  template <Generation G>
  [[nodiscard]] Result<> take_other(const TokenQueue::Entry& entry);
  template <Generation G>
  [[nodiscard]] Result<> take_plain_start(const TokenQueue::Entry& entry);
  template <Generation G>
  [[nodiscard]] Result<> take_plain_end(const TokenQueue::Entry& entry);
  [[nodiscard]] Result<> take_rare(const TokenQueue::Entry& entry);
  [[nodiscard]] Result<> take_rare_inst(RdnaSlot& slot, std::size_t op, std::int64_t passes, Cycles time);
  [[nodiscard]] Result<> take_start(const Token& token);
  [[nodiscard]] Result<> take_end(WavePlace place, Cycles time);
  [[nodiscard]] Result<> take_pc(const Token& token);
  void take_status(const Token& token);
  void lose_tokens();

  [[nodiscard]] RdnaSlot* traced_slot(WavePlace place);
  [[nodiscard]] Result<> launch(const Token& token);
  [[nodiscard]] Result<> open(WavePlace place, Cycles time, WaveTags tags, bool displaces_saved_wave);
  [[nodiscard]] Result<> save(WavePlace place, Cycles time, WaveTags tags);
  [[nodiscard]] Result<> restore(WavePlace place, Cycles time, WaveTags tags);
  [[nodiscard]] Result<> occupy(WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags);
  /// Delivers the slot's wave, and brings back the one that was buried under it.
  [[nodiscard]] Result<> release(std::size_t index);
  bool set_away(WavePlace place, bool away);

  Recorder* recorder_;
  Buffer<RdnaSlot> slots_;
  /// By slot: waves whose end never came before another was launched there.
  Buffer<Buffer<RdnaSlot>> buried_;
  OrderedMap<std::size_t, WaveOrigin> saved_;  ///< By WavePlace::index.
  /// The wave that was last in the place has been saved. The pairing keeps it, as hardware may yet send its end.
  std::array<bool, WavePlace::count> away_{};
  std::size_t away_count_ = 0;
  InstructionTypes types_{};
  RecentWaves recent_;
  std::uint8_t cluster_ = 0;
  bool cluster_is_ending_ = false;
  // Tokens come from the first if no instruction of any SIMD is wanted, and else from the second.
  MatchFinder finder_;
  TokenQueue queue_;
};

}  // namespace wavescan
