// The decoder's vector path against its scalar one. Random bytes would never reach the first, so the input's tokens go
// into a stream that is mostly well-formed.
#include "fuzz/support/input.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/decode_properties.hpp"
#include "tests/support/steady_trace.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  const Result<Header> header = detect_header(input);
  const Generation generation = header ? header->generation : random.pick(all_generations);
  ByteVector trace = steady_trace(
      generation, {.steps = std::size_t{50} << random.below(7), .oddity = std::uint64_t{8} << random.below(9)}, random);
  const Bytes tokens = input.subspan(header ? header_size : 0);
  const auto at = static_cast<std::ptrdiff_t>(random.between(header_size, trace.size()) / 2 * 2);
  trace.insert(trace.begin() + at, tokens.data(), tokens.data() + tokens.size());
  trace.shrink_to_fit();  // So that ASan sees a read past the end.

  RandomCode code(random.below(4));
  DecodeSettings settings{.source = random.one_in(2) ? nullptr : &code};
  if (random.one_in(3)) settings.options.quirks = quirks_of_0_1_6;
  if (random.one_in(4)) settings.options.extension_reading = ExtensionReading::alloc_bit;
  if (random.one_in(4)) settings.wanted.piece_bytes = std::size_t{64} << random.below(8);
  settings.wanted.no_timeline = random.one_in(4);
  settings.wanted.instructions = !random.one_in(16);
  ScanBackend backend = random.pick(all_backends);
  if (backend == ScanBackend::scalar || !can_run(backend)) backend = best_backend();
  check_both_paths(trace, settings, backend, random);
}
