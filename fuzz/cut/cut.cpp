// Locate, cut, and scan again: a cut has the selected tokens, dispatches and events, however the input is chunked.
#include "core/cut/context.hpp"
#include "fuzz/support/input.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Behind its context, a cut has the bytes of its original.
void check_context(Bytes original, Bytes piece) {
  constexpr std::size_t closing_bytes = 25;
  const std::optional<ByteOffset> start = end_of_context(piece);
  if (!start || piece.size() <= start->value + closing_bytes) return;
  ensure(!std::ranges::search(original, piece.first(piece.size() - closing_bytes).subspan(start->value)).empty());
}

/// The cut of a cutter that is told the range only when the trace has come up to it. None if it fails.
std::optional<ByteVector> cut_after_following(Bytes trace, ByteRange range, std::size_t chunk_size) {
  TestMemory memory;
  Cutter cutter(memory, {});
  for (std::size_t at = 0; at < range.begin.value; at += chunk_size) {
    const Bytes chunk = trace.subspan(at, std::min(chunk_size, range.begin.value - at));
    if (!cutter.follow(chunk, first_nibble({at + chunk.size()}))) return std::nullopt;
  }
  ScanLog log;
  if (!cutter.add(range) || !cutter.feed(trace.subspan(range.begin.value), true, log)) return std::nullopt;
  return log.cuts[0];
}

/// The cut of a cutter that takes over from a scan, which has read the range's first byte if it can and still be in
/// time.
ByteVector cut_after_resuming(Bytes trace, ByteRange range) {
  for (std::size_t scanned = range.begin.value + 1;; --scanned) {
    TestMemory memory;
    ScanLog log;
    Scanner scanner(memory, {.times = ScanTimes::clock_only});
    must(scanner.feed(trace.first(scanned), false, log));
    if (scanner.position().byte() > range.begin) continue;
    Cutter cutter(memory, {});
    must(cutter.resume(scanner));
    must(cutter.add(range));
    must(cutter.feed(trace.subspan(scanned), true, log));
    return log.cuts[0];
  }
}

/// In a long chunk, gfx9's clock is followed only near the two ends. That changes no cut.
void check_long_chunk(Bytes trace) {
  constexpr std::size_t long_chunk = 140'000;
  ByteVector repeated = copy_of(trace);
  while (repeated.size() < long_chunk + 64) append(repeated, trace.subspan(header_size));
  const auto cut_in_chunks = [&](std::size_t chunk_size) {
    TestMemory memory;
    Cutter cutter(memory, {});
    ScanLog log;
    must(cutter.add({{long_chunk + 32}}));
    for (std::size_t at = 0; at < repeated.size(); at += chunk_size) {
      const Bytes chunk = Bytes(repeated).subspan(at, std::min(chunk_size, repeated.size() - at));
      if (!cutter.feed(chunk, at + chunk.size() == repeated.size(), log)) return ByteVector{};
    }
    return log.cuts[0];
  };
  ensure(cut_in_chunks(long_chunk) == cut_in_chunks(long_chunk / 4));
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  TestMemory memory;
  ScanLog whole;
  const bool is_trace = Scanner(memory, {}).feed(input, true, whole).has_value();
  ensure(end_of_context(input).value_or(ByteOffset{}).value <= input.size());
  if (is_trace && input.size() > 2 * header_size && detect_header(input)->generation == Generation::gfx9 &&
      random.one_in(32)) {
    check_long_chunk(input);
  }

  Selection selection{static_cast<Selection::Unit>(random.below(3))};
  const std::uint64_t span = selection.unit == Selection::Unit::bytes        ? input.size() + 2
                             : selection.unit == Selection::Unit::dispatches ? whole.dispatches.size() + 1
                                                                             : 4 * input.size() + 1;
  selection.begin = random.one_in(64) ? ~random.below(16) : random.below(span);
  if (!random.one_in(4)) selection.end = wrapping_add(selection.begin, random.between(0, 1 + span / 2));
  Locator locator(memory, selection, {});
  if (!feed_in_chunks(input, 500, random, [&](Bytes chunk, bool last) { return locator.feed(chunk, last); })) return;
  ensure(locator.done());
  const std::optional<ByteRange> range = locator.range();
  if (is_trace && selection.unit == Selection::Unit::dispatches) {
    ensure(range.has_value() ==
           (selection.begin < whole.dispatches.size() && selection.end.value_or(0) <= whole.dispatches.size()));
    ensure(!range || range->begin == whole.dispatches[selection.begin].offset.byte());
  }
  if (!range) return;

  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.add(*range));
  if (random.one_in(2)) must(cutter.add({{random.below(input.size() + 1) / 2}}));
  const Result<> result =
      feed_in_chunks(input, 100, random, [&](Bytes chunk, bool last) { return cutter.feed(chunk, last, log); });
  if (!is_trace) return;
  ensure(result.has_value() ==
         (range->begin.value < input.size() && range->end.value_or(range->begin).value <= input.size()));
  if (!result) return;
  ensure(log.cuts[0] == cut(input, *range) && is_faithful_cut(input, *range, log.cuts[0]));
  ensure(log.cuts[0] == cut_after_following(input, *range, 1 + random.below(500)));
  ensure(log.cuts[0] == cut_after_resuming(input, *range));
  check_context(input, log.cuts[0]);
}
