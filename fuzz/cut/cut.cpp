// Locate, cut, and scan again: a cut has the selected tokens, dispatches and events, however the input is chunked.
#include "fuzz/support/input.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  TestMemory memory;
  ScanLog whole;
  const bool is_trace = Scanner(memory, {}).feed(input, true, whole).has_value();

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
  ensure(!result || (log.cuts[0] == cut(input, *range) && is_faithful_cut(input, *range, log.cuts[0])));
}
