#include <doctest/doctest.h>

#include "tests/packet/helpers.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/random.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Byte n holds n, so that a value tells where it was read.
AqlPacket counting_packet(std::uint8_t type, std::uint8_t format = 2) {
  AqlPacket packet;
  for (std::size_t at = 0; at < packet.bytes.size(); ++at) packet.bytes[at] = static_cast<std::byte>(at);
  packet.bytes[0] = std::byte{type};
  packet.bytes[1] = std::byte{0x13};
  packet.bytes[2] = std::byte{format};
  return packet;
}

std::string fields_of(const AqlPacket& packet, const AqlQueue& queue = {}) {
  TestMemory memory;
  Buffer<char> text(memory);
  must(write_aql_fields(packet, queue, text));
  return std::string(name(packet.kind(queue))) + " " + std::string(as_text(text));
}

std::string body_of(const AqlPacket& packet) {
  const std::string text = fields_of(packet);
  return text.substr(0, text.find(' ')) + text.substr(text.find("system") + 6);
}

AqlPacket changed(AqlPacket packet, std::initializer_list<FieldSetting> fields) {
  for (const auto& [field, value] : fields) must(field.place.set(packet.bytes, value));
  return packet;
}

AqlPacket good_dispatch() {
  return must(make_aql(AqlKind::kernel_dispatch, {{aql::setup, 2},
                                                  {aql::workgroup_size[0], 64},
                                                  {aql::workgroup_size[1], 4},
                                                  {aql::workgroup_size[2], 1},
                                                  {aql::grid_size[0], 640},
                                                  {aql::grid_size[1], 4},
                                                  {aql::grid_size[2], 1},
                                                  {aql::kernel_object, 0xABC0}}));
}

std::string problems_of(const AqlPacket& packet, const AqlQueue& queue = {}) {
  return Explained(packet.bytes, DumpKind::aql, {.queue = queue}).problems();
}

}  // namespace

TEST_CASE("every kind of AQL packet has its fields where the HSA headers put them") {
  const std::string kernel =
      "private_segment_size=454695192 group_segment_size=522067228 kernel_object=0x2726252423222120 "
      "kernarg_address=0x2f2e2d2c2b2a2928 ";
  const std::string workgroup = "workgroup_size_x=1284 workgroup_size_y=1798 workgroup_size_z=2312 ";
  const std::string signal = "completion_signal=0x3f3e3d3c3b3a3938";
  CHECK(fields_of(counting_packet(1)) == "INVALID type=1 barrier=1 acquire_scope=agent release_scope=system");
  CHECK(body_of(counting_packet(2)) == "KERNEL_DISPATCH dimensions=2 " + workgroup +
                                           "grid_size_x=252579084 grid_size_y=319951120 grid_size_z=387323156 " +
                                           kernel + signal);
  const std::string signals =
      " dep_signal_0=0xf0e0d0c0b0a0908 dep_signal_1=0x1716151413121110 dep_signal_2=0x1f1e1d1c1b1a1918 "
      "dep_signal_3=0x2726252423222120 dep_signal_4=0x2f2e2d2c2b2a2928 " +
      signal;
  CHECK(body_of(counting_packet(3)) == "BARRIER_AND" + signals);
  CHECK(body_of(counting_packet(5)) == "BARRIER_OR" + signals);
  CHECK(body_of(counting_packet(4)) ==
        "AGENT_DISPATCH function=770 return_address=0xf0e0d0c0b0a0908 arg_0=0x1716151413121110 "
        "arg_1=0x1f1e1d1c1b1a1918 arg_2=0x2726252423222120 arg_3=0x2f2e2d2c2b2a2928 " +
            signal);
  CHECK(body_of(changed(counting_packet(0, 2), {{aql::barrier_value_fields[2], ~0ULL}, {aql::condition, 2}})) ==
        "BARRIER_VALUE format=2 signal=0xf0e0d0c0b0a0908 value=-1 mask=0x1f1e1d1c1b1a1918 condition=lt " + signal);
  CHECK(body_of(counting_packet(0, 3)) == "EXTENDED_DISPATCH format=3 setup=3 " + workgroup +
                                              "cluster_count_x=252579084 cluster_count_y=4368 cluster_count_z=4882 "
                                              "cluster_size_x=20 cluster_size_y=21 cluster_size_z=22 perf_hint=23 " +
                                              kernel + "dep_signal=0x3736353433323130 " + signal);
  CHECK(body_of(counting_packet(0, 0xFE)) ==
        "INTERCEPT_MARKER format=254 callback=0xf0e0d0c0b0a0908 user_data_0=0x1716151413121110 "
        "user_data_1=0x1f1e1d1c1b1a1918 user_data_2=0x2726252423222120 user_data_3=0x2f2e2d2c2b2a2928 "
        "user_data_4=0x3736353433323130 user_data_5=0x3f3e3d3c3b3a3938");
  CHECK(body_of(counting_packet(0, 9)).starts_with("VENDOR_SPECIFIC bytes_2=0x70605040309 bytes_8=0xf0e0d0c0b0a0908"));
  CHECK(counting_packet(0, 3).kind({.on_gpu = false}) == AqlKind::unknown_vendor);
}

