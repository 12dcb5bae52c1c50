#include <doctest/doctest.h>

#include <cinttypes>
#include <cstdio>

#include "tests/support/real_data.hpp"
#include "tests/support/scan_oracles.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// The entry of the first occupancy record that AMD's decoder gave.
std::optional<Pc> recorded_entry(const RealTrace& trace) {
  const std::string answers = *read_text(trace.stem + ".expected.jsonl");
  const std::size_t line = answers.find(R"("type":"occupancy")");
  if (line == std::string::npos) return std::nullopt;
  const std::string record = answers.substr(answers.find("[[", line), 200);
  Pc entry;
  ensure(std::sscanf(record.c_str(), "[[%*u,%*u,%*u,%*u,%*u,%" SCNu64 ",%" SCNu64, &entry.address,
                     &entry.code_object_id) == 2);
  return entry;
}

Pc first_listed(const RealTrace& trace) {
  Pc entry;
  ensure(std::sscanf(read_text(trace.folder() + "/isa.tsv")->c_str(), "%" SCNx64 "%" SCNu64, &entry.address,
                     &entry.code_object_id) == 2);
  return entry;
}

std::vector<std::uint64_t> offsets_of(const ScanLog& log, EventKind kind, bool bottom_of_pipe = false) {
  std::vector<std::uint64_t> offsets;
  for (const Event& event : log.events) {
    if (event.kind == kind && event.bottom_of_pipe == bottom_of_pipe) offsets.push_back(event.offset.byte().value);
  }
  return offsets;
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("each hardware trace has one dispatch, with the recorded entry, whatever the backend") {
    const std::vector<RealTrace> traces = real_traces();
    if (traces.empty()) return;
    std::size_t without_waves = 0;
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      const ByteVector bytes = trace.bytes();
      const ScanOptions options{.interest = Interest::state_and_waves};
      const ScanLog log = scan(bytes, options);
      REQUIRE(log.dispatches.size() == 1);
      CHECK(log.unknown_tokens.empty());
      const std::optional<Pc> recorded = recorded_entry(trace);
      without_waves += recorded ? 0U : 1U;
      // AMD's decoder misreads the markers of this one, and keeps the raw address.
      const bool misread = trace.name.contains("flash_mla");
      CHECK(log.dispatches[0].entry == (misread ? Pc{0x8600, 10} : recorded ? *recorded : first_listed(trace)));
      if (recorded) CHECK(scan(bytes, {.trace = {.quirks = quirks_of_0_1_6}}).dispatches[0].entry == *recorded);

      ScanLog by_reading;
      must(scan_by_reading(bytes, options, by_reading));
      CHECK(log.same_records(by_reading));
      const Header header = must(detect_header(bytes));
      for (const bool times : {false, true}) {
        CHECK(backends_agree(bytes, scan_plan(header.generation, Interest::state, times), {header.first_token()}));
      }
    }
    CHECK(traces.size() == 200);
    CHECK(without_waves == 19);
  }

  TEST_CASE("dispatch records and events of hardware traces") {
    const std::optional<std::string> root = real_path("traces");
    if (!root) return;
    struct Row {
      const char* name;
      std::uint64_t offset;
      Pc entry;
      std::uint32_t rsrc1, rsrc2;
      std::array<std::uint32_t, 3> workgroup;
      std::uint32_t vgprs, sgprs, lds_bytes, user_sgprs, packet;
    };
    const std::vector<Row> rows{
        {"gfx950/r_32_32_16_2-a34275", 650, {0x200002007600, 0}, 0x00AF0042, 0x81C4, {16, 1, 1}, 24, 16, 512, 2, 3},
        {"gfx950/rocprofv3-torch_randn", 1162, {0x1A100, 1}, 0x00AF0106, 0x00C4, {256, 1, 1}, 56, 48, 0, 2, 6},
        {"gfx950/rocprofv3-torch_copy", 1930, {0x292C00, 4}, 0x00AF0184, 0x00C4, {128, 1, 1}, 40, 64, 0, 2, 27},
        {"gfx950/rocprofv3-fill_buffer", 2026, {0x4900, 2}, 0x00AF0101, 0x00D8, {256, 1, 1}, 16, 48, 0, 12, 37},
        {"gfx1100/r_32_32_16_2-7379d8", 1121, {0x200001007700, 0}, 0xC0BF0081, 0x819C, {16, 1, 1}, 16, 128, 512, 14, 0},
        {"gfx1151/r_2_8_16_4_4_16_4-0466c6",
         1040,
         {0x7F5E7E354700, 0},
         0x40BF0046,
         0x0884,
         {8, 16, 1},
         56,
         128,
         0,
         2,
         0},
        {"gfx1200/r_2_8_16_4_4_16_4-043c73",
         1186,
         {0x200001025700, 0},
         0x400F0046,
         0x0884,
         {8, 16, 1},
         56,
         128,
         0,
         2,
         0},
        {"gfx1201/r_32_32_16_2-96202b", 503, {0x200001007700, 0}, 0x400F0041, 0x8184, {16, 1, 1}, 16, 128, 512, 2, 0},
    };
    std::vector<ScanLog> logs;
    for (const Row& row : rows) {
      const std::string name = row.name;
      CAPTURE(name);
      logs.push_back(scan(read_file(*root + "/" + name + "/se0.att")));
      const Dispatch& found = logs.back().dispatches.at(0);
      const bool is_gfx9 = name.starts_with("gfx9");
      CHECK(found == Dispatch{.offset = {2 * row.offset},
                              .time = found.time,
                              .queue = is_gfx9 ? Queue{0, 0} : Queue{1, 0},
                              .entry = row.entry,
                              .workgroup = row.workgroup,
                              .vgprs = row.vgprs,
                              .sgprs = row.sgprs,
                              .lds_bytes = row.lds_bytes,
                              .user_sgprs = row.user_sgprs,
                              .wave_size = is_gfx9 ? 64U : 32U,
                              .flags = is_gfx9 ? 0x2U : 0U,
                              .packet_address = row.packet,
                              .initiator = is_gfx9 ? 0x825U : 0x8045U,
                              .rsrc = {row.rsrc1, row.rsrc2, found.rsrc[2]},
                              .lds_is_known = !is_gfx9 || row.lds_bytes == 0});
    }
    using Offsets = std::vector<std::uint64_t>;
    CHECK(offsets_of(logs[0], EventKind::cs_partial_flush) == Offsets{42, 394, 4490, 4682, 4778});
    CHECK(offsets_of(logs[5], EventKind::cs_partial_flush) == Offsets{1119});
    CHECK(offsets_of(logs[5], EventKind::cache_flush) == Offsets{638, 21773, 21832, 21852});
    CHECK(offsets_of(logs[5], EventKind::cache_flush, true) == Offsets{641, 21776, 21835, 21855});
    CHECK(logs[6].events.empty());
    CHECK(logs[7].events.empty());
    CHECK(logs[3].realtime.at(0).realtime == 35070213451522);
  }
}
