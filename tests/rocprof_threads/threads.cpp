// Many threads on one handle. `make test-threads` runs these under ThreadSanitizer.
#include <doctest/doctest.h>

#include <atomic>
#include <latch>
#include <numeric>
#include <thread>

#include "ffi/c/rocprof/chunks/chunked_stream.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/rocprof/client.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;
using namespace std::chrono_literals;

namespace {

void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::latch all_there(static_cast<std::ptrdiff_t>(count));
  std::vector<std::jthread> threads;
  for (std::size_t number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      all_there.arrive_and_wait();
      work(number);
    });
  }
}

struct ChunkOutcome {
  Status status{};
  std::vector<Batch> batches;
  std::expected<ByteVector, Status> cut;
  bool operator==(const ChunkOutcome&) const = default;
};

ChunkOutcome scan_and_cut(const OwnedHandle& handle, std::size_t index, Bytes chunk) {
  Client client;
  const Status scanned = handle.scan(index, chunk, client);
  return {scanned, client.batches, handle.cut(index, chunk, chunk.size() / 2, chunk.size())};
}

}  // namespace

TEST_CASE("six threads that scan shuffled chunks on one handle get the records and cuts of one thread") {
  constexpr std::size_t threads = 6;
  Random random(1);
  for (const Generation generation : all_generations) {
    CAPTURE(name(generation));
    const Capture capture = synthetic_capture(generation, 5, {.dispatches = 150, .instructions = 300});
    std::vector<std::size_t> ends;
    for (std::size_t end = 32; end < capture.bytes.size(); end += random.between(16, 9000)) ends.push_back(end);
    const std::vector<ByteVector> chunks = split_as_profiler(capture.bytes, ends);
    REQUIRE(chunks.size() > 3 * threads);

    std::vector<ChunkOutcome> expected;
    std::size_t records = 0;
    const OwnedHandle alone;
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      expected.push_back(scan_and_cut(alone, index, chunks[index]));
      REQUIRE(expected.back().status == status::success);
      records += expected.back().batches.size();
    }
    CHECK(records > 290);

    for (int round = 0; round < 4; ++round) {
      // As with a profiler's six buffers, a chunk can overtake five others; more would leave them no thread.
      std::vector<std::size_t> order(chunks.size());
      std::iota(order.begin(), order.end(), 0);
      for (std::size_t at = 0; at < order.size(); ++at)
        std::swap(order[at], order[at - random.below(at % threads + 1)]);
      std::vector<ChunkOutcome> outcomes(chunks.size());
      std::atomic<std::size_t> next = 0;
      const OwnedHandle shared;
      on_threads(threads, [&](std::size_t /*number*/) {
        for (std::size_t at = next++; at < order.size(); at = next++) {
          outcomes[order[at]] = scan_and_cut(shared, order[at], chunks[order[at]]);
        }
      });
      CHECK(outcomes == expected);
    }
  }
}

TEST_CASE("eight threads that parse at once, on one handle or on none, get the records of one thread") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    const KernelRun run = run_kernel(generation, 2, {.most_turns = 40});
    TestMemory memory;
    Listing listing = listing_of(memory, run.listing);
    Client expected{{run.trace}, &listing};
    REQUIRE(expected.parse_data() == status::success);

    const auto disassemble = [](char* text, std::uint64_t* memory_size, std::uint64_t* size, AbiPc pc, void* shared) {
      Client own{.listing = static_cast<const Listing*>(shared)};
      return Client::disassemble(text, memory_size, size, pc, &own);
    };
    const OwnedHandle handle;
    std::atomic<int> right = 0;
    on_threads(8, [&](std::size_t /*number*/) {
      for (int round = 0; round < 5; ++round) {
        const OwnedHandle passing;
        rocprof_trace_decoder_set_isa_callback(handle.value, disassemble, &listing);
        rocprof_trace_decoder_set_record_filter(handle.value, nullptr);
        Client with;
        Client without{{run.trace}, &listing};
        if (handle.parse(run.trace, with) == status::success && with.batches == expected.batches) ++right;
        if (without.parse_data() == status::success && without.batches == expected.batches) ++right;
      }
    });
    CHECK(right == 8 * 5 * 2);
  }
}

