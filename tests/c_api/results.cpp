// The C interface gives what the core gives.
#include <doctest/doctest.h>

#include <string_view>

#include "core/code/elf_writer.hpp"
#include "tests/c_api/client.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/scan_log.hpp"
#include "tests/support/wave_script.hpp"

namespace wavescan::support {
namespace {

Dispatch from_c(const wavescan_dispatch& c) {
  return {c.index,
          {2 * c.byte_offset},
          {c.time},
          {c.me, c.pipe},
          {c.entry_address, c.code_object_id},
          {c.workgroup_x, c.workgroup_y, c.workgroup_z},
          c.vgprs,
          c.sgprs,
          c.lds_bytes,
          c.user_sgprs,
          c.wave_size,
          c.flags,
          c.packet_address,
          c.initiator,
          {c.rsrc1, c.rsrc2, c.rsrc3}};
}

bool same(const wavescan_dispatch& c, Dispatch core) {
  core.offset = first_nibble(core.offset.byte());
  return from_c(c) == core;
}

bool same(const wavescan_event& c, const Event& core) {
  return c.byte_offset == core.offset.byte().value && c.time == core.time.value && Queue{c.me, c.pipe} == core.queue &&
         wavescan_event_kind_name(c.kind) == name(core.kind) && c.bottom_of_pipe == core.bottom_of_pipe &&
         CodeObject{c.code_object_id, c.load_address, c.load_size, core.code_object.from_start} == core.code_object;
}

bool same(const wavescan_occupancy& c, const Occupancy& core) {
  const WaveTags tags{{c.me, c.pipe}, c.has_workgroup, c.workgroup, c.cluster};
  return core == Occupancy{{c.entry_address, c.code_object_id},
                           {c.time},
                           c.dispatch,
                           c.cu,
                           c.simd,
                           c.slot,
                           c.start,
                           tags,
                           core.cause};
}

bool same(const wavescan_realtime& c, const RealtimePair& core) { return core == RealtimePair{{c.time}, c.realtime}; }

bool same(const wavescan_shader_data& c, const ShaderData& core) {
  return core ==
         ShaderData{{c.time}, static_cast<std::uint32_t>(c.value), c.cu, c.simd, c.slot, c.immediate, c.privileged};
}

bool same(const wavescan_other_simd& c, const OtherSimdInstruction& core) {
  return core == OtherSimdInstruction{{c.time}, static_cast<std::uint16_t>(c.duration), c.cu, Category{c.category}};
}

bool same(const wavescan_perf_sample& c, const PerfSample& core) {
  return core == PerfSample{{c.time}, {c.counter0, c.counter1, c.counter2, c.counter3}, c.cu, c.bank};
}

bool same(const wavescan_wave& c, const KeptWave& kept) {
  const Wave& core = kept.wave;
  return c.dispatch == core.dispatch && c.begin_time == core.begin_time.value && c.end_time == core.end_time.value &&
         Pc{c.entry_address, c.code_object_id} == core.entry && c.instructions == kept.instructions.size() &&
         c.instructions_without_pc == core.instructions_without_pc && c.cu == core.cu && c.simd == core.simd &&
         c.slot == core.slot && c.contexts == core.contexts && c.has_start == core.has_start &&
         c.has_end == core.has_end && c.lost_tokens == core.lost_tokens &&
         WaveTags{{c.me, c.pipe}, c.has_workgroup, c.workgroup, c.cluster} == core.tags;
}

template <class CRecord, class Record>
bool all_same(Inbox& inbox, wavescan_record_kind kind, const std::vector<Record>& expected) {
  const std::vector<CRecord> got = inbox.all<CRecord>(kind);
  bool equal = got.size() == expected.size();
  for (std::size_t i = 0; equal && i < got.size(); ++i) equal = same(got[i], expected[i]);
  return equal;
}

void check_waves(Inbox& inbox, const Decoded& expected) {
  REQUIRE(all_same<wavescan_wave>(inbox, WAVESCAN_WAVES, expected.waves));
  std::vector<KeptWave> waves;
  std::vector<Cycles> reached;
  for (const wavescan_wave& wave : inbox.all<wavescan_wave>(WAVESCAN_WAVES)) {
    REQUIRE(wave.index == waves.size());
    waves.push_back({expected.waves[wave.index].wave});
    reached.push_back({wave.begin_time});
  }
  for (const wavescan_instruction& c : inbox.all<wavescan_instruction>(WAVESCAN_INSTRUCTIONS)) {
    waves.at(c.wave).instructions.push_back(Instruction::of(Category{c.category}, {c.time}, c.stall, c.duration));
    waves[c.wave].instructions.back().pc = {c.address, c.code_object_id};
  }
  for (const wavescan_timeline_entry& c : inbox.all<wavescan_timeline_entry>(WAVESCAN_TIMELINE)) {
    waves.at(c.wave).timeline.push_back({WaveState{c.state}, c.duration});
    ensure(c.time == std::exchange(reached[c.wave], reached[c.wave] + c.duration).value);
  }
  CHECK(waves == expected.waves);
}

wavescan_verdict decode_in_c(Bytes trace, const wavescan_decode_request& request, std::size_t chunk_size = SIZE_MAX) {
  OwnedDecoder decoder;
  REQUIRE(wavescan_decoder_create(nullptr, &request, decoder.reset(), nullptr) == WAVESCAN_OK);
  REQUIRE(feed_all(decoder, wavescan_decoder_feed, trace, chunk_size) == WAVESCAN_OK);
  wavescan_verdict verdict{.struct_size = sizeof verdict};
  REQUIRE(wavescan_decoder_verdict(decoder, &verdict, nullptr) == WAVESCAN_OK);
  return verdict;
}

TEST_CASE("detect reads the header") {
  const ByteVector gfx950 = from_hex("11800f0100000000");
  wavescan_header header{.struct_size = sizeof header};
  REQUIRE(wavescan_detect(gfx950.data(), gfx950.size(), &header, nullptr) == WAVESCAN_OK);
  CHECK((header.generation == WAVESCAN_GFX9 && header.header_version == 4 && header.traced_cu == 16 &&
         header.traced_simd_mask == 15 && !header.double_buffered));
  for (const Generation generation : all_generations) {
    const auto word = to_bytes(plain_header(generation).word);
    REQUIRE(wavescan_detect(word.data(), word.size(), &header, nullptr) == WAVESCAN_OK);
    CHECK(wavescan_generation_name(header.generation) == name(generation));
  }
}

TEST_CASE("a scan gives the core's records in any chunks") {
  Random random(1);
  for (const Generation generation : all_generations) {
    for (const ByteVector& trace : {synthetic_capture(generation, 1).bytes, random_trace(generation, 20'000, random)}) {
      const ScanLog expected = scan(trace);
      for (const std::size_t chunk_size : {std::size_t{7}, trace.size()}) {
        Inbox inbox;
        OwnedScanner scanner;
        const wavescan_scan_request request = inbox.scan_request();
        REQUIRE(wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
        REQUIRE(feed_all(scanner, wavescan_scanner_feed, trace, chunk_size) == WAVESCAN_OK);
        CHECK(all_same<wavescan_dispatch>(inbox, WAVESCAN_DISPATCHES, expected.dispatches));
        CHECK(all_same<wavescan_event>(inbox, WAVESCAN_EVENTS, expected.events));
        wavescan_scan_info info{.struct_size = sizeof info};
        REQUIRE(wavescan_scanner_info(scanner, &info, nullptr) == WAVESCAN_OK);
        CHECK(info.size_bytes == trace.size());
        CHECK(info.dispatches == expected.dispatches.size());
        CHECK(std::cmp_equal(info.packet_losses,
                             std::ranges::count(expected.events, EventKind::packet_loss, &Event::kind)));
      }
    }
  }
}

TEST_CASE("extents and the locator give the ranges that were written, and one pass cuts them all") {
  for (const Generation generation : all_generations) {
    const Capture capture = synthetic_capture(generation, 2);
    Inbox inbox;
    OwnedScanner scanner;
    OwnedCutter cutter;
    const wavescan_scan_request request = inbox.scan_request(WAVESCAN_EXTENTS, WAVESCAN_SCAN_NO_TIMES);
    REQUIRE(wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
    REQUIRE(feed_all(scanner, wavescan_scanner_feed, capture.bytes) == WAVESCAN_OK);
    CHECK(inbox.records.size() == 1);
    const auto extents = inbox.all<wavescan_extent>(WAVESCAN_EXTENTS);
    REQUIRE(extents.size() == capture.dispatches.size());

    REQUIRE(wavescan_cutter_create(nullptr, Inbox::write, &inbox, cutter.reset(), nullptr) == WAVESCAN_OK);
    for (const wavescan_extent& extent : extents) {
      CHECK(DispatchExtent{extent.dispatch, {{extent.begin}, ByteOffset{extent.end}}, extent.waves} ==
            capture.dispatches[extent.dispatch].extent);
      OwnedLocator locator;
      REQUIRE(wavescan_locator_create(nullptr, WAVESCAN_UNIT_DISPATCHES, extent.dispatch, extent.dispatch + 1,
                                      locator.reset(), nullptr) == WAVESCAN_OK);
      REQUIRE(feed_all(locator, wavescan_locator_feed, capture.bytes, 100) == WAVESCAN_OK);
      std::uint64_t begin = 0;
      std::uint64_t end = 0;
      CHECK(wavescan_locator_done(locator));
      CHECK(wavescan_locator_range(locator, &begin, &end, nullptr) == WAVESCAN_OK);
      CHECK((begin == extent.begin && end == extent.end));
      REQUIRE(wavescan_cutter_add(cutter, begin, end, nullptr) == WAVESCAN_OK);
    }
    CHECK(!wavescan_cutter_done(cutter));
    REQUIRE(feed_all(cutter, wavescan_cutter_feed, capture.bytes, 33) == WAVESCAN_OK);
    CHECK(wavescan_cutter_done(cutter));
    CHECK(inbox.closed.size() == extents.size());
    for (std::size_t i = 0; i < extents.size(); ++i)
      CHECK(inbox.cuts[i] == cut(capture.bytes, capture.dispatches[extents[i].dispatch].extent.range));
  }
}

TEST_CASE("a cutter that resumes from a scanner at any byte cuts as one that read everything") {
  for (const Generation generation : {Generation::gfx9, Generation::gfx12}) {
    const ByteVector trace = synthetic_capture(generation, 3, {.dispatches = 3, .instructions = 4}).bytes;
    Inbox unused;
    OwnedScanner scanner;
    const auto request = unused.scan_request(0, generation == Generation::gfx9 ? 0 : WAVESCAN_SCAN_NO_TIMES);
    REQUIRE(wavescan_scanner_create(nullptr, &request, scanner.reset(), nullptr) == WAVESCAN_OK);
    for (std::size_t at = 0; at < trace.size(); ++at) {
      Inbox inbox;
      OwnedCutter cutter;
      REQUIRE(wavescan_cutter_create(nullptr, Inbox::write, &inbox, cutter.reset(), nullptr) == WAVESCAN_OK);
      REQUIRE(wavescan_cutter_resume(cutter, scanner, nullptr) == WAVESCAN_OK);
      REQUIRE(wavescan_cutter_add(cutter, at, WAVESCAN_NONE, nullptr) == WAVESCAN_OK);
      REQUIRE(feed_all(cutter, wavescan_cutter_feed, Bytes(trace).subspan(at)) == WAVESCAN_OK);
      CAPTURE(at);
      REQUIRE(inbox.cuts[0] == cut(trace, {{at}}));
      REQUIRE(wavescan_scanner_feed(scanner, &trace[at], 1, false, nullptr) == WAVESCAN_OK);
    }
  }
}

TEST_CASE("a decode gives the core's records and verdict") {
  Random random(4);
  std::uint64_t kinds_seen = 0;
  for (const Generation generation : all_generations) {
    for (const ByteVector& trace : {synthetic_capture(generation, 4).bytes, random_trace(generation, 20'000, random)}) {
      const Decoded expected = decode(trace);
      Inbox inbox;
      const wavescan_verdict verdict = decode_in_c(trace, inbox.decode_request(), 1000);
      for (const auto& [kind, bytes] : inbox.records) kinds_seen |= kind;
      CHECK(all_same<wavescan_dispatch>(inbox, WAVESCAN_DISPATCHES, expected.dispatches));
      CHECK(all_same<wavescan_event>(inbox, WAVESCAN_EVENTS, expected.events));
      CHECK(all_same<wavescan_occupancy>(inbox, WAVESCAN_OCCUPANCY, expected.occupancy));
      CHECK(all_same<wavescan_realtime>(inbox, WAVESCAN_REALTIME, expected.realtime));
      CHECK(all_same<wavescan_shader_data>(inbox, WAVESCAN_SHADER_DATA, expected.shader_data));
      CHECK(all_same<wavescan_other_simd>(inbox, WAVESCAN_OTHER_SIMD, expected.other_simd));
      CHECK(all_same<wavescan_perf_sample>(inbox, WAVESCAN_PERF_SAMPLES, expected.perf_samples));
      check_waves(inbox, expected);

      const Verdict& core = expected.verdict;
      CHECK(verdict.complete == core.is_complete());
      CHECK((verdict.instructions_counted && !verdict.stitched && verdict.realtime_hz == expected.realtime_hertz));
      CHECK(std::array{verdict.size_bytes, verdict.cycles, verdict.dispatches, verdict.leftover_bits,
                       verdict.packet_losses, verdict.unknown_tokens, verdict.waves, verdict.waves_without_start,
                       verdict.waves_without_end, verdict.traced_waves, verdict.incomplete_traced_waves,
                       verdict.instructions_without_pc} ==
            std::array{core.bytes, core.end_time.value, core.dispatches, core.leftover_bits, core.packet_losses.count,
                       core.unknown_tokens.count, core.waves_started, core.waves_without_start, core.waves_without_end,
                       core.traced_waves, core.incomplete_traced_waves, core.instructions_without_pc});
      CHECK(verdict.first_packet_loss_offset ==
            (core.packet_losses.count != 0 ? core.packet_losses.first[0].offset.byte().value : WAVESCAN_NONE));
    }
  }
  CHECK(kinds_seen == decode_kinds);
}

TEST_CASE("a listing gives instructions their addresses, and the verdict says where one falls short") {
  const KernelRun run = run_kernel(Generation::gfx12, 5, {.loop_length = 400});
  OwnedListing listing;
  REQUIRE(wavescan_listing_create(nullptr, run.listing.data(), run.listing.size(), listing.reset(), nullptr) ==
          WAVESCAN_OK);
  Inbox inbox;
  wavescan_verdict verdict = decode_in_c(run.trace, inbox.decode_request(decode_kinds, listing));
  const auto waves = inbox.all<wavescan_wave>(WAVESCAN_WAVES);
  const auto instructions = inbox.all<wavescan_instruction>(WAVESCAN_INSTRUCTIONS);
  REQUIRE(instructions.size() > 4096);  // Several batches.
  std::vector<std::vector<Pc>> pcs(run.pcs.size());
  for (const wavescan_instruction& c : instructions)
    pcs.at(waves.at(c.wave).slot).push_back({c.address, c.code_object_id});
  CHECK(pcs == run.pcs);
  CHECK((verdict.complete && verdict.stitched && verdict.stitch_problem == WAVESCAN_STITCH_NONE));
  CHECK(verdict.instructions_with_pc == instructions.size());

  REQUIRE(wavescan_listing_create(nullptr, nullptr, 0, listing.reset(), nullptr) == WAVESCAN_OK);
  wavescan_decode_request request = inbox.decode_request(0, listing);
  request.flags = WAVESCAN_DECODE_COUNT_INSTRUCTIONS;
  verdict = decode_in_c(run.trace, request);
  CHECK((!verdict.complete && verdict.stitch_problem == WAVESCAN_STITCH_NO_CODE));
  CHECK(Pc{verdict.stitch_address, verdict.stitch_code_object_id} == run.pcs[0][0]);
  CHECK(verdict.instructions_without_pc == instructions.size());
}

TEST_CASE("the bytes of a code object give instructions their addresses") {
  // s_mov_b32 s0, 0; v_mov_b32 v0, 1.5; s_nop 0.
  TestMemory memory;
  ByteVector elf =
      copy_of(must(write_elf(memory, 0x4C, 0x100, from_hex("800080BE FF02007E0000C03F 000080BF"), {})).span());
  OwnedCode code;
  REQUIRE(wavescan_code_create(nullptr, code.reset(), nullptr) == WAVESCAN_OK);
  const auto add = [&](std::uint64_t id, std::uint64_t address, std::size_t size) {
    return wavescan_code_add(code, id, address, elf.data(), size, nullptr);
  };
  CHECK(add(0, WAVESCAN_NONE, elf.size()) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(add(1, WAVESCAN_NONE - 1, elf.size()) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(add(9, WAVESCAN_NONE, 100) == WAVESCAN_INVALID_INPUT);
  CHECK(wavescan_code_add(nullptr, 9, 0, elf.data(), elf.size(), nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(add(9, WAVESCAN_NONE, elf.size()) == WAVESCAN_OK);
  CHECK(add(0, 0xF00, elf.size()) == WAVESCAN_OK);
  elf = {};  // The handle has its own copies.

  // The listing serves what the code objects lack.
  const std::string_view text = "1000\t0\t4\tds_nop\n1010\t0\t4\tds_nop\n110\t9\t4\tds_nop\n";
  OwnedListing listing;
  REQUIRE(wavescan_listing_create(nullptr, text.data(), text.size(), listing.reset(), nullptr) == WAVESCAN_OK);
  for (const bool has_marker : {true, false}) {
    WaveScript trace(Generation::gfx9);
    must(trace.state.enable_markers());
    if (has_marker) must(trace.state.load({.id = 9, .address = 0xF00, .size = 0x1000}));
    trace.start();
    for (const Category category : {Category::salu, Category::valu, Category::immediate, Category::lds})
      trace.run(category);
    trace.end();
    for (const bool has_listing : {true, false}) {
      Inbox inbox;
      wavescan_decode_request request =
          inbox.decode_request(WAVESCAN_INSTRUCTIONS, has_listing ? static_cast<wavescan_listing*>(listing) : nullptr);
      request.code = code;
      const wavescan_verdict verdict = decode_in_c(trace.bytes(), request);
      CHECK((verdict.stitched && verdict.instructions_with_pc == (has_listing ? 4 : 3)));
      const wavescan_instruction third = inbox.all<wavescan_instruction>(WAVESCAN_INSTRUCTIONS).at(2);
      CHECK(Pc{third.address, third.code_object_id} == (has_marker ? Pc{0x10C, 9} : Pc{0x100C, 0}));
    }
  }
}

TEST_CASE("names") {
  using namespace std::string_view_literals;
  CHECK(wavescan_category_name(WAVESCAN_CATEGORY_IMMEDIATE) == "immediate"sv);
  CHECK(wavescan_wave_state_name(WAVESCAN_STATE_STALL) == "stall"sv);
  CHECK(wavescan_stitch_problem_name(WAVESCAN_STITCH_NONE) == "none"sv);
  CHECK(wavescan_stitch_problem_name(WAVESCAN_STITCH_MISMATCH) == "mismatch"sv);
  CHECK(wavescan_default_simd() == name(best_backend()));
  for (const auto name_of : {wavescan_generation_name, wavescan_event_kind_name, wavescan_category_name,
                             wavescan_wave_state_name, wavescan_stitch_problem_name}) {
    for (const std::uint32_t value : {18U, 257U, UINT32_MAX}) CHECK(name_of(value) == "unknown"sv);
  }
}

}  // namespace
}  // namespace wavescan::support
