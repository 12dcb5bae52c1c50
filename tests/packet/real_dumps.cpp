// The output of aqlprofile and tinygrad, against its recorded answers.
#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <set>

#include "core/packet/register_table.hpp"
#include "tests/packet/helpers.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

using Words = std::vector<std::string>;

Words split(std::string_view text, char separator) {
  Words words;
  while (!text.empty()) words.emplace_back(take_until(text, separator));
  return words;
}

std::string hex(std::uint64_t value, int digits = 1, const char* prefix = "0x") {
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "%s%0*lx", prefix, digits, value);
  return text.data();
}

std::string register_name(RegisterMap registers, std::uint64_t address) {
  TestMemory memory;
  Buffer<char> name(memory);
  TextWriter text(name);
  registers.write_name(static_cast<std::uint32_t>(address), text);
  return std::string(as_text(name));
}

struct RealDump {
  std::string name;
  std::string path;
  ByteVector bytes;
  RegisterMap registers;
};

std::vector<RealDump> real_dumps(const std::set<std::string>& extensions) {
  std::vector<RealDump> dumps;
  const std::optional root = real_path("driver");
  if (!root) return dumps;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(*root)) {
    if (!extensions.contains(entry.path().extension())) continue;
    const Result<GpuTarget> target = parse_target(split(entry.path().filename().string(), '-')[0]);
    dumps.push_back({entry.path().lexically_relative(*root),
                     entry.path(),
                     read_file(entry.path()),
                     {target ? std::optional(target->generation()) : std::nullopt}});
  }
  REQUIRE(!dumps.empty());
  return dumps;
}

