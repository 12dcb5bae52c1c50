// The vector path gives what the scalar rules give, on every backend.
#include <doctest/doctest.h>

#include <map>

#include "core/wave/gfx9_slot.hpp"
#include "tests/support/busy_trace.hpp"
#include "tests/support/decode_properties.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/steady_trace.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

std::vector<ScanBackend> vector_backends() {
  std::vector<ScanBackend> found;
  for (const ScanBackend backend : all_backends) {
    if (backend != ScanBackend::scalar && can_run(backend)) found.push_back(backend);
  }
  return found;
}

/// Of all instructions, though an `s_endpgm` and a barrier wait that was left out have no token to time.
struct FastShare {
  void add(const Decoded& decoded) {
    fast += decoded.vector_records;
    all += decoded.verdict.instructions_with_pc + decoded.verdict.instructions_without_pc;
  }
  [[nodiscard]] double share() const { return static_cast<double>(fast) / static_cast<double>(all); }

  std::uint64_t fast = 0;
  std::uint64_t all = 0;
};

}  // namespace

TEST_CASE("both paths give the same on streams that are mostly well-formed") {
  for (const Generation generation : all_generations) {
    for (const ScanBackend backend : vector_backends()) {
      CAPTURE(name(generation));
      CAPTURE(name(backend));
      FastShare counted;
      for (std::uint64_t seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        Random random(seed + 100 * std::to_underlying(backend));
        const ByteVector trace = steady_trace(generation, {.oddity = seed % 3 * 60}, random);
        RandomCode code(seed);
        DecodeSettings settings{.source = seed % 2 == 0 ? &code : nullptr};
        settings.wanted.no_timeline = seed % 4 == 1;
        settings.wanted.piece_bytes = seed % 5 == 4 ? 2000 : 0;
        counted.add(check_both_paths(trace, settings, backend, random));
      }
      CHECK(counted.share() > 0.3);
    }
  }
}

TEST_CASE("both paths give the same on streams in which everything happens") {
  for (const Generation generation : all_generations) {
    for (const ScanBackend backend : vector_backends()) {
      Random random(std::to_underlying(backend));
      CHECK(check_both_paths(busy_trace(generation, 3000, random), {}, backend, random).waves.size() > 2);
      CHECK(check_both_paths(random_trace(generation, 3000, random), {}, backend, random).result);
    }
  }
}

TEST_CASE("times stay exact over a gap near any power of two") {
  for (const Generation generation : all_generations) {
    for (const ScanBackend backend : vector_backends()) {
      TraceBuilder trace(generation);
      Random random(1);
      trace.dispatch({});
      trace.start_wave({});
      std::uint64_t gaps = 0;
      for (unsigned power = 4; power < 35; ++power) {
        for (const std::uint64_t gap : {(std::uint64_t{1} << power) - 4, std::uint64_t{1} << power}) {
          trace.run_instructions(40, 0, random);
          trace.wait(gap);
          gaps += gap;
        }
      }
      trace.end_wave({});
      const Decoded decoded = check_both_paths(trace.bytes(), {}, backend, random);
      CHECK(decoded.waves.at(0).wave.end_time.value - gaps < 100'000);
    }
  }
}

TEST_CASE("both paths give the same for a gfx9 message, however many records lie before its type") {
  constexpr std::uint64_t message = 15;
  for (const ScanBackend backend : vector_backends()) {
    for (const std::size_t later : {std::size_t{3}, furthest_edit - 1, furthest_edit, furthest_edit + 1}) {
      CAPTURE(later);
      WaveScript trace(Generation::gfx9);
      trace.start();
      const auto run = [&](std::size_t count, Category category) {
        for (std::size_t done = 0; done < count; ++done) {
          trace.wait(8);
          trace.run(category);
        }
      };
      run(20, Category::valu);
      trace.wait(8);
      trace.issued();
      run(later, Category::immediate);
      trace.inst(message);
      run(200, Category::valu);
      trace.end();
      Random random(1);
      const Decoded decoded = check_both_paths(trace.bytes(), {}, backend, random);
      CHECK(decoded.verdict.bounds_reached == (later >= furthest_edit ? 1 : 0));
    }
  }
}

TEST_CASE("both paths charge the same gfx9 stalls when the clock steps back") {
  constexpr std::uint64_t valu = 5;
  constexpr std::uint64_t message = 15;
  for (const ScanBackend backend : vector_backends()) {
    FastShare counted;
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      WaveScript trace(Generation::gfx9);
      trace.start();
      std::size_t pending = 0;
      for (std::uint64_t step = 1; step < 2000; ++step) {
        trace.wait(8);
        if (random.one_in(40)) {
          trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
          trace.put(Kind::timestamp, {{Field::value, 100'000 + 8 * step - 4 * random.below(40)}});
        } else if (pending == 2 || (pending == 1 && random.one_in(3))) {
          trace.inst(random.one_in(3) ? message : valu);
          --pending;
        } else if (random.one_in(4)) {
          trace.issued();
          ++pending;
        } else {
          random.one_in(3) ? trace.immediate() : trace.stalled();
        }
      }
      counted.add(check_both_paths(trace.bytes(), {}, backend, random));
    }
    CHECK(counted.share() > 0.1);
  }
}

TEST_CASE("both paths frame alike, wherever in a lane a token lies that no lane can measure") {
  for (const Generation generation : all_generations) {
    if (generation == Generation::gfx9) continue;
    for (const ScanBackend backend : vector_backends()) {
      for (const std::uint64_t spacing : {3U, 70U, 900U}) {
        Random random(spacing);
        TraceBuilder trace(generation);
        trace.dispatch({});
        trace.start_wave({});
        for (std::size_t done = 0; done < 6000; done += spacing) {
          trace.run_instructions(random.between(1, spacing), 0, random);
          trace.put_random(Kind::wave_start_ext, random);
          // Fillers alone, which pass more time than a mark can hold.
          for (std::uint64_t left = random.one_in(8) ? 40 : 0; left > 0; --left) trace.wait(random.between(4, 16));
        }
        CHECK(check_both_paths(trace.bytes(), {}, backend, random).verdict.waves_started > 3);
      }
    }
  }
}

TEST_SUITE("real") {
  TEST_CASE("every real trace gives the same on every backend, and vectors time 99% of the instructions") {
    const std::vector<RealTrace> traces = real_traces();
    std::map<std::string, FastShare> counted;
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      const ByteVector bytes = trace.bytes();
      const Decoded scalar = decode(bytes, {.source = &listing, .backend = ScanBackend::scalar});
      for (const ScanBackend backend : vector_backends()) {
        const Decoded vector = decode(bytes, {.source = &listing, .backend = backend});
        CHECK(static_cast<const Records&>(vector) == scalar);
        CHECK(vector.verdict == scalar.verdict);
        counted[std::string(name(vector.generation))].add(vector);
      }
    }
    for (const auto& [generation, share] : counted) CHECK_MESSAGE(share.share() >= 0.99, generation);
  }
}
