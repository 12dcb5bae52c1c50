// Whatever the decoder or the scanner guesses, skips or bounds is counted.
#include <doctest/doctest.h>

#include <utility>

#include "core/scan/scanner.hpp"
#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// The verdict, once a scan has been found to count alike.
Verdict verdict_of(const TraceBuilder& trace, const TraceOptions& options = {}) {
  const ByteVector bytes = trace.bytes();
  const Verdict verdict = decode(bytes, {.options = options}).verdict;
  CHECK(decode(bytes, {.options = options, .longest_chunk = 7}).verdict == verdict);
  TestMemory memory;
  IdleScanListener idle;
  Scanner scanner(memory, {.trace = options});
  must(scanner.feed(bytes, true, idle));
  CHECK(scanner.unknown_clock_gaps() == verdict.unknown_clock_gaps);
  CHECK(scanner.ignored_code_objects() == verdict.ignored_code_objects);
  return verdict;
}

void reset_time(TraceBuilder& trace) {
  trace.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}});
}

}  // namespace

TEST_CASE("gfx9: an idle gap of unknown length is counted") {
  constexpr std::uint64_t origin = 0x1234'5678'9AB1;  // Of every TraceBuilder.
  WaveScript trace(Generation::gfx9);
  trace.wait(100'000);
  CHECK(verdict_of(trace).is_complete());
  reset_time(trace);
  SUBCASE("no answer") {}
  SUBCASE("another reset") { reset_time(trace); }
  SUBCASE("an answer in the past") { trace.put(Kind::timestamp, {{Field::value, origin + 5000}}); }
  SUBCASE("an answer before the origin") { trace.put(Kind::timestamp, {{Field::value, origin - 5000}}); }
  SUBCASE("an answer beyond the look-ahead") {
    must(trace.tokens.pad(200));
    trace.put(Kind::timestamp, {{Field::value, origin + 200'004}});
    CHECK((verdict_of(trace).is_complete() && verdict_of(trace).end_time == Cycles{200'000}));
  }
  const Verdict verdict = verdict_of(trace, {.limits = {.clock_lookahead = 100}});
  CHECK((verdict.unknown_clock_gaps == 1 && !verdict.is_complete()));
}

TEST_CASE("gfx9: a gap in which the free-running clock wraps has its true length") {
  TestMemory memory;
  SyntheticTokens tokens(memory, Generation::gfx9);
  must(tokens.header(plain_header(Generation::gfx9)));
  must(tokens.start_clock((std::uint64_t{1} << 48U) - 1004));
  must(tokens.put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::time_reset)}}));
  must(tokens.put(Kind::timestamp, {{Field::value, 9000}}));
  const Verdict verdict = decode(tokens.bytes()).verdict;
  CHECK((verdict.end_time == Cycles{10'000} && verdict.unknown_clock_gaps == 0));
}

TEST_CASE("a load marker that is not believed is counted, and one that is repeated is not") {
  WaveScript trace(Generation::gfx12);
  must(trace.state.enable_markers());
  for (int round = 0; round < 2; ++round) must(trace.state.load({.id = 1, .address = 0x1000, .size = 0x100}));
  CHECK(verdict_of(trace).ignored_code_objects == 0);
  must(trace.state.load({.id = 1, .address = 0x5000, .size = 0x100}));
  must(trace.state.load({.id = 0, .address = 0x6000, .size = 0x100}));
  must(trace.state.load({.id = 2, .address = 0x7000, .size = 0}));
  CHECK(verdict_of(trace).ignored_code_objects == 3);
}

TEST_CASE("an instruction token that gets no record is counted") {
  for (const Generation generation : all_generations) {
    WaveScript trace(generation);
    trace.inst(25, 1);  // Of no running wave.
    trace.start();
    trace.run(Category::salu);
    CHECK(verdict_of(trace).unlisted_instructions == 0);
    if (generation == Generation::gfx9) trace.issued();
    trace.inst(25);  // No generation has this type.
    CHECK(verdict_of(trace).unlisted_instructions == 1);
    trace.inst(1);  // On gfx9 it lacks its issue.
    CHECK(verdict_of(trace).unlisted_instructions == (generation == Generation::gfx9 ? 2 : 1));
  }
}

TEST_CASE("each bound that leaves a record as it was is counted") {
  for (const bool is_past : {false, true}) {
    WaveScript crowded(Generation::gfx11);
    crowded.start();
    crowded.wait(8);
    for (int count = 0; count < (is_past ? 65 : 60); ++count) crowded.inst(0);
    crowded.stalled();
    CHECK(verdict_of(crowded).bounds_reached == (is_past ? 1 : 0));

    WaveScript pending(Generation::gfx9);
    pending.start();
    for (int count = 0; count < (is_past ? 65 : 64); ++count) pending.issued();
    pending.inst(15);  // A message, whose record is removed.
    CHECK(verdict_of(pending).bounds_reached == (is_past ? 1 : 0));

    WaveScript counters(Generation::gfx9);
    must(counters.state.enable_markers());
    counters.put(Kind::perf);
    for (int count = 0; count < (is_past ? 5 : 4); ++count)
      must(counters.state.agent_info(AgentInfo::counter_interval, 100));
    CHECK(verdict_of(counters).bounds_reached == (is_past ? 1 : 0));
    CHECK(verdict_of(counters).is_complete() == !is_past);
  }
}

TEST_CASE("any one thing that is missing makes a verdict incomplete") {
  for (const Verdict& verdict : std::initializer_list<Verdict>{{.packet_losses = {1}},
                                                               {.unknown_tokens = {1}},
                                                               {.waves_without_start = 1},
                                                               {.waves_without_end = 1},
                                                               {.incomplete_traced_waves = 1}})
    CHECK(!verdict.is_complete());
}
