#include <doctest/doctest.h>

#include <string>

#include "core/code/disassembly.hpp"
#include "core/code/elf_format.hpp"
#include "core/code/elf_source.hpp"
#include "core/code/elf_writer.hpp"
#include "tests/support/failing_allocator.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

ByteVector elf_with(std::vector<Function> functions) {
  TestMemory memory;
  const ByteVector code(0x400);
  return copy_of(must(write_elf(memory, 0x4F, 0x1700, code, functions)).span());
}

MutableBytes section_header(ByteVector& file, std::size_t index) {
  return MutableBytes(file).subspan(elf::header::sections_at.get(file) + index * elf::section::bytes);
}

Error error_of_elf(Bytes file) {
  TestMemory memory;
  const Result<ElfFile> parsed = ElfFile::parse(memory, file);
  REQUIRE(!parsed);
  return parsed.error();
}

constexpr std::string_view objdump_output =
    "\n<stdin>:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n"
    "0000000000001700 <gather>:\n"
    "\ts_load_dword s3, s[0:1], 0x18        // 000000001700: C00200C0 00000018\n"
    "  s_cbranch_scc0 65518 ; a remark      // 000000001708: BF84FFEE <gather>\n"
    "\tv_mov_b32 v0, 1// 00000000170C: 7E000281 ; Warning: odd\r\n"
    "\n0000000000001800 <name with\n\ts_forged // 000000001000: 00000000\na line break>:\n"
    "\t.long 0xffffffff                     // 000000001800: FFFFFFFF\r\n"
    "\t.byte 0x01, 0x02                     // 000000001804: 01 02 \n";

}  // namespace

TEST_CASE("an address is named by the function that holds it") {
  const KernelDescriptor descriptor{.lds_bytes = 512, .rsrc1 = 3};
  const ByteVector file = elf_with({{0x1900, 0, "no_size"},
                                    {0x1900, 0, "a_longer_alias"},
                                    {0x1700, 0x80, "an_alias"},
                                    {0x1700, 0x40, "the_kernel_itself", descriptor},
                                    {0x1A00, 0x9999, "too_long"},
                                    {0x5000, 4, "outside"}});
  TestMemory memory;
  const ElfFile elf = must(ElfFile::parse(memory, file));
  const auto name_at = [&](std::uint64_t address) {
    return elf.function_at(address) != nullptr ? std::string(elf.function_at(address)->name) : "-";
  };
  CHECK(elf.functions().size() == 3);
  CHECK(elf.machine() == 0x4F);
  CHECK(name_at(0x16FF) == "-");
  CHECK(name_at(0x1700) == "the_kernel_itself");
  CHECK(name_at(0x177F) == "the_kernel_itself");
  CHECK(name_at(0x1780) == "-");
  CHECK(name_at(0x19FF) == "no_size");
  CHECK(name_at(0x1AFF) == "too_long");
  CHECK(name_at(0x1B00) == "-");
  CHECK(elf.function_at(0x1700)->descriptor.value().lds_bytes == 512);
  CHECK(*elf.function_at(0x1900) == Function{0x1900, 0x100, "no_size"});
}

TEST_CASE("a kernel needs a defined object whose name ends in .kd, in either table of symbols") {
  const ByteVector good = elf_with({{0x1700, 8, "k", KernelDescriptor{}}, {0x1B00, 4, "data"}});
  const std::size_t table = elf::header::sections_at.get(good) + 3 * elf::section::bytes;
  const std::size_t symbol = elf::section::offset.get(Bytes(good).subspan(table)) + 2 * elf::symbol::bytes;
  struct Row {
    std::size_t at;
    std::uint8_t value;
    bool is_kernel;
  };
  // The table becomes a dynamic one; the symbol gets the function's name, no type, or no section.
  for (const Row row :
       {Row{table + 4, 11, true}, {symbol, 1, false}, {symbol + 4, 0x10, false}, {symbol + 6, 0, false}}) {
    ByteVector file = good;
    file[row.at] = std::byte{row.value};
    TestMemory memory;
    const ElfFile elf = must(ElfFile::parse(memory, file));
    CHECK((elf.functions().size() == 1 && elf.functions()[0].descriptor.has_value() == row.is_kernel));
  }
}