TEST_CASE("callbacks may block until the earlier chunks are done, as rocprofv3's do") {
  const Capture capture = synthetic_capture(Generation::gfx12, 1);
  std::vector<std::size_t> ends;
  for (std::size_t index = 1; index < 6; ++index) ends.push_back(capture.dispatches[index].offset.byte().value);
  const std::vector<ByteVector> chunks = split_as_profiler(capture.bytes, ends);
  const OwnedHandle handle;
  std::latch all_in_a_callback(6);
  std::atomic<int> right = 0;
  on_threads(6, [&](std::size_t index) {
    Client client;
    client.then = [&] {
      if (client.batches.size() == 1) all_in_a_callback.arrive_and_wait();
      return status::success;
    };
    if (handle.scan(index, chunks[index], client) == status::success && client.batches.size() == 2) ++right;
  });
  CHECK(right == 6);
}

TEST_CASE("destroying a handle, or a bad chunk 0, gives the scans that wait its status") {
  const ByteVector zeros(8192);
  for (const Status expected : {status::invalid_argument, status::invalid_shader_data}) {
    const OwnedHandle handle;
    std::atomic<int> woken = 0;
    on_threads(4, [&](std::size_t index) {
      if (index != 0) {
        if (handle.scan(index, zeros) == expected) ++woken;
        return;
      }
      std::this_thread::sleep_for(20ms);
      expected == status::invalid_argument ? rocprof_trace_decoder_destroy_handle(handle.value) : handle.scan(0, zeros);
    });
    CHECK(woken == 3);
  }
}

TEST_CASE("a scan that is woken does not wait for its patience to run out") {
  for (const bool closes : {true, false}) {
    host::ChunkedStream stream({.snapshots = {.patience = 24h}});
    IdleScanListener idle;
    const std::jthread waker([&] {
      std::this_thread::sleep_for(20ms);
      closes ? stream.close() : ensure(!stream.scan(0, ByteVector(64), idle));
    });
    CHECK_FALSE(stream.scan(1, {}, idle).has_value());
  }
}

TEST_CASE("a chunk gives up only while nobody is at work on the one before, and can be scanned again") {
  const ByteVector trace = synthetic_capture(Generation::gfx12, 1).bytes;
  IdleScanListener idle;
  host::ChunkedStream stream({.snapshots = {.patience = 5ms}});
  CHECK(stream.scan(1, {}, idle).error().cause == Cause::earlier_chunk_missing);
  must(stream.scan(0, trace, idle));
  CHECK(status_of(stream.scan(2, {}, idle).error()) == status::out_of_resources);
  must(stream.scan(1, {}, idle));
  must(stream.scan(2, {}, idle));

  host::SnapshotStore store({.patience = 1ms});
  host::SnapshotStore::Turn slow(store, 0);
  const auto snapshot = std::make_shared<const host::Snapshot>();
  const std::jthread worker([&] {
    std::this_thread::sleep_for(30ms);
    slow.begin_stream(plain_header(Generation::gfx12));
    slow.publish(snapshot);
  });
  CHECK(host::SnapshotStore::Turn(store, 1).await_snapshot() == snapshot);
}

TEST_CASE("a scan that outlasts its stream leaves the next stream alone") {
  host::SnapshotStore store({});
  host::SnapshotStore::Turn earlier(store, 0);
  host::SnapshotStore::Turn later(store, 0);
  earlier.begin_stream(plain_header(Generation::gfx9));
  later.begin_stream(plain_header(Generation::gfx12));
  earlier.publish(std::make_shared<const host::Snapshot>());
  CHECK_FALSE(store.find(1).has_value());
  later.publish(std::make_shared<const host::Snapshot>());
  CHECK(store.find(1).has_value());
}
