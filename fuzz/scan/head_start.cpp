// Finding a chunk's matches ahead of its turn, from a guessed start, changes nothing in what the scan says.
#include "core/scan/head_start.hpp"

#include "fuzz/support/input.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const Result<Header> header = detect_header(input);
  if (!header || input.size() == header_size) return;
  Random random = choices_for(input);
  // Short chunks get no head start, and only long ones have the middle of gfx9's clock skipped.
  const std::size_t size = random.one_in(256) ? 600'000 : random.between(2100, 9000);
  ByteVector trace = copy_of(input);
  while (trace.size() < size) append(trace, input.subspan(header_size));
  trace.shrink_to_fit();

  ScanOptions options{.times = static_cast<ScanTimes>(random.below(3)),
                      .interest = static_cast<Interest>(random.below(2)),
                      .backend = random.pick(all_backends)};
  if (random.one_in(4)) options.trace.extension_reading = ExtensionReading::alloc_bit;
  const bool last = random.one_in(2);
  const Bytes first = Bytes(trace).first(random.between(header_size, 64));
  const Bytes rest = Bytes(trace).subspan(first.size());

  TestMemory memory;
  Scanner plain(memory, options);
  Scanner ahead(memory, options);
  ScanLog expected;
  ScanLog found;
  if (!plain.feed(first, false, expected)) return;
  must(ahead.feed(first, false, found));
  HeadStart head_start(memory, options);
  must(head_start.run(header->generation, rest, random.one_in(4) ? random.below(100) : rest.size(),
                      [] { return true; }));

  const Result<> result = plain.feed(rest, last, expected);
  ensure(head_start.finish(ahead, rest, last, found) == result && found.same_records(expected));
  if (!result) return;
  const TokenReader& ours = ahead.progress.reader;
  const TokenReader& theirs = plain.progress.reader;
  ensure(ahead.position() == plain.position() && ahead.progress.has_data == plain.progress.has_data);
  if (options.times == ScanTimes::exact) ensure(ours.time() == theirs.time());
  if (options.times != ScanTimes::none && header->generation == Generation::gfx9)
    ensure(ours.clock.anchor(ours.cursor.elapsed) == theirs.clock.anchor(theirs.cursor.elapsed));
}