TEST_CASE("the packet for a PM4 stream is aqlprofile's, and is refused where a size would be cut") {
  const AqlPacket packet = must(make_aql_for_pm4(0x7E0000000500, 348, Generation::gfx9));
  ByteVector expected = Pm4Stream().raw({0x00010000, 0xC0023F00, 0x500, 0x7E00, 0x10800057, 10}).bytes;
  expected.resize(64);
  CHECK(copy_of(packet.bytes) == expected);
  CHECK(
      fields_of(packet).ends_with("format=1 remaining_dwords=10 address=0x7e0000000500 dwords=87 chain=0 valid=1 "
                                  "vmid=0 cache_policy=1 privileged=0 completion_signal=0x0"));
  CHECK(must(make_aql_for_pm4(0, (1U << 22U) - 4, Generation::gfx12)).inner_pm4().dword(3) == 0x308FFFFF);
  CHECK(fails_with(make_aql_for_pm4(0, 1U << 22U, Generation::gfx9), Cause::bad_stream_size));
  CHECK(fails_with(make_aql_for_pm4(0, 6, Generation::gfx9), Cause::bad_stream_size));
  CHECK(fails_with(make_aql_for_pm4(2, 8, Generation::gfx9), Cause::number_out_of_range));
  CHECK(fails_with(make_aql(AqlKind::kernel_dispatch, {{aql::setup, 0x10000}}), Cause::number_out_of_range));
}

TEST_CASE("the one-line text is rocprofiler-sdk's") {
  CHECK(text_of(changed(good_dispatch(), {{aql::barrier, 1},
                                          {aql::private_segment_size, 7},
                                          {aql::group_segment_size, 8},
                                          {aql::completion_signal, ~0ULL}})) ==
        "[KERNEL_DISPATCH, header=258, dim=2, workgroup_size=[64, 4, 1], grid_size=[640, 4, 1], private_size=7, "
        "group_size=8, kernel_object=abc0, kern_arg=0x0, completion_signal=18446744073709551615]");
  CHECK(text_of(must(make_aql(AqlKind::barrier_or, {{aql::dep_signal[1], 16}}))) ==
        "[BARRIER_OR, header=5, dep_signals=[0,16,0,0,0], completion_signal=0]");
  CHECK(text_of(must(make_aql(AqlKind::barrier_and, {{aql::dep_signal[4], 9}}))) ==
        "[BARRIER_AND, header=3, dep_signals=[0,0,0,0,9], completion_signal=0]");
  std::string vendor = "[AQL_PM4_PKT, header=0, pm4_commands=[1 0 0 3f 2 c0 0 1 0 0 0 0 0 0 2 0 80 10 a";
  for (int zero = 0; zero < 35; ++zero) vendor += " 0";
  CHECK(text_of(must(make_aql_for_pm4(0x100, 8, Generation::gfx9))) == vendor + "], completion_signal=0]");
  CHECK(text_of(counting_packet(1)) == "[Unprintable Packet of type HSA_PACKET_TYPE_INVALID]");
  CHECK(text_of(counting_packet(4)) == "[Unprintable Packet of type HSA_PACKET_TYPE_AGENT_DISPATCH]");
  for (unsigned type = 6; type < 256; ++type)
    CHECK(text_of(counting_packet(static_cast<std::uint8_t>(type))) ==
          "[Unprintable Packet of type " + std::to_string(type) + "]");
  CHECK(fail_each_allocation([](Memory& memory) {
          Buffer<char> text(memory);
          return write_aql_text(counting_packet(0), text);
        }) > 1);
}

