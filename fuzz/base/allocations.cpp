// Whichever allocation fails while a trace is scanned, cut, decoded or profiled, that is the error, and nothing leaks.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/chunks.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

Result<> locate_and_cut(Memory& memory, Bytes trace, Random random) {
  Locator locator(memory, {Selection::Unit::dispatches, random.below(2)}, {});
  TRY(feed_in_chunks(trace, 200, random, [&](Bytes chunk, bool last) { return locator.feed(chunk, last); }));
  ScanLog log;
  Cutter cutter(memory, {});
  TRY(cutter.add(locator.range().value_or(ByteRange{})));
  TRY(cutter.add({{random.below(trace.size())}}));
  return feed_in_chunks(trace, 200, random, [&](Bytes chunk, bool last) { return cutter.feed(chunk, last, log); });
}

}  // namespace

WAVESCAN_FUZZ(input) {
  if (!detect_header(input)) return;
  Random random = choices_for(input);
  RandomCode code(random.below(4));
  const std::uint64_t job = random.below(4);
  const auto work = [&](Memory& memory) {
    if (job == 0) return locate_and_cut(memory, input, random);
    if (job == 1) return profile_of(memory, input, &code, false).result;
    return decode(input, {.source = &code, .memory = &memory}).result;
  };

  // The last allocations are those that the input's own tokens ask for. Half of the runs take any other.
  const std::size_t count = fail_allocation(SIZE_MAX, work).allocations;
  Random dice = random;
  for (std::size_t doomed = count - std::min<std::size_t>(count, 12); doomed < count; ++doomed) {
    const Result<> result = fail_allocation(doomed % 2 == 0 ? dice.below(count) : doomed, work).result;
    ensure(!result && result.error().cause == Cause::allocation_failed);
  }
}
