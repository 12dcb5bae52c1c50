// The profile of any trace shares out its waves' cycles, and agrees with the definitions in all but exposure, which a
// damaged clock can only raise.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/profiled.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const Result<Header> header = detect_header(input);
  RandomCode code(random.next());
  TestMemory memory;
  const Profiled found = profile_of(memory, as_trace(input, header ? header->generation : Generation::gfx9), &code);
  const auto expected = profile_slowly(found, 20'000);
  if (!found.result || !expected) return;
  ensure(found.rows.size() == expected->size());
  for (auto [key, totals] : found.rows) {
    ensure(found.kernels.at(key.entry).traced_waves != 0);
    ensure(totals.exposed <= totals.cycles && totals.exposed >= expected->at(key).exposed);
    totals.exposed = expected->at(key).exposed;
    ensure(totals == expected->at(key));
  }
}
