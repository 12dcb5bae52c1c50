#include "core/wave/wave_decoder.hpp"

namespace wavescan {

Result<> WaveDecoder::feed(Bytes chunk, bool last) {
  TRY(outcome_);
  outcome_ = feed_by_stretches(chunk, last);
  has_ended_ = has_ended_ || last;
  return outcome_;
}

Result<> WaveDecoder::feed_by_stretches(Bytes chunk, bool last) {
  const auto consume = [&](const Window& window) { return read(window); };
  // Stretches end at fixed places in the stream, so that the pieces do not depend on the chunks.
  const std::size_t stretch = recorder_.wanted().instructions ? recorder_.wanted().piece_bytes : 0;
  while (stretch != 0 && !chunk.empty() && !has_ended_) {
    const std::size_t left = stretch - joiner_.size().value % stretch;
    if (left == stretch) TRY(end_stretch());
    if (chunk.size() <= left) break;
    TRY(joiner_.feed(chunk.first(left), false, consume));
    chunk = chunk.subspan(left);
  }
  return joiner_.feed(chunk, last, consume);
}

Result<> WaveDecoder::end_stretch() {
  if (!has_header()) return {};
  return at_offset(gfx9_ ? gfx9_->deliver_pieces() : rdna_->deliver_pieces(), joiner_.size());
}

Result<> WaveDecoder::start(const Header& header) {
  TRY(recorder_.start(header));
  const TraceOptions& options = recorder_.state.options();
  reader_ = TokenReader(header, options.extension_reading, options.limits);
  if (header.traits().has_word_tokens) return gfx9_.emplace(*memory_, recorder_, backend_).start();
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
