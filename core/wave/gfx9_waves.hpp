// gfx9: from tokens to waves. An ISSUE token says that a wave issued something, and a later INST token says what.
#pragma once

#include "core/token/reader.hpp"
#include "core/wave/recorder.hpp"

namespace wavescan {

class Gfx9Waves {
 public:
  Gfx9Waves(Memory& memory, Recorder& recorder) : recorder_(&recorder), slots_(memory) {}

  [[nodiscard]] Result<> start();
  /// Takes in all the tokens that the window holds.
  [[nodiscard]] Result<> read(TokenReader& reader, const Window& window);
  /// At the end of a stretch of Wanted::piece_bytes.
  [[nodiscard]] Result<> deliver_pieces();
  /// Ends the stream.
  [[nodiscard]] Result<> finish();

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
  /// A context save takes a wave through all of the last three; a trap takes it straight to the last.
  enum class Mode : std::uint8_t { empty, running, asked_to_save, saved, returning };

  struct Slot {
    explicit Slot(Memory& memory) : stalls(memory), wave(memory) {}

    Mode mode = Mode::empty;
    /// Records that await their INST token. They have no category yet.
    std::size_t pending = 0;
    std::size_t first_pending = 0;
    /// When the wave was reported stalled. Those before `first_stall` have been charged to an instruction.
    Buffer<Cycles> stalls;
    std::size_t first_stall = 0;
    Cycles last_message;
    OpenWave wave;
    /// One past the position of the latest record of each type that can be replayed; the first is for all others.
    std::array<std::size_t, 7> replayable{};
  };

  /// 16 to a SIMD, of which hardware has 10.
  static constexpr std::size_t slot_count = std::size_t{4} * 16;
  using Slots = gsl::span<Slot, slot_count>;

  template <bool builds_instructions>
  [[nodiscard]] Result<> read_common_tokens(TokenReader& reader, const Window& window);
  [[nodiscard]] Result<> take(const Token& token);
  [[nodiscard]] static Result<> take_issue(Slots slots, bool builds_instructions, std::uint64_t word, Cycles time);
  [[nodiscard]] Result<> take_inst(Slots slots, bool builds_instructions, std::uint64_t word, NibbleOffset offset,
                                   Cycles time);
  [[nodiscard]] Result<> take_stray_inst(std::uint64_t word, NibbleOffset offset, Cycles time);
  [[nodiscard]] Result<> take_start(const Token& token);
  [[nodiscard]] Result<> take_end(const Token& token);
  void take_status(const Token& token);

  [[nodiscard]] Slots all_slots() { return slots_.span().first<slot_count>(); }
  [[nodiscard]] Slot& slot_at(std::uint64_t simd, std::uint64_t wave) { return slots_[simd * 16 + wave]; }
  [[nodiscard]] Slot* traced_slot(WavePlace place);
  [[nodiscard]] Result<> open(Slot& slot, WavePlace place, Cycles time, const WaveOrigin& origin, const WaveTags& tags);
  [[nodiscard]] Result<> switch_context(Slot& slot, Cycles time);
  [[nodiscard]] static Result<> add_immediate(Slot& slot, Cycles time);
  [[nodiscard]] Result<> apply_rare_type(Slot& slot, std::size_t position, std::uint64_t op, Cycles time);
  [[nodiscard]] static Result<> close(Slot& slot, Cycles time);

  Recorder* recorder_;
  Buffer<Slot> slots_;
  bool builds_instructions_ = false;
  /// A guess at where the CU's four-cycle rotation of SIMDs stands. It moves on whenever it made two records overlap.
  std::uint64_t phase_ = 15;
};

}  // namespace wavescan