TEST_CASE("a packet is rebuilt from its text") {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    AqlPacket packet;
    for (std::byte& byte : packet.bytes) byte = static_cast<std::byte>(random.below(256));
    must(aql::type.place.set(packet.bytes, random.pick(std::array{0U, 2U, 3U, 5U})));
    const AqlPacket again = must(parse_aql_text(text_of(packet)));
    CHECK(fields_of(again) == fields_of(packet));
    if (packet.get(aql::type) == 0) CHECK(again.bytes == packet.bytes);
  }
  const AqlPacket vendor = must(make_aql_for_pm4(0x100, 8, Generation::gfx9));
  std::string text = text_of(vendor);
  text.replace(text.find(" c0 "), 4, " -40 ").replace(text.find(" 80 "), 4, " -80 ");
  CHECK(must(parse_aql_text(text)).bytes == vendor.bytes);
  CHECK_FALSE(parse_aql_text(text.replace(text.find("-80"), 3, "-81")));
  CHECK(fails_with(parse_aql_text("[BARRIER_OR, header=5, dep_signals=[1,2"), Cause::malformed_aql_text, 39));
  CHECK_FALSE(parse_aql_text("[BARRIER_OR, header=3, dep_signals=[0,0,0,0,0], completion_signal=0]"));
  CHECK_FALSE(parse_aql_text("[BARRIER_OR, header=5, dep_signals=[0,0,0,0,0], completion_signal=0"));
  CHECK_FALSE(parse_aql_text("[BARRIER_OR, header=65541, dep_signals=[0,0,0,0,0], completion_signal=0]"));
  CHECK_FALSE(
      parse_aql_text("[BARRIER_OR, header=5, dep_signals=[18446744073709551616,0,0,0,0], completion_signal=0]"));
}

TEST_CASE("text that opens no packet is refused, as is a sign outside a vendor packet's bytes") {
  CHECK(fails_with(parse_aql_text("[BARRIER_XOR, header=5]"), Cause::malformed_aql_text));
  CHECK(fails_with(parse_aql_text("[BARRIER_OR, header=5, dep_signals=[-1,0,0,0,0], completion_signal=0]"),
                   Cause::malformed_aql_text, 36));
}

TEST_CASE("a log gives the packets on its lines") {
  const std::string log = "start\r\nI0101 queue.cpp:7] " +
                          text_of(changed(good_dispatch(), {{aql::kernel_object, 0}})) + "\r\n[BARRIER_OR, head\n" +
                          text_of(counting_packet(1));
  const Bytes bytes = gsl::as_bytes(gsl::span(log));
  CHECK(must(detect_dump(bytes)) == DumpKind::aql_log);
  const Explained seen(bytes, DumpKind::aql_log);
  REQUIRE(seen.aql.size() == 1);
  CHECK(seen.aql[0].get(aql::grid_size[0]) == 640);
  CHECK(seen.problems() == "null_kernel_object@26 malformed_text@" + std::to_string(log.find(", head\n")));
}

TEST_CASE("packets in a log need no line of their own") {
  const std::string text = text_of(good_dispatch());
  const std::string log = "[" + text + ", " + text + "]\r" + text;
  CHECK(Explained(gsl::as_bytes(gsl::span(log)), DumpKind::aql_log).aql.size() == 3);
}

TEST_CASE("checking lists every fault of a dispatch at its byte") {
  const auto with = [](std::initializer_list<FieldSetting> fields) {
    return problems_of(changed(good_dispatch(), fields));
  };
  CHECK(with({}) == "");
  CHECK(with({{aql::header, 0x2602}}) == "invalid_fence_scope@0 reserved_header_bits@0");
  CHECK(with({{aql::release_scope, 3}, {aql::reserved_header, 4}}) == "invalid_fence_scope@0 reserved_header_bits@0");
  CHECK(with({{aql::setup, 0}}) == "no_dimensions@2");
  CHECK(with({{aql::setup, 6}}) == "reserved_setup_bits@2");
  CHECK(with({{aql::setup, 1}, {aql::workgroup_size[1], 2}}) == "size_on_unused_axis@6 size_on_unused_axis@16");
  CHECK(with({{aql::workgroup_size[1], 0}, {aql::grid_size[2], 0}}) == "zero_size@6 zero_size@20");
  CHECK(with({{aql::grid_size[0], 63}, {aql::grid_size[1], 3}}) == "grid_below_workgroup@12 grid_below_workgroup@16");
  CHECK(with({{aql::workgroup_size[0], 256}, {aql::kernarg_address, 16}}) == "");
  CHECK(with({{aql::workgroup_size[0], 205}, {aql::workgroup_size[1], 5}, {aql::grid_size[1], 5}}) ==
        "workgroup_too_large@4");
  CHECK(with({{aql::kernel_object, 0}}) == "null_kernel_object@32");
  CHECK(with({{aql::kernel_object, 32}, {aql::kernarg_address, 8}}) ==
        "unaligned_kernel_object@32 unaligned_kernarg@40");
  CHECK(problems_of(good_dispatch(), {.workgroup_limit = 255}) == "workgroup_too_large@4");
  // The volume is 2^32.
  CHECK(with({{aql::setup, 3},
              {aql::workgroup_size[0], 0x8000},
              {aql::workgroup_size[2], 0x8000},
              {aql::grid_size[0], 0x8000},
              {aql::grid_size[2], 0x8000}}) == "workgroup_too_large@4");
}

