// The scan's speed: each backend beside the scalar walk and a plain read of memory, on the same input in the same run.
// Usage: bench_scan [--benchmark_filter=REGEX], which is matched against names such as "gfx12 dense".
#include <benchmark/benchmark.h>
#include <rocprof_trace_decoder/rocprof_trace_decoder.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>

#include "bench/scan_inputs.hpp"
#include "bench/timing.hpp"
#include "core/scan/scanner.hpp"
#include "tests/support/synthetic_writers.hpp"

namespace wavescan::bench {
namespace {

using namespace support;
using enum Generation;

constexpr std::size_t input_size = std::size_t{64} << 20U;

struct Case {
  Generation generation;
  Mix mix;
  const char* mix_name;
  bool times;

  [[nodiscard]] bool is_hostile() const { return mix >= Mix::zeros; }
  [[nodiscard]] std::string title() const {
    return std::string(name(generation)) + " " + mix_name + (times ? ", times" : "");
  }
};

std::vector<Case> all_cases() {
  std::vector<Case> cases{
      {gfx9, Mix::dense, "dense", false},         {gfx9, Mix::dense, "dense", true},
      {gfx9, Mix::occupancy, "occupancy", false}, {gfx9, Mix::dispatch, "dispatch", false},
      {gfx11, Mix::dense, "dense", false},        {gfx11, Mix::occupancy, "occupancy", false},
      {gfx11, Mix::dispatch, "dispatch", false},  {gfx12, Mix::dense, "dense", false},
      {gfx12, Mix::dense, "dense", true},         {gfx12, Mix::occupancy, "occupancy", false},
      {gfx12, Mix::dispatch, "dispatch", false},  {gfx12, Mix::extensions, "extensions", false},
      {gfx1250, Mix::dense, "dense", false},
  };
  for (const Generation generation : {gfx9, gfx12, gfx1250}) {
    for (const auto& [mix, mix_name] : {std::pair{Mix::zeros, "zeros"},
                                        {Mix::out_of_step, "out of step"},
                                        {Mix::registers, "registers"},
                                        {Mix::shortest_matches, "shortest matches"},
                                        {Mix::random_bytes, "random"}}) {
      cases.push_back({generation, mix, mix_name, false});
      cases.push_back({generation, mix, mix_name, true});
    }
  }
  return cases;
}

/// A vector wider than the CPU's would live on the stack, and make the read four times slower.
template <class Vector>
[[gnu::always_inline]] inline std::uint64_t read_lines(const std::byte* data, std::size_t size, int way) {
  constexpr std::size_t line = 64;
  Vector seen{};
  for (std::size_t at = 0; at + line <= size; at += line) {
    if (way == 1) __builtin_prefetch(data + std::min(at + 4096, size - 1));
    if (way == 2) __builtin_prefetch(data + std::min(at + 8192, size - 1), 0, 2);
    for (std::size_t part = 0; part < line; part += sizeof(Vector)) {
      Vector loaded;
      std::memcpy(&loaded, data + at + part, sizeof(Vector));
      seen ^= loaded;
    }
  }
  std::uint64_t all = 0;
  for (std::size_t lane = 0; lane < sizeof(Vector) / 8; ++lane) all ^= seen[lane];
  return all;
}

using Vector128 = std::uint64_t __attribute__((vector_size(16)));
using Vector256 = std::uint64_t __attribute__((vector_size(32)));
using Vector512 = std::uint64_t __attribute__((vector_size(64)));

#ifdef __x86_64__
[[gnu::target("avx2")]] std::uint64_t read_with_avx2(const std::byte* data, std::size_t size, int way) {
  return read_lines<Vector256>(data, size, way);
}
[[gnu::target("avx512f")]] std::uint64_t read_with_avx512(const std::byte* data, std::size_t size, int way) {
  return read_lines<Vector512>(data, size, way);
}
#endif

/// As fast as one core can touch every byte: the widest loads that the CPU has, and one of three ways to prefetch.
std::uint64_t plain_read(const std::byte* data, std::size_t size, int way) {
#ifdef __x86_64__
  if (can_run(ScanBackend::avx512)) return read_with_avx512(data, size, way);
  if (can_run(ScanBackend::avx2)) return read_with_avx2(data, size, way);
#endif
  return read_lines<Vector128>(data, size, way);
}

/// Returns the number of matches.
std::size_t find_matches(Bytes input, const Case& test, ScanBackend backend) {
  TestMemory memory;
  std::size_t count = 0;
  const auto sink = [&](gsl::span<const Match> matches) {
    benchmark::DoNotOptimize(matches.data());
    count += matches.size();
    return true;
  };
  Cursor cursor{plain_header(test.generation).first_token()};
  must(MatchFinder(memory, backend)
           .find(scan_plan(test.generation, Interest::state, test.times), ExtensionReading::trailing_bytes,
                 {.bytes = input, .last = true}, cursor, Scanner::no_stop, sink));
  return count;
}

void scan_with_state(Bytes input, const Case& test) {
  TestMemory memory;
  IdleScanListener listener;
  must(Scanner(memory, {.times = test.times ? ScanTimes::exact : ScanTimes::none}).feed(input, true, listener));
}

/// As a profiler does it. That includes the state, the records, and on gfx9 the clock that cuts need.
void scan_with_drop_in(Bytes input) {
  constexpr auto success = ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS;
  const auto receive = [](rocprofiler_thread_trace_decoder_record_type_t, void*, std::uint64_t, void*) {
    return success;
  };
  rocprof_trace_decoder_handle_t handle{};
  ensure(rocprof_trace_decoder_create_handle(&handle) == success);
  ensure(rocprof_trace_decoder_quick_scan(handle, 0, input.data(), input.size(), receive, nullptr) == success);
  rocprof_trace_decoder_destroy_handle(handle);
}

struct Contender {
  std::function<void()> pass;
  int passes = 0;
  double speed = 0;  ///< The best, in GB/s.
};

/// They take turns, so that a change in the machine's mood falls on all of them.
void race(std::vector<Contender>& contenders, std::size_t size) {
  for (int round = 0; round < 25; ++round) {
    for (Contender& contender : contenders) {
      if (round >= contender.passes) continue;
      const double start = thread_seconds();
      contender.pass();
      contender.speed = std::max(contender.speed, 1e-9 * static_cast<double>(size) / (thread_seconds() - start));
    }
  }
}

void measure(const Case& test) {
  const ByteVector input = build_input(test.generation, test.mix, input_size);
  const int passes = test.is_hostile() ? 3 : 25;
  const std::size_t matches = find_matches(input, test, best_backend());
  int way = 0;
  const auto read = [&] { benchmark::DoNotOptimize(plain_read(input.data(), input.size(), way++ % 3)); };
  std::vector<Contender> contenders{{read, passes}};
  for (const ScanBackend backend : all_backends) {
    if (!can_run(backend)) continue;
    const bool is_compared = backend == ScanBackend::scalar || backend == best_backend();
    const auto find = [&, backend] { ensure(find_matches(input, test, backend) == matches); };
    contenders.push_back({find, test.is_hostile() && !is_compared ? 1 : passes});
  }
  contenders.push_back({[&] { scan_with_state(input, test); }, test.is_hostile() ? 0 : passes});
  contenders.push_back({[&] { scan_with_drop_in(input); }, test.is_hostile() || test.times ? 0 : passes});
  // The cases with times are held against the walk without, but for the hostile ones.
  const auto walk_without_times = [&] { find_matches(input, {test.generation}, ScanBackend::scalar); };
  contenders.push_back({walk_without_times, test.times && !test.is_hostile() ? passes : 0});
  race(contenders, input.size());
  const double scalar = std::max(contenders[1].speed, contenders.back().speed);
  contenders.pop_back();

  std::printf("%-28s %9zu", test.title().c_str(), matches > 1 ? input.size() / matches : 0);
  for (const Contender& contender : contenders)
    contender.passes != 0 ? std::printf(" %7.2f", contender.speed) : std::printf(" %7s", "-");
  const double best = contenders[contenders.size() - 3].speed;
  const double with_state = contenders[contenders.size() - 2].speed;
  std::printf("  %.2fx", best / scalar);
  if (test.mix == Mix::dense) {
    std::printf("  %.0f%% of the read  %.0f%% kept with state", 100 * best / contenders[0].speed,
                100 * with_state / best);
  }
  std::printf("\n");
  std::fflush(stdout);
}

/// The table above is the report.
struct NoReport final : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    std::printf(
        "Scan of 64 MiB on one core, in GB/s of thread CPU time, best of up to 25 passes. %s\n%-28s %9s %7s",
        uses_real_traces() ? "Runs of tokens from hardware traces." : "SYNTHETIC input: no hardware traces here.",
        "input", "bytes/match", "read");
    for (const ScanBackend backend : all_backends) {
      if (can_run(backend)) std::printf(" %7s", name(backend).data());
    }
    std::printf(" %7s %7s  %s against the scalar walk\n", "+state", "drop-in", name(best_backend()).data());
    return true;
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace
}  // namespace wavescan::bench

int main(int argc, char** argv) {
  using namespace wavescan::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const Case& test : all_cases()) {
    benchmark::RegisterBenchmark(test.title().c_str(), [test](benchmark::State& state) {
      while (state.KeepRunning()) measure(test);
    })->Iterations(1);
  }
  NoReport reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
