// gfx9's waves, on synthetic traces whose records were worked out beforehand.
#include <doctest/doctest.h>

#include <utility>

#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

enum Gfx9Op : std::uint8_t {
  smem_read = 0,
  salu = 1,
  valu = 5,
  lds = 6,
  set_pc = 7,
  flat_read = 14,
  message = 15,
  flat_replay = 24,
  trap = 29
};

struct Gfx9Script : WaveScript {
  Gfx9Script() : WaveScript(Generation::gfx9) { at(100).start(); }
  void issue(std::uint64_t time, std::uint64_t type) {
    at(time).issued();
    inst(type);
  }
  void sample(std::uint8_t cu, std::uint64_t count) { put(Kind::perf, {{Field::cu, cu}, {Field::counter0, count}}); }
};

std::string samples_of(const Records& records) {
  std::string text;
  for (const PerfSample& s : records.perf_samples)
    text += std::to_string(s.time.value) + '=' + std::to_string(s.counters[0]) + ' ';
  return text;
}

}  // namespace

TEST_CASE("gfx9: issues, waits, stalls and the final message") {
  Gfx9Script trace;
  trace.at(200).issued();
  trace.at(208).inst(smem_read);  // The phase is 3 and the bias 5, so this token lags by 8.
  trace.at(300).immediate();
  trace.at(308).stalled();
  trace.at(320).issued();
  trace.at(332).inst(valu);  // It lags by 4.
  trace.issue(400, message);
  trace.at(420).end();
  const Decoded all = trace.decoded();
  REQUIRE(all.waves.size() == 1);
  CHECK(instructions_of(all.waves[0]) == "smem 200 0 4; immediate 204 100 100; valu 308 12 24; message 332 0 72");
  CHECK(timeline_of(all.waves[0]) == "idle 100; exec 4; wait 100; exec 4; stall 12; exec 12; wait 72; idle 16");
  CHECK(all.waves[0].wave.end_time == Cycles{420});
  CHECK(all.waves[0].wave.is_complete());
  CHECK(occupancy_of(all) == "+100 0.0.0 1000; -420 0.0.0 1000");
  CHECK(all.verdict.is_complete());
}

TEST_CASE("gfx9: an overlap clips the earlier record and moves the phase for every wave") {
  Gfx9Script trace;
  trace.start({.slot = 1});
  trace.at(200).issued();
  trace.at(216).inst(valu);  // Phase 3: lag 4, duration 16.
  trace.at(216).issued(1);
  trace.at(224).inst(valu, 1);
  trace.issued();
  trace.at(228).issued();
  trace.at(240).inst(lds);   // Lag 4, duration 16, and so it overlaps the next.
  trace.at(240).inst(valu);  // Phase 0: no lag.
  trace.at(300).issued(1);
  trace.at(308).inst(valu, 1);
  const Decoded all = trace.decoded();
  CHECK(instructions_of(all.waves.at(0)) == "valu 200 0 16; lds 224 0 4; valu 228 0 16");
  CHECK(instructions_of(all.waves.at(1)) == "valu 216 0 8; valu 300 0 12");
}

TEST_CASE("gfx9: a barrier is one record, from its message to its release") {
  Gfx9Script trace;
  trace.issue(200, salu);
  trace.issue(240, message);
  trace.at(300).immediate();
  trace.at(400).end();
  CHECK(instructions_of(trace.decoded().waves.at(0)) == "salu 200 0 4; immediate 240 64 64");
}

TEST_CASE("gfx9: removing a record renumbers the pending one behind it, and its anchor") {
  Gfx9Script trace;
  trace.issue(200, set_pc);
  trace.jump_target(0x1008);
  trace.at(204).issued();
  trace.at(208).issued();
  trace.jump_target(0x1014);
  trace.inst(8);  // An export request.
  trace.inst(lds);
  trace.issue(240, valu);
  trace.at(300).end();
  const KeptWave wave = trace.decoded({}, {"s_setpc_b64 s[0:1]", "", "ds_read_b32 v0", "", "", "v_nop"}).waves.at(0);
  CHECK(instructions_of(wave) == "salu 200 0 4; lds 208 0 4; valu 240 0 4");
  CHECK(lines_of(wave) == "0 2 5");
}

TEST_CASE("gfx9: a replay lengthens the instruction that it repeats") {
  Gfx9Script trace;
  trace.issue(200, flat_read);
  trace.issue(204, valu);
  trace.issue(260, flat_replay);
  trace.issue(300, flat_replay);  // Its original has been used up.
  trace.end();
  CHECK(instructions_of(trace.decoded().waves.at(0)) == "flat 200 60 64; valu 204 0 4");
}

