// A scan in any chunks says what a scan of the whole says, and what reading every token says.
#include "tests/support/chunks.hpp"

#include "fuzz/support/input.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  ScanOptions options{.times = static_cast<ScanTimes>(random.below(3)),
                      .interest = static_cast<Interest>(random.below(2)),
                      .backend = random.pick(all_backends)};
  if (random.one_in(4)) options.trace.quirks = quirks_of_0_1_6;
  if (random.one_in(4)) options.trace.extension_reading = ExtensionReading::alloc_bit;
  if (random.one_in(4)) options.trace.limits = {.code_objects = random.below(4), .clock_lookahead = random.below(64)};
  if (random.one_in(8)) {
    options.trace.target = must(parse_target(
        random.pick(std::array{"gfx908", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"})));
  }

  ScanLog expected;
  const Result<> result = scan_by_reading(input, options, expected);
  ensure(result || (!result.error().message().empty() && result.error().offset.value <= input.size()));
  for (const Event& event : expected.events) ensure(name(event.kind) != "unknown");

  TestMemory memory;
  ScanLog whole;
  ensure(Scanner(memory, options).feed(input, true, whole) == result && whole.same_records(expected));
  ScanLog pieces;
  Scanner scanner(memory, options);
  const auto feed = [&](Bytes chunk, bool last) { return scanner.feed(chunk, last, pieces); };
  ensure(feed_in_chunks(input, random.one_in(2) ? 16 : 2000, random, feed) == result && pieces.same_records(expected));
}
