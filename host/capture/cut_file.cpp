#include "host/capture/cut_file.hpp"

#include <algorithm>

#include "core/base/heap.hpp"
#include "host/capture/no_dispatch.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

struct FileSink final : CutSink {
  explicit FileSink(Output& target) : output(target) {}

  Result<> write(std::size_t /*range*/, Bytes piece) override {
    has_data = has_data || (inside && std::ranges::any_of(piece, [](std::byte byte) { return byte != std::byte{}; }));
    inside = true;
    return bridge.guard([&] { output.write(piece); });
  }
  Result<> on_dispatch(const Dispatch& /*dispatch*/) override {
    if (inside) ++summary.dispatches;
    return {};
  }
  Result<> on_event(const Event& event) override {
    if (inside && event.kind == EventKind::packet_loss) summary.faults.lost_packets.add(event.offset);
    return {};
  }
  Result<> on_unknown_token(const Token& token) override {
    if (inside) summary.faults.unknown_tokens.add(token.offset);
    return {};
  }

  Output& output;
  ExceptionBridge bridge;
  CutSummary summary;
  bool has_data = false;  ///< Some byte after the context is not zero.
  bool inside = false;    ///< The context has been written, and the cutter stops at the end of the range.
};

std::string explain_no_match(std::string_view name, const Selection& selection, const Scanner& scanner) {
  const std::uint64_t dispatches = scanner.state.latched.dispatch_count;
  const bool by_time = selection.unit == Selection::Unit::cycles;
  if (!scanner.progress.has_data || (!by_time && dispatches == 0))
    return explain_no_dispatch(name, scanner.progress.has_data);
  if (!by_time) return explain_missing_dispatch(name, "trace", selection.begin, dispatches);
  const std::uint64_t reached = scanner.progress.reader.time().value;
  return printable(name) + ": no token at those times; " +
         (reached < selection.begin ? "the trace ends at cycle " + std::to_string(reached)
                                    : "they fall into an idle gap");
}

}  // namespace

CutSummary cut_file(Input& input, const Selection& selection, const TraceOptions& options, ScanBackend backend,
                    Output& output) {
  Memory memory(heap, default_memory_budget);
  Locator locator(memory, selection, options, backend);
  Cutter cutter(memory, options, backend);
  FileSink sink(output);

  // The cutter keeps pace with the locator up to the chunk in which the range begins. It goes on from there once the
  // locator has found the end, so only that stretch is read twice.
  bool begun = false;
  while (!locator.done()) {
    const Input::Chunk chunk = input.read();
    check(locator.feed(chunk.bytes, chunk.last), input.name());
    if (begun) continue;
    begun = locator.begin().has_value();
    begun ? input.mark() : check(cutter.follow(chunk.bytes, locator.scanner().position()), input.name());
  }
  const std::optional<ByteRange> range = locator.range();
  if (!range) throw Failure(Failure::Kind::no_match, explain_no_match(input.name(), selection, locator.scanner()));
  input.rewind();

  // A file's size is known, so a range past its end need not wait for the cutter to get there.
  const ByteOffset size{input.size().value_or(max_stream_size.value)};
  if (input.size() && (range->begin >= size || range->end.value_or(size) > size)) {
    check(detect_header(input.read().bytes), input.name());
    throw Failure(Error{Cause::range_past_end, size}, input.name());
  }
  check(cutter.add(*range), input.name());
  while (!cutter.done()) {
    const Input::Chunk chunk = input.read();
    sink.bridge.check(cutter.feed(chunk.bytes, chunk.last, sink), input.name());
  }
  if (!sink.has_data) {
    throw Failure(Failure::Kind::no_match,
                  located(input.name(), range->begin, "no data: no token but padding starts in this range; widen it"));
  }
  sink.summary.range = *range;
  if (selection.unit == Selection::Unit::dispatches && !range->end) {
    sink.summary.note =
        printable(input.name()) + ": the trace ends before all of these waves do, so the cut runs to its end";
  }
  return std::move(sink.summary);
}

}  // namespace wavescan::host
