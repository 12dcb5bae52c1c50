#include "core/cut/cutter.hpp"

#include <algorithm>

#include "core/cut/context.hpp"

namespace wavescan {
namespace {

/// An unknown prefix of one nibble can be unknown only because of the nibble after it, and a zero there would make it a
/// real token. A cut that ends with such a prefix goes on with a token that has no effect. This is the byte in which
/// that token starts. If the prefix lies in the low half of that byte, the byte holds the prefix too.
std::optional<std::byte> guard_after(const TokenTable& table, const Match& unknown) {
  const std::uint64_t prefix = unknown.first_bits & 0xFU;
  const auto stays_unknown = [&](std::uint64_t next) { return table.shape(prefix | next << 4U).kind == Kind::unknown; };
  if (stays_unknown(0)) return std::nullopt;
  const std::uint64_t no_wave = table.format(Kind::immediate)->prefix.value;
  const std::uint64_t guard = stays_unknown(no_wave) ? no_wave : table.format(Kind::vmem_exec)->prefix.value;
  return static_cast<std::byte>(unknown.offset.value % 2 == 0 ? prefix | guard << 4U : guard);
}

}  // namespace

Cutter::Cutter(Memory& memory, const TraceOptions& options, ScanBackend backend)
    : scanner_(memory, {.trace = options, .times = ScanTimes::clock_only, .backend = backend}),
      cuts_(memory),
      boundaries_(memory),
      open_(memory),
      context_(memory, Generation::gfx9) {}

Result<> Cutter::add(const ByteRange& range) {
  if (range.end && range.begin >= *range.end) return fail(Cause::empty_range, range.begin);
  if (done() || range.begin < scanner_.position().byte()) return fail(Cause::range_already_passed, range.begin);
  // The header is in every cut's context, and is never selected.
  const auto boundary = [&](ByteOffset at, bool is_end) {
    return Boundary{first_nibble(std::max(at, ByteOffset{header_size})), is_end, cuts_.size()};
  };
  TRY(cuts_.reserve_more(1));
  TRY(boundaries_.insert(boundary(range.begin, false), {}));
  if (const Result<> added = boundaries_.insert(boundary(range.end.value_or(max_stream_size), true), {}); !added) {
    boundaries_.erase(boundary(range.begin, false));
    return added;
  }
  return cuts_.push({.range = range});
}

Result<> Cutter::feed(Bytes chunk, bool last, CutSink& sink) {
  if (done()) return {};
  return scanner_.feed(chunk, last, [&](const Window& window) { return drive(window, sink); });
}

Result<> Cutter::follow(Bytes chunk, NibbleOffset until) {
  Expects(cuts_.empty());
  IdleScanListener idle;
  const NibbleOffset stop = first_nibble(until.byte());  // The sink is to hear of every token that a range selects.
  return scanner_.feed(chunk, false, [&](const Window& window) { return scanner_.advance(window, stop, idle); });
}

Result<> Cutter::drive(const Window& window, CutSink& sink) {
  while (!done()) {
    const auto next = boundaries_.first();
    TRY(scanner_.advance(window, next ? next->key.at : Scanner::no_stop, sink));
    if (!next) break;
    const Boundary boundary = next->key;
    const ByteRange range = cuts_[boundary.range].range;
    if (window.last && (range.begin >= window.end() || range.end.value_or(window.end()) > window.end())) {
      return fail(Cause::range_past_end, window.end());
    }
    // What a cut ends with depends on whether more data follows, and on gfx9 either end needs the true time.
    const bool reached = scanner_.position() >= boundary.at && boundary.at < first_nibble(window.end());
    if (!(reached || window.last) || !scanner_.progress.reader.clock.settle(window, scanner_.position())) break;
    boundaries_.erase(boundary);
    TRY(at_offset(boundary.is_end ? close(boundary.range, window, sink) : open(boundary.range, boundary.at, sink),
                  scanner_.position().byte()));
  }
  if (done()) scanner_.abandon(window);
  const NibbleOffset whole_bytes_end = first_nibble(scanner_.position().byte());
  return open_.for_each(
      [&](std::size_t range, Nothing /*unused*/) { return copy(range, window, whole_bytes_end, sink); });
}

Result<> Cutter::open(std::size_t range, NibbleOffset at, CutSink& sink) {
  TRY(open_.insert(range, {}));
  const TokenReader& reader = scanner_.progress.reader;
  Cut& cut = cuts_[range];
  // A range may be added when the scan has passed the low half of its first byte: a NOP, or an unknown prefix.
  const std::optional<Match>& unknown = scanner_.progress.last_unknown;
  cut.first = cut.next = unknown && unknown->offset >= at ? unknown->offset : reader.cursor.position;
  cut.extension_open = reader.cursor.extension_open;
  const auto drain = [&](const TokenWriter& written) { return sink.write_context(range, written.bytes()); };
  context_.restart(scanner_.header().generation, drain);
  TRY(write_context(scanner_.state, reader, context_));
  return drain(context_);
}

Result<> Cutter::copy(std::size_t range, const Window& window, NibbleOffset until, CutSink& sink) {
  Cut& cut = cuts_[range];
  // Extension bytes belong to the WAVE_START_EXT before the cut. On their own they would read as tokens.
  while (cut.extension_open && cut.next < scanner_.position()) {
    const std::uint64_t first_bits = load_at_nibble(window.bytes, window.index_of(cut.next));
    const Frame frame = frame_token(scanner_.header().table(), ExtensionReading::trailing_bytes, first_bits, true);
    cut.extension_open = frame.kind == Kind::extension || frame.kind == Kind::nop;
    if (cut.extension_open) cut.next.value += frame.nibbles;
  }
  if (cut.next >= until) return {};

  // Half of a byte that is not selected is zeroed, which makes it a NOP.
  const std::size_t from = window.index_of(cut.next);
  const std::size_t to = window.index_of(until);
  const auto write_half = [&](std::size_t nibble) {
    const std::array half{window.bytes[nibble / 2] & (nibble % 2 != 0 ? std::byte{0xF0} : std::byte{0x0F})};
    return sink.write(range, half);
  };
  cut.next = until;
  if (from % 2 != 0) TRY(write_half(from));
  if (const std::size_t first = (from + 1) / 2; first < to / 2)
    TRY(sink.write(range, window.bytes.subspan(first, to / 2 - first)));
  if (to % 2 != 0) TRY(write_half(to - 1));
  return {};
}

Result<> Cutter::close(std::size_t range, const Window& window, CutSink& sink) {
  open_.erase(range);
  const bool ends_with_stream = cuts_[range].range.end.value_or(window.end()) == window.end();
  const bool keeps_tail = ends_with_stream && !scanner_.header().traits().has_word_tokens;
  const NibbleOffset end = keeps_tail ? first_nibble(window.end()) : scanner_.position();
  const std::optional<Match>& unknown = scanner_.progress.last_unknown;
  const bool pads_unknown =
      !ends_with_stream && unknown && unknown->offset >= cuts_[range].first && unknown->offset.value + 1 == end.value;
  const std::optional<std::byte> guard = pads_unknown ? guard_after(scanner_.header().table(), *unknown) : std::nullopt;
  TRY(copy(range, window, guard ? first_nibble(end.byte()) : end, sink));

  // The last selected tokens may owe their time to a TIMESTAMP that lies beyond them.
  const auto& reset = scanner_.progress.reader.clock.open_reset();
  if (reset && reset->offset >= cuts_[range].first && reset->answer == Clock::OpenReset::Answer::timestamp) {
    const auto timestamp = to_bytes(reset->timestamp);
    TRY(sink.write(range, timestamp));
  }
  const std::array<std::byte, 16> padding{guard.value_or(std::byte{})};
  if (!ends_with_stream) TRY(sink.write(range, padding));
  return sink.close(range);
}

}  // namespace wavescan
