// The scan's speed: each backend beside the scalar walk and a plain read of memory, on the same input in the same run.
// With --peer, the drop-in's scan beside that library's instead, on the same inputs and on any trace files.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

#include "bench/scan_inputs.hpp"
#include "bench/scan_library.hpp"
#include "bench/timing.hpp"
#include "core/scan/scanner.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/synthetic_writers.hpp"

namespace wavescan::bench {
namespace {

using namespace support;
using enum Generation;

constexpr std::size_t input_size = std::size_t{64} << 20U;
/// In bytes. A smaller input is gone over again and again, so that reading the clock costs nothing beside it.
constexpr std::size_t shortest_pass = std::size_t{4} << 20U;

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

struct Contender {
  std::function<void()> pass;
  int passes = 0;
  double speed = 0;  ///< The best, in GB/s.
};

/// They take turns, so that a change in the machine's mood falls on all of them.
void race(std::vector<Contender>& contenders, std::size_t size) {
  const std::size_t repeats = shortest_pass / size + 1;
  for (int round = 0; round < std::ranges::max(contenders, {}, &Contender::passes).passes; ++round) {
    for (Contender& contender : contenders) {
      if (round >= contender.passes) continue;
      const double start = thread_seconds();
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) contender.pass();
      const double seconds = thread_seconds() - start;
      contender.speed = std::max(contender.speed, 1e-9 * static_cast<double>(repeats * size) / seconds);
    }
  }
}

void measure(const Case& test, const ScanLibrary& drop_in) {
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
  contenders.push_back({[&] { drop_in.scan(input); }, test.is_hostile() || test.times ? 0 : passes});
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

void compare_backends(const ScanLibrary& drop_in, const std::string& only) {
  std::printf("%-28s %9s %7s", "input", "bytes/match", "read");
  for (const ScanBackend backend : all_backends) {
    if (can_run(backend)) std::printf(" %7s", name(backend).data());
  }
  std::printf(" %7s %7s  %s against the scalar walk\n", "+state", "drop-in", name(best_backend()).data());
  for (const Case& test : all_cases()) {
    if (test.title().contains(only)) measure(test, drop_in);
  }
}

/// Prints a row for each backend from AVX2 up, or else for the best. Returns whether the peer's records are ours.
bool race_libraries(const std::string& title, Bytes input, const ScanLibrary& drop_in, const ScanLibrary& peer) {
  const int passes = input.size() < shortest_pass ? 200 : 25;
  bool all_same = true;
  for (const ScanBackend backend : all_backends) {
    if (!can_run(backend) || backend < std::min(ScanBackend::avx2, best_backend())) continue;
    setenv("WAVESCAN_SIMD", name(backend).data(), 1);
    std::array<ByteVector, 2> records;
    drop_in.scan(input, &records[0]);
    peer.scan(input, &records[1]);
    const bool same = records[0] == records[1];
    int way = 0;
    std::vector<Contender> contenders{
        {[&] { benchmark::DoNotOptimize(plain_read(input.data(), input.size(), way++ % 3)); }, passes},
        {[&] { drop_in.scan(input); }, passes},
        {[&] { peer.scan(input); }, passes}};
    race(contenders, input.size());
    std::printf("%-48s %-7s %7.2f %7.2f %7.2f %6.2fx  %s\n", title.c_str(), name(backend).data(), contenders[0].speed,
                contenders[1].speed, contenders[2].speed, contenders[1].speed / contenders[2].speed,
                same ? "same" : "DIFFERENT");
    std::fflush(stdout);
    all_same = all_same && same;
  }
  return all_same;
}

bool compare_libraries(const ScanLibrary& drop_in, const ScanLibrary& peer, const std::string& only,
                       const std::vector<std::string>& files) {
  std::printf("%-48s %-7s %7s %7s %7s %7s  records\n", "input", "backend", "read", "drop-in", "peer", "ratio");
  bool same = true;
  for (const Case& test : all_cases()) {
    if (test.is_hostile() || test.times || !test.title().contains(only)) continue;
    same = race_libraries(test.title(), build_input(test.generation, test.mix, input_size), drop_in, peer) && same;
  }
  for (const std::string& file : files) {
    const std::string title = file.substr(saturating_subtract<std::size_t>(file.size(), 48));
    if (file.contains(only)) same = race_libraries(title, read_file(file), drop_in, peer) && same;
  }
  return same;
}

}  // namespace
}  // namespace wavescan::bench

int main(int argc, char** argv) {
  using namespace wavescan::bench;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<ScanLibrary> peer;
  std::string only;
  std::vector<std::string> files;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool has_value = i + 1 < arguments.size();
    if (arguments[i] == "--peer" && has_value) {
      peer.emplace(arguments[++i]);
    } else if (arguments[i] == "--only" && has_value) {
      only = arguments[++i];
    } else if (peer && !arguments[i].starts_with('-')) {
      files.push_back(arguments[i]);
    } else {
      std::fprintf(stderr, "usage: bench_scan [--only PART-OF-A-NAME] [--peer LIBRARY [TRACE...]]\n");
      return 2;
    }
  }

  const ScanLibrary drop_in(WAVESCAN_DROP_IN);
  std::printf("Scans on one core, in GB/s of thread CPU time, best of many passes. Made-up inputs have 64 MiB of %s.\n",
              uses_real_traces() ? "runs of tokens from hardware traces" : "SYNTHETIC tokens: no hardware traces here");
  if (peer) return compare_libraries(drop_in, *peer, only, files) ? 0 : 1;
  compare_backends(drop_in, only);
  return 0;
}
