// The waves of gfx10 and later, on synthetic traces whose records were worked out beforehand.
#include <doctest/doctest.h>

#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;

namespace {

enum RdnaOp : std::uint8_t {
  scalar = 0,
  scalar_read = 1,
  call = 5,
  trap_entry = 6,
  vector = 10,
  barrier = 19,
  store = 36,
  xnack = 79,
  trap_return = 117,
  scale = 183
};

constexpr std::array rdna_generations{gfx10, gfx11, gfx12, gfx1250};

/// The record of one INST token, less its time.
std::string cost_of(Generation generation, std::uint64_t type, std::initializer_list<FieldValue> header = {},
                    const Quirks& quirks = {}) {
  WaveScript trace(generation, header);
  trace.start();
  trace.inst(type);
  const Decoded all = trace.decoded(quirks);
  for (const OtherSimdInstruction& r : all.other_simd)
    return "other " + std::string(name(r.category)) + ' ' + std::to_string(r.cycles);
  for (const Instruction& r : all.waves.at(0).instructions)
    return std::string(name(r.category())) + ' ' + std::to_string(r.duration);
  return "";
}

}  // namespace

TEST_CASE("issues, waits, stalls and the end of the program") {
  for (const Generation generation : rdna_generations) {
    CAPTURE(name(generation));
    WaveScript trace(generation);
    trace.at(100).start();
    trace.at(800).inst(scalar_read);
    trace.at(900).immediate();
    trace.at(generation <= gfx11 ? 911 : 910).stalled();  // gfx10 and gfx11 report it a cycle late.
    trace.at(914).inst(43);
    trace.at(1000).end();
    const Decoded all = trace.decoded();
    REQUIRE(all.waves.size() == 1);
    CHECK(instructions_of(all.waves[0]) == "smem 800 0 1; immediate 801 99 100; lds 910 4 6; message 916 0 84");
    CHECK(timeline_of(all.waves[0]) == "idle 700; exec 1; wait 100; exec 9; stall 4; exec 86");
    CHECK(all.waves[0].wave.entry == Pc{0x1000, 0});
    CHECK(occupancy_of(all) == "+100 0.0.0 1000; -1000 0.0.0 1000");
    CHECK(all.verdict.is_complete());
  }
}

TEST_CASE("a WAVE_READY overtakes the tokens of its cycle on gfx10 and gfx11 alone") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    trace.start();
    trace.at(50).inst(scalar);
    trace.stalled();
    trace.at(60).inst(scalar);
    CHECK(instructions_of(trace.decoded().waves.at(0)) ==
          (generation <= gfx11 ? "salu 49 1 2; salu 60 0 1" : "salu 50 0 1; salu 50 10 11"));
  }
}

TEST_CASE("masks name several slots, and tokens for empty ones do nothing") {
  WaveScript trace(gfx12);
  trace.start({.slot = 15});
  trace.start({.slot = 31});
  trace.at(10).put(Kind::immediate, {{Field::mask, 0xFFFF}});
  trace.at(20).put(Kind::valu_inst, {{Field::wave, 31}});
  trace.inst(scalar, 7);
  const Decoded all = trace.decoded();
  REQUIRE(all.waves.size() == 2);
  CHECK(instructions_of(all.waves[0]) == "immediate 10 0 1");
  CHECK(instructions_of(all.waves[1]) == "valu 20 0 1");
}

TEST_CASE("a wave64 instruction takes twice the cycles") {
  for (const Generation generation : {gfx10, gfx11, gfx12}) {
    WaveScript trace(generation);
    trace.start();
    trace.at(10).put(Kind::valu_inst, {{Field::upper_half, 1}});
    trace.at(20).put(Kind::inst, {{Field::upper_half, 1}, {Field::op, 11}});
    CHECK(instructions_of(trace.decoded().waves.at(0)) == "valu 10 0 2; valu 20 0 8");
  }
}

