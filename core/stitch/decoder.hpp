// The full decoder: a trace's chunks in, its records out.
#pragma once

#include "core/stitch/stitcher.hpp"
#include "core/wave/wave_decoder.hpp"

namespace wavescan {

/// Decodes one stream. However that is split into chunks, the records and the verdict are the same. Memory follows the
/// waves that are live, unless they are wanted in pieces. The object itself takes about 30 KB, and cannot move.
class Decoder {
 public:
  /// Without a `source`, instructions get no PCs. It, the memory and the listener outlive the decoder.
  Decoder(Memory& memory, const TraceOptions& options, const Wanted& wanted, DecodeListener& listener,
          InstructionSource* source = nullptr, ScanBackend backend = best_backend())
      : stitcher_(memory, options, source),
        waves_(memory, options, wanted, listener, source != nullptr ? &stitcher_ : nullptr, backend) {}

  /// `last` marks the final chunk, which may be empty; only then come the waves that never ended, and what is left of
  /// each list. No pointer into `chunk` is kept. After an error, what was delivered stands, and every later call
  /// returns the same error. Lost data, unfinished waves and unknown PCs are no errors: see the verdict.
  [[nodiscard]] Result<> feed(Bytes chunk, bool last) { return waves_.feed(chunk, last); }

  [[nodiscard]] const Verdict& verdict() const { return waves_.verdict(); }

  /// How many instructions the vector rules have timed. The scalar rules have timed the others.
  [[nodiscard]] std::uint64_t vector_records() const { return waves_.vector_records(); }

  /// The latest one. None until 8 bytes have been fed.
  [[nodiscard]] std::optional<Header> header() const {
    return waves_.has_header() ? std::optional(waves_.state().latched.header) : std::nullopt;
  }

  /// During `on_wave`: of the SIMD's waves that have begun, nothing that is still to be delivered lies before this.
  [[nodiscard]] std::optional<Cycles> earliest_open(std::uint8_t simd) const { return waves_.earliest_open(simd); }

  /// Those that the stream's markers have loaded so far.
  [[nodiscard]] const CodeObjectMap& code_objects() const { return waves_.state().code_objects; }

 private:
  Stitcher stitcher_;
  WaveDecoder waves_;
};

}  // namespace wavescan