TEST_CASE("a symbol names a function only if its type says so") {
  ByteVector file = elf_with({{0x1700, 8, "only"}});
  const MutableBytes symbol =
      MutableBytes(file).subspan(elf::section::offset.get(section_header(file, 3)) + elf::symbol::bytes);
  TestMemory memory;
  for (std::uint8_t type = 0; type < 16; ++type) {
    elf::symbol::info.put(symbol, type);
    CHECK(must(ElfFile::parse(memory, file)).functions().size() == (type == 2 ? 1U : 0U));
  }
}

TEST_CASE("a function whose descriptor is not all in the file is no kernel") {
  for (const std::uint64_t size : {0U, 63U, 64U}) {
    ByteVector file = elf_with({{0x1700, 8, "k", KernelDescriptor{}}});
    elf::section::size.put(section_header(file, 2), size);
    TestMemory memory;
    const ElfFile parsed = must(ElfFile::parse(memory, file));
    REQUIRE(parsed.functions().size() == 1);
    CHECK(parsed.functions()[0].descriptor.has_value() == (size == 64));
  }
}

TEST_CASE("the sections are those that are loaded from the file") {
  ByteVector file = elf_with({{0x1700, 8, "k", KernelDescriptor{}}});
  TestMemory memory;
  const ElfFile whole = must(ElfFile::parse(memory, file));
  CHECK((whole.sections().size() == 2 && whole.load_size() == 0x1B40));
  CHECK((whole.section_at(0x1B3F) != nullptr && whole.section_at(0x1B40) == nullptr));

  ByteVector unordered = file;
  elf::section::address.put(section_header(unordered, 2), 0x100);
  const ElfFile sorted = must(ElfFile::parse(memory, unordered));
  CHECK((sorted.sections()[0].address == 0x100 && sorted.load_size() == 0x1B00));

  // A section that the loader fills with zeros takes up addresses, but has no bytes.
  elf::section::type.put(section_header(file, 2), elf::no_bits);
  const ElfFile zeroed = must(ElfFile::parse(memory, file));
  CHECK((zeroed.sections().size() == 1 && zeroed.load_size() == 0x1B40));
}

TEST_CASE("a section or a symbol may be listed many times") {
  ByteVector file = elf_with(std::vector<Function>(40, {0x1700, 8, "k"}));
  const ByteVector code_header = copy_of(section_header(file, 1).first(elf::section::bytes));
  for (int copy = 0; copy < 40; ++copy) append(file, code_header);
  elf::header::section_count.put(file, 45);
  TestMemory memory;
  const ElfFile parsed = must(ElfFile::parse(memory, file));
  REQUIRE(parsed.functions().size() == 1);
  CHECK(parsed.functions()[0] == Function{0x1700, 8, "k"});
  CHECK(code_at(parsed, 0x1700).bytes.size() == 0x400);
}

TEST_CASE("a descriptor's registers are counted in its GPU's granules") {
  const ByteVector bytes = from_hex(
      "00c00000 10000000 40000000 00000000 8010000000000000 0000000000000000 0000000000000000 00000000"
      "1f000000 1e030000 84000000 0004 0000 00000000");
  const KernelDescriptor descriptor = KernelDescriptor::read(bytes);
  CHECK(descriptor == KernelDescriptor{49152, 16, 64, 4224, 0x1F, 0x31E, 0x84, 0x400});
  CHECK(copy_of(descriptor.write()) == bytes);
  CHECK(KernelDescriptor{.properties = 0xFBFF}.resources({10, 3, 0}).wave_size == 64);
  CHECK(descriptor.resources({9, 5, 0}) == KernelResources{248, 120, 112, 64, 49152, 16});
  CHECK(descriptor.resources({9, 0, 6}) == KernelResources{124, 0, 112, 64, 49152, 16});
  CHECK(descriptor.resources({10, 3, 0}) == KernelResources{248, 0, 128, 32, 49152, 16});
}

TEST_CASE("the accumulators are what the ordinary registers leave of all 512") {
  const KernelResources resources = KernelDescriptor{.rsrc3 = 47, .rsrc1 = 63}.resources({9, 4, 2});
  CHECK((resources.vgprs == 512 && resources.accumulator_vgprs == 512 - 4 * 48));
}

