#include "core/scan/head_start.hpp"

#include "core/scan/clock_shortcut.hpp"

namespace wavescan {
namespace {

/// In nibbles. The walk gets `run_up` to fall into step with the true tokens, and asks `is_early` after each `stride`.
constexpr std::uint64_t run_up = 2048;
constexpr std::uint64_t stride = std::uint64_t{2} << 20U;

}  // namespace

Result<> HeadStart::run(Generation generation, Bytes bytes, std::size_t most_matches, FunctionRef<bool()> is_early) {
  plan_ = nullptr;
  from_ = {};
  matches_.clear();
  const Window window{bytes};
  const NibbleOffset end = first_nibble(window.end());
  if (end.value < 2 * run_up || !is_early()) return {};
  const ScanPlan& plan = Scanner::plan_for(generation, options_);
  const ExtensionReading reading = options_.trace.extension_reading;
  TRY(finder_.find(plan, reading, window, from_, {run_up}, [](gsl::span<const Match>) { return true; }));

  to_ = from_;
  bool is_full = false;
  Result<> kept;
  const auto keep = [&](gsl::span<const Match> matches) {
    is_full = matches.size() > most_matches - matches_.size();
    return !is_full && (kept = matches_.append(matches)).has_value();
  };
  NibbleOffset stop = from_.position;
  do {
    stop.value += stride;
    const std::size_t before = matches_.size();
    TRY(finder_.find(plan, reading, window, to_, stop, keep));
    TRY(kept);
    if (is_full) matches_.truncate(before);  // `to_` has not moved.
  } while (stop < end && !is_full && is_early());
  plan_ = &plan;
  size_ = bytes.size();
  return {};
}

Result<> HeadStart::finish(Scanner& scanner, Bytes bytes, bool last, ScanListener& listener) {
  const ByteOffset start = scanner.joiner.size();
  const bool applies = plan_ != nullptr && plan_ == &scanner.plan() && size_ == bytes.size();
  return scanner.feed(bytes, last, [&](const Window& window) -> Result<> {
    // The windows before the last are a few bytes around a straddling token.
    if (applies && window.end().value - start.value == size_) {
      TRY(catch_up(scanner, window, first_nibble(start), listener));
    }
    return advance_to_end(scanner, finder_, window, listener);
  });
}

Result<> HeadStart::catch_up(Scanner& scanner, const Window& window, NibbleOffset origin, ScanListener& listener) {
  const NibbleOffset meeting{origin.value + from_.position.value};
  TRY(scanner.advance(window, meeting, listener));
  Cursor& cursor = scanner.progress.reader.cursor;
  if (cursor.position != meeting || cursor.extension_open != from_.extension_open) return {};

  const std::uint64_t elapsed_before = wrapping_subtract(cursor.elapsed, from_.elapsed);
  for (Match& match : matches_.span()) {
    match.offset.value += origin.value;
    match.elapsed = wrapping_add(match.elapsed, elapsed_before);
  }
  if (TRY(scanner.apply(matches_.span(), window, listener)) != matches_.size()) return {};
  cursor = {{origin.value + to_.position.value}, wrapping_add(to_.elapsed, elapsed_before), to_.extension_open};
  return {};
}

}  // namespace wavescan
