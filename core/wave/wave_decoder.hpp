// Chunks in, records out, for any generation. Callers use Decoder in core/stitch, which adds the PCs.
#pragma once

#include <optional>

#include "core/wave/gfx9_waves.hpp"
#include "core/wave/rdna_waves.hpp"

namespace wavescan {

class WaveDecoder {
 public:
  WaveDecoder(Memory& memory, const TraceOptions& options, const Wanted& wanted, DecodeListener& listener,
              WaveStitcher* stitcher, ScanBackend backend)
      : memory_(&memory), backend_(backend), joiner_(memory), recorder_(memory, options, wanted, listener, stitcher) {}
  WaveDecoder(const WaveDecoder&) = delete;
  WaveDecoder& operator=(const WaveDecoder&) = delete;

  [[nodiscard]] Result<> feed(Bytes chunk, bool last);

  [[nodiscard]] const Verdict& verdict() const { return recorder_.verdict; }
  [[nodiscard]] const StreamState& state() const { return recorder_.state; }
  [[nodiscard]] std::uint64_t vector_records() const {
    return gfx9_ ? gfx9_->vector_records() : rdna_ ? rdna_->vector_records() : 0;
  }
  [[nodiscard]] bool has_header() const { return gfx9_ || rdna_; }
  [[nodiscard]] std::optional<Cycles> earliest_open(std::uint8_t simd) const {
    return gfx9_ ? gfx9_->earliest_open(simd) : rdna_->earliest_open();
  }

 private:
  [[nodiscard]] Result<> feed_by_stretches(Bytes chunk, bool last);
  [[nodiscard]] Result<> start(const Header& header);
  [[nodiscard]] Result<ByteOffset> read(const Window& window);
  [[nodiscard]] Result<> end_stretch();
  [[nodiscard]] Result<> finish() { return gfx9_ ? gfx9_->finish() : rdna_->finish(); }

  Memory* memory_;
  ScanBackend backend_;
  ChunkJoiner joiner_;
  Result<> outcome_;
  bool has_ended_ = false;
  TokenReader reader_;
  Recorder recorder_;
  std::optional<Gfx9Waves> gfx9_;
  std::optional<RdnaWaves> rdna_;
};

}  // namespace wavescan
