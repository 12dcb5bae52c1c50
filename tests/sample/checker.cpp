// What the checker gives a handler, and how it counts and words what it finds.
#include <doctest/doctest.h>

#include <map>
#include <set>

#include "core/code/elf_writer.hpp"
#include "tests/sample/assembler.hpp"

using namespace wavescan;
using namespace wavescan::support;
using namespace wavescan::trap;

TEST_CASE("a seed gives the high halves of Knuth's MMIX generator") {
  Dice dice(CheckOptions{}.seed);
  CHECK(dice.long_word() == 0x6C576FAC'826886B3);
  CHECK(dice.below(1000) == 648);
  CHECK(dice.word() == 0x620355CD);
}

TEST_CASE("trapped waves vary in all that the hardware may vary, and in nothing else") {
  Dice dice(5);
  std::set<std::pair<unsigned, std::uint64_t>> masks;
  std::map<unsigned, std::uint32_t> seen;
  std::set<std::array<std::uint32_t, 2>> states;
  for (int count = 0; count < 64; ++count) {
    const TrappedWave wave = TrappedWave::random(TrapCause::stochastic, dice);
    masks.emplace(wave.registers.lanes, wave.registers.pair(reg::exec));
    states.insert({wave.ttmp(12), wave.registers.state_priv});
    for (unsigned id = 0; id < 64; ++id) {
      if (const std::optional<std::uint32_t> value = wave.hardware[id]) seen[id] |= *value;
    }
    CHECK((wave.ttmp(1) >> 28U == 0 && wave.registers.vector[15][63] != 0 && wave.doorbell != 0 && wave.time != 0));
  }
  CHECK((masks.contains({32, 0xFFFFFFFF}) && masks.contains({64, UINT64_MAX}) && masks.size() > 16));
  CHECK((masks.contains({32, 0}) || masks.contains({64, 0})));
  CHECK((states.contains({0, 0x200}) && states.contains({0x200, 0}) && states.rbegin()->at(0) >> 10U == 0x10));
  CHECK(seen == std::map<unsigned, std::uint32_t>{{1, 0},
                                                  {2, 0},
                                                  {10, ~0U},
                                                  {11, ~3U},
                                                  {12, 0xFFFF},
                                                  {15, ~0U},
                                                  {16, ~0U},
                                                  {17, 0x400},
                                                  {18, 0},
                                                  {19, 0},
                                                  {23, 0xE01D3F1F},
                                                  {24, 0x0F1F733F},
                                                  {26, 0}});
}

TEST_CASE("a device holds its argument, its signals and their mailboxes where a runtime puts them") {
  const auto words = [](const Device& device) {
    std::vector<std::uint64_t> found;
    for (const std::size_t at : {0x800U, 0x808U, 0x810U, 0x18U, 0x28U, 0x848U, 0x850U, 0x858U, 0x888U, 0x890U, 0x898U})
      found.push_back(load<std::uint64_t>(device.bytes(), at));
    return found;
  };
  using Words = std::vector<std::uint64_t>;
  CHECK(words(Device({.has_event = false, .base = 0x1000})) ==
        Words{0x1000, 0, 0, 0x1840, 0x1880, 1, 0x18C0, 0, 1, 0x18C8, 0});
  const Device other({.sampling = TrapCause::stochastic, .has_mailbox = false, .has_stride = true, .base = 0x1000});
  CHECK(words(other) == Words{0, 0x1000, 768, 0x1840, 0x1880, 1, 0, 0x51, 1, 0, 0x52});
  CHECK(!other.interrupts());
}

TEST_CASE("a report counts every wave, instruction and breach") {
  const ByteVector code = from_hex("0000 80BF 0000 B0BF");  // s_nop, s_endpgm
  TestMemory memory;
  const CheckReport report = must(check_handler(memory, {code, 0x100, 0x100}, {.rounds = 1}));
  CHECK(std::array{report.waves, report.instructions, report.stored, report.lost, report.signals} ==
        std::array<std::uint64_t, 5>{33, 66});
  REQUIRE(report.findings.size() == 1);
  CHECK((report.findings[0].breach == Breach{BreachKind::no_return, 0x104} && report.findings[0].times == 33));
}

TEST_CASE("a handler has 2,000 instructions to return in, each at a multiple of 4") {
  // s_add_co_u32 s0, s0, 1, and a branch back to it.
  CHECK(SoloRun({from_hex("0081 0080 FEFF A0BF")}, {}).registers.scalar[0] == 1000);
  CHECK(SoloRun({from_hex("0000 0000 80BF 0000"), 0, 2}, {}).breaches == std::vector{Breach{BreachKind::no_return, 2}});
}

TEST_CASE("a handler's entry is an address in the code of its file") {
  TestMemory memory;
  const std::array<Function, 1> kernel{{{0x1004, 4, "entry", KernelDescriptor{}}}};
  const Buffer<std::byte> file = must(write_elf(memory, 0x4E, 0x1000, ByteVector(16), kernel));
  const HandlerCode code = must(find_handler(memory, file.span(), 0x100C));
  CHECK((code.bytes.size() == 16 && code.address == 0x1000 && code.entry == 0x100C));
  CHECK(find_handler(memory, file.span(), 0x1010).error().cause == Cause::bad_handler_entry);
  // Text has "s_", and no byte below a tab.
  for (const char* const bare : {"0873 5F6E", "0973 6E6F"}) CHECK(find_handler(memory, from_hex(bare), {}).has_value());
}

TEST_CASE("each breach has the name that the manual gives it, and a sentence about it") {
  // By BreachKind.
  // clang-format off
  constexpr std::pair<std::string_view, std::string_view> rows[]{
      {"unknown_instruction", "not know the instruction 0x11,"}, {"no_return", "does not return"},
      {"register_changed", "s17 is not as the shader left it"}, {"stray_lanes", "EXEC other than 1,"},
      {"bad_read", "reads outside its argument"}, {"bad_write", "other than its own slot, the two counters"},
      {"narrow_scope", "below system scope"}, {"missing_wait", "without waiting for s17"},
      {"unknown_hardware_register", "register 17 is not one that a gfx12.0"}, {"unknown_message", "message 17 is"},
      {"flag_not_cleared", "still set in EXCP_FLAG_PRIV"}, {"snapshot_order", "read after the snapshot's DATA"},
      {"snapshot_not_read", "without reading the snapshot's PC high"}, {"wrong_record", "at 0x11 of the record"},
      {"workgroup_not_valid", "y and z are stored although ttmp8"}, {"sample_dropped", "without having stored"},
      {"wrong_count", "exactly once, by 1,"}, {"signal_repeated", "more than once"},
      {"signal_early", "before the count has reached"}, {"signal_late", "after the count has passed"},
      {"signal_missing", "does not signal"}, {"wrong_interrupt", "id stored there and one interrupt"},
      {"trap_ignored", "after s_trap 2 it returns to the same instruction"}};
  // clang-format on
  TestMemory memory;
  std::uint8_t number = 0;
  for (const auto& [kind_name, fact] : rows) {
    const auto kind = static_cast<BreachKind>(number++);
    Buffer<char> sentence(memory);
    TextWriter text(sentence);
    describe({kind, 0, 17}, text);
    CHECK_MESSAGE((name(kind) == kind_name && as_text(sentence).contains(fact)), std::string(as_text(sentence)));
  }
}
