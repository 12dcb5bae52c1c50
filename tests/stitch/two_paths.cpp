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

/// What the scalar rules give, once every backend has given the same.
Decoded on_every_backend(Bytes trace, DecodeSettings settings = {}) {
  settings.backend = ScanBackend::scalar;
  Decoded by_rules = decode(trace, settings);
  for (const ScanBackend backend : vector_backends()) {
    CAPTURE(name(backend));
    settings.backend = backend;
    const Decoded by_vectors = decode(trace, settings);
    CHECK((static_cast<const Records&>(by_vectors) == by_rules && by_vectors.verdict == by_rules.verdict));
  }
  return by_rules;
}

/// gfx9: the next token has this time, which may lie in the past.
void set_clock(TraceBuilder& trace, std::uint64_t time) {
  constexpr std::uint64_t origin = 0x1234'5678'9AB1 + 4;  // Of every TraceBuilder.
  trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
  trace.put(Kind::timestamp, {{Field::value, origin + time}});
}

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

TEST_CASE("both paths give the same for a gfx9 message, however many records come before its type") {
  constexpr std::uint64_t message = 15;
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
    CHECK(on_every_backend(trace.bytes()).verdict.bounds_reached == (later >= furthest_edit ? 1 : 0));
  }
}

TEST_CASE("both paths charge the same gfx9 stalls when the clock often steps back") {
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
          set_clock(trace, 100'000 + 8 * step - 4 * random.below(40));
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
      const Decoded decoded = check_both_paths(trace.bytes(), {}, backend, random);
      counted.add(decoded);
      CHECK(decoded.verdict.end_time > Cycles{100'000});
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

TEST_CASE("a gfx9 issue is charged with the last stall before it, though the clock has stepped back to that") {
  WaveScript trace(Generation::gfx9);
  trace.start();
  trace.at(112).run(Category::salu);
  trace.at(200).stalled();
  set_clock(trace, 180);
  trace.stalled();
  trace.jump_target(0x1004);
  trace.wait(32);
  trace.run(Category::valu);
  must(trace.tokens.pad(300));
  CHECK(instructions_of(on_every_backend(trace.bytes()).waves.at(0)) == "salu 120 0 4; valu 180 40 44");
}

TEST_CASE("without a timeline, a stall still begins no earlier than the wait before it has ended") {
  WaveScript trace(Generation::gfx12);
  trace.start();
  for (const int records : {7, 8, 16, 32, 33}) {
    for (int count = 0; count < records; ++count) trace.run(Category::immediate);
    trace.jump_target(0x1000);  // The vector path makes its records before such a token.
    trace.stalled();
    trace.run(Category::salu);
    trace.jump_target(0x1000);
  }
  const Decoded all = on_every_backend(trace.bytes(), {.wanted = {.instructions = true, .no_timeline = true}});
  CHECK(std::ranges::count_if(all.waves.at(0).instructions, [](const Instruction& record) {
          return record.category() == Category::salu && record.stall() == 7;
        }) == 5);
}

TEST_CASE("without a timeline, a gfx9 wave that issues as it starts still gets its final message") {
  for (const std::size_t records : {7U, 8U, 16U, 32U, 33U}) {
    WaveScript trace(Generation::gfx9);
    trace.at(100).start();
    trace.issued();
    trace.inst(5);
    for (std::size_t count = 2; count <= records; ++count)
      trace.run(count < records ? Category::valu : Category::message);
    trace.end();
    must(trace.tokens.pad(300));
    const Decoded all = on_every_backend(trace.bytes(), {.wanted = {.instructions = true, .no_timeline = true}});
    CHECK(all.waves.at(0).instructions.size() == records);
  }
}

TEST_CASE("a WAVE_READY overtakes any number of tokens that only pass time") {
  WaveScript trace(Generation::gfx11);
  trace.start();
  trace.at(50).inst(0);
  for (int count = 0; count < 70; ++count) trace.put(Kind::alu_exec);
  trace.stalled();
  const Decoded all = on_every_backend(trace.bytes());
  CHECK((instructions_of(all.waves.at(0)) == "salu 49 1 2" && all.verdict.bounds_reached == 0));
}

TEST_CASE("rare tokens that are held for their cycle keep their words, wherever the chunks end") {
  WaveScript trace(Generation::gfx11);
  std::vector<ShaderData> expected;
  for (const std::uint64_t in_cycle : {1U, 63U, 64U, 65U, 130U, 64U}) {
    trace.wait(in_cycle == 65 ? 1'000'000 : 5);
    for (std::uint64_t count = 0; count < in_cycle; ++count) {
      expected.push_back({trace.tokens.time(), static_cast<std::uint32_t>(expected.size())});
      trace.put(Kind::shader_data, {{Field::data, expected.back().value}});
    }
    must(trace.tokens.pad(in_cycle == 63 ? 400 : 0));
  }
  for (const std::size_t longest : {0U, 3U, 40U, 500U})
    CHECK(on_every_backend(trace.bytes(), {.longest_chunk = longest}).shader_data == expected);
}

TEST_CASE("a block holds a last lane in which every byte is an instruction") {
  // Of the first 256 bytes some 87 are instructions, so that six more lanes just fill the block.
  for (std::size_t first = 84; first <= 90; ++first) {
    TraceBuilder trace(Generation::gfx1250);
    trace.start_wave({});
    trace.put(Kind::inst, {{Field::op, 10}});
    must(trace.tokens.pad(256 - first - trace.bytes().size()));
    ByteVector bytes = trace.bytes();
    bytes.resize(2400, std::byte{0x03});  // VALU_INST of the latest wave, a cycle on.
    CHECK(decode(bytes).verdict.instructions_without_pc == 1 + first + 2400 - 256);
  }
}

TEST_CASE("blocks that gaps cut short join up, among fillers, extensions and unassigned prefixes") {
  for (const Generation generation : {Generation::gfx11, Generation::gfx12, Generation::gfx1250}) {
    Random random(std::to_underlying(generation));
    WaveScript trace(generation);
    trace.start();
    for (int round = 0; round < 60; ++round) {
      trace.run_instructions(random.between(0, 60), 0, random);
      if (random.one_in(4)) trace.put(Kind::wave_start_ext, {{Field::cu, 1}});
      if (random.one_in(8)) must(trace.tokens.raw(0x7, trace.tokens.table().unit_nibbles()));
      must(trace.tokens.pad(random.one_in(8) ? 300 : 0));
      for (std::uint64_t left = random.below(4); left > 0; --left) trace.wait(random.between(4, 16));
      trace.wait(random.pick(std::array<std::uint64_t, 4>{100'000, 1U << 17U, 1U << 18U, (1U << 18U) + 1}));
    }
    for (const std::size_t longest : {0U, 900U})
      CHECK(on_every_backend(trace.bytes(), {.longest_chunk = longest}).verdict.end_time > Cycles{5'000'000});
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
