// wavescan_arena_sizes against the traces that take the most memory.
#include <doctest/doctest.h>

#include "core/base/generations.hpp"
#include "tests/c_api/client.hpp"
#include "tests/support/trace_builder.hpp"

namespace wavescan::support {
namespace {

constexpr std::size_t most_objects = 200;
constexpr std::size_t lookahead = 50'000;
constexpr std::size_t cut_count = 33;

/// Counts as an arena does, but each block is its own, so that the sanitizers see past its end.
struct CountedArena {
  std::size_t used = 0;

  [[nodiscard]] wavescan_options options(const char* simd) {
    return {.struct_size = sizeof(wavescan_options),
            .allocate =
                [](void* self, std::size_t size) {
                  static_cast<CountedArena*>(self)->used += (size + 15) / 16 * 16;
                  return std::malloc(size);
                },
            .release = [](void* /*self*/, void* block, std::size_t /*size*/) { std::free(block); },
            .allocator_context = this,
            .simd = simd,
            .max_code_objects = most_objects,
            .max_clock_lookahead = lookahead};
  }
};

/// As many code objects as allowed, a dispatch for each wave slot, full batches, and on gfx9 an unanswered reset.
ByteVector greedy_trace(Generation generation) {
  TraceBuilder trace(generation);
  must(trace.state.enable_markers());
  for (std::uint64_t id = 1; id <= most_objects; ++id)
    must(trace.state.load({.id = id, .address = id << 20U, .size = 4096, .from_start = true}));
  const auto count_of = [&](Field field) { return trace.tokens.table().bits(Kind::wave_start, field).max() + 1; };
  for (std::size_t index = 0; index < 2 * WavePlace::count; ++index) {
    const auto part = [&](std::size_t step, Field field) {
      return static_cast<std::uint8_t>(index / step % count_of(field));
    };
    must(trace.state.launch({}, 1));
    must(trace.state.event({}, EventId::cs_partial_flush));
    trace.start_wave({part(2048, Field::sa), part(128, Field::cu), part(32, Field::simd), part(1, Field::wave)});
  }
  if (traits_of(generation).has_clock_resets) trace.put(Kind::misc, {{Field::type, 1}});
  must(trace.tokens.pad(3 * lookahead));
  return trace.bytes();
}

/// What each kind of handle draws for this trace.
wavescan_arenas drawn_for(Bytes trace, std::size_t chunk_size, const char* simd) {
  CountedArena arena;
  const wavescan_options options = arena.options(simd);
  Inbox inbox;
  const auto scan = [&](std::uint64_t kinds) {
    OwnedScanner scanner;
    const wavescan_scan_request request = inbox.scan_request(kinds);
    REQUIRE(wavescan_scanner_create(&options, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
    REQUIRE(feed_all(scanner, wavescan_scanner_feed, trace, chunk_size) == WAVESCAN_OK);
    return std::exchange(arena.used, 0);
  };
  wavescan_arenas drawn{.scanner = scan(scan_kinds ^ WAVESCAN_EXTENTS), .scanner_with_extents = scan(scan_kinds)};

  for (const wavescan_unit unit : {WAVESCAN_UNIT_DISPATCHES, WAVESCAN_UNIT_CYCLES}) {
    OwnedLocator locator;
    REQUIRE(wavescan_locator_create(&options, unit, 0, WAVESCAN_NONE - 1, locator.reset(), nullptr) == WAVESCAN_OK);
    REQUIRE(feed_all(locator, wavescan_locator_feed, trace, chunk_size) == WAVESCAN_OK);
    drawn.locator = std::max(drawn.locator, std::exchange(arena.used, 0));
  }

  OwnedCutter cutter;
  const auto discard = [](void*, std::size_t, const void*, std::size_t, bool) { return 0; };
  REQUIRE(wavescan_cutter_create(&options, discard, nullptr, cutter.reset(), nullptr) == WAVESCAN_OK);
  for (std::size_t cut = 0; cut < cut_count; ++cut)
    REQUIRE(wavescan_cutter_add(cutter, trace.size() / cut_count * cut, WAVESCAN_NONE, nullptr) == WAVESCAN_OK);
  REQUIRE(feed_all(cutter, wavescan_cutter_feed, trace, chunk_size) == WAVESCAN_OK);
  drawn.cutter = arena.used;
  return drawn;
}

TEST_CASE("no handle outgrows its arena, and the greediest traces take a third of it") {
  constexpr std::array sizes{&wavescan_arenas::scanner, &wavescan_arenas::scanner_with_extents,
                             &wavescan_arenas::locator, &wavescan_arenas::cutter};
  for (const char* const simd : {"scalar", ""}) {
    CountedArena unused;
    const wavescan_options options = unused.options(simd);
    wavescan_arenas bound{.struct_size = sizeof bound};
    REQUIRE(wavescan_arena_sizes(&options, cut_count, &bound, nullptr) == WAVESCAN_OK);
    CHECK(unused.used == 0);
    wavescan_arenas most{};
    for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
      const ByteVector trace = greedy_trace(generation);
      for (const std::size_t chunk_size : {std::size_t{997}, lookahead - 1, SIZE_MAX}) {
        const wavescan_arenas drawn = drawn_for(trace, chunk_size, simd);
        for (const auto size : sizes) most.*size = std::max(most.*size, drawn.*size);
      }
    }
    for (const auto size : sizes) {
      CHECK(most.*size <= bound.*size);
      CHECK(most.*size >= bound.*size / 3);
    }
  }
}

TEST_CASE("arenas follow the options, and sizes that no machine has are refused") {
  const auto cutter_arena = [](wavescan_options options, std::uint64_t cuts) {
    options.struct_size = sizeof options;
    wavescan_arenas sizes{.struct_size = sizeof sizes};
    return wavescan_arena_sizes(&options, cuts, &sizes, nullptr) == WAVESCAN_OK ? sizes.cutter : 0;
  };
  const std::uint64_t usual = cutter_arena({}, 1);
  CHECK(cutter_arena({}, 1000) > usual);
  CHECK(cutter_arena({.max_code_objects = 1}, 1) < usual);
  CHECK(cutter_arena({.target = "gfx942"}, 1) == usual);
  CHECK(cutter_arena({.target = "gfx1201"}, 1) < usual);
  constexpr std::uint64_t largest = std::uint64_t{1} << 48U;
  CHECK(cutter_arena({.max_code_objects = largest, .max_clock_lookahead = largest}, largest) > largest);
  CHECK(cutter_arena({}, WAVESCAN_NONE) == 0);
  CHECK(cutter_arena({.max_code_objects = WAVESCAN_NONE}, 1) == 0);
  CHECK(cutter_arena({.max_clock_lookahead = WAVESCAN_NONE}, 1) == 0);
}

}  // namespace
}  // namespace wavescan::support
