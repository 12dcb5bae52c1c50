// Dumps, command buffers and targets through the C interface.
#include <doctest/doctest.h>

#include <string>

#include "core/base/chips.hpp"
#include "tests/c_api/client.hpp"
#include "tests/packet/helpers.hpp"

namespace wavescan::support {
namespace {

/// A synthetic gfx12 trace on engine 2, whose mask is written by the packet at byte 36.
ByteVector start_stream() {
  return Pm4Stream().select(2).set(0xD9E6, 32).set(0xD9E7, 0x100).set(0xD9ED, 0x10013).set(0xD9EC, 1).broadcast().bytes;
}

wavescan_status explain(Inbox& inbox, Bytes dump, wavescan_dump_info* info = nullptr,
                        const wavescan_options* options = nullptr) {
  const wavescan_dump_request request = inbox.dump_request();
  return wavescan_explain_dump(options, &request, dump.data(), dump.size(), info, nullptr);
}

bool is_region(wavescan_region region, std::uint64_t offset, std::uint64_t size) {
  return region.offset == offset && region.size == size;
}

TEST_CASE("a dump's records name the packet and the write that they belong to") {
  ByteVector dump = start_stream();
  append(dump, to_bytes(std::uint32_t{0xC0017900}));
  Inbox inbox;
  wavescan_dump_info info{.struct_size = sizeof info};
  REQUIRE(explain(inbox, dump, &info) == WAVESCAN_OK);
  CHECK((info.format == WAVESCAN_DUMP_PM4 && info.generation == WAVESCAN_GFX12));
  CHECK((info.packets == 6 && info.thread_traces == 1 && info.errors == 1 && info.warnings == 0 && info.notes == 1));

  const auto packet = inbox.all<wavescan_packet>(WAVESCAN_PACKETS).at(3);
  CHECK((packet.index == 3 && packet.byte_offset == 36 && packet.dwords == 3 && packet.region == nullptr));
  CHECK(std::string(packet.kind) == "SET_UCONFIG_REG");
  const auto write = inbox.all<wavescan_register_write>(WAVESCAN_REGISTER_WRITES).at(3);
  CHECK((write.packet == 3 && write.address == 0xD9ED && write.value == 0x10013));
  CHECK(std::ranges::count_if(inbox.all<wavescan_packet_field>(WAVESCAN_PACKET_FIELDS), [](const auto& field) {
          return field.packet == 3 && field.write == 3 && std::string(field.name) == "WGP_SEL" && field.value == 1;
        }) == 1);

  const auto finding = inbox.all<wavescan_finding>(WAVESCAN_FINDINGS).at(0);
  CHECK(std::string(finding.problem) == "truncated_packet");
  CHECK((finding.packet == WAVESCAN_NONE && finding.byte_offset == 72 && finding.severity == WAVESCAN_SEVERITY_ERROR));
  const auto trace = inbox.all<wavescan_thread_trace>(WAVESCAN_THREAD_TRACES).at(0);
  CHECK((trace.shader_engine == 2 && trace.base == 0x100000 && trace.size == 131072 && trace.cu == 1));
  CHECK((trace.start_offset == 48 && trace.stop_offset == WAVESCAN_NONE && trace.status_address == WAVESCAN_NONE));

  const wavescan_dump_request nothing{.struct_size = sizeof nothing};
  wavescan_dump_info counted{.struct_size = sizeof counted};
  CHECK(wavescan_explain_dump(nullptr, &nothing, dump.data(), dump.size(), &counted, nullptr) == WAVESCAN_OK);
  CHECK(std::memcmp(&counted, &info, sizeof info) == 0);
}

TEST_CASE("explaining stops when told to, and when memory is refused") {
  const ByteVector dump = start_stream();
  std::size_t calls = 0;
  Inbox whole{.answer = [&] { return static_cast<int>(++calls == 0); }};
  Ledger plenty;
  const wavescan_options generous = plenty.options();
  REQUIRE(explain(whole, dump, nullptr, &generous) == WAVESCAN_OK);
  REQUIRE((calls > 20 && plenty.requests > 2));
  for (std::size_t last = 1; last <= calls; ++last) {
    std::size_t heard = 0;
    Inbox inbox{.answer = [&] { return static_cast<int>(++heard == last); }};
    CHECK((explain(inbox, dump) == WAVESCAN_STOPPED && heard == last));
  }
  for (std::size_t doomed = 0; doomed < plenty.requests; ++doomed) {
    Ledger ledger{.doomed = doomed};
    const wavescan_options options = ledger.options();
    Inbox inbox;
    CHECK(explain(inbox, dump, nullptr, &options) == WAVESCAN_OUT_OF_MEMORY);
  }
}

TEST_CASE("a wrong request for a dump is refused before any record") {
  const ByteVector dump = start_stream();
  Inbox inbox;
  const auto status_with = [&](const std::function<void(wavescan_dump_request&)>& change) {
    wavescan_dump_request request = inbox.dump_request();
    change(request);
    return wavescan_explain_dump(nullptr, &request, dump.data(), dump.size(), nullptr, nullptr);
  };
  CHECK(status_with([](auto& request) { request.struct_size = 0; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.kinds = WAVESCAN_WAVES; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.on_records = nullptr; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.mapped_count = 1; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.xccs = 8; }) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(status_with([](auto& request) { request.format = 5; }) == WAVESCAN_UNSUPPORTED);
  CHECK(status_with([](auto& request) { request.format = WAVESCAN_DUMP_CMDBUF; }) == WAVESCAN_INVALID_INPUT);
  CHECK(wavescan_explain_dump(nullptr, nullptr, dump.data(), 4, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  wavescan_dump_info unsized{};
  CHECK(explain(inbox, dump, &unsized) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(explain(inbox, {}) == WAVESCAN_INVALID_INPUT);
  CHECK(inbox.records.empty());
}

TEST_CASE("the longest line of every type of AQL packet fits") {
  AqlPacket packet;
  packet.bytes.fill(std::byte{0xFF});
  wavescan_aql_line line{};
  for (unsigned type = 0; type < 256; ++type) {
    packet.bytes[0] = static_cast<std::byte>(type);
    REQUIRE(wavescan_format_aql(packet.bytes.data(), 64, &line, nullptr) == WAVESCAN_OK);
    CHECK(std::string(std::data(line.text)) == text_of(packet));
  }
  CHECK(wavescan_format_aql(packet.bytes.data(), 63, &line, nullptr) == WAVESCAN_INVALID_INPUT);
  CHECK(wavescan_format_aql(packet.bytes.data(), 64, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
}

TEST_CASE("a builder's wrong steps are statuses that change nothing") {
  const ByteVector untouched(1280, std::byte{0xAA});
  ByteVector buffer = untouched;
  OwnedBuilder builder;
  CHECK(wavescan_command_builder_create(nullptr, nullptr, 8, builder.reset(), nullptr) == WAVESCAN_INVALID_ARGUMENT);
  REQUIRE(wavescan_command_builder_create(nullptr, buffer.data(), 1280, builder.reset(), nullptr) == WAVESCAN_OK);
  wavescan_region first{};
  wavescan_region second{};
  CHECK(wavescan_command_builder_add_prefix(nullptr, 8, &first, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(wavescan_command_builder_add_prefix(builder, 8, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(wavescan_command_builder_add_prefix(builder, UINT64_MAX, &first, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK((wavescan_command_builder_add_prefix(builder, 8, &first, nullptr) == WAVESCAN_OK && is_region(first, 24, 8)));
  CHECK(wavescan_command_builder_set_double_read(builder, 12, &first, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK(wavescan_command_builder_set_double_read(builder, 12, &first, &second, nullptr) == WAVESCAN_OK);
  CHECK((is_region(first, 256, 12) && is_region(second, 512, 12)));
  CHECK(wavescan_command_builder_set_read(builder, 4, &first, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK((wavescan_command_builder_set_start(builder, 16, &first, nullptr) == WAVESCAN_OK && is_region(first, 768, 16)));

  wavescan_command_layout layout{};
  CHECK(wavescan_command_builder_finalize(builder, 36, &layout, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  layout.struct_size = sizeof layout;
  CHECK(wavescan_command_builder_finalize(builder, 16 + 260, &layout, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  CHECK((buffer == untouched));
  REQUIRE(wavescan_command_builder_finalize(builder, 36, &layout, nullptr) == WAVESCAN_OK);
  CHECK((layout.size_bytes == 1280 && is_region(layout.stop, 1024, 20) && !layout.read_fetched));
  CHECK((copy_of(Bytes(buffer).first(24)) == from_hex("20000000 00020000 0c000000 00000000 10000000 14000000")));

  wavescan_command_layout imported{.struct_size = sizeof imported};
  CHECK(wavescan_import_command_buffer(buffer.data(), 1279, &imported, nullptr) == WAVESCAN_INVALID_INPUT);
  CHECK(wavescan_import_command_buffer(buffer.data(), 1280, &imported, nullptr) == WAVESCAN_OK);
  CHECK(std::memcmp(&imported, &layout, sizeof layout) == 0);
  CHECK(wavescan_fetch_double_read(buffer.data(), 1280, nullptr, nullptr) == WAVESCAN_INVALID_ARGUMENT);
  for (const std::uint64_t offset : {256U, 512U, 512U}) {
    CHECK(wavescan_fetch_double_read(buffer.data(), 1280, &first, nullptr) == WAVESCAN_OK);
    CHECK(is_region(first, offset, 12));
  }
  CHECK(wavescan_command_builder_finalize(builder, 36, &layout, nullptr) == WAVESCAN_INVALID_ARGUMENT);
}

TEST_CASE("every chip is found by name") {
  wavescan_target target{.struct_size = sizeof target};
  for (const Chip& chip : known_chips()) {
    REQUIRE(wavescan_find_target((std::string(chip.name) + ":xnack-").c_str(), &target, nullptr) == WAVESCAN_OK);
    CHECK((target.name == chip.name && wavescan_family_name(target.family) == name(chip.family)));
  }
  CHECK((target.family == WAVESCAN_FAMILY_GFX1250 && target.generation == WAVESCAN_GFX1250));
  REQUIRE(wavescan_find_target("gfx950", &target, nullptr) == WAVESCAN_OK);
  CHECK((target.family == WAVESCAN_FAMILY_MI350 && target.generation == WAVESCAN_GFX9));
  for (const char* const unknown : {"gfx999", "", static_cast<const char*>(nullptr)})
    CHECK(wavescan_find_target(unknown, &target, nullptr) == WAVESCAN_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace wavescan::support