TEST_CASE("gfx9: a replay that directly follows its instruction leaves that as it is") {
  Gfx9Script trace;
  trace.issue(200, flat_read);
  trace.issue(260, flat_replay);
  CHECK(instructions_of(trace.decoded().waves.at(0)) == "flat 200 0 4");
}

TEST_CASE("gfx9: a decode without instructions takes a trap only if it answers an issue, however many are pending") {
  for (std::uint8_t slot = 0; slot < 10; ++slot) {
    for (const int pending : {1, 2, 3, 70}) {
      for (const bool traps : {false, true}) {
        WaveScript trace(Generation::gfx9);
        for (std::uint8_t each = 0; each < 10; ++each) trace.start({.simd = 2, .slot = each});
        for (int count = 0; count < pending; ++count)
          trace.put(Kind::issue, {{Field::simd, 2}, {Field::slots, 0xAAAAA}});
        for (int count = traps ? 1 : 0; count <= pending; ++count) {
          const Gfx9Op op = count < pending ? valu : trap;
          trace.put(Kind::inst, {{Field::delta, 1}, {Field::simd, 2}, {Field::wave, slot}, {Field::op, op}});
        }
        for (std::uint8_t each = 0; each < 10; ++each) trace.end({.simd = 2, .slot = each});
        const Decoded some = decode(trace.bytes(), {.wanted = {.occupancy = true, .waves = true}});
        // A wave in its trap handler does not end.
        CHECK(some.verdict.waves_without_end == (traps ? 1 : 0));
        CHECK(some.occupancy == decode(trace.bytes()).occupancy);
      }
    }
  }
}

TEST_CASE("gfx9: a trap handler leaves one record, and the wave goes on at the address that it returns to") {
  Gfx9Script trace;
  trace.issue(200, salu);
  trace.issue(220, trap);
  trace.issue(240, valu);
  trace.at(260).end();  // Of no effect inside the handler.
  trace.at(300).inst(set_pc);
  trace.jump_target(0x1008);
  trace.issue(320, lds);
  trace.at(400).end();
  const Decoded all = trace.decoded({}, {"s_add_u32 s0, 1", "s_trap 2", "ds_read_b32 v0"});
  REQUIRE(all.waves.size() == 1);
  CHECK(instructions_of(all.waves[0]) == "salu 200 0 4; context 220 0 84; lds 320 0 4");
  CHECK(lines_of(all.waves[0]) == "0 ? 2");
  CHECK(all.waves[0].wave.contexts == 0);
  CHECK(all.verdict.instructions_with_pc == 2);
  CHECK(all.verdict.is_complete());
}

TEST_CASE("gfx9: a context save and its restore") {
  Gfx9Script trace;
  trace.issue(200, salu);
  trace.at(220).put(Kind::misc, {{Field::type, std::to_underlying(Gfx9Misc::save_context)}});
  trace.issue(224, valu);
  trace.at(240).start_with_count(65);
  trace.at(260).end();
  trace.at(500).start_with_count(65);
  trace.at(520).inst(set_pc);
  trace.issue(540, lds);
  trace.at(600).end();
  const Decoded all = trace.decoded();
  REQUIRE(all.waves.size() == 1);
  CHECK(instructions_of(all.waves[0]) == "salu 200 0 4; context 240 0 284; lds 540 0 4");
  CHECK(all.waves[0].wave.contexts == 1);
  CHECK(occupancy_of(all) == "+100 0.0.0 1000; -600 0.0.0 1000");
  CHECK(all.events.at(0).kind == EventKind::save_context);
}

TEST_CASE("gfx9: a context switch on a CU that is not traced leaves one whole wave there") {
  WaveScript trace(Generation::gfx9);
  trace.start({.cu = 1});
  trace.start_with_count(66, {.cu = 1});
  trace.start_with_count(68, {.cu = 1});
  trace.end({.cu = 1});
  const Verdict verdict = trace.decoded().verdict;
  CHECK((verdict.waves_started == 1 && verdict.is_complete()));
}