TEST_CASE("instruction types differ by generation and by header") {
  CHECK(cost_of(gfx11, 85) == "other flat 2");
  CHECK(cost_of(gfx12, 147, {{Field::dp_rate, 3}, {Field::dp_derate, 2}}) == "valu 16");
  CHECK(cost_of(gfx12, 221) == "other vmem 34");
  CHECK(cost_of(gfx1250, 143) == "");
  CHECK(cost_of(gfx1250, 163) == "vmem 5");
  CHECK(cost_of(gfx1250, 182) == "valu 2");
  CHECK(cost_of(gfx1250, 511) == "vmem 290");
  CHECK(cost_of(gfx1250, 11, {{Field::trans2, 1}}) == "valu 2");
  CHECK(cost_of(gfx11, 15, {{Field::dp_rate, 6}}, {.gfx11_fp64_rate_ignored = true}) == "valu 16");
  CHECK(cost_of(gfx12, 146) == "valu 1");
}

TEST_CASE("a barrier of gfx11 lasts until the wave is next heard of") {
  WaveScript trace(gfx11);
  trace.start();
  trace.at(10).inst(scalar);
  trace.at(20).inst(barrier);
  trace.at(70).inst(scalar);
  trace.at(80).end();
  const KeptWave wave = trace.decoded().waves.at(0);
  CHECK(instructions_of(wave) == "salu 10 0 1; message 11 9 59; salu 70 0 1; message 71 0 9");
  CHECK(timeline_of(wave) == "idle 10; exec 1; wait 60; exec 9");
  const KeptWave old = trace.decoded({.barrier_wait_counts_as_execution = true}).waves.at(0);
  CHECK(instructions_of(old) == "salu 10 0 1; immediate 11 9 10; salu 70 0 1; message 71 0 9");
  CHECK(timeline_of(old) == "idle 10; exec 1; wait 10; exec 59");
}

TEST_CASE("a trap handler's instructions give way to one record") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    trace.start();
    trace.at(10).inst(scalar);
    trace.at(20).inst(trap_entry);
    trace.at(30).inst(store);
    trace.jump_target(0x9000);
    trace.at(50).inst(trap_return);
    trace.jump_target(0x1008);
    trace.at(60).inst(scalar_read);
    trace.end();
    const Decoded all = trace.decoded({}, {"s_add_u32 s0, 1", "s_trap 2", "s_load_b32 s0"});
    CHECK(instructions_of(all.waves.at(0)) == "salu 10 0 1; context 20 0 31; smem 60 0 1");
    CHECK(lines_of(all.waves.at(0)) == "0 ? 2");
    CHECK(all.verdict.is_complete());
  }
}

TEST_CASE("a context save and its restore") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    trace.at(4).start();
    trace.at(10).inst(scalar);
    trace.at(15).put(Kind::misc, {{Field::save_context, 1}});
    trace.inst(store);
    trace.at(20).start_with_count(66);
    trace.at(100).start_with_count(68);
    trace.at(110).inst(store);
    trace.at(120).inst(trap_return);
    trace.at(130).inst(scalar);
    trace.at(131).end();
    const Decoded all = trace.decoded();
    REQUIRE(all.waves.size() == 1);
    CHECK(instructions_of(all.waves[0]) == "salu 10 0 1; context 20 0 101; salu 130 0 1");
    CHECK(all.waves[0].wave.contexts == 2);
    CHECK(occupancy_of(all) == "+4 0.0.0 1000; -20 0.0.0 1000; +100 0.0.0 1000; -131 0.0.0 1000");
    CHECK(all.occupancy[2].dispatch == 0);
    CHECK(all.verdict.is_complete());
  }
}

TEST_CASE("a saved wave that never comes back has no end, and a restored one that was never saved has no start") {
  WaveScript trace(gfx12);
  trace.start({.cu = 1});
  trace.at(10).start_with_count(70, {.cu = 1});
  trace.at(20).start({.cu = 1});
  trace.at(30).end({.cu = 1});
  trace.at(40).start_with_count(75);
  trace.at(50).end();
  const Decoded all = trace.decoded();
  CHECK(occupancy_of(all) == "+0 1.0.0 1000; -10 1.0.0 1000; +20 1.0.0 1000; -30 1.0.0 1000; +40 0.0.0 0; -50 0.0.0 0");
  CHECK((all.verdict.waves_without_end == 1 && all.verdict.waves_without_start == 1));
  CHECK((!all.waves.at(0).wave.has_start && all.waves.at(0).wave.contexts == 1));
}