TEST_CASE("a file with a blank header and no symbols is one kernel") {
  ByteVector file = elf_with({});
  std::fill_n(file.begin(), elf::header::sections_at.at, std::byte{});
  elf::header::section_size.put(file, 0);
  TestMemory memory;
  const ElfFile elf = must(ElfFile::parse(memory, file));
  CHECK(elf.is_bare());
  REQUIRE(elf.functions().size() == 1);
  CHECK(elf.functions()[0] == Function{0x1700, 0x400});

  // Its descriptor is at the start of its data: here, the 64 bytes of the last section header.
  elf::section::offset.put(section_header(file, 2), file.size() - 64);
  elf::section::size.put(section_header(file, 2), 64);
  CHECK(must(ElfFile::parse(memory, file)).functions()[0].descriptor == KernelDescriptor::read(Bytes(file).last(64)));
  for (const std::size_t at : {0U, 5U, 18U, 47U}) {  // A magic, a byte order, a machine, and a table past the end.
    ByteVector other = file;
    other[at] = std::byte{1};
    CHECK(error_of_elf(other) == Error{Cause::not_an_elf});
  }
}

TEST_CASE("a bad code object is refused with its cause and offset") {
  const ByteVector good = elf_with({{0x1700, 8, "k", KernelDescriptor{}}});
  const std::uint64_t sections_at = elf::header::sections_at.get(good);
  const auto damaged = [&](const auto& damage) {
    ByteVector file = good;
    damage(file);
    return error_of_elf(file);
  };
  CHECK(error_of_elf({}) == Error{Cause::not_an_elf});
  CHECK(error_of_elf(ByteVector(500)) == Error{Cause::not_an_elf});
  for (std::size_t size = 4; size < good.size(); size += 37) {
    CHECK(error_of_elf(Bytes(good).first(size)) == Error{Cause::elf_table_past_end, {size}});
  }
  for (const std::size_t at : {4U, 5U, 18U, 58U}) {  // The word size, byte order, machine and size of a section header.
    CHECK(damaged([&](ByteVector& file) { file[at] = std::byte{}; }) ==
          (at == 58 ? Error{Cause::elf_bad_entry_size, {58}} : Error{Cause::elf_of_other_machine, {18}}));
  }
  CHECK(damaged([](ByteVector& file) { elf::section::address.put(section_header(file, 2), ~0ULL); }) ==
        Error{Cause::elf_table_past_end, {sections_at + 128}});
  CHECK(damaged([](ByteVector& file) { elf::section::size.put(section_header(file, 1), ~0ULL); }) ==
        Error{Cause::elf_table_past_end, {sections_at + 64}});
  CHECK(damaged([](ByteVector& file) { elf::section::flags.put(section_header(file, 1), 2); }).cause ==
        Cause::elf_without_code);
  CHECK(damaged([](ByteVector& file) { elf::section::entry_size.put(section_header(file, 3), 0); }) ==
        Error{Cause::elf_bad_entry_size, {sections_at + 192}});
  CHECK(damaged([](ByteVector& file) { elf::section::size.put(section_header(file, 4), 2); }) ==
        Error{Cause::elf_bad_name, {64 + 0x400 + 64 + 24}});
}

TEST_CASE("a header alone names the GPU, but has no code") {
  ByteVector file = elf_with({});
  file.resize(64);
  elf::header::sections_at.put(file, 64);
  elf::header::section_count.put(file, 0);
  CHECK(ElfFile::machine_of(file) == 0x4F);
  CHECK(!ElfFile::machine_of(Bytes(file).first(63)));
  CHECK(error_of_elf(file) == Error{Cause::elf_without_code, {64}});
  CHECK(file == from_hex("7F454C46 02 01 01 40 03 00000000000000 0300 E000 01000000 0000000000000000 0000000000000000"
                         "4000000000000000 4F000000 4000 0000 0000 4000 0000 0400"));
  for (const std::size_t at : {0U, 18U}) {
    ByteVector other = file;
    other[at] = std::byte{62};
    CHECK(!ElfFile::machine_of(other));
  }
}

