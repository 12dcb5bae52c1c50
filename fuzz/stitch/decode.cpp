// The whole decoder: chunks and the choice of records change no record, and the verdict counts what was delivered.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/decode_properties.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const ByteVector trace = as_trace(input, fuzzed_generation());
  RandomCode code(random.below(4));
  TestMemory memory(random.one_in(16) ? random.below(400'000) : std::size_t{256} << 20U);
  DecodeSettings settings{.source = random.one_in(8) ? nullptr : &code};
  if (random.one_in(3)) settings.options.quirks = quirks_of_0_1_6;
  if (random.one_in(4)) settings.options.extension_reading = ExtensionReading::alloc_bit;
  const Decoded all = check_decoding(trace, settings, random);
  ensure(all.result || all.result.error().cause == Cause::version_changed);

  // Under a tight budget it may stop early, but the waves that it has delivered by then are the same.
  if (memory.available() >= all.peak_memory) return;
  settings.memory = &memory;
  const Decoded some = decode(trace, settings);
  ensure(some.result == all.result || some.result.error().cause == Cause::budget_exceeded);
  ensure(some.waves.size() <= all.waves.size() && std::equal(some.waves.begin(), some.waves.end(), all.waves.begin()));
}