TEST_CASE("WAVE_START_EXT launches a wave") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    const bool has_workgroup = generation >= gfx12;
    trace.at(8).put(Kind::wave_start_ext, {{Field::count, 127}, {has_workgroup ? Field::workgroup : Field::ext, 21}});
    trace.at(20).end();
    const Decoded all = trace.decoded();
    CHECK(occupancy_of(all) == "+8 0.0.0 1000; -20 0.0.0 1000");
    CHECK(all.waves.at(0).wave.tags == (has_workgroup ? WaveTags{{}, true, 21} : WaveTags{}));
    CHECK((all.occupancy.at(0).tags == all.waves[0].wave.tags && all.occupancy.at(1).tags == WaveTags{}));
  }
}

TEST_CASE("waves belong to the latest dispatch of their own queue") {
  for (const Generation generation : all_generations) {
    WaveScript trace(generation);
    const Queue other{.me = 1, .pipe = 2};
    trace.dispatch(other, {.entry = 0x2000});
    trace.start_wave({.slot = 1}, other);
    trace.start();
    trace.dispatch({}, {.entry = 0x3000});
    trace.start({.slot = 2});
    trace.start_wave({.slot = 3}, {.pipe = 1});
    for (const int slot : {0, 1, 2, 3}) trace.end({.slot = static_cast<std::uint8_t>(slot)});
    const Decoded all = trace.decoded();
    const std::array<WaveOrigin, 4> expected{{{0, {0x1000}}, {1, {0x2000}}, {2, {0x3000}}, {}}};
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CHECK(WaveOrigin{all.waves.at(i).wave.dispatch, all.waves.at(i).wave.entry} == expected[i]);
      CHECK(WaveOrigin{all.occupancy.at(4 + i).dispatch, all.occupancy.at(4 + i).entry} == expected[i]);
    }
    CHECK((all.waves[1].wave.tags.queue == other && all.occupancy[0].tags.queue == other));
    CHECK((all.dispatches.size() == 3 && all.verdict.dispatches == 3));
  }
}

TEST_CASE("the header names the traced SIMD, and a later one can name another, with other costs") {
  WaveScript trace(gfx12, {{Field::sa, 1}, {Field::cu, 3}, {Field::simd, 2}});
  const WavePlace traced{.sa = 1, .cu = 3, .simd = 2};
  for (const WavePlace place : {traced, WavePlace{.cu = 3, .simd = 2}, WavePlace{.sa = 1, .cu = 3}}) {
    trace.start(place);
    trace.end(place);
  }
  const Decoded before = trace.decoded();
  CHECK((before.waves.size() == 1 && before.waves.at(0).wave.cu == 131));
  CHECK((before.verdict.traced_cu == 131 && before.verdict.traced_simd_mask == 4));
  CHECK((before.verdict.waves_by_cu[19] == 2 && before.verdict.waves_by_cu[3] == 1 && Verdict::cu_at(19) == 131));
  trace.at(10).inst(81);
  Header next_header = plain_header(gfx12);
  next_header.word |= next_header.table().bits(Kind::header, Field::dp_rate).put(4);
  must(trace.tokens.header(next_header));
  trace.start();
  trace.inst(146);
  const Decoded after = trace.decoded();
  CHECK(instructions_of(after.waves.at(1)) == "valu 10 0 8");
  CHECK(after.other_simd == std::vector<OtherSimdInstruction>{{{10}, 2, 131, Category::lds}});
}

TEST_CASE("a wave that started before the trace") {
  WaveScript trace(gfx11);
  trace.at(10).end({.cu = 2});
  trace.at(20).end();
  CHECK(occupancy_of(trace.decoded()) == "+0 0.0.0 0; +0 2.0.0 0; -10 2.0.0 0; -20 0.0.0 0");
  CHECK(trace.decoded().verdict.waves_without_start == 2);
}