TEST_CASE("a section may end where the file ends, and no later") {
  ByteVector file = elf_with({});
  const Error past_end{Cause::elf_table_past_end, {elf::header::sections_at.get(file) + 3 * elf::section::bytes}};
  TestMemory memory;
  for (const std::uint64_t size : {0U, 8U}) {
    elf::section::size.put(section_header(file, 3), size);
    elf::section::offset.put(section_header(file, 3), file.size() - size);
    CHECK(ElfFile::parse(memory, file).has_value());
    elf::section::offset.put(section_header(file, 3), file.size() - size + 1);
    CHECK(error_of_elf(file) == past_end);
  }
}

TEST_CASE("a code object may lack the names of its sections, but not those of its symbols") {
  ByteVector file = elf_with({{0x1700, 8, "k"}});
  const std::uint16_t past_last = elf::header::section_count.get(file);
  elf::header::names_section.put(file, past_last);
  TestMemory memory;
  CHECK(must(ElfFile::parse(memory, file)).functions().size() == 1);
  elf::section::link.put(section_header(file, 3), past_last);
  CHECK(error_of_elf(file) ==
        Error{Cause::elf_table_past_end, {elf::header::sections_at.get(file) + 3 * elf::section::bytes}});
}

TEST_CASE("the names of symbols may add up to 16 times the size of the file") {
  const std::string long_name(4000, 'x');
  std::vector<Function> functions(32, {0x1700, 4, "f"});
  functions[0].name = long_name;
  ByteVector file = elf_with(functions);
  const MutableBytes symbols = MutableBytes(file).subspan(elf::section::offset.get(section_header(file, 3)));
  for (std::size_t index = 1; index <= 32; ++index)
    elf::symbol::name.put(symbols.subspan(index * elf::symbol::bytes), 1);
  REQUIRE(file.size() < 8000);
  file.resize(8000);
  TestMemory memory;
  CHECK(ElfFile::parse(memory, file).has_value());
  file.pop_back();
  CHECK(error_of_elf(file).cause == Cause::elf_names_too_long);
}

