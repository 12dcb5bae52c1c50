#include <doctest/doctest.h>

#include "tests/support/captures.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

bool agree_in_every_plan(Bytes data, Generation generation, const Cursor& start = {},
                         NibbleOffset stop = Scanner::no_stop) {
  return std::ranges::all_of(all_plans(generation),
                             [&](const ScanPlan* plan) { return backends_agree(data, *plan, start, stop); });
}

ByteVector random_bytes(std::size_t size, Random& random) {
  ByteVector data(size);
  for (std::byte& byte : data) byte = static_cast<std::byte>(wrapping_cast<std::uint8_t>(random.next()));
  return data;
}

/// More than two blocks of the widest backend, and a short one.
constexpr std::size_t long_input = 140'000;

}  // namespace

TEST_CASE("this CPU has a SIMD backend, and each backend goes by its name") {
  CHECK(best_backend() != ScanBackend::scalar);
#ifdef __aarch64__
  CHECK(best_backend() == ScanBackend::neon);
#elif defined(__x86_64__)
  // A CPU with one of these features has all that the backend needs.
  CHECK(can_run(ScanBackend::sse4) == (__builtin_cpu_supports("sse4.2") != 0));
  CHECK(can_run(ScanBackend::avx2) == (__builtin_cpu_supports("avx2") != 0));
  CHECK(can_run(ScanBackend::avx512) == (__builtin_cpu_supports("avx512bw") != 0));
#endif
  for (const ScanBackend backend : all_backends) {
    CHECK(parse_backend(name(backend)) ==
          (can_run(backend) ? Result<ScanBackend>(backend) : fail(Cause::unknown_backend)));
  }
  CHECK(!parse_backend("avx"));
}

