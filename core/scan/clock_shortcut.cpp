#include "core/scan/clock_shortcut.hpp"

namespace wavescan {
namespace {

/// In nibbles. A window below `shortest` is timed whole. `lead_in` is how much is first searched for a reset, at each
/// end of the window.
constexpr std::uint64_t shortest = std::uint64_t{1} << 18U;
constexpr std::uint64_t lead_in = 512;

/// Gives `take` each token before `stop` that moves the clock, with its sum of deltas, until it returns false.
Result<> follow_clock(MatchFinder& finder, TokenReader& reader, const Window& window, NibbleOffset stop,
                      FunctionRef<bool(const Token&, std::uint64_t)> take) {
  const auto sink = [&](gsl::span<const Match> matches) {
    for (const Match& match : matches) {
      const TokenShape& shape = reader.table->shape(match.first_bits);
      const Token token{reader.table, match.first_bits, match.offset, {}, shape.kind, shape.nibbles};
      if (Clock::is_moved_by(token) && !take(token, match.elapsed)) return false;
    }
    return true;
  };
  return finder.find(scan_plan(Generation::gfx9, Interest::state, true), reader.reading, window, reader.cursor, stop,
                     sink);
}

/// Whether the tokens from `reader` on set the clock: two clocks that start apart then come to agree.
Result<bool> sets_clock(MatchFinder& finder, TokenReader reader, const Window& window) {
  Clock other = reader.clock;
  bool agree = false;
  TRY(follow_clock(finder, reader, window, Scanner::no_stop, [&](const Token& token, std::uint64_t elapsed) {
    const std::uint64_t later = wrapping_add(elapsed, 4);
    reader.clock.observe(token, elapsed);
    other.observe(token, later);
    agree = reader.clock.stamp(elapsed) == other.stamp(later);
    return !agree;
  }));
  return agree;
}

/// A place near the end of the window from which on the tokens seem to set the clock. It is a guess, since it is not
/// known yet where those tokens start.
Result<std::optional<NibbleOffset>> find_tail(MatchFinder& finder, TokenReader reader, const Window& window) {
  const std::uint64_t start = reader.cursor.position.value;
  const std::uint64_t length = first_nibble(window.end()).value - start;
  for (const std::uint64_t tail : {lead_in, length / 256, length / 16}) {
    // Tokens are multiples of 16 bits long.
    reader.cursor.position = {start + (length - tail) / 4 * 4};
    if (TRY(sets_clock(finder, reader, window))) return reader.cursor.position;
  }
  return std::nullopt;
}

Result<> skip_to_tail(Scanner& scanner, MatchFinder& finder, const Window& window, ScanListener& listener) {
  TokenReader& reader = scanner.progress.reader;
  const std::uint64_t length = first_nibble(window.end()).value - scanner.position().value;
  if (length < shortest) return {};
  const auto has_origin = [&] { return reader.clock.anchor(0).has_value(); };
  TRY(scanner.advance(window, {scanner.position().value + lead_in}, listener));
  if (!has_origin()) TRY(scanner.advance(window, {scanner.position().value + length / 16}, listener));
  if (!has_origin()) return {};

  const std::optional<NibbleOffset> found = TRY(find_tail(finder, reader, window));
  if (!found) return {};
  const NibbleOffset tail = *found;

  const TokenReader before = reader;
  Result<std::size_t> applied = 0;
  TRY(finder.find(scan_plan(Generation::gfx9, scanner.options().interest, false), reader.reading, window, reader.cursor,
                  tail, [&](gsl::span<const Match> matches) {
                    return (applied = scanner.apply(matches, window, listener)).has_value();
                  }));
  TRY(applied);
  if (TRY(sets_clock(finder, reader, window))) return {};

  reader = before;
  return follow_clock(finder, reader, window, tail, [&](const Token& token, std::uint64_t elapsed) {
    reader.clock.observe(token, elapsed);
    return true;
  });
}

}  // namespace

Result<> advance_to_end(Scanner& scanner, MatchFinder& finder, const Window& window, ScanListener& listener) {
  if (scanner.header().generation == Generation::gfx9 && scanner.options().times == ScanTimes::clock_only) {
    TRY(skip_to_tail(scanner, finder, window, listener));
  }
  return scanner.advance(window, Scanner::no_stop, listener);
}

}  // namespace wavescan
