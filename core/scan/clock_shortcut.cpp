#include "core/scan/clock_shortcut.hpp"

namespace wavescan {
namespace {

/// In nibbles: what is not worth the trouble, and the way that is timed in the hope of the stream's first reset.
constexpr std::uint64_t shortest = std::uint64_t{1} << 20U;
constexpr std::uint64_t lead_in = 8192;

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

Result<> skip_to_tail(Scanner& scanner, MatchFinder& finder, const Window& window, ScanListener& listener) {
  TokenReader& reader = scanner.progress.reader;
  const std::uint64_t length = first_nibble(window.end()).value - scanner.position().value;
  if (length < shortest) return {};
  // Tokens are multiples of 16 bits long.
  const NibbleOffset tail{scanner.position().value + (length - length / 16) / 4 * 4};
  TRY(scanner.advance(window, {scanner.position().value + lead_in}, listener));
  const bool has_origin = reader.clock.anchor(0).has_value();
  if (!has_origin) return {};

  // A guess, since it is not known yet where the tail's tokens start.
  TokenReader at_tail = reader;
  at_tail.cursor.position = tail;
  if (!TRY(sets_clock(finder, at_tail, window))) return {};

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
