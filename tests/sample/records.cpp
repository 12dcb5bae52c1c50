#include <doctest/doctest.h>

#include "core/sample/record.hpp"
#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

RecordFormat format_of(std::string_view target, SamplingMethod method = SamplingMethod::stochastic) {
  return must(RecordFormat::of(must(parse_target(target)), method));
}

ByteVector record_with(std::uint32_t hardware_id, std::uint32_t data, std::uint32_t data1, std::uint32_t data2 = 0) {
  ByteVector record = from_hex("0010 3412 007F FFFF  0F00 0000 0000 00F0  01000000 02000000 03000000 25FD0000");
  for (const std::uint32_t word : {hardware_id, data, data1, data2}) append(record, to_bytes(word));
  append(record, from_hex("0807060504030201 FFFFFFFF FFFFFFFF"));
  return record;
}

constexpr std::uint16_t pipe_bit(Pipe pipe) { return static_cast<std::uint16_t>(1U << std::to_underlying(pipe)); }

}  // namespace

TEST_CASE("a host-trap record gives its place, and its unwritten words are ignored") {
  const Sample gfx9 = *format_of("gfx90a", SamplingMethod::host_trap).decode(record_with(0x86A5'7BE9, ~0U, ~0U, ~0U));
  CHECK(gfx9 == Sample{.address = 0x7F00'1234'1000,
                       .exec_mask = 0xF000'0000'0000'000F,
                       .timestamp = 0x0102'0304'0506'0708,
                       .workgroup_x = 1,
                       .workgroup_y = 2,
                       .workgroup_z = 3,
                       .packet_index = 0x1FF'FFFF,
                       .doorbell = 0x3FF,
                       .wave_in_group = 0x25,
                       .chiplet = 5,
                       .shader_engine = 3,
                       .shader_array = 1,
                       .cu = 11,
                       .simd = 2,
                       .wave_slot = 9,
                       .workgroup_slot = 5,
                       .me = 2,
                       .pipe = 3,
                       .queue = 6,
                       .vm = 10});
  const Sample gfx12 = *format_of("gfx1201", SamplingMethod::host_trap).decode(record_with(0xC9AA'D933, 0, 0));
  CHECK(std::array{gfx12.wave_slot, gfx12.queue, gfx12.cu, gfx12.simd, gfx12.shader_array, gfx12.me,
                   gfx12.shader_engine, gfx12.pipe, gfx12.workgroup_slot,
                   gfx12.vm} == std::array<std::uint8_t, 10>{19, 9, 6, 3, 0, 1, 2, 2, 19, 12});
  CHECK(format_of("gfx1250", SamplingMethod::host_trap).decode(record_with(0, 0, 0))->address == 0x1FF'7F00'1234'1000);
}

TEST_CASE("gfx9's snapshot") {
  const RecordFormat gfx942 = format_of("gfx942");
  const ByteVector record = record_with(0, 0b111U | 5U << 3U | 6U << 7U | 0x41U << 10U | 0x84U << 18U, 0x8000'0021);
  const Sample sample = *gfx942.decode(record);
  CHECK((sample.stochastic && sample.issued && sample.dual_issue && sample.wave_count == 33));
  CHECK((sample.type == IssuedType::flat && sample.reason == StallReason::arbiter_win_ex_stall));
  CHECK(sample.pipes_issued == (pipe_bit(Pipe::misc) | pipe_bit(Pipe::matrix)));
  CHECK(sample.pipes_stalled == (pipe_bit(Pipe::flat) | pipe_bit(Pipe::valu)));
  CHECK(sample.address == 0x7F00'1234'1000);
  CHECK(format_of("gfx950").decode(record)->address == 0x7F00'1234'0FF8);
  CHECK(format_of("gfx950").decode(record_with(0, 1, 0x21))->address == 0x7F00'1234'1000);
  CHECK(gfx942.decode(record_with(0, 1U | 15U << 3U, 0))->type == IssuedType::none);
  CHECK(!gfx942.decode(record_with(0, 0b10, 0)));
  CHECK(!gfx942.decode(record_with(0, 1U | 1U << 26U, 0)));
}

TEST_CASE("the snapshots of gfx12 and gfx1250") {
  const std::uint32_t data = 1U | 13U << 2U | 4U << 6U | 7U << 9U | 1U << 14U | 21U << 20U | 42U << 26U;
  const std::uint32_t data1 = 17U | 1U << 9U | 1U << 20U | 33U << 26U;
  const std::uint32_t data2 = 1U | 2U << 6U | 3U << 12U | 4U << 15U | 5U << 21U | 6U << 27U;
  const Sample gfx12 = *format_of("gfx1200").decode(record_with(8, data, data1, data2));
  CHECK((!gfx12.issued && gfx12.type == IssuedType::dual_valu && gfx12.reason == StallReason::sleep_wait));
  CHECK((gfx12.pipes_issued == pipe_bit(Pipe::lds) && gfx12.pipes_stalled == pipe_bit(Pipe::valu)));
  CHECK(std::array{gfx12.load_count, gfx12.store_count, gfx12.bvh_count, gfx12.sample_count, gfx12.ds_count,
                   gfx12.km_count, gfx12.async_count} == std::array<std::uint8_t, 7>{1, 2, 3, 4, 5, 6, 0});

  CHECK(!format_of("gfx1250").decode(record_with(8, data, data1, data2)));  // Another wave's snapshot.
  const Sample later = *format_of("gfx1250").decode(record_with(7, data, data1, data2));
  CHECK((later.pipes_issued == pipe_bit(Pipe::brmsg) && later.pipes_stalled == pipe_bit(Pipe::lds)));
  CHECK((later.lock_error && later.async_count == 21 && later.tensor_count == 42 && later.xnack_count == 33));
  CHECK((later.wave_count == 17 && later.km_count == 6 && later.address == 0x1FF'7F00'1234'1000));
  CHECK(!format_of("gfx1200").decode(record_with(7, data - 1, data1, data2)));
}

TEST_CASE("each code of a type, a reason and a pipe has its value in the API") {
  using Values = std::array<unsigned, 16>;
  const auto values = [](std::string_view target, std::uint32_t type_bit, std::uint32_t first_pipe) {
    std::array<Values, 3> all{};
    for (std::uint32_t code = 0; code < 16; ++code) {
      const std::uint64_t words = 1U | (code | code % 8 << 4U) << type_bit | std::uint64_t{1} << (first_pipe + code);
      const Sample sample = *format_of(target).decode(
          record_with(0, bits(31, 0).as<std::uint32_t>(words), bits(63, 32).as<std::uint32_t>(words)));
      all[0][code] = std::to_underlying(sample.type);
      all[1][code % 8] = std::to_underlying(sample.reason);
      all[2][code] = sample.pipes_issued;
    }
    return all;
  };
  CHECK(values("gfx942", 3, 10) == std::array{Values{1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 0},
                                              Values{1, 2, 3, 4, 5, 6, 7, 8}, Values{256, 128, 64, 4, 32, 16, 2, 1}});
  CHECK(values("gfx1200", 2, 38) == std::array{Values{1, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15, 16, 7, 2},
                                               Values{1, 2, 3, 6, 9, 5, 8, 4}, Values{512, 128, 8, 4, 32, 16, 1}});
}

TEST_CASE("a record of ones shows the width of each field") {
  const auto place = [](const Sample& at) {
    return std::array<unsigned, 10>{at.wave_slot,      at.simd, at.cu,   at.shader_array, at.shader_engine,
                                    at.workgroup_slot, at.me,   at.pipe, at.queue,        at.vm};
  };
  const Sample gfx9 = *format_of("gfx942").decode(record_with(~0U, ~(1U << 26U), ~0U));
  CHECK(place(gfx9) == std::array<unsigned, 10>{15, 3, 15, 1, 7, 15, 3, 3, 7, 15});
  CHECK((gfx9.wave_count == 63 && gfx9.reason == StallReason::other_wait));
  const Sample later = *format_of("gfx1250").decode(record_with(~0U, ~0U, ~0U, ~0U));
  CHECK(place(later) == std::array<unsigned, 10>{31, 3, 15, 1, 3, 31, 1, 3, 15, 15});
  CHECK(std::array<unsigned, 9>{later.load_count, later.store_count, later.bvh_count, later.sample_count,
                                later.ds_count, later.km_count, later.async_count, later.tensor_count,
                                later.xnack_count} == std::array<unsigned, 9>{63, 63, 7, 63, 63, 31, 63, 63, 63});
  CHECK((later.type == IssuedType::matrix && later.reason == StallReason::internal_instruction));
}

TEST_CASE("only GPUs that sample have records") {
  const auto cause = [](std::string_view target) {
    return RecordFormat::of(must(parse_target(target)), SamplingMethod::stochastic).error().cause;
  };
  CHECK(cause("gfx90a") == Cause::no_stochastic);
  for (const std::string_view target : {"gfx908", "gfx1030", "gfx1100"})
    CHECK(cause(target) == Cause::target_cannot_sample);
}

TEST_CASE("invalid, blank and partial records are counted, however the data is cut") {
  ByteVector data = record_with(0, 0b11, 0);
  append(data, record_with(0, 0, 0));
  data.resize(data.size() + 64);
  append(data, record_with(0, 1U | 2U << 7U, 0));
  data.resize(data.size() + 13);
  for (const std::size_t size : {1U, 7U, 64U, 100U, 1000U}) {
    RecordReader reader(format_of("gfx942"));
    SampleTotals totals;
    for (std::size_t at = 0; at < data.size(); at += size) {
      must(reader.feed(Bytes(data).subspan(at, std::min(size, data.size() - at)), [&](const Sample& sample) {
        totals.add(sample);
        return Result<>{};
      }));
    }
    CHECK((reader.counts() == RecordCounts{2, 1, 1} && reader.partial_bytes() == 13));
    // The first one's reason and the last one's type mean nothing.
    CHECK(totals == SampleTotals{2, 1, 1, {0, 1}, {0, 0, 0, 1}});
  }
}

TEST_CASE("a record with any byte set is not blank, and a sink's error ends the reading of a whole or a split one") {
  const auto stop = [](const Sample&) -> Result<> { return fail(Cause::stopped_by_caller); };
  for (const std::size_t at : {0U, 8U, 63U}) {
    ByteVector record(64);
    record[at] = std::byte{4};
    RecordReader reader(format_of("gfx942", SamplingMethod::host_trap));
    must(reader.feed(Bytes(record).first(at), stop));
    CHECK(!reader.feed(Bytes(record).subspan(at), stop).has_value());
  }
}

TEST_CASE("a one-bit field is not taken from its neighbour, and an address has 48 bits") {
  const RecordFormat gfx942 = format_of("gfx942");
  const Sample set = *gfx942.decode(record_with(1U << 12U, 0b101, 0));
  CHECK((set.shader_array == 1 && set.cu == 0 && set.dual_issue && !set.issued));
  ByteVector record = record_with(0, 1, 0);
  record[5] = std::byte{0xFF};
  CHECK(gfx942.decode(record)->address == 0xFF00'1234'1000);
}

TEST_CASE("one whole record with a snapshot shows that the sampling was stochastic, if the GPU can do that") {
  ByteVector records = record_with(~0U, 0, 0);
  CHECK(guess_method({9, 4, 2}, records) == SamplingMethod::host_trap);
  append(records, record_with(0, 1, 0));
  CHECK(guess_method({9, 4, 2}, records) == SamplingMethod::stochastic);
  CHECK(guess_method({9, 4, 2}, Bytes(records).first(127)) == SamplingMethod::host_trap);
  CHECK(guess_method(must(parse_target("gfx90a")), records) == SamplingMethod::host_trap);
}

TEST_CASE("totals add up in every type and reason, and a host-trap sample neither issued nor stalled") {
  SampleTotals totals;
  totals.add({});
  CHECK(totals == SampleTotals{.samples = 1});
  totals.add({.stochastic = true, .issued = true, .type = IssuedType::dual_valu});
  totals.add({.stochastic = true, .reason = StallReason::sleep_wait});
  totals.with_mask = 2;
  totals.lanes = 40;
  SampleTotals sum = totals;
  sum += totals;
  SampleTotals expected{.samples = 6, .issued = 2, .stalled = 2, .with_mask = 4, .lanes = 80};
  expected.by_type[16] = 2;
  expected.by_reason[9] = 2;
  CHECK(sum == expected);
}

TEST_CASE("types, reasons, pipes and hardware ids have rocprofv3's names") {
  const auto joined = [](const auto& names) {
    std::string text;
    for (const std::string_view one : names) text.append(one).append(" ");
    return text;
  };
  CHECK(joined(issued_type_names) ==
        "none valu matrix scalar tex lds lds_direct flat export message barrier branch_not_taken branch_taken jump "
        "other no_inst dual_valu ");
  CHECK(joined(stall_reason_names) ==
        "none no_instruction_available alu_dependency waitcnt internal_instruction barrier_wait arbiter_not_win "
        "arbiter_win_ex_stall other_wait sleep_wait ");
  CHECK(joined(pipe_names) == "valu matrix lds lds_direct scalar vmem_tex flat exp misc brmsg ");
  std::string keys;
  for (const sample_record::IdField& field : sample_record::id_fields) keys.append(field.key).append(" ");
  CHECK(keys ==
        "wave_id simd_id cu_or_wgp_id shader_array_id shader_engine_id queue_id pipe_id microengine_id workgroup_id "
        "vm_id ");
}

TEST_CASE("spare bits are no part of a field, and the second word of a snapshot is enough to show one") {
  const Sample ones = format_of("gfx1200").decode(ByteVector(64, std::byte{0xFF})).value_or(Sample{});
  CHECK((ones.wave_in_group == 63 && ones.chiplet == 7 && ones.pipes_issued == 0x2BD && ones.pipes_stalled == 0x2BD));
  CHECK((!ones.lock_error && !ones.dual_issue && ones.tensor_count == 0 && ones.xnack_count == 0));
  CHECK(guess_method({9, 4, 2}, record_with(0, 0, 1)) == SamplingMethod::stochastic);
}
