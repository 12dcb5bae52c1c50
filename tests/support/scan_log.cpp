#include "tests/support/scan_log.hpp"

#include <algorithm>

namespace wavescan::support {
Result<> ScanLog::write(std::size_t range, Bytes piece) {
  ensure(std::ranges::find(closed, range) == closed.end());
  cuts.resize(std::max(cuts.size(), range + 1));
  append(cuts[range], piece);
  return {};
}

bool ScanLog::same_records(const ScanLog& other) const {
  return dispatches == other.dispatches && events == other.events && realtime == other.realtime &&
         counter_intervals == other.counter_intervals && unknown_tokens == other.unknown_tokens &&
         wave_tokens == other.wave_tokens;
}

ScanLog scan(Bytes trace, const ScanOptions& options) {
  TestMemory memory;
  ScanLog log;
  must(Scanner(memory, options).feed(trace, true, log));
  return log;
}

ByteVector cut(Bytes trace, const ByteRange& range, const TraceOptions& options) {
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, options);
  must(cutter.add(range));
  must(cutter.feed(trace, true, log));
  ensure(cutter.done() && log.closed.size() == 1);
  return log.cuts[0];
}

std::optional<ByteRange> locate(Bytes trace, const Selection& selection) {
  TestMemory memory;
  Locator locator(memory, selection, {});
  must(locator.feed(trace, true));
  ensure(locator.done());
  return locator.range();
}

}  // namespace wavescan::support