TEST_CASE("backends agree on well-formed traces") {
  Random random(1);
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    CHECK(agree_in_every_plan(random_trace(generation, 36'000, random), generation));
    CHECK(agree_in_every_plan(synthetic_capture(generation, 2, {.dispatches = 20, .instructions = 1000}).bytes,
                              generation));
  }
}

TEST_CASE("backends agree on damaged traces, from any start to any stop") {
  Random random(3);
  for (const Generation generation : all_generations) {
    const ByteVector whole = synthetic_capture(generation, 4, {.dispatches = 8, .instructions = 300}).bytes;
    const TokenTable& table = token_table(generation);
    for (int round = 0; round < 30; ++round) {
      ByteVector data = copy_of(Bytes(whole).first(random.between(300, whole.size())));
      for (std::size_t damage = random.below(40); damage > 0; --damage)
        data[random.below(data.size())] = random_bytes(1, random)[0];
      // An odd address, too: on gfx9 that leaves no aligned place to start from.
      const Bytes window = Bytes(data).subspan(random.below(16));
      const Cursor start{
          {random.below(50) * table.unit_nibbles()}, random.next(), table.has_extensions() && random.one_in(2)};
      CAPTURE(generation);
      CAPTURE(round);
      CHECK(agree_in_every_plan(window, generation, start, {random.below(3 * data.size())}));
    }
  }
}

TEST_CASE("backends agree on random bytes") {
  Random random(5);
  const ByteVector data = random_bytes(long_input, random);
  for (const Generation generation : all_generations) CHECK(agree_in_every_plan(data, generation));
}

TEST_CASE("backends agree on every repeated byte, in and out of step") {
  // These hold the densest matches, the largest deltas, and the streams on which a wrong guess never recovers.
  for (const Generation generation : all_generations) {
    for (unsigned value = 0; value < 256; ++value) {
      ByteVector data(value % 0x11 == 0 || value == 0xF8 ? 66'000 : 2200, static_cast<std::byte>(value));
      if (value % 3 != 0) data[0] = static_cast<std::byte>(value % 3 == 1 ? 0x80 : 0x00);
      CAPTURE(generation);
      CAPTURE(value);
      CHECK(backends_agree(data,
                           scan_plan(generation, value % 2 == 0 ? Interest::state : Interest::state_and_waves, true)));
      CHECK(backends_agree(Bytes(data).first(2200), scan_plan(generation, Interest::state, false)));
    }
  }
}

TEST_CASE("backends agree when a few hard tokens lie among easy ones") {
  // Few enough that the lean look-up keeps going, and hands each one to the scalar walk.
  Random random(6);
  for (const Generation generation : {Generation::gfx10, Generation::gfx11, Generation::gfx12}) {
    TraceBuilder trace(generation);
    while (trace.tokens.bytes().size() < long_input) {
      trace.run_instructions(random.below(12'000), 1, random);
      trace.put_random(random.one_in(2) ? Kind::shader_data : Kind::wave_start_ext, random);
      if (random.one_in(2)) must(trace.tokens.raw(0x7, 1));
      if (random.one_in(2)) must(trace.tokens.pad(random.below(100)));
      trace.put_random(Kind::reg, random);
    }
    CHECK(agree_in_every_plan(trace.bytes(), generation));
  }
}

TEST_CASE("backends agree when they give up on a run of register writes, and take over again after it") {
  Random random(7);
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    TraceBuilder trace(generation);
    while (trace.tokens.bytes().size() < long_input) trace.put_random(Kind::reg, random);
    must(trace.tokens.pad(0));
    ByteVector data = trace.bytes();
    const ByteVector rest = synthetic_capture(generation, 8, {.dispatches = 5, .instructions = 2000}).bytes;
    while (data.size() < 1'400'000) append(data, Bytes(rest).subspan(8));
    for (const bool times : {false, true}) CHECK(backends_agree(data, scan_plan(generation, Interest::state, times)));
  }
}

TEST_CASE("a loss is found in every row of a tile, among timestamps that report none") {
  for (const Generation generation : {Generation::gfx11, Generation::gfx12, Generation::gfx1250}) {
    CAPTURE(generation);
    TraceBuilder trace(generation);
    for (std::uint64_t count = 0; trace.tokens.bytes().size() < long_input; ++count) {
      must(trace.tokens.put(Kind::timestamp, {{Field::packet_lost, count % 101 == 0 ? 1U : 0U}}));
      if (count % 3 == 0) must(trace.tokens.put(Kind::nop));
    }
    CHECK(agree_in_every_plan(trace.bytes(), generation));
    CHECK(agree_in_every_plan(Bytes(trace.bytes()).first(60'000), generation));
  }
}

TEST_CASE("backends agree on a lone token of any first two bytes, at any place among NOPs") {
  Random random(8);
  for (const Generation generation : all_generations) {
    const std::size_t unit = token_table(generation).unit_nibbles();
    for (std::uint64_t first_bits = 0; first_bits < 2048; ++first_bits) {
      // Bit 8 reports a loss, and bits 15:13 give the type of gfx9's MISC.
      const std::uint64_t token = (first_bits & 0x1FFU) | first_bits >> 8U << 13U;
      const std::size_t at = random.below(2400 / unit) * unit;
      ByteVector data(1400);
      std::ranges::copy(to_bytes(token << (at % 2 * 4)), data.begin() + static_cast<std::ptrdiff_t>(at / 2));
      const NibbleOffset stop{random.between(at, 2900)};
      CAPTURE(generation);
      CAPTURE(token);
      CHECK(backends_agree(data, scan_plan(generation, Interest::state, false), {}, stop));
    }
  }
}

TEST_CASE("backends agree on more than 32 tokens in 32 bytes") {
  for (const Generation generation : {Generation::gfx10, Generation::gfx11, Generation::gfx12}) {
    TraceBuilder trace(generation);
    for (int count = 1; count < 3000; ++count) {
      must(trace.tokens.put(Kind::nop));
      must(trace.tokens.put(count % 500 == 0 ? Kind::reg : Kind::alu_exec));
    }
    CHECK(agree_in_every_plan(trace.bytes(), generation));
  }
}

TEST_CASE("of the writes to compute registers, a scan finds those that describe a dispatch") {
  for (const Generation generation : {Generation::gfx10, Generation::gfx11, Generation::gfx12, Generation::gfx1250}) {
    CAPTURE(generation);
    const ScanRules& rules = scan_plan(generation, Interest::state, false).rules;
    TraceBuilder trace(generation);
    std::vector<std::uint64_t> found;
    for (std::uint64_t count = 0; count < 12'000; ++count) {
      const std::uint64_t address = count % 0x101;
      const NibbleOffset at = trace.put(Kind::reg, {{Field::compute, 1}, {Field::address, address}});
      if (count == address && rules.is_match(load_at_nibble(trace.bytes(), at.value))) found.push_back(address);
    }
    CHECK(found == std::vector<std::uint64_t>{0x07, 0x08, 0x09, 0x0C, 0x0D, 0x0E, 0x0F, 0x12, 0x13, 0x28, 0x100});
    CHECK(agree_in_every_plan(trace.bytes(), generation));
    CHECK(agree_in_every_plan(Bytes(trace.bytes()).first(9000), generation));
  }
}

TEST_CASE("backends agree on dense writes in every row, of which one field may tell") {
  Random random(7);
  for (const Generation generation : {Generation::gfx11, Generation::gfx12, Generation::gfx1250}) {
    CAPTURE(generation);
    TraceBuilder trace(generation);
    for (std::size_t count = 0; count < long_input / 8; ++count) {
      const std::uint64_t high = random.below(8) == 0 ? std::uint64_t{0x100} << random.below(8) : 0;
      if (random.below(16) == 0) trace.put(Kind::reg_init, {});
      trace.put(Kind::reg, {{Field::compute, random.below(8) != 0 ? 1U : 0U},
                            {Field::pipe, random.below(4)},
                            {Field::address, high + random.below(0x100)},
                            {Field::data, random.next() >> 32U}});
      trace.wait(random.below(3) * 4);
    }
    CHECK(agree_in_every_plan(trace.bytes(), generation));
  }
}

TEST_CASE("a sink that ends the search is not called again") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    for (int count = 0; count < 20'000; ++count) trace.put(Kind::reg);
    for (std::size_t round = 0; round < 2 * all_backends.size(); ++round) {
      const ScanBackend backend = all_backends[round / 2];
      const bool is_short = round % 2 == 0;
      TestMemory memory;
      Cursor cursor;
      int calls = 0;
      const auto sink = [&](gsl::span<const Match> matches) {
        CHECK(matches.size() <= match_batch_size);
        return ++calls < 2;
      };
      must(MatchFinder(memory, backend)
               .find(scan_plan(generation, Interest::state, !is_short), ExtensionReading::trailing_bytes,
                     {.bytes = trace.tokens.bytes().first(is_short ? 60'000 : 160'000)}, cursor, Scanner::no_stop,
                     sink));
      CHECK(calls == 2);
      CHECK(cursor == Cursor{});
    }
  }
}

TEST_CASE("a backend that has given up on a run of register writes still stops where it is told to") {
  TraceBuilder trace(Generation::gfx9);
  while (trace.tokens.bytes().size() < 40'000) trace.put(Kind::reg);
  const ByteVector data = trace.bytes();
  for (const std::uint64_t stop : {70'000U, 70'016U})
    CHECK(backends_agree(data, scan_plan(Generation::gfx9, Interest::state, true), {}, {stop}));
}

TEST_CASE("an empty search takes no memory, and a short one none for a backend") {
  const ByteVector data(200);
  TestMemory memory;
  MatchFinder finder(memory, best_backend());
  const auto used_up_to = [&](NibbleOffset stop) {
    Cursor cursor;
    must(finder.find(scan_plan(Generation::gfx12, Interest::state, false), ExtensionReading::trailing_bytes,
                     {.bytes = data}, cursor, stop, [](gsl::span<const Match>) { return true; }));
    return memory.used();
  };
  CHECK(used_up_to({0}) == 0);
  CHECK(used_up_to(Scanner::no_stop) < scratch_size);
}
