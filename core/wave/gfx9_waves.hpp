// gfx9: from tokens to waves. An ISSUE token says that a wave issued something, and a later INST token says what.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/gfx9_dealer.hpp"
#include "core/wave/recorder.hpp"

namespace wavescan {

class Gfx9Waves {
 public:
  Gfx9Waves(Memory& memory, Recorder& recorder, ScanBackend backend)
      : recorder_(&recorder), backend_(backend), slots_(memory) {}

  [[nodiscard]] Result<> start();
  /// Takes in all the tokens that the window holds.
  [[nodiscard]] Result<> read(TokenReader& reader, const Window& window);
  /// At the end of a stretch of Wanted::piece_bytes.
  [[nodiscard]] Result<> deliver_pieces();
  /// Ends the stream.
  [[nodiscard]] Result<> finish();

  [[nodiscard]] std::uint64_t vector_records() const { return dealer_ ? dealer_->records_made() : 0; }
  /// See Decoder::earliest_open.
  [[nodiscard]] std::optional<Cycles> earliest_open(std::uint8_t simd) const {
    std::optional<Cycles> earliest;
    for (const Slot& slot : slots_.span().subspan(simd % 4 * std::size_t{16}, 16)) {
      const Cycles begin = slot.wave.progress.finish;
      if (slot.mode != Mode::empty) earliest = std::min(earliest.value_or(begin), begin);
    }
    return earliest;
  }

 private:
  using Slot = Gfx9Slot;
  using Mode = Slot::Mode;
  using Slots = Gfx9Dealer::Slots;
  static constexpr std::size_t slot_count = Slots::extent;

  [[nodiscard]] Result<> skim(TokenReader& reader, const Window& window);
  [[nodiscard]] Result<bool> read_block(TokenReader& reader, const Window& window);
  [[nodiscard]] Result<> take_insts(std::size_t end, NibbleOffset block_start);
  /// Before the scalar path looks at a slot: gives it the events that the vector path still has for it.
  [[nodiscard]] Result<> catch_up(std::uint64_t simd, std::uint64_t wave);
  [[nodiscard]] Result<> catch_up_all();

  [[nodiscard]] Result<> take(const Token& token);
  [[nodiscard]] static Result<> take_issue(Slots slots, bool builds_instructions, std::uint64_t word, Cycles time);
  [[nodiscard]] Result<> take_inst(Slots slots, bool builds_instructions, std::uint64_t word, NibbleOffset offset,
                                   Cycles time);
  [[nodiscard]] Result<> take_stray_inst(std::uint64_t word, NibbleOffset offset, Cycles time);
  [[nodiscard]] Result<> take_start(const Token& token);
  [[nodiscard]] Result<> take_end(const Token& token);
  [[nodiscard]] Result<> take_status(const Token& token);

  [[nodiscard]] Slots all_slots() { return slots_.span().first<slot_count>(); }
  [[nodiscard]] Slot& slot_at(std::uint64_t simd, std::uint64_t wave) { return slots_[simd * 16 + wave]; }
  [[nodiscard]] Slot* traced_slot(WavePlace place);
  [[nodiscard]] Result<> open(Slot& slot, WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags);
  [[nodiscard]] Result<> switch_context(Slot& slot, Cycles time);
  [[nodiscard]] Result<> apply_rare_type(Slot& slot, std::size_t position, std::uint64_t op, Cycles time);
  [[nodiscard]] static Result<> close(Slot& slot, Cycles time);

  Recorder* recorder_;
  ScanBackend backend_;
  Buffer<Slot> slots_;
  std::optional<Gfx9Dealer> dealer_;  ///< If instructions are wanted, and the backend has vectors.
  NibbleOffset scalar_until_;         ///< The end of the latest block that the vector path has refused.
  bool builds_instructions_ = false;
  /// A guess at where the CU's four-cycle rotation of SIMDs stands. It moves on whenever it made two records overlap.
  std::uint64_t phase_ = 15;
};

}  // namespace wavescan
