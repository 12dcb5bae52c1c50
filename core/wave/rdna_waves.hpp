// gfx10, gfx11, gfx12 and gfx1250: from tokens to waves.
#pragma once

#include "core/base/ordered_map.hpp"
#include "core/scan/finder.hpp"
#include "core/wave/rdna_blocks.hpp"
#include "core/wave/rdna_dealer.hpp"
#include "core/wave/recorder.hpp"

namespace wavescan {

class RdnaWaves {
 public:
  /// The recorder has been started.
  RdnaWaves(Memory& memory, Recorder& recorder, ScanBackend backend);

  [[nodiscard]] Result<> start();
  /// Takes in all the tokens that the window holds.
  [[nodiscard]] Result<> read(TokenReader& reader, const Window& window);
  /// At the end of a stretch of Wanted::piece_bytes.
  [[nodiscard]] Result<> deliver_pieces();
  /// Ends the stream.
  [[nodiscard]] Result<> finish();

  [[nodiscard]] std::uint64_t vector_records() const { return dealer_ ? dealer_->records_made() : 0; }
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
  static constexpr std::size_t slot_count = RdnaDealer::slot_count;

  template <Generation G>
  [[nodiscard]] Result<> read_as(TokenReader& reader, const Window& window);
  template <Generation G>
  [[nodiscard]] Result<> skim(TokenReader& reader, const Window& window);
  template <Generation G>
  [[nodiscard]] Result<> read_blocks(TokenReader& reader, const Window& window);
  template <Generation G>
  [[nodiscard]] Result<> take_block();
  template <Generation G>
  [[nodiscard]] Result<> take_scalar_tokens();
  template <Generation G>
  [[nodiscard]] Result<> take(const QueuedToken& entry);
  template <Generation G>
  [[nodiscard]] Result<> take_instruction(const QueuedToken& entry);
  template <Generation G>
  [[nodiscard]] Result<> take_other(const QueuedToken& entry);
  template <Generation G>
  [[nodiscard]] Result<> take_own_instruction(const QueuedToken& entry, const InstructionType& type);
  [[nodiscard]] Result<> take_rare(Kind kind, std::uint64_t word, Cycles time, NibbleOffset offset);
  [[nodiscard]] Result<> take_start(const Token& token);
  [[nodiscard]] Result<> take_end(WavePlace place, Cycles time);
  [[nodiscard]] Result<> take_pc(const Token& token);
  [[nodiscard]] Result<> take_status(const Token& token);
  [[nodiscard]] Result<> lose_tokens();
  [[nodiscard]] Result<> set_types();

  /// Before the scalar path looks at a slot: gives it the events that the vector path still has for it.
  [[nodiscard]] Result<> catch_up(std::size_t index);
  [[nodiscard]] Result<> catch_up_all();
  [[nodiscard]] RdnaDealer::Slots all_slots() { return slots_.span().first<slot_count>(); }

  [[nodiscard]] RdnaSlot* traced_slot(WavePlace place);
  [[nodiscard]] Result<> launch(const Token& token);
  [[nodiscard]] Result<> open(WavePlace place, Cycles time, WaveTags tags, bool displaces_saved_wave);
  [[nodiscard]] Result<> close(std::size_t index, Cycles time);
  /// Of the wave in the place, whose end has been lost.
  [[nodiscard]] Result<> displace(WavePlace place, Cycles time);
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
  std::uint8_t cluster_ = 0;
  bool cluster_is_ending_ = false;
  // Tokens come from `finder_` if no instruction of any SIMD is wanted. Otherwise they come from `blocks_` or, with the
  // scalar backend, from `queue_`.
  MatchFinder finder_;
  std::optional<RdnaBlocks> blocks_;
  std::optional<RdnaDealer> dealer_;
  TokenQueue queue_;
};

}  // namespace wavescan
