#include "host/capture/cut_file.hpp"

#include <set>

#include "core/stitch/decoder.hpp"
#include "host/capture/scan_file.hpp"

namespace wavescan::host {
namespace {

struct IdleDecodeListener final : DecodeListener {};

struct RangeSink final : CutSink {
  explicit RangeSink(FunctionRef<void(std::size_t, Bytes)> target) : output(target) {}

  /// Decodes the cut as it is written, without its instructions.
  void follow_waves(Memory& memory, const TraceOptions& options, ScanBackend backend) {
    decoder = std::make_unique<Decoder>(memory, options, Wanted{}, idle, nullptr, backend);
  }

  Result<> write_context(std::size_t range, Bytes piece) override {
    open.insert(range);
    return pass_on(range, piece);
  }
  Result<> write(std::size_t range, Bytes piece) override {
    has_data = has_data || std::ranges::any_of(piece, [](std::byte byte) { return byte != std::byte{}; });
    return pass_on(range, piece);
  }
  Result<> pass_on(std::size_t range, Bytes piece) {
    if (decoder) TRY(decoder->feed(piece, false));
    return bridge.guard([&] { output(range, piece); });
  }
  Result<> close(std::size_t range) override {
    open.erase(range);
    return decoder ? decoder->feed({}, true) : Result<>{};
  }

  void feed(Cutter& cutter, Input& input) {
    while (!cutter.done()) {
      const Input::Chunk chunk = input.read();
      bridge.check(cutter.feed(chunk.bytes, chunk.last, *this), input.name());
    }
  }

  Result<> on_dispatch(const Dispatch& dispatch) override {
    if (!open.empty() && dispatches++ == 0) first_dispatch = dispatch.index;
    return {};
  }
  Result<> on_event(const Event& event) override {
    if (!open.empty() && event.kind == EventKind::packet_loss) faults.lost_packets.add({event.offset});
    return {};
  }
  Result<> on_unknown_token(const Token& token) override {
    if (!open.empty()) faults.unknown_tokens.add({token.offset});
    return {};
  }

  FunctionRef<void(std::size_t, Bytes)> output;
  ExceptionBridge bridge;
  IdleDecodeListener idle;
  std::unique_ptr<Decoder> decoder;
  std::uint64_t dispatches = 0;
  std::uint64_t first_dispatch = 0;
  Faults faults;
  bool has_data = false;       ///< Some byte after the context is not zero.
  std::set<std::size_t> open;  ///< The ranges whose context has been written, until their ends.
};

Failure nothing_located(const Folder& folder, const std::string& name, const Selection& selection,
                        const Scanner& scanner) {
  const std::uint64_t dispatches = scanner.state.latched.dispatch_count;
  const bool by_time = selection.unit == Selection::Unit::cycles;
  if (!scanner.progress.has_data || (!by_time && dispatches == 0)) {
    return {Failure::Kind::no_match, name + ": " + no_dispatch_in(name, scanner.progress.has_data).detail};
  }
  if (!by_time) return no_such_dispatch(folder, selection.begin, dispatches);
  const std::uint64_t reached = scanner.progress.reader.time().value;
  const std::string why =
      reached < selection.begin ? "the trace ends at cycle " + std::to_string(reached) : "they fall into an idle gap";
  return {Failure::Kind::no_match, name + ": no token at those times; " + why};
}

}  // namespace

TraceCut cut_range(Folder& folder, const TraceFile& trace, const Selection& selection, ByteSink write) {
  const TraceOptions options = folder.options_for(trace);
  Memory memory(heap, folder.options().memory_budget);
  Locator locator(memory, selection, options, folder.backend());
  Cutter cutter(memory, options, folder.backend());
  Input input = folder.open(trace);

  // The cutter keeps pace with the locator up to the chunk in which the range begins. It goes on from there once the
  // locator has found the end, so only that stretch is read twice.
  bool begun = false;
  while (!locator.done()) {
    const Input::Chunk chunk = input.read();
    check(locator.feed(chunk.bytes, chunk.last), trace.name);
    if (begun) continue;
    begun = locator.begin().has_value();
    begun ? input.mark() : check(cutter.follow(chunk.bytes, locator.scanner().position()), trace.name);
  }
  const std::optional<ByteRange> range = locator.range();
  if (!range) throw nothing_located(folder, trace.name, selection, locator.scanner());
  input.rewind();

  // A file's size is known, so a range past its end need not wait for the cutter to get there.
  const ByteOffset size{trace.source->size().value_or(max_stream_size.value)};
  if (trace.source->size() && (range->begin >= size || range->end.value_or(size) > size)) {
    check(detect_header(input.read().bytes), trace.name);
    throw Failure(Error{Cause::range_past_end, size}, trace.name);
  }
  // The locator has followed the waves of dispatches. Other ranges cut through waves on purpose, but for those that
  // reach the end of the trace.
  const bool by_dispatch = selection.unit == Selection::Unit::dispatches;
  const auto write_only = [&](std::size_t /*range*/, Bytes piece) { write(piece); };
  RangeSink sink(write_only);
  if (!by_dispatch && !range->end) sink.follow_waves(memory, options, folder.backend());
  check(cutter.add(*range), trace.name);
  sink.feed(cutter, input);
  if (!sink.has_data) {
    throw Failure(Failure::Kind::no_match,
                  located(trace.name, range->begin, "no data: no token but padding starts in this range; widen it"));
  }
  TraceCut cut{*range, sink.dispatches, sink.first_dispatch};
  add_faults(sink.faults, trace.name, cut.diagnostics);
  if (sink.decoder ? sink.decoder->verdict().waves_without_end != 0 : !range->end) {
    cut.diagnostics.push_back({Code::cut_unfinished, trace.name});
  }
  return cut;
}

void cut_extents(Folder& folder, const TraceFile& trace, gsl::span<const ByteRange> extents,
                 FunctionRef<void(std::size_t, Bytes)> write, std::vector<Diagnostic>& diagnostics) {
  if (extents.empty()) return;
  Memory memory(heap, folder.options().memory_budget);
  Cutter cutter(memory, folder.options_for(trace), folder.backend());
  for (const ByteRange& range : extents) {
    check(cutter.add(range), trace.name);
    if (!range.end) diagnostics.push_back({Code::cut_unfinished, trace.name});
  }
  Input input = folder.open(trace);
  RangeSink sink(write);
  sink.feed(cutter, input);
  add_faults(sink.faults, trace.name, diagnostics);
}

Selector selector_for_cut(Selector selector) {
  if (selector.is_all()) throw Failure(Failure::Kind::usage, "say what to cut: a range or a kernel");
  if (selector.kernel && !selector.nth) selector.nth = 0;
  return selector;
}

TraceCut cut_trace(Folder& folder, const Selector& selector, ByteSink write, Diagnostics& found) {
  const SelectedTrace selected = select_traces(folder, selector_for_cut(selector), found)[0];
  TraceCut cut = cut_range(folder, *selected.trace, *selected.range, write);
  found.add(cut.diagnostics);
  return cut;
}

}  // namespace wavescan::host