TEST_CASE("symbols that all share one long name are refused") {
  const std::string long_name(20'000, 'x');
  std::vector<Function> functions(200, {0x1700, 4, "f"});
  functions[0].name = long_name;
  ByteVector file = elf_with(functions);
  const MutableBytes symbols = MutableBytes(file).subspan(elf::section::offset.get(section_header(file, 3)));
  for (std::size_t index = 1; index <= 200; ++index)
    elf::symbol::name.put(symbols.subspan(index * elf::symbol::bytes), 1);
  CHECK(error_of_elf(file).cause == Cause::elf_names_too_long);
}

TEST_CASE("llvm-objdump's output gives text and sizes") {
  TestMemory memory;
  const Disassembly text = must(Disassembly::parse(memory, objdump_output));
  using Line = DisassembledInstruction;
  REQUIRE(text.size() == 5);
  CHECK(text.at(0) == Line{0x1700, {"s_load_dword s3, s[0:1], 0x18", 8}});
  CHECK(text.at(1) == Line{0x1708, {"s_cbranch_scc0 65518", 4}});
  CHECK(text.at(2) == Line{0x170C, {"v_mov_b32 v0, 1", 4}});
  CHECK(text.find(0x1800) == Line{0x1800, {".long 0xffffffff", 4}});
  CHECK(text.find(0x1804).value().instruction.size == 2);
  CHECK(!text.find(0x1704));
  CHECK((!text.find(0x1000) && !text.find(0x1808)));
}

TEST_CASE("a line of llvm-objdump needs an indent, a text, a new address and an encoding") {
  for (const std::string_view line :
       {"s_nop 1 // 14: BF800000", "\t// 14: BF800000", "\ts_nop 1 // : BF800000", "\ts_nop 1 // 14 BF800000",
        "\ts_nop 1 // 10: BF800001", "\ts_nop 1 // 14:", "\ts_nop 1 // 14: BF8"}) {
    CAPTURE(line);
    TestMemory memory;
    const Disassembly text = must(Disassembly::parse(memory, "\ts_nop 0 // 10: BF800000\n" + std::string(line)));
    CHECK(text.size() == 1);
  }
}

TEST_CASE("reading and writing code report every failed allocation") {
  const std::array<Function, 1> functions{{{0, 4, "kernel", KernelDescriptor{}}}};
  const ByteVector code(4);
  CHECK(fail_each_allocation([&](Memory& memory) -> Result<> {
          const Buffer<std::byte> file = TRY(write_elf(memory, 0x4C, 0, code, functions));
          TRY(ElfFile::parse(memory, file.span()));
          TRY(Disassembly::parse(memory, objdump_output));
          return {};
        }) > 10);
}

TEST_CASE("code objects serve PCs by their id, and by their load address") {
  TestMemory memory;
  const ByteVector file = elf_with({{0x1700, 0, "kernel", KernelDescriptor{}}});
  const ElfFile elf = must(ElfFile::parse(memory, file));
  ElfSource source(memory);
  must(source.add(elf, 7, std::nullopt));
  must(source.add(elf, 9, 0x10000));
  must(source.add(elf, 0, 0x20000));
  for (const Pc pc : {Pc{0x1704, 7}, Pc{0x1704, 9}, Pc{0x11704}, Pc{0x21704}}) {
    CHECK(source.find(pc).bytes.size() == 0x3FC);
    CHECK(source.find(pc).bytes.data() == code_at(elf, 0x1704).bytes.data());
    CHECK(source.find(pc).target == find_chip("gfx950"));
  }
  // The kernel's descriptor lies behind its code, and is data.
  for (const Pc pc : {Pc{0x16FC, 7}, Pc{0x1B00, 7}, Pc{0x1704, 8}, Pc{0x1704}, Pc{0x11704, 9}, Pc{0x11B00}}) {
    CHECK(source.find(pc).bytes.empty());
  }
  CHECK(code_at(elf, elf.sections().back().address).bytes.empty());
  CHECK(source.add(elf, 1, ~std::uint64_t{0} - 0x1000) == fail(Cause::number_out_of_range));
}

TEST_CASE("the address behind a code object's last byte has no code and no GPU") {
  TestMemory memory;
  const ByteVector file = elf_with({});
  ElfSource source(memory);
  must(source.add(must(ElfFile::parse(memory, file)), 7, std::nullopt));
  CHECK(source.find({0x1AFF, 7}).bytes.size() == 1);
  const MachineCode behind = source.find({0x1B00, 7});
  CHECK((behind.bytes.empty() && behind.target == nullptr));
}

TEST_CASE("the markers are in the section with exactly their name, if it has bytes in the file") {
  // The name of the first function is the first in the table of strings, which the sections share.
  const auto named = [](std::string_view section_name) {
    ByteVector file = elf_with({{0x1700, 8, section_name, KernelDescriptor{.lds_bytes = 'U'}}});
    elf::section::name.put(section_header(file, 2), 1);
    return file;
  };
  const auto markers_of = [](const ByteVector& file) {
    TestMemory memory;
    return std::string(must(ElfFile::parse(memory, file)).marker_text());
  };
  for (const char* const other : {".sqtt_funcma", ".sqtt_funcmap2", ".sqtt_funcmap.k", "..sqtt_funcmap"})
    CHECK(markers_of(named(other)).empty());
  ByteVector file = named(".sqtt_funcmap");
  elf::section::flags.put(section_header(file, 2), 0);
  CHECK((markers_of(file).size() == 64 && markers_of(file).starts_with('U')));
  elf::section::size.put(section_header(file, 2), file.size());
  CHECK(error_of_elf(file) == Error{Cause::elf_table_past_end, {elf::header::sections_at.get(file) + 128}});
  elf::section::type.put(section_header(file, 2), 8);  // SHT_NOBITS
  CHECK(markers_of(file).empty());
  elf::section::name.put(section_header(file, 4), 1);
  CHECK(markers_of(file).ends_with(std::string(".strtab\0", 8)));
}

TEST_CASE("a function ends at its size, at the next function or with its section, whichever comes first") {
  constexpr std::uint64_t rows[][3]{{0, 0x100, 0x300},     {1, 1, 1},
                                    {0xFF, 0xFF, 0xFF},    {0x101, 0x100, 0x101},
                                    {0x2FF, 0x100, 0x2FF}, {0x301, 0x100, 0x300}};
  for (const auto& [size, first, last] : rows) {
    const ByteVector file = elf_with({{0x1800, size, "z"}, {0x1800, 0, "y"}, {0x1700, size, "first"}});
    TestMemory memory;
    const ElfFile parsed = must(ElfFile::parse(memory, file));
    CHECK(std::ranges::equal(parsed.functions(),
                             std::array{Function{0x1700, first, "first"}, Function{0x1800, last, "y"}}));
  }
}

TEST_CASE("a descriptor alone names its kernel, and both tables of symbols are read") {
  ByteVector file = elf_with({{0x1800, 8, "k", KernelDescriptor{}}, {0x1700, 4, "f"}});
  const std::uint64_t symbols = elf::section::offset.get(section_header(file, 3));
  elf::section::size.put(section_header(file, 3), 24);
  append(file, copy_of(section_header(file, 3).first(64)));
  elf::header::section_count.put(file, 6);
  elf::section::offset.put(section_header(file, 3), symbols + 48);  // Only k.kd.
  elf::section::offset.put(section_header(file, 5), symbols + 72);  // Only f.
  elf::section::type.put(section_header(file, 5), 11);              // SHT_DYNSYM
  TestMemory memory;
  const ElfFile parsed = must(ElfFile::parse(memory, file));
  const Function kernel{0x1800, 0x300, "k", KernelDescriptor{.entry_offset = 0xFFFF'FFFF'FFFF'FD00}};
  CHECK(std::ranges::equal(parsed.functions(), std::array{Function{0x1700, 4, "f"}, kernel}));
  CHECK(
      (!parsed.is_bare() && code_at(parsed, 0x1700).target == find_chip("gfx950") && code_at(parsed, 8).bytes.empty()));
}

TEST_CASE("code wins over data at the same address, and a bare file's descriptor is in its first data") {
  ByteVector file = elf_with({{0x5000, 8, "outside", KernelDescriptor{.lds_bytes = 7}}});
  file[5] = file[18] = std::byte{};
  elf::section::flags.put(section_header(file, 3), 2);
  elf::section::address.put(section_header(file, 3), 0x2000);
  TestMemory memory;
  CHECK(must(ElfFile::parse(memory, file)).functions()[0].descriptor.value_or(KernelDescriptor{}).lds_bytes == 7);
  elf::section::address.put(section_header(file, 2), 0x1700);
  CHECK(code_at(must(ElfFile::parse(memory, file)), 0x1700).bytes.size() == 0x400);
  CHECK(error_of_elf(Bytes(file).first(3)) == Error{Cause::not_an_elf});
}

TEST_CASE("written symbols and section headers are laid out as ELF64 has them") {
  const ByteVector file = elf_with({{0x1700, 8, "k", KernelDescriptor{}}});
  const auto words_at = [&](std::size_t at, std::size_t count) {
    std::vector<std::uint64_t> words;
    for (std::size_t index = 0; index < count; ++index) words.push_back(load<std::uint64_t>(file, at + 8 * index));
    return words;
  };
  using Words = std::vector<std::uint64_t>;
  REQUIRE(file.size() == 0x630);
  CHECK(words_at(0x480, 9) == Words{0, 0, 0, 0x1'0012'00000001, 0x1700, 8, 0x2'0011'00000003, 0x1B00, 64});
  CHECK(as_text(Bytes(file).subspan(0x4C8, 38)) ==
        std::string_view("\0k\0k.kd\0.text\0.rodata\0.symtab\0.strtab\0", 38));
  // The type and name, flags, address, offset, size, info and link, alignment, and size of an entry.
  CHECK(words_at(0x4F0, 8) == Words(8));
  CHECK(words_at(0x530, 8) == Words{0x1'00000008, 6, 0x1700, 0x40, 0x400, 0, 0, 0});
  CHECK(words_at(0x570, 8) == Words{0x1'0000000E, 2, 0x1B00, 0x440, 64, 0, 0, 0});
  CHECK(words_at(0x5B0, 8) == Words{0x2'00000016, 0, 0, 0x480, 72, 0x1'00000004, 0, 24});
  CHECK(words_at(0x5F0, 8) == Words{0x3'0000001E, 0, 0, 0x4C8, 38, 0, 0, 0});
}

TEST_CASE("the accumulators' offset has six bits, and may lie beyond the registers") {
  CHECK(KernelDescriptor{.rsrc3 = 0x40, .rsrc1 = 1}.resources({9, 4, 2}).accumulator_vgprs == 16 - 4);
  CHECK(KernelDescriptor{.rsrc3 = 9, .rsrc1 = 1}.resources({9, 4, 2}).accumulator_vgprs == 0);
}
