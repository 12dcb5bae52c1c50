#include "core/scan/scanner.hpp"

#include <algorithm>

namespace wavescan {
namespace {

bool has_nonzero_byte(Bytes bytes) {
  constexpr std::size_t step = 256;
  std::uint64_t seen = 0;
  for (; bytes.size() >= step && seen == 0; bytes = bytes.subspan(step)) {
    for (std::size_t at = 0; at < step; at += 8) seen |= load<std::uint64_t>(bytes.first<step>(), at);
  }
  return seen != 0 || std::ranges::any_of(bytes, [](std::byte byte) { return byte != std::byte{}; });
}

/// Tokens that move the clock are matches too, so looking ahead can skip to the next of them after the first match or,
/// if there is none, to the last match.
NibbleOffset next_clock_token(const TokenTable& table, gsl::span<const Match> matches) {
  for (const Match& match : matches.subspan(1)) {
    if (Clock::is_moved_by({.table = &table, .word = match.first_bits, .kind = table.shape(match.first_bits).kind}))
      return match.offset;
  }
  return matches.back().offset;
}

/// Returns how many of the first matches needed nothing but StreamState::latch.
template <Generation G>
[[gnu::flatten]] std::size_t latch_run(StreamState& state, gsl::span<const Match> matches) {
  std::size_t count = 0;
  for (; count < matches.size(); ++count) {
    if (!state.latch<G>(matches[count].first_bits)) [[unlikely]] {
      break;
    }
  }
  return count;
}

}  // namespace

Result<> Scanner::feed(Bytes chunk, bool last, ScanListener& listener) {
  return feed(chunk, last, [&](const Window& window) { return advance(window, no_stop, listener); });
}

Result<> Scanner::feed(Bytes chunk, bool last, FunctionRef<Result<>(const Window&)> drive) {
  if (!progress.has_data) {
    const std::size_t in_header = std::min(saturating_subtract(header_size, joiner.size().value), chunk.size());
    progress.has_data = has_nonzero_byte(chunk.subspan(in_header));
  }
  return joiner.feed(chunk, last, [&](const Window& window) -> Result<ByteOffset> {
    if (!progress.has_header) {
      const std::optional<Header> first = TRY(header_of(window));
      if (!first) return window.start;
      TRY(state.start(*first));
      progress.reader = TokenReader(*first, options_.trace.extension_reading, options_.trace.limits);
      progress.has_header = true;
    }
    TRY(drive(window));
    return position().byte();
  });
}

Result<> Scanner::advance(const Window& window, NibbleOffset stop, ScanListener& listener) {
  TokenReader& reader = progress.reader;
  if (options_.times == ScanTimes::exact && !reader.clock.settle(window, position())) return {};
  Result<std::size_t> applied = 0;
  const auto sink = [&](gsl::span<const Match> matches) {
    applied = apply(matches, window, listener);
    return applied == matches.size();
  };
  TRY(at_offset(finder_.find(plan(), reader.reading, window, reader.cursor, stop, sink), position().byte()));
  TRY(applied);
  return {};
}

Result<std::size_t> Scanner::apply(gsl::span<const Match> matches, const Window& window, ScanListener& listener) {
  return with_generation(header().generation, [&]<Generation G>() { return apply_as<G>(matches, window, listener); });
}

template <Generation G>
[[gnu::noinline]] Result<std::size_t> Scanner::apply_as(gsl::span<const Match> matches, const Window& window,
                                                        ScanListener& listener) {
  TokenReader& reader = progress.reader;
  const TokenTable& table = table_of<G>;
  for (std::size_t index = 0; index < matches.size(); ++index) {
    index += latch_run<G>(state, matches.subspan(index));
    if (index == matches.size()) break;
    const Match& match = matches[index];
    const TokenShape& shape = table.shape(match.first_bits);
    const Cycles time = options_.times == ScanTimes::exact ? reader.clock.stamp(match.elapsed) : Cycles{};
    if (shape.kind == Kind::reg) {
      TRY(state.apply_write(match.first_bits, match.offset, time, listener));
      continue;
    }
    const Token token{&table,       match.first_bits >> (shape.nibbles > 16 ? 8U : 0U), match.offset, time, shape.kind,
                      shape.nibbles};
    switch (token.kind) {
      case Kind::unknown:
        progress.last_unknown = match;
        TRY(listener.on_unknown_token(token));
        break;
      case Kind::wave_start:
      case Kind::wave_start_ext:
      case Kind::wave_end:
      case Kind::new_pc: TRY(listener.on_wave_token(token)); break;
      case Kind::misc:
      case Kind::timestamp:
        if (token.reports_loss())
          TRY(listener.on_event({.kind = EventKind::packet_loss, .offset = token.offset, .time = token.time}));
        if (options_.times == ScanTimes::none || !Clock::is_moved_by(token)) break;
        reader.clock.observe(token, match.elapsed);
        if (options_.times == ScanTimes::exact && reader.clock.open_reset() &&
            !reader.clock.settle(window, next_clock_token(table, matches.subspan(index)))) {
          reader.cursor = {token.offset, wrapping_subtract(match.elapsed, shape.delta(match.first_bits))};
          return index;
        }
        break;
      default: TRY(state.apply(token, listener));
    }
  }
  return matches.size();
}

Result<> Scanner::assign(const Scanner& other) {
  TRY(state.code_objects.assign(other.state.code_objects));
  TRY(joiner.assign(other.joiner));
  state.latched = other.state.latched;
  progress = other.progress;
  return {};
}

}  // namespace wavescan