TEST_CASE("checking covers the other kinds") {
  CHECK(problems_of(changed(counting_packet(1), {{aql::header, 0xFF01}})) == "");
  CHECK(problems_of(counting_packet(6)) == "unknown_packet_type@0");
  CHECK(problems_of(counting_packet(0, 7)) == "unknown_vendor_format@2");
  CHECK(problems_of(counting_packet(3)) == "reserved_not_zero@2 reserved_not_zero@48");
  CHECK(problems_of(counting_packet(4)) == "reserved_not_zero@4 reserved_not_zero@48");
  CHECK(problems_of(counting_packet(0, 2)) == "invalid_condition@32 reserved_not_zero@3 reserved_not_zero@36");
  CHECK(problems_of(counting_packet(0, 0xFE)) == "reserved_not_zero@3");
  CHECK(problems_of(counting_packet(0, 1)) ==
        "not_an_indirect_buffer@4 wrong_remaining_dwords@20 reserved_not_zero@3 reserved_not_zero@24");
  CHECK(problems_of(must(make_aql(AqlKind::barrier_and))) == "");
  CHECK(problems_of(must(make_aql(AqlKind::barrier_or))) == "barrier_never_completes@8");
  for (const FieldLayout& signal : aql::dep_signal)
    CHECK(problems_of(must(make_aql(AqlKind::barrier_or, {{signal, 1}}))) == "");
  CHECK(problems_of(must(make_aql(AqlKind::extended_dispatch))) ==
        "zero_size@4 zero_size@6 zero_size@8 null_kernel_object@32");
  AqlPacket vendor = must(make_aql_for_pm4(0, 0, Generation::gfx9));
  vendor.bytes[8] = std::byte{2};
  vendor.bytes[18] = std::byte{};
  CHECK(problems_of(vendor) == "unaligned_indirect_buffer@8 indirect_buffer_not_valid@16 empty_indirect_buffer@16");
  for (const FieldLayout& inner : {aql::number("opcode", 5, 8), aql::number("count", 6, 8)})
    CHECK(problems_of(changed(vendor, {{inner, 0x10}})) == "not_an_indirect_buffer@4");
}

TEST_CASE("exactly the reserved bytes of each kind must be zero") {
  // By AqlKind. Bit n stands for byte n.
  constexpr std::uint64_t from_48 = 0xFFULL << 48U;
  constexpr std::array<std::uint64_t, 9> reserved{
      0,   from_48 | 0xC00, from_48 | 0xFC, from_48 | 0xF0, from_48 | 0xFC, 0xFFFFFFFF000008, 0xFFFFF0000000F8, 0xC00,
      0xF8};
  for (std::size_t kind = 0; kind < reserved.size(); ++kind) {
    std::uint64_t found = 0;
    for (std::size_t at = 2; at < aql::packet_size; ++at) {
      AqlPacket packet = must(make_aql(static_cast<AqlKind>(kind)));
      packet.bytes[at] |= std::byte{0x80};
      const Explained seen(packet.bytes, DumpKind::aql);
      for (const Finding& finding : seen.findings)
        if (finding.problem == Problem::reserved_not_zero) found |= std::uint64_t{1} << finding.place.offset.value;
    }
    CHECK(found == reserved[kind]);
  }
}