TEST_CASE("a wave waits for the target of its last jump") {
  const std::vector<std::string> code{"s_setpc_b64 s[0:1]", "s_nop 0", "s_endpgm"};
  WaveScript trace(gfx12);
  trace.start();
  trace.at(10).inst(call);
  trace.at(14).end();
  trace.inst(scalar);
  SUBCASE("which comes") {
    trace.at(20).jump_target(0x1008);
    CHECK(lines_of(trace.decoded({}, code).waves.at(0)) == "0 2");
  }
  SUBCASE("but not beyond the next launch") {
    trace.start();
    trace.jump_target(0x1008);
    const Decoded all = trace.decoded({}, code);
    CHECK((all.waves.size() == 2 && all.waves.at(0).wave.is_complete() && lines_of(all.waves.at(0)) == "0 ?"));
  }
  SUBCASE("nor beyond the end of the trace") { CHECK(trace.decoded().waves.at(0).wave.is_complete()); }
}

TEST_CASE("a wave that has ended, and waits for a target, takes no more instructions") {
  WaveScript trace(gfx12);
  trace.start();
  trace.at(10).inst(call);
  trace.end();
  trace.at(20).immediate();
  trace.put(Kind::valu_inst);
  trace.inst(trap_entry);
  CHECK(instructions_of(trace.decoded().waves.at(0)) == "salu 10 0 1");
}

TEST_CASE("an address that answers no jump is ignored in a wave that has had none") {
  WaveScript trace(gfx12);
  trace.start_wave({}, {.pipe = 3});  // Its queue has no dispatch.
  trace.jump_target(0x1000);
  trace.inst(scalar);
  CHECK(lines_of(trace.decoded({}, {"s_add_u32 s0, 1"}).waves.at(0)) == "?");
}

TEST_CASE("a late code object gives the entry of a wave that has no end, and on gfx1250 of any wave") {
  for (const Generation generation : {gfx12, gfx1250}) {
    WaveScript trace(generation);
    trace.start();
    trace.start({.slot = 1});
    must(trace.state.enable_markers());
    must(trace.state.load({.id = 9, .address = 0x800, .size = 0x1000, .from_start = true}));
    trace.end();
    const Decoded all = trace.decoded();
    CHECK(all.waves.at(0).wave.entry == (generation == gfx12 ? Pc{0x1000, 0} : Pc{0x800, 9}));
    CHECK(all.waves.at(1).wave.entry == Pc{0x800, 9});
  }
}

TEST_CASE("shader data") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    trace.at(9).put(Kind::shader_data,
                    {{Field::sa, 1}, {Field::cu, 2}, {Field::simd, 3}, {Field::wave, 17}, {Field::data, 0xDEADBEEF}});
    trace.put(Kind::shader_data_short, {{Field::data, 0x7F}, {generation >= gfx12 ? Field::source : Field::exec, 1}});
    std::vector<ShaderData> expected{{{9}, 0xDEADBEEF, 130, 3, 17}, {{9}, 0x7F, 0, 0, 0, true, generation >= gfx12}};
    if (generation == gfx11) expected.pop_back();
    CHECK(trace.decoded().shader_data == expected);
  }
}

TEST_CASE("realtime readings that do not rise are merged from gfx12 on") {
  for (const Generation generation : rdna_generations) {
    WaveScript trace(generation);
    const FieldValue is_realtime = generation == gfx10 ? FieldValue{Field::type, 2} : FieldValue{Field::realtime, 1};
    for (const RealtimePair& pair : {RealtimePair{{5}, 0}, {{10}, 500}, {{21}, 500}, {{40}, 508}}) {
      trace.at(pair.time.value).put(Kind::timestamp, {is_realtime, {Field::value, pair.realtime}});
    }
    using Pairs = std::vector<RealtimePair>;
    CHECK(trace.decoded().realtime ==
          (generation >= gfx12 ? Pairs{{{15}, 500}, {{40}, 508}} : Pairs{{{10}, 500}, {{21}, 500}, {{40}, 508}}));
  }
}

TEST_CASE("two realtime readings in one cycle are merged") {
  WaveScript trace(gfx12);
  for (const std::uint64_t value : {500U, 508U})
    trace.at(10).put(Kind::timestamp, {{Field::realtime, 1}, {Field::value, value}});
  CHECK(trace.decoded().realtime == std::vector<RealtimePair>{{{10}, 504}});
}