TEST_CASE("gfx9: waves without a start or an end") {
  Gfx9Script trace;
  trace.issue(200, salu);
  trace.at(204).issued();
  trace.at(208).inst(valu, 3);
  trace.at(220).end({.slot = 3});
  trace.at(240).end({.cu = 5});
  const Decoded all = trace.decoded();
  REQUIRE(all.waves.size() == 2);
  CHECK((!all.waves[0].wave.has_start && all.waves[0].wave.has_end && all.waves[0].wave.begin_time == Cycles{208}));
  CHECK(all.waves[0].wave.dispatch == no_dispatch);
  CHECK(instructions_of(all.waves[1]) == "salu 200 0 4; none 204 0 0");
  CHECK((!all.waves[1].wave.has_end && all.waves[1].wave.end_time == Cycles{208}));
  CHECK(occupancy_of(all) == "+0 5.0.0 0; +0 0.0.3 0; +100 0.0.0 1000; -0 0.0.3 0; -0 5.0.0 0");
  CHECK(all.notices == std::vector{Notice::wave_incomplete});
  CHECK(all.verdict.waves_without_start == 2);
  CHECK(all.verdict.waves_without_end == 1);
  CHECK(all.verdict.incomplete_traced_waves == 2);
  CHECK(!all.verdict.is_complete());
}

TEST_CASE("gfx9: after a loss, an end without a start makes no records") {
  Gfx9Script trace;
  const NibbleOffset loss = trace.at(120).lose_packets();
  trace.end({.cu = 5});
  trace.at(140).start();  // The first wave's end was lost.
  trace.at(160).end();
  const Decoded all = trace.decoded();
  CHECK(occupancy_of(all) == "+100 0.0.0 1000; -160 0.0.0 1000");
  CHECK(all.waves.at(0).wave.lost_tokens);
  CHECK(all.notices == std::vector{Notice::data_lost});
  CHECK(all.verdict.packet_losses.places()[0] == StreamPlace{loss, {120}});
  CHECK((all.verdict.waves_without_start == 1 && all.verdict.waves_without_end == 1));
}

TEST_CASE("gfx9: a slot above 9 is reported, and costs nothing else") {
  Gfx9Script trace;
  const NibbleOffset first = trace.at(120).start_wave({.slot = 10});
  trace.inst(valu, 15);
  trace.issue(200, salu);
  trace.end();
  const Decoded all = trace.decoded();
  CHECK(all.verdict.unknown_tokens.count == 2);
  CHECK(all.verdict.unknown_tokens.places()[0] == StreamPlace{first, {120}});
  CHECK(instructions_of(all.waves.at(0)) == "salu 200 0 4");
  CHECK(all.occupancy.size() == 2);
}

TEST_CASE("gfx9: a code object that is announced after its wave began") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  must(trace.state.load({.id = 9, .address = 0x800, .size = 0x1000, .from_start = true}));
  trace.end();
  CHECK(trace.decoded().waves.at(0).wave.entry == Pc{0x800, 9});
  CHECK(trace.decoded().occupancy.at(0).entry == Pc{0x800, 9});
}

TEST_CASE("gfx9: shader data, realtime and its frequency") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  must(trace.state.agent_info(AgentInfo::realtime_khz, 100'000));
  trace.at(200).put(Kind::shader_data, {{Field::cu, 7}, {Field::simd, 2}, {Field::wave, 9}, {Field::data, 0xCAFE}});
  for (const std::uint32_t word : {5U, 0x20U, 3U, 0x10U}) must(trace.state.user_data({}, realtime_register, word));
  const Decoded all = trace.decoded();
  CHECK(all.shader_data == std::vector<ShaderData>{{{200}, 0xCAFE, 7, 2, 9}});
  CHECK(all.realtime == std::vector<RealtimePair>{{{200}, 0x4'0000'0010}});
  CHECK(all.realtime_hertz == 100'000'000);
}

TEST_CASE("gfx9: counters that fall silent get zero samples") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  const auto set_interval = [&] { must(trace.state.agent_info(AgentInfo::counter_interval, 100)); };
  const auto sample_thrice = [&] {
    for (const std::uint64_t time : {208U, 308U, 608U}) {
      trace.at(time);
      trace.sample(2, time / 100);
    }
  };
  SUBCASE("at the end of a gap, once the interval is known") {
    set_interval();
    sample_thrice();
    trace.put(Kind::perf, {{Field::sa, 1}});
    CHECK(samples_of(trace.decoded()) == "200=2 300=3 600=0 600=6 700=0 ");
  }
  SUBCASE("at its start, if the interval comes later") {
    sample_thrice();
    set_interval();
    CHECK(samples_of(trace.decoded()) == "200=2 300=3 400=0 600=6 ");
  }
  SUBCASE("and a flood of interval markers adds only a few") {
    sample_thrice();
    trace.at(100'000);
    trace.sample(2, 9);
    for (int i = 0; i < 500; ++i) set_interval();
    CHECK(trace.decoded().perf_samples.size() == 4 + 2 + 4);
  }
}

TEST_CASE("gfx9: an interval of 0 marks no gaps, and markers before the first sample reach no bound") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  for (int count = 0; count < 6; ++count) must(trace.state.agent_info(AgentInfo::counter_interval, 1000));
  trace.sample(0, 1);
  trace.at(400);
  trace.sample(0, 2);
  must(trace.state.agent_info(AgentInfo::counter_interval, 0));
  const Decoded all = trace.decoded();
  CHECK(samples_of(all) == "100=1 400=2 ");
  CHECK(all.verdict.bounds_reached == 0);
}