TEST_CASE("each finding has the severity that the manual gives it") {
  std::array<std::string, 3> lists;
  for (unsigned problem = 0; problem <= static_cast<unsigned>(Problem::ends_without_broadcast); ++problem) {
    const Finding finding{static_cast<Problem>(problem)};
    std::string& list = lists.at(static_cast<std::size_t>(finding.severity()));
    if (list.empty()) list.append(name(finding.severity())).append(":");
    list.append(" ").append(finding.name());
  }
  CHECK(lists[0] == "note: indirect_buffer_not_mapped trace_not_stopped ends_without_broadcast");
  CHECK(
      lists[1] ==
      "warning: unknown_vendor_format reserved_not_zero grid_below_workgroup workgroup_too_large "
      "unaligned_kernel_object unaligned_kernarg barrier_never_completes wrong_remaining_dwords empty_indirect_buffer "
      "unknown_opcode wait_always_true wait_on_wrong_register partial_finish_mask no_such_engine");
  CHECK(lists[2] ==
        "error: truncated_packet truncated_command_buffer malformed_text unknown_packet_type invalid_fence_scope "
        "reserved_header_bits no_dimensions reserved_setup_bits zero_size size_on_unused_axis null_kernel_object "
        "not_an_indirect_buffer invalid_condition unaligned_indirect_buffer indirect_buffer_not_valid "
        "reserved_pm4_type body_too_short predicate_splits_packet predicate_past_end wait_never_true "
        "trace_without_buffer overlapping_buffers");
}

TEST_CASE("a barrier-value packet has four conditions") {
  for (std::uint64_t condition = 0; condition <= 4; ++condition) {
    CHECK(problems_of(must(make_aql(AqlKind::barrier_value, {{aql::condition, condition}}))) ==
          (condition < 4 ? "" : "invalid_condition@32"));
  }
}

TEST_CASE("a slot runs its stream only while it holds an indirect buffer") {
  const Pm4Stream stream = Pm4Stream().broadcast();
  const std::array mapped{MappedMemory{0x1000, stream.bytes}};
  const auto packets_run = [&](const AqlPacket& slot) {
    return Explained(slot.bytes, DumpKind::aql, {.mapped = mapped}).pm4.size();
  };
  AqlPacket packet = must(make_aql_for_pm4(0x1000, 12, Generation::gfx9));
  CHECK(packets_run(packet) == 1);
  CHECK(packets_run(changed(packet, {{aql::type, 1}})) == 0);  // It was consumed, and keeps its body.
  packet.bytes[5] = std::byte{0x10};                           // The inner packet becomes a NOP.
  CHECK(packets_run(packet) == 0);
}

TEST_CASE("an unknown or cut-off packet loses nothing around it") {
  ByteVector queue;
  for (const AqlPacket& packet : {good_dispatch(), counting_packet(200), good_dispatch(), good_dispatch()})
    append(queue, packet.bytes);
  queue.pop_back();
  CHECK(must(detect_dump(queue)) == DumpKind::aql);
  const Explained seen(queue, DumpKind::aql);
  CHECK(seen.aql.size() == 3);
  CHECK(seen.problems() == "unknown_packet_type@64 truncated_packet@192");
  CHECK(fails_with(read_aql(queue, {~0ULL}), Cause::truncated_packet, ~0ULL));
}

TEST_CASE("flawless slots are a queue, even if they could be an info block") {
  const AqlPacket packet =
      must(make_aql(AqlKind::agent_dispatch, {{aql::barrier, 1}, {aql::agent_dispatch_fields[2], 0x7F00'0000'1000}}));
  REQUIRE(read_info_block(packet.bytes).has_value());
  CHECK(must(detect_dump(packet.bytes)) == DumpKind::aql);
}

TEST_CASE("a damaged queue is recognised while half of its slots are of known kinds") {
  const AqlPacket known = good_dispatch();
  for (const AqlPacket& unknown :
       {counting_packet(200), counting_packet(0, 9), changed(known, {{aql::reserved_header, 1}})}) {
    ByteVector queue = copy_of(known.bytes);
    append(queue, unknown.bytes);
    CHECK(must(detect_dump(queue)) == DumpKind::aql);
    append(queue, unknown.bytes);
    CHECK(fails_with(detect_dump(queue), Cause::not_a_packet_dump));
  }
}