TEST_CASE("gfx1250: the types 10 to 14 make a wave the most recent, in any slot") {
  for (std::uint64_t type = 9; type <= 15; ++type) {
    WaveScript trace(gfx1250);
    trace.start({.slot = 15});
    trace.start({.slot = 31});
    trace.inst(vector, 15);
    trace.inst(type, 31);
    trace.put(Kind::valu_inst);
    CHECK(trace.decoded().waves.at(1).instructions.size() == (type == 9 || type == 15 ? 1 : 2));
  }
}

TEST_CASE("gfx1250: VALU_INST names its wave by how recently it ran") {
  WaveScript trace(gfx1250);
  trace.start({.slot = 3});
  trace.start({.slot = 5});
  trace.at(105).inst(11, 3);
  trace.at(107).inst(vector, 5);
  trace.put(Kind::valu_inst, {{Field::code, 6}});  // The second most recent, 3 cycles on.
  trace.put(Kind::valu_inst, {{Field::code, 0}});
  CHECK_FALSE(trace.decoded().waves.at(0).wave.lost_tokens);
  trace.put(Kind::valu_inst, {{Field::code, 8}});
  trace.put(Kind::valu_inst, {{Field::code, 9}});  // The unknown wave has pushed slot 5 into third place.
  const Decoded all = trace.decoded();
  CHECK(instructions_of(all.waves.at(0)) == "valu 105 0 4; valu 110 0 1; valu 111 0 1");
  CHECK(instructions_of(all.waves.at(1)) == "valu 107 0 1; valu 114 0 1");
  CHECK(all.verdict.unknown_tokens.count == 0);
  CHECK(all.waves[0].wave.lost_tokens);
}

TEST_CASE("gfx1250: clusters") {
  WaveScript trace(gfx1250);
  trace.put(Kind::misc, {{Field::cluster_first, 1}, {Field::cluster_id, 6}});
  trace.start();
  trace.start({.slot = 1});
  trace.put(Kind::misc, {{Field::cluster_last, 1}, {Field::cluster_id, 7}});
  trace.start_with_count(80, {.slot = 9});  // Reserved.
  trace.start({.slot = 2});
  trace.start({.slot = 3});
  std::vector<int> clusters;
  for (const KeptWave& kept : trace.decoded().waves) clusters.push_back(kept.wave.tags.cluster);
  for (const Occupancy& record : trace.decoded().occupancy) clusters.push_back(record.tags.cluster);
  CHECK(clusters == std::vector{6, 6, 7, 0, 6, 6, 7, 0});
}

TEST_CASE("gfx1250: a scale prefix is part of the next INST") {
  WaveScript trace(gfx1250);
  trace.start();
  trace.at(10).inst(scale);
  trace.at(12).inst(184);
  trace.at(20).inst(184);
  CHECK(instructions_of(trace.decoded().waves.at(0)) == "valu 11 0 5; valu 20 0 4");
}

TEST_CASE("gfx1250: a replay takes back the faulted instruction, and charges its reissue a stall") {
  WaveScript trace(gfx1250);
  trace.start();
  trace.at(10).inst(scalar);
  trace.at(20).inst(store);
  trace.at(40).immediate();
  trace.at(50).inst(xnack);
  trace.at(70).stalled();
  trace.at(80).inst(store);
  trace.stalled();
  trace.at(90).inst(scalar);
  trace.at(95).stalled();
  trace.at(100).inst(scalar);
  trace.end();
  const KeptWave wave = trace.decoded().waves.at(0);
  CHECK(instructions_of(wave) == "salu 10 0 1; vmem 19 61 63; salu 90 0 1; salu 95 5 6");
  CHECK(timeline_of(wave) == "idle 10; exec 9; stall 61; exec 15; stall 5");
}