/// Our values for a packet, in the layout of the answers.
std::string as_answered(const Pm4Packet& packet, RegisterMap registers) {
  std::map<std::string_view, std::uint64_t> field;
  must(read_fields(packet, registers, [&](const PacketField& read) -> Result<> {
    field[read.name] = read.value;
    return {};
  }));
  const auto named = [&](std::uint64_t address) {
    const bool known = address != gfx9_status_offset && registers.knows(static_cast<std::uint32_t>(address));
    return hex(address, 4) + ":" + (known ? register_name(registers, address) : "?");
  };
  const auto operand = [&](std::string_view in_register, std::string_view in_memory) {
    return field.contains(in_register) ? named(field.at(in_register)) : "[" + hex(field.at(in_memory)) + "]";
  };
  const auto number = [&](std::string_view name) { return std::to_string(field.at(name)); };
  std::string text;
  must(read_register_writes(packet, [&](RegisterWrite write) -> Result<> {
    text += (text.empty() ? "" : " ") + named(write.address) + "=" + hex(write.value, 8);
    return {};
  }));
  switch (packet.opcode()) {
    case Opcode::set_sh_reg:
    case Opcode::set_uconfig_reg: return text;
    case Opcode::event_write: return "event=" + hex(field.at("event")) + " index=" + number("index");
    case Opcode::pred_exec: return "xcc_mask=" + hex(field.at("xcc_mask")) + " dwords=" + number("dwords");
    case Opcode::wait_reg_mem:
      return operand("register", "address") + " function=" + number("function") + " operation=" + number("operation") +
             " reference=" + hex(field.at("reference")) + " mask=" + hex(field.at("mask"));
    case Opcode::copy_data:
      if (text.empty())
        text = operand("to_register", "to_address") + "=" +
               (field.at("source") == 9 ? "gpu_clock" : operand("from_register", "from_address"));
      return text + " src_sel=" + number("source") + " dst_sel=" + number("destination") +
             (field.at("wide") != 0 ? " bits=64" : " bits=32");
    default:
      for (std::size_t index = 1; index < packet.dwords(); ++index)
        text += hex(packet.dword(index), 8, index == 1 ? "" : " ");
      return text;
  }
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("every AQL packet gives its recorded text, and comes back from it") {
    for (const RealDump& dump : real_dumps({".aql"})) {
      INFO(dump.name);
      REQUIRE(must(detect_dump(dump.bytes)) == DumpKind::aql);
      const Explained seen(dump.bytes, DumpKind::aql);
      std::string text;
      for (const AqlPacket& packet : seen.aql) {
        text += text_of(packet) + "\n";
        if (find_aql_text(text_of(packet))) CHECK(must(parse_aql_text(text_of(packet))).bytes == packet.bytes);
      }
      CHECK(text == read_text(dump.path + ".txt").value());
      CHECK(seen.problems() == "");
    }
  }

  TEST_CASE("every PM4 packet gives its recorded values") {
    for (const RealDump& dump : real_dumps({".pm4", ".cmdbuf"})) {
      INFO(dump.name);
      const DumpKind kind = must(detect_dump(dump.bytes));
      REQUIRE(kind == (dump.name.ends_with(".pm4") ? DumpKind::pm4 : DumpKind::command_buffer));
      const Explained seen(dump.bytes, kind, {.registers = dump.registers});
      std::size_t count = 0;
      std::uint64_t region = 0;
      for (std::string line : split(read_text(dump.path + ".txt").value(), '\n')) {
        if (const std::size_t at = line.find(" offset="); at != line.npos) region = std::stoul(line.substr(at + 8));
        if (line.starts_with("#")) continue;
        // gfx12's header has this register under two odd names.
        if (const std::size_t at = line.find("CP_CP_"); at != line.npos) line.erase(at, 3);
        const Pm4Packet& packet = seen.pm4.at(count++);
        CHECK(split(line, '\t') == Words{std::to_string((packet.place.offset.value - region) / 4),
                                         std::to_string(packet.dwords()), std::string(packet.name()),
                                         as_answered(packet, dump.registers)});
      }
      CHECK(count == seen.pm4.size());
      for (const Finding& finding : seen.findings) CHECK(finding.severity() != Severity::error);
    }
  }

  TEST_CASE("the traces that the streams start are the recorded ones") {
    std::multiset<std::string> ours;
    for (const RealDump& dump : real_dumps({".pm4", ".cmdbuf"})) {
      TestMemory memory;
      const DumpKind kind = must(detect_dump(dump.bytes));
      const std::optional inferred = infer_generation(dump.bytes, kind, {}, memory);
      CHECK((!inferred || inferred == dump.registers.generation));
      for (const ThreadTrace& trace : Explained(dump.bytes, kind, {.registers = dump.registers}).traces) {
        if (!trace.start) continue;
        CHECK(inferred);
        if (kind == DumpKind::command_buffer)
          CHECK((trace.stop && trace.status_address && trace.write_pointer_address));
        ours.insert(dump.name + "\t" + std::to_string(trace.where.xcc) + "\t" + std::to_string(trace.where.engine) +
                    "\t" + hex(trace.base) + "\t" + std::to_string(trace.size) + "\t" + std::to_string(trace.unit) +
                    "\t" + hex(trace.simd_mask) + (trace.instruction_tokens ? "\t1" : "\t0"));
      }
    }
    const std::optional path = real_path("driver/traces.tsv");
    if (!path) return;
    const Words rows = split(read_text(*path).value(), '\n');
    CHECK(ours == std::multiset(rows.begin() + 1, rows.end()));
  }

  TEST_CASE("from the same sizes, the builder makes the real command buffers and their packets") {
    for (const RealDump& dump : real_dumps({".cmdbuf"})) {
      INFO(dump.name);
      const std::string answer = read_text(dump.path + ".txt").value();
      const Words info = split(split(answer, '\n')[0], ' ');
      const auto size = [&](std::size_t index) { return std::stoul(info[2 + index]); };
      ByteVector buffer(dump.bytes.size(), std::byte{0xEE});
      CommandBufferBuilder builder(buffer);
      const Region prefix = must(builder.add_prefix(size(0) - 24));
      const Region read = must(builder.set_read(size(1)));
      const Region start = must(builder.set_start(size(4)));
      const CommandLayout layout = must(builder.finalize(size(4) + size(5)));
      for (const auto& [name, region] : {std::pair{"read", read}, {"start", start}, {"stop", layout.stop()}}) {
        CHECK(answer.contains(std::string("# ") + name + " offset=" + std::to_string(region.offset) +
                              " size=" + std::to_string(region.size) + "\n"));
      }
      ByteVector packets;
      for (const Region& region : {prefix, start, read, layout.stop()}) {
        std::copy_n(dump.bytes.data() + region.offset, region.size, buffer.data() + region.offset);
        if (region == prefix || region.size == 0) continue;
        append(packets,
               must(make_aql_for_pm4(0x7E0000000000 + region.offset, region.size, *dump.registers.generation)).bytes);
      }
      CHECK(Bytes(buffer).first(layout.total()) == Bytes(dump.bytes).first(layout.total()));
      CHECK(packets == read_file(std::filesystem::path(dump.path).replace_extension(".aql")));
    }
  }

  TEST_CASE("every register and field that we state is as in AMD's headers") {
    const std::optional path = real_path("driver/registers.tsv");
    if (!path) return;
    std::map<std::string, std::string> known;
    for (const std::string& line : split(read_text(*path).value(), '\n')) {
      const Words row = split(line, '\t');
      known[row[0] + " " + row[1] + " " + (row[2] == "CP_CP_PERFMON_CNTL" ? "CP_PERFMON_CNTL" : row[2])] =
          " " + row.at(3) + " ";
    }
    std::string unlisted;
    for (const Generation generation : all_generations) {
      const unsigned flag = 1U << static_cast<unsigned>(generation);
      for (const register_table::NamedRegister& row : register_table::registers) {
        for (std::uint32_t index = 0; index < row.count && (row.generations & flag) != 0; ++index) {
          const std::uint32_t address = row.address + index * row.stride;
          const std::string key =
              std::string(name(generation)) + " " + hex(address) + " " + register_name({generation}, address);
          if (!known.contains(key)) {
            unlisted += key + "; ";
            continue;
          }
          for (const register_table::NamedBits& field : row.fields) {
            const std::string bits =
                std::to_string(field.bits.low + field.bits.width - 1) + ":" + std::to_string(field.bits.low);
            INFO(key, " ", std::string(field.name));
            if ((field.generations & flag) != 0)
              CHECK(known[key].contains(" " + std::string(field.name) + ":" + bits + " "));
          }
        }
      }
    }
    // The recorded table lacks three registers, and has none under the offset that waits use.
    CHECK(unlisted ==
          "gfx9 0xc440 SPI_CONFIG_CNTL; gfx9 0x33a SQ_THREAD_TRACE_STATUS; gfx10 0x244c SPI_CONFIG_CNTL; gfx10 0xdce4 "
          "RLC_PERFMON_CLK_CNTL; ");
  }
}
