// The profile of any trace shares out its waves' cycles, and agrees with the definitions in all but exposure, which a
// damaged clock can only raise. Its study agrees with its profile, and so do the scalar rules.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/studied.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const Result<Header> header = detect_header(input);
  const std::uint64_t seed = random.next();
  const auto trace = as_trace(input, header ? header->generation : Generation::gfx9);
  TestMemory memory;
  RandomCode code(seed);
  const Profiled found = profile_of(memory, trace, &code);
  RandomCode same_code(seed);
  const Profiled scalar = profile_of(memory, trace, &same_code, false, 0, ScanBackend::scalar);
  ensure(found.rows == scalar.rows && found.kinds == scalar.kinds && found.is_exact == scalar.is_exact);
  if (found.result) ensure(check_study(memory, trace, &same_code, found.rows).has_value());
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
