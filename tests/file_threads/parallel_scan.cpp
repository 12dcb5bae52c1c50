// One file scanned on several threads. `make test-threads` runs these under ThreadSanitizer.
#include <doctest/doctest.h>

#include <fstream>
#include <thread>

#include "host/capture/scan_file.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/parallel.hpp"
#include "tests/host/scratch_folder.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr std::size_t chunk_size = host::Input::chunk_size;

std::string saved(const ScratchFolder& folder, const ByteVector& trace) {
  const std::string path = folder.path + "/trace.att";
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(trace.data()), std::ssize(trace));
  return path;
}

/// Dispatches, each followed by some 100 KB of instructions.
ByteVector long_trace(Generation generation, std::size_t size) {
  Random random(5);
  TraceBuilder filler(generation);
  filler.run_instructions(30'000, 0, random);
  ByteVector trace = synthetic_capture(generation, 4).bytes;
  ByteVector again = copy_of(Bytes(trace).subspan(8));
  append(again, Bytes(filler.bytes()).subspan(8));
  while (trace.size() < size) append(trace, again);
  trace.resize(size);
  return trace;
}

void check_as_on_one_thread(const ByteVector& trace) {
  TestMemory memory;
  Scanner whole(memory, {});
  ScanLog expected;
  must(whole.feed(trace, true, expected));
  REQUIRE(expected.dispatches.size() > 20);

  const ScratchFolder folder;
  host::Input input(host::open_source(saved(folder, trace)));
  ScanLog log;
  const std::thread::id caller = std::this_thread::get_id();
  const host::ScanSummary summary = host::scan_file(input, {},
                                                    {[&](const Dispatch& dispatch) {
                                                       ensure(std::this_thread::get_id() == caller);
                                                       log.dispatches.push_back(dispatch);
                                                     },
                                                     [&](const Event& event) { log.events.push_back(event); }},
                                                    3);
  CHECK(log.dispatches == expected.dispatches);
  CHECK(log.events == expected.events);
  CHECK(summary.size == trace.size());
  CHECK(summary.duration == whole.progress.reader.time());
  CHECK(summary.leftover_bits == whole.leftover_bits());
}

}  // namespace

TEST_CASE("a file scanned on several threads gives the records and times of one scan") {
  using enum Generation;
  std::size_t excess = 0;
  for (const Generation generation : all_generations) {
    CAPTURE(name(generation));
    check_as_on_one_thread(long_trace(generation, 12 * chunk_size + excess));
    excess = 40 * excess + 1;
  }
}

TEST_CASE("that holds where a chunk ends between a reset and its answer, or has too many matches to keep") {
  Random random(6);
  TraceBuilder trace(Generation::gfx9);
  const auto run_until = [&](std::size_t end) {
    while (trace.tokens.bytes().size() < end) trace.run_instructions(10, 0, random);
  };
  for (std::uint64_t chunk = 1; chunk <= 8; ++chunk) {
    run_until(chunk * chunk_size - 3000);
    trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
    // One answer is more than a whole chunk away.
    if (chunk == 3) ++chunk;
    for (const std::size_t end : {chunk * chunk_size - 1000, chunk * chunk_size + 100, chunk * chunk_size + 3000}) {
      run_until(end);
      trace.dispatch({}, {.entry = 0x4000});
    }
    trace.put(Kind::timestamp, {{Field::value, chunk << 32U}});
    for (int count = 0; chunk == 6 && count < 80'000; ++count) trace.put(Kind::reg_cs, {});
  }
  check_as_on_one_thread(trace.bytes());
}

TEST_CASE("a file that shrinks meanwhile gives what was read before, and an error at its new end") {
  const ScratchFolder folder;
  const ByteVector trace = long_trace(Generation::gfx12, 12 * chunk_size);
  const std::string path = saved(folder, trace);
  host::Input input(host::open_source(path));
  std::filesystem::resize_file(path, 5 * chunk_size + 7);
  std::vector<Dispatch> dispatches;
  CHECK_THROWS_WITH_AS(host::scan_file(input, {}, {[&](const Dispatch& one) { dispatches.push_back(one); }}, 3),
                       doctest::Contains("byte 2621447: the file shrank"), host::Failure);
  CHECK(dispatches == scan(Bytes(trace).first(5 * chunk_size)).dispatches);
}

TEST_CASE("preparing stays within its lead, and ends when consuming fails") {
  constexpr std::size_t lead = 4;
  std::vector<std::size_t> ring(lead);
  std::size_t consumed = 0;
  const auto consume = [&](std::size_t index) {
    ensure(index == consumed++ && ring[index % lead] == index);
    if (index == 900) throw std::runtime_error("enough");
  };
  CHECK_THROWS_WITH(host::for_each_prepared(
                        1000, 5, lead, [&](std::size_t index) { ring[index % lead] = index; }, consume),
                    "enough");
  CHECK(consumed == 901);
}
