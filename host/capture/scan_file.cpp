#include "host/capture/scan_file.hpp"

#include <deque>

#include "core/base/heap.hpp"
#include "core/scan/head_start.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/parallel.hpp"

namespace wavescan::host {
namespace {

struct Summariser final : ScanListener {
  Summariser(Memory& memory, const Scanner& source, const ScanCallbacks& targets)
      : scanner(source), callbacks(targets), extents(memory) {}

  auto extent_sink() {
    return [this](const DispatchExtent& extent) { return bridge.guard([&] { callbacks.on_extent(extent); }); };
  }

  Result<> on_dispatch(const Dispatch& dispatch) override {
    summary.add(dispatch);
    if (callbacks.on_extent) TRY(extents.on_dispatch(dispatch, extent_sink()));
    return callbacks.on_dispatch ? bridge.guard([&] { callbacks.on_dispatch(dispatch); }) : Result<>{};
  }

  Result<> on_event(const Event& event) override {
    if (event.kind == EventKind::packet_loss) TRY(add_fault(summary.faults.lost_packets, {event.offset, event.time}));
    summary.add(event);
    return callbacks.on_event ? bridge.guard([&] { callbacks.on_event(event); }) : Result<>{};
  }

  Result<> on_unknown_token(const Token& token) override {
    return add_fault(summary.faults.unknown_tokens, {token.offset, token.time});
  }

  Result<> add_fault(Incidents& incidents, StreamPlace place) {
    incidents.add(place);
    return callbacks.on_fault ? bridge.guard(callbacks.on_fault) : Result<>{};
  }

  Result<> on_wave_token(const Token& token) override {
    summary.add_wave_token(token);
    return callbacks.on_extent ? extents.on_wave_token(token, scanner.header(), extent_sink()) : Result<>{};
  }

  const Scanner& scanner;
  const ScanCallbacks& callbacks;
  ExtentTracker extents;
  ExceptionBridge bridge;
  ScanSummary summary;
};

/// A chunk between its reading and its turn.
struct ChunkAhead {
  explicit ChunkAhead(const ScanOptions& options) : head_start(memory, options) {}

  Memory memory{heap, default_memory_budget};
  HeadStart head_start;
  ReadBuffer buffer{Input::chunk_size};
  Bytes bytes;
};

/// All threads read chunks and find their matches, and this one joins them. The scanner has had the first chunk.
void scan_rest_in_parallel(const Input& input, std::size_t threads, Scanner& scanner, Summariser& listener) {
  constexpr std::size_t most_matches = Input::chunk_size / 8;  // Enough even if every token is a register write.
  const Generation generation = scanner.header().generation;
  const std::size_t count = (*input.source().size() - 1) / Input::chunk_size;
  std::deque<ChunkAhead> ring;
  while (ring.size() < 2 * threads) ring.emplace_back(scanner.options());
  for_each_prepared(
      count, threads, ring.size(),
      [&](std::size_t index) {
        ChunkAhead& chunk = ring[index % ring.size()];
        chunk.bytes = input.source().view_at((index + 1) * Input::chunk_size, Input::chunk_size, chunk.buffer.bytes());
        // If this runs out of memory, `finish` does all the work.
        static_cast<void>(chunk.head_start.run(generation, chunk.bytes, most_matches, [] { return true; }));
      },
      [&](std::size_t index) {
        ChunkAhead& chunk = ring[index % ring.size()];
        listener.bridge.check(chunk.head_start.finish(scanner, chunk.bytes, index + 1 == count, listener),
                              input.name());
        if (input.on_progress) input.on_progress(scanner.joiner.size().value);
      });
}

}  // namespace

void add_faults(const Faults& faults, const std::string& file, std::vector<Diagnostic>& diagnostics) {
  for (const auto& [code, incidents] :
       {std::pair(Code::packets_lost, &faults.lost_packets), std::pair(Code::unknown_tokens, &faults.unknown_tokens)}) {
    if (incidents->count != 0) diagnostics.push_back({code, file, incidents->first[0].offset.byte(), incidents->count});
  }
  if (faults.unknown_clock_gaps != 0) diagnostics.push_back({Code::time_unknown, file, {}, faults.unknown_clock_gaps});
  if (faults.ignored_code_objects != 0)
    diagnostics.push_back({Code::marker_ignored, file, {}, faults.ignored_code_objects});
}

Diagnostic no_dispatch_in(const std::string& file, bool has_data) {
  return {.code = Code::nothing_captured,
          .file = file,
          .detail = has_data ? "no dispatch in this trace; none was launched while it was being captured"
                             : "no data: nothing but zeros follows the header, so the GPU wrote no tokens"};
}

ScanSummary scan_file(Input& input, const ScanOptions& options, const ScanCallbacks& callbacks, std::size_t threads) {
  Memory memory(heap, default_memory_budget);
  Scanner scanner(memory, options);
  Summariser listener(memory, scanner, callbacks);
  const auto feed = [&](Bytes chunk, bool last) {
    listener.bridge.check(scanner.feed(chunk, last, listener), input.name());
  };
  // A thread is worth starting for a few chunks. With more than 16, memory would grow and speed would not.
  threads =
      std::min({thread_count(threads), input.source().size().value_or(0) / (4 * Input::chunk_size), std::size_t{16}});
  if (threads > 1) {
    feed(input.read().bytes.first(Input::chunk_size), false);
    scan_rest_in_parallel(input, threads, scanner, listener);
  } else {
    input.for_each_chunk(feed);
  }
  if (callbacks.on_extent) listener.bridge.check(listener.extents.finish(listener.extent_sink()), input.name());

  ScanSummary& summary = listener.summary;
  summary.header = scanner.header();
  summary.has_data = scanner.progress.has_data;
  summary.read_from(scanner);
  summary.packet_losses = summary.faults.lost_packets.count;
  summary.unknown_tokens = summary.faults.unknown_tokens.count;
  summary.faults.unknown_clock_gaps = summary.unknown_clock_gaps;
  summary.faults.ignored_code_objects = summary.ignored_code_objects;
  return summary;
}

}  // namespace wavescan::host
