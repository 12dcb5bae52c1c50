#include "host/scan_file.hpp"

#include "core/base/heap.hpp"
#include "host/failure.hpp"
#include "host/text.hpp"

namespace wavescan::host {
namespace {

struct Summariser final : ScanListener {
  explicit Summariser(const ScanCallbacks& targets) : callbacks(targets) {}

  Result<> on_dispatch(const Dispatch& dispatch) override {
    summary.add(dispatch);
    return callbacks.on_dispatch ? bridge.guard([&] { callbacks.on_dispatch(dispatch); }) : Result<>{};
  }

  Result<> on_event(const Event& event) override {
    if (event.kind == EventKind::packet_loss) summary.faults.lost_packets.add(event.offset);
    summary.add(event);
    return callbacks.on_event ? bridge.guard([&] { callbacks.on_event(event); }) : Result<>{};
  }

  Result<> on_unknown_token(const Token& token) override {
    summary.faults.unknown_tokens.add(token.offset);
    return {};
  }

  Result<> on_wave_token(const Token& token) override {
    summary.add_wave_token(token);
    return {};
  }

  const ScanCallbacks& callbacks;
  ExceptionBridge bridge;
  ScanSummary summary;
};

}  // namespace

ScanSummary scan_file(Input& input, const ScanOptions& options, const ScanCallbacks& callbacks) {
  Memory memory(heap, default_memory_budget);
  Scanner scanner(memory, options);
  Summariser listener(callbacks);
  input.for_each_chunk(
      [&](Bytes chunk, bool last) { listener.bridge.check(scanner.feed(chunk, last, listener), input.name()); });

  ScanSummary& summary = listener.summary;
  summary.header = scanner.header();
  summary.size = scanner.joiner.size().value;
  summary.has_data = scanner.progress.has_data;
  summary.duration = scanner.progress.reader.time();
  summary.leftover_bits = scanner.leftover_bits();
  summary.realtime_khz = scanner.state.latched.markers.realtime_khz;
  summary.counter_interval = scanner.state.latched.markers.counter_interval;
  return std::move(summary);
}

std::string explain_no_dispatch(std::string_view name, bool has_data) {
  return printable(name) + (has_data ? ": no dispatch in this trace; none was launched while it was being captured"
                                     : ": no data: nothing but zeros follows the header, so the GPU wrote no tokens");
}

std::string explain_missing_dispatch(std::string_view name, std::string_view what, std::uint64_t first,
                                     std::uint64_t count) {
  return printable(name) + ": no dispatch " + std::to_string(std::max(first, count)) + "; the " + std::string(what) +
         " has " + counted(count, "dispatch", "dispatches") + ", numbered from 0 (see wavescan ls)";
}

}  // namespace wavescan::host