TEST_CASE("every field of an AQL packet reaches its highest bit") {
  // How many bits each field has, after those of the header.
  const auto widths = [](std::uint8_t type, std::uint8_t format) {
    AqlPacket packet;
    packet.bytes.fill(std::byte{0xFF});
    packet.bytes[0] = std::byte{type};
    packet.bytes[2] = std::byte{format};
    std::vector<int> found;
    must(read_fields(packet, {}, [&](const PacketField& field) {
      found.push_back(64 - std::countl_zero(field.value));
      return Result<>{};
    }));
    return std::vector(found.begin() + 4, found.end());
  };
  CHECK(widths(2, 0xFF) == std::vector{2, 16, 16, 16, 32, 32, 32, 32, 32, 64, 64, 64});
  CHECK(widths(4, 0xFF) == std::vector{16, 64, 64, 64, 64, 64, 64});
  CHECK(widths(0, 1) == std::vector{1, 32, 64, 20, 1, 1, 4, 2, 1, 64});
  CHECK(widths(0, 2) == std::vector{2, 64, 64, 64, 32, 64});
  CHECK(widths(0, 3) == std::vector{2, 8, 16, 16, 16, 32, 16, 16, 8, 8, 8, 8, 32, 32, 64, 64, 64, 64});
  CHECK(widths(9, 0xFF) == std::vector{48, 64, 64, 64, 64, 64, 64, 64});
  CHECK(body_of(counting_packet(9)) ==
        "UNKNOWN bytes_2=0x70605040302 bytes_8=0xf0e0d0c0b0a0908 bytes_16=0x1716151413121110 "
        "bytes_24=0x1f1e1d1c1b1a1918 bytes_32=0x2726252423222120 bytes_40=0x2f2e2d2c2b2a2928 "
        "bytes_48=0x3736353433323130 bytes_56=0x3f3e3d3c3b3a3938");
  CHECK(text_of(changed(good_dispatch(), {{aql::header, 0x8002}, {aql::setup, 0x8001}}))
            .starts_with("[KERNEL_DISPATCH, header=32770, dim=32769,"));
  CHECK(text_of(changed(good_dispatch(), {{aql::kernarg_address, 0xAB0}})).contains("kern_arg=0xab0,"));
  CHECK(fails_with(parse_aql_text("[BARRIER_OR, header=3, dep_signals=[0,0,0,0,0], completion_signal=0]"),
                   Cause::malformed_aql_text, 11));
}

TEST_CASE("the first 64 slots tell a queue, and the first 256 bytes a log") {
  ByteVector queue;
  for (int slot = 0; slot < 65; ++slot)
    append(queue, (slot < 31 || slot == 63 ? good_dispatch() : counting_packet(200)).bytes);
  CHECK(detect_dump(queue) == DumpKind::aql);
  for (const std::size_t zero_at : {255U, 256U}) {
    const std::string log = std::string(zero_at, 'a') + '\0' + text_of(good_dispatch());
    CHECK((detect_dump(gsl::as_bytes(gsl::span(log))) == DumpKind::aql_log) == (zero_at == 256));
  }
}

TEST_CASE("a finding's message says what is wrong") {
  // By Problem.
  // clang-format off
  constexpr std::array facts{
      "ends inside this packet", "before the last region", "breaks off", "no AQL packet has this type",
      "unknown format of vendor packet", "scope is 3; it must be none, agent or system", "bits 13 to 15 of the header",
      "field is not zero", "has 0 dimensions", "setup above the dimensions", "workgroup or grid size is 0",
      "not 1 on an axis beyond", "kernel object is null", "grid is smaller than one workgroup", "more work-items than",
      "object is not aligned to 64 bytes", "arguments are not aligned to 16 bytes", "barrier-OR without a signal never",
      "not hold an INDIRECT_BUFFER of 4 dwords", "remaining dwords is not 10", "comparison is not one",
      "not a multiple of 4", "VALID bit is clear", "buffer is empty", "outside the mapped memory, and is not followed",
      "type 1 has no length", "unknown PM4 opcode", "too short for its opcode", "PRED_EXEC covers end inside a packet",
      "PRED_EXEC covers reach past the end", "holds for every value", "holds for no value",
      "reads register 0x338, but the trace's status is at 0x33a", "only some of the FINISH_PENDING bits",
      "an XCC or a shader engine that the GPU lacks", "on with no buffer address or size", "buffer overlaps",
      "starts here and is not stopped", "writes do not reach every unit", "an unknown problem"};
  // clang-format on
  for (std::size_t problem = 0; problem < facts.size(); ++problem) {
    const std::string message(Finding{static_cast<Problem>(problem)}.message());
    CHECK_MESSAGE(message.contains(facts[problem]), message);
  }
}