TEST_CASE("stalls, durations and the timeline hold more than 32 bits") {
  for (const Generation generation : all_generations) {
    for (const std::int64_t cycles : {17'000'004L, 0x1'0100'0004L}) {
      CAPTURE(name(generation));
      WaveScript trace(generation);
      trace.start();
      trace.run(Category::salu);
      const Cycles free = trace.tokens.time() + (generation == gfx9 ? 4 : 1);
      trace.at((free + cycles - (generation == gfx9 ? 4 : 0)).value).immediate();
      trace.end();
      const KeptWave wave = trace.decoded().waves.at(0);
      const std::int64_t duration = cycles + (generation == gfx9 ? 0 : 1);
      CHECK(wave.instructions.at(1) == Instruction::of(Category::immediate, free, cycles, duration));
      CHECK(wave.instructions.at(1).stall() == cycles);
      CHECK(std::ranges::count(wave.timeline, TimelineEntry{WaveState::wait, duration}) == 1);
    }
  }
  CHECK(Instruction::of(Category::lds, {}, INT64_MAX, INT64_MAX).stall() == Instruction::longest_stall);
}

TEST_CASE("a wave counts more than 255 context switches") {
  WaveScript trace(gfx12);
  trace.start();
  for (int round = 0; round < 150; ++round) {
    trace.start_with_count(66);
    trace.start_with_count(68);
  }
  CHECK(trace.decoded().waves.at(0).wave.contexts == 300);
}

TEST_CASE("a category or a state past the last has the name unknown") {
  CHECK((name(Category::bvh) == "bvh" && name(static_cast<Category>(category_count)) == "unknown"));
  CHECK((name(WaveState::stall) == "stall" && name(static_cast<WaveState>(5)) == "unknown"));
}

TEST_CASE("a start that reports an allocation has no workgroup, and a save and a restore have their own queue") {
  WaveScript trace(gfx1250);
  trace.put(Kind::misc, {{Field::cluster_first, 1}, {Field::cluster_id, 6}});
  trace.start({.cu = 1});
  trace.put(Kind::wave_start, {{Field::cu, 1}, {Field::pipe, 1}, {Field::count, 66}});
  trace.put(Kind::wave_start, {{Field::pipe, 2}, {Field::count, 68}});
  trace.put(Kind::wave_start_ext, {{Field::cu, 2}, {Field::count, 127}, {Field::alloc, 1}, {Field::workgroup, 21}});
  must(trace.tokens.extension(1));
  const Decoded all = trace.decoded();
  std::vector<WaveTags> tags{all.waves.at(0).wave.tags};
  for (const Occupancy& record : all.occupancy) tags.push_back(record.tags);
  CHECK(tags == std::vector<WaveTags>{{{0, 2}}, {.cluster = 6}, {{0, 1}}, {{0, 2}}, {.cluster = 6}});
}

TEST_CASE("a wave without an end lasts until 4 after the latest finish of any of its instructions") {
  WaveScript trace(gfx12);
  trace.start();
  trace.at(8).inst(scalar);
  trace.at(10).inst(143);  // 64 cycles.
  trace.at(12).inst(scalar);
  CHECK(trace.decoded().waves.at(0).wave.end_time == Cycles{78});
}

TEST_CASE("a WAVE_READY goes ahead of the last 64 tokens of its cycle") {
  for (const std::size_t count : {63U, 64U, 65U}) {
    WaveScript trace(gfx11);
    trace.start();
    trace.at(10);
    for (std::size_t done = 0; done < count; ++done) trace.inst(scalar);
    trace.stalled();
    for (const ScanBackend backend : {ScanBackend::scalar, best_backend()}) {
      const Decoded all = decode(trace.bytes(), {.backend = backend});
      CHECK(all.waves.at(0).instructions.at(0).stall() == (count <= 64 ? 1 : 0));
      CHECK(all.verdict.bounds_reached == (count >= 64 ? 1 : 0));
    }
  }
}

TEST_CASE("a wave that starts after a driver's draw belongs to no dispatch") {
  WaveScript trace(gfx11);
  trace.start();
  for (const std::uint32_t word : {0U, 1U, 2U}) must(trace.state.user_data({}, marker_register + word % 2, 0));
  trace.start({.slot = 1});
  const Decoded all = trace.decoded();
  CHECK(occupancy_of(all) == "+0 0.0.0 1000; +0 0.0.1 0");
  CHECK(all.waves.at(1).wave.dispatch == no_dispatch);
}
