#include "core/wave/wave_decoder.hpp"

namespace wavescan {

Result<> WaveDecoder::feed(Bytes chunk, bool last) {
  return joiner_.feed(chunk, last, [&](const Window& window) { return read(window); });
}

Result<> WaveDecoder::start(const Header& header) {
  TRY(recorder_.start(header));
  const TraceOptions& options = recorder_.state.options();
  reader_ = TokenReader(header, options.extension_reading, options.limits);
  if (header.traits().has_word_tokens) return gfx9_.emplace(*memory_, recorder_).start();
  return rdna_.emplace(*memory_, recorder_, backend_).start();
}

Result<ByteOffset> WaveDecoder::read(const Window& window) {
  if (!has_header()) {
    const std::optional<Header> header = TRY(header_of(window));
    if (!header) return window.start;
    TRY(start(*header));
  }

  const Result<> result = gfx9_ ? gfx9_->read(reader_, window) : rdna_->read(reader_, window);
  const ByteOffset reached = reader_.cursor.position.byte();
  Verdict& verdict = recorder_.verdict;
  verdict.unknown_clock_gaps = reader_.clock.unknown_gaps();
  if (!result && result.error().cause == Cause::version_changed) {
    // Another GPU's trace follows. This one is whole up to there, so none of it is withheld.
    verdict.bytes = result.error().offset.value;
    TRY(at_offset(finish(), result.error().offset));
  }
  TRY(at_offset(result, reached));

  verdict.bytes = window.end().value;
  verdict.end_time = reader_.time();
  if (window.last) {
    verdict.leftover_bits = 4 * (first_nibble(window.end()).value - reader_.cursor.position.value);
    TRY(at_offset(finish(), reached));
  }
  return reached;
}

}  // namespace wavescan