TEST_CASE("gfx9: a sample has four counters, and each bank falls silent by itself") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  must(trace.state.agent_info(AgentInfo::counter_interval, 100));
  trace.at(208).put(Kind::perf, {{Field::cu, 2}, {Field::bank, 1}, {Field::counter1, 5}, {Field::counter2, 6}});
  trace.at(408).put(Kind::perf, {{Field::cu, 2}, {Field::counter0, 7}, {Field::counter3, 8}});
  CHECK(trace.decoded().perf_samples ==
        std::vector<PerfSample>{
            {{200}, {0, 5, 6, 0}, 2, 1}, {{400}, {7, 0, 0, 8}, 2, 0}, {{500}, {}, 2, 0}, {{300}, {}, 2, 1}});
}

TEST_CASE("gfx9: a late interval marks the gaps of each CU and bank, behind the samples of the same time") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  const auto sample = [&](std::uint64_t time, std::uint64_t cu, std::uint64_t bank) {
    trace.at(time + 4 * cu).put(Kind::perf, {{Field::cu, cu}, {Field::bank, bank}, {Field::counter0, 1}});
  };
  sample(100, 0, 1);
  sample(200, 1, 0);
  sample(400, 0, 1);
  sample(400, 1, 0);
  must(trace.state.agent_info(AgentInfo::counter_interval, 100));
  CHECK(trace.decoded().perf_samples == std::vector<PerfSample>{{{100}, {1}, 0, 1},
                                                                {{200}, {1}, 1, 0},
                                                                {{200}, {}, 0, 1},
                                                                {{300}, {}, 1, 0},
                                                                {{400}, {1}, 0, 1},
                                                                {{400}, {1}, 1, 0}});
}

TEST_CASE("gfx9: many samples of one time keep their order when a late interval adds others") {
  Gfx9Script trace;
  must(trace.state.enable_markers());
  std::vector<PerfSample> expected;
  for (const std::uint64_t time : {100U, 400U}) {
    for (std::uint8_t cu = 0; cu < 16; ++cu) {
      trace.at(time + std::uint64_t{4} * cu).put(Kind::perf, {{Field::cu, cu}, {Field::counter0, 1}});
      expected.push_back({{time}, {1}, cu, 0});
    }
  }
  must(trace.state.agent_info(AgentInfo::counter_interval, 100));
  std::vector<PerfSample> samples = trace.decoded().perf_samples;
  CHECK(std::erase_if(samples, [](const PerfSample& sample) { return sample.counters[0] == 0; }) == 16);
  CHECK(samples == expected);
}

TEST_CASE("gfx9: the header names the traced CU, and a start names its workgroup") {
  Header header = plain_header(Generation::gfx9);
  header.word |= gfx9_prefix::target_cu.put(5);
  TraceBuilder trace(header);
  trace.start_wave({});
  trace.put(Kind::wave_start, {{Field::cu, 5}, {Field::pipe, 3}, {Field::grouped, 1}, {Field::workgroup, 6}});
  trace.put(Kind::inst, {{Field::simd, 3}, {Field::wave, 9}});
  trace.end_wave({.cu = 5, .simd = 1});
  const Decoded all = decode(trace.bytes());
  REQUIRE(all.waves.size() == 2);
  const WaveTags tags{{0, 3}, true, 6};
  CHECK((all.waves[0].wave.cu == 5 && all.waves[0].wave.tags == tags && all.occupancy.at(1).tags == tags));
  CHECK((all.waves[1].wave.cu == 5 && all.waves[1].wave.simd == 3 && all.waves[1].wave.slot == 9));
  CHECK((all.verdict.traced_cu == 5 && all.verdict.waves_by_cu[0] == 1 && all.verdict.waves_by_cu[5] == 2));
}

TEST_CASE("gfx9: an INST token of slot 10 is reported with its place, whatever is wanted") {
  Gfx9Script trace;
  trace.issue(200, salu);
  trace.put(Kind::issue, {{Field::delta, 1}});
  const NibbleOffset offset = trace.put(Kind::inst, {{Field::delta, 1}, {Field::wave, 10}});
  must(trace.tokens.pad(300));
  for (const Wanted& wanted : {Wanted{}, all_records})
    CHECK(decode(trace.bytes(), {.wanted = wanted}).verdict.unknown_tokens == Incidents{1, {{{offset, {208}}}}});
}
