// The reader against literal bytes. The writer shares the reader's tables, and so cannot check them.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <string>
#include <tuple>

#include "tests/support/synthetic_writers.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;

namespace {

ByteVector with_header(Generation generation, std::string_view hex) {
  ByteVector trace = copy_of(to_bytes(plain_header(generation).word));
  append(trace, from_hex(hex));
  return trace;
}

/// "kind@time field=value ...; ..." for the tokens after the header, without fields that are 0.
std::string read_as_text(Generation generation, std::string_view hex,
                         ExtensionReading reading = ExtensionReading::trailing_bytes) {
  std::string text;
  for (const Token& token : tokens_of(with_header(generation, hex), reading)) {
    if (token.offset.value == 0) continue;
    text.append(text.empty() ? "" : "; ").append(name(token.kind)).append("@").append(std::to_string(token.time.value));
    const TokenFormat* const format = token.table->format(token.kind);
    if (format == nullptr) continue;
    for (const FieldFormat& entry : format->fields.span()) {
      if (token.flag(entry.field))
        text.append(" ").append(name(entry.field)).append("=").append(std::to_string(token.get(entry.field)));
    }
  }
  return text;
}

Cause refusal(Bytes data) { return detect_header(data).error().cause; }
Cause refusal(std::string_view text) { return refusal(gsl::as_bytes(gsl::span(text.data(), text.size()))); }

/// "kind prefix length field[high:low] ...", with the fields where the reader looks them up, the lowest first.
std::string layout_of(const TokenTable& table, const TokenFormat& format) {
  std::string text = std::string(name(format.kind)) + " ";
  for (unsigned digit = (format.prefix.mask + 1U) / 2; digit != 0; digit /= 2)
    text += (format.prefix.value & digit) != 0 ? '1' : '0';
  text.append(" ").append(std::to_string(format.length));
  std::vector<std::string> by_low_bit(format.length);
  for (std::size_t index = 0; index < field_names.size(); ++index) {
    const Bits place = table.bits(format.kind, static_cast<Field>(index));
    if (place.width == 0) continue;
    const unsigned low = place.low + (format.length == 72 ? 8U : 0U);  // Its word lacks the first byte.
    std::string& entry = by_low_bit.at(low).append(" ").append(field_names[index]).append("[");
    if (place.width > 1) entry.append(std::to_string(low + place.width - 1)).append(":");
    entry.append(std::to_string(low)).append("]");
  }
  for (const std::string& entry : by_low_bit) text += entry;
  return text;
}

}  // namespace

TEST_CASE("headers of each generation") {
  const auto header = [](std::string_view hex) { return must(detect_header(from_hex(hex))); };
  CHECK(header("11 80 1f 00 00 00 00 00").generation == gfx9);
  CHECK(header("11 80 1f 00 00 00 00 00").target_cu() == 1);
  CHECK(header("00 a0 03 01 01 00 00 00").target_cu() == 16);
  CHECK(header("00 a0 03 01 01 00 00 00").target_simd_mask() == 3);
  CHECK(header("00 a0 03 01 01 00 00 00").double_buffered());
  CHECK(header("11 a0 00 00 00 00 00 00").granules().lds_bytes == 512);
  CHECK(header("11 c0 00 00 00 00 00 00").granules().lds_bytes == 1280);
  CHECK(header("91 00 00 00 00 00 00 00").generation == gfx10);
  CHECK(header("11 01 90 68 00 00 00 00").generation == gfx10);
  CHECK(header("91 01 90 68 00 00 00 00").generation == gfx11);
  CHECK(header("91 01 90 68 00 00 00 00").get(Field::dp_rate) == 6);
  CHECK(header("11 02 70 68 08 10 13 09").generation == gfx12);
  CHECK(header("11 02 70 68 08 10 13 09").get(Field::exclude_barrier_wait) == 1);
  CHECK(header("11 02 00 00 00 08 00 00").double_buffered());
  CHECK(header("91 02 70 68 08 10 13 09").generation == gfx1250);
  CHECK(header("91 02 70 68 08 10 13 09").granules().lds_bytes == 1024);
  // Bit 18 belongs to the WGP only on gfx1250.
  CHECK(header("11 c2 0d 00 00 00 00 00").target_cu() == 128 + 3);
  CHECK(header("91 c2 0d 00 00 00 00 00").target_cu() == 128 + 11);
  CHECK(header("91 c2 0d 00 00 00 00 00").target_simd_mask() == 4);
  for (const Generation generation : all_generations)
    CHECK(detect_header(to_bytes(plain_header(generation).word)) == plain_header(generation));
}

TEST_CASE("the highest bits of the fields of gfx9's prefix count") {
  const Header header = must(detect_header(from_hex("11 80 08 01 00 00 00 00")));
  CHECK(header.target_simd_mask() == 8);
  CHECK(header.target_cu() == 16);
  CHECK(!must(detect_header(from_hex("11 80 ff ff fe ff ff ff"))).double_buffered());
  CHECK(refusal(from_hex("00 90 0f 00 00 00 00 00")) == Cause::not_a_trace);
}

TEST_CASE("a stream's header is known as soon as its 8 bytes have come") {
  const ByteVector trace = with_header(gfx11, "");
  TokenList list;
  must(list.feed(Bytes(trace).first(7), false));
  CHECK(!list.stream.header());
  must(list.feed(Bytes(trace).last(1), false));
  CHECK(list.stream.header() == plain_header(gfx11));
}

TEST_CASE("what is not a trace is refused with its cause") {
  CHECK(refusal(Bytes{}) == Cause::empty_input);
  CHECK(detect_header(from_hex("11 80 1f 00 00 00 00")) == fail(Cause::shorter_than_header, {7}));
  for (const char* magic :
       {"1f8b080000000000", "fd377a585a000004", "28b52ffd04580000", "425a683931415926", "04224d1864400000"}) {
    CHECK(refusal(from_hex(magic)) == Cause::compressed_input);
  }
  for (const char* magic : {"504b030414000000", "377abcaf271c0004"})
    CHECK(refusal(from_hex(magic)) == Cause::archive_input);
  CHECK(refusal("SQLite format 3") == Cause::database_input);
  CHECK(refusal(from_hex("4230305001000000")) == Cause::rgp_input);
  for (const std::string_view magic : {"AMD_RDF ", "RTA_DATA"}) CHECK(refusal(magic) == Cause::rgp_input);
  CHECK(refusal(from_hex("7f454c4602010140")) == Cause::elf_input);
  CHECK(refusal("{\"a\": 1}\n") == Cause::text_input);
  CHECK(refusal("\xEF\xBB\xBF\"a\",\"b\"") == Cause::text_input);
  CHECK(refusal(from_hex("10 28 85 fe 07 00 00 00")) == Cause::missing_header);
  CHECK(refusal(from_hex("11 03 00 00 00 00 00 00")) == Cause::unsupported_version);
  // Versions 0 that are no gfx9 prefix, and a right version without the HEADER token's prefix.
  for (const char* hex : {"0000000000000000", "1160000000000000", "11e0000000000000", "1202000000000000"}) {
    CHECK(refusal(from_hex(hex)) == Cause::not_a_trace);
  }
}

TEST_CASE("text is made of the letters from the space to the tilde") {
  CHECK(refusal("~/a b\t\r\n") == Cause::text_input);
  CHECK(refusal("~/a b\t\r\x7F") == Cause::not_a_trace);
  CHECK(refusal("~/a b\t\r\x1F") == Cause::not_a_trace);
}

TEST_CASE("a tar archive is known by its magic, whatever its first member is called") {
  for (const char* magic : {"7573746172 00 3030", "7573746172 2020 00"}) {
    ByteVector archive = from_hex("425a68");  // The name begins as bzip2 does.
    archive.resize(257);
    append(archive, from_hex(magic));
    CHECK(foreign_format(archive) == Cause::archive_input);
    CHECK(foreign_format(Bytes(archive).first(260)) == Cause::compressed_input);
  }
  const std::string text = std::string(256, ' ') + "mustard seeds";
  CHECK(!foreign_format(gsl::as_bytes(gsl::span(text))));
  CHECK(!foreign_format({}));
  CHECK(!foreign_format(to_bytes(plain_header(gfx9).word)));
}

TEST_CASE("gfx9 tokens") {
  CHECK(read_as_text(gfx9, "85fe07000000 1000 828c42c300524f43") ==
        "reg_cs_priv@0 me=1 address=127 data=7; misc@4; reg@4 me=1 type=3 write=1 address=49986 data=1129271808");
  CHECK(read_as_text(gfx9, "83412010 6d020000 0a0e c600") ==
        "wave_start@0 cu=6 simd=1 grouped=1 count=64; issue@0 simd=3 slots=2; inst@0 simd=3 op=1; wave_end@0 cu=3");
  CHECK(read_as_text(gfx9, "f05f 7ca678563412 3b83010000000080") ==
        "misc@1020 sa=1 type=2; shader_data@1024 sa=1 cu=9 wave=9 simd=2 data=305419896; "
        "new_pc@1028 wave=9 simd=1 error=1 pc=140737488355329");
  CHECK(read_as_text(gfx9, "4e140004c0002000 3300 0ec1") ==
        "perf@0 cu=1 bank=1 counter0=1 counter1=2 counter2=3 counter3=4; wave_start@4 sa=1 pipe=2 me=3 count=4 "
        "workgroup=6");
}

TEST_CASE("gfx10 tokens") {
  CHECK(read_as_text(gfx10, "0140e80300000000 0180341200000000 0c2000fe d10201 358000") ==
        "timestamp@1000 type=1 value=1000; timestamp@1000 type=2 value=4660; wave_start@1000 wave=1 count=127; "
        "misc@1005 packet_lost=1; wave_end@1006 wave=1; nop@1006");
  CHECK(read_as_text(gfx10, "0100ff0000000000 01c0ff0000000000") ==
        "timestamp@0 value=255; timestamp@0 type=3 value=255");
}

TEST_CASE("gfx11 tokens") {
  CHECK(read_as_text(gfx11, "d12600 090200c200000240 018078000000 018285df996c") ==
        "misc@77; reg@77 me=1 address=49664 data=1073872896; timestamp@2005 value=1928; "
        "timestamp@2005 realtime=1 value=29152376920");
  CHECK(read_as_text(gfx11, "0c0080fe 5e 120040110000 48") ==
        "wave_start@0 me=1 count=127; alu_exec@1 unit=1; inst@2; wave_ready@2 mask=1; nop@2; time@10");
  CHECK(read_as_text(gfx11, "21007f1940000008 150000") == "new_pc@0 pc=8796097223039; wave_end@0; nop@0");
  CHECK(read_as_text(gfx11, "015100000000 015300000000") ==
        "timestamp@5 packet_lost=1 value=5; timestamp@5 packet_lost=1 realtime=1 value=5");
}

TEST_CASE("gfx12 tokens") {
  CHECK(read_as_text(gfx12, "512200 09821e0001000000 0c0040fe 811034d8c3d20200") ==
        "misc@68; reg@68 me=1 compute=1 address=30 data=1; wave_start@68 me=1 count=127; "
        "timestamp@68 realtime=1 value=194015757121");
  CHECK(read_as_text(gfx12, "2107ca514000000800 0a8009 350000") ==
        "new_pc@7 pc=8796097237450; inst@8 op=152; nop@8; wave_end@9; nop@9");
  // The 72-bit token at a high nibble, with its last bit set.
  CHECK(read_as_text(gfx12, "10 02 00 00 00 00 00 00 00 08") == "nop@0; new_pc@0 error=1; nop@0");
}

TEST_CASE("gfx1250 tokens") {
  CHECK(read_as_text(gfx1250, "3e a664 0c8001fe 92b100 63 03 8d14 410106 f0") ==
        "time@4; medium_time@104; wave_start@104 wave=3 count=127; inst@105 wave=3 op=11; valu_inst@108 code=6; "
        "valu_inst@109; imm_one@110 wave=5; wave_end@112 wave=3; nop@112");
  const std::array<ValuCode, 4> codes{gfx1250_valu_code(11), gfx1250_valu_code(12), gfx1250_valu_code(13),
                                      gfx1250_valu_code(14)};
  CHECK(std::array{codes[0].position, codes[1].position, codes[2].position, codes[3].position} ==
        std::array<std::uint8_t, 4>{2, 3, 3, 4});
  CHECK(std::array{codes[0].delta, codes[1].delta, codes[2].delta, codes[3].delta} ==
        std::array<std::uint8_t, 4>{4, 1, 2, 1});
}

TEST_CASE("lengths in nibbles of the tokens that start with each first byte") {
  const auto lengths = [](Generation generation, std::initializer_list<unsigned> keys) {
    std::string text;
    for (const unsigned key : keys) text.append(std::to_string(token_table(generation).shape(key).nibbles)).append(" ");
    return text;
  };
  const std::initializer_list<unsigned> low{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const std::initializer_list<unsigned> rest{0x11, 0x21, 0x31, 0x41, 0x51, 0x61, 0x71, 0xE1, 0x14,
                                             0x15, 0x1C, 0x16, 0x26, 0x36, 0x46, 0x66, 0xA6};
  CHECK(lengths(gfx9, low) == "4 16 16 8 4 12 4 4 4 4 4 16 12 8 16 12 ");
  CHECK(lengths(gfx10, low) == "1 16 5 3 6 5 13 1 2 16 5 3 8 3 2 2 ");
  CHECK(lengths(gfx11, low) == "1 12 5 3 6 5 13 1 2 16 5 3 8 3 2 2 ");
  CHECK(lengths(gfx12, low) == "1 16 5 3 6 6 14 1 2 16 5 3 8 3 2 2 ");
  CHECK(lengths(gfx1250, low) == "2 16 6 2 6 6 14 2 2 16 2 2 8 4 2 2 ");
  CHECK(lengths(gfx10, rest) == "16 16 16 1 6 6 16 8 6 5 12 7 13 7 13 13 13 ");
  CHECK(lengths(gfx11, rest) == "16 16 12 1 6 6 16 8 6 5 12 7 13 7 13 13 13 ");
  CHECK(lengths(gfx12, rest) == "16 18 12 1 6 6 16 8 6 5 10 12 1 1 8 6 1 ");
  CHECK(lengths(gfx1250, rest) == "16 18 12 6 6 6 16 8 6 2 10 12 6 2 8 6 4 ");
}

TEST_CASE("an unassigned prefix takes one unit and no time") {
  CHECK(read_as_text(gfx11, "87 01") == "unknown@0; time@5; nop@5");
  CHECK(read_as_text(gfx1250, "f8 0e") == "unknown@0; time@1");
}

TEST_CASE("the two readings of WAVE_START_EXT") {
  const std::string start = "wave_start_ext@0 wave=1 count=127 workgroup=3; ";
  CHECK(read_as_text(gfx12, "1c8000fe06 358000") == start + "extension@0; nop@0; time@4; nop@4");
  CHECK(read_as_text(gfx12, "1c8000fe06 358000", ExtensionReading::alloc_bit) == start + "wave_end@1 wave=1; nop@1");
  // A NOP keeps the way open for more extension bytes, and any other token closes it.
  CHECK(read_as_text(gfx1250, "1c8000fe06 ff 00 01 0e 03") ==
        start + "extension@0; nop@0; extension@0; time@1; valu_inst@2");
  CHECK(read_as_text(gfx11, "1c2000fe0600 358000") ==
        "wave_start_ext@0 wave=1 count=127 ext=6; wave_end@1 wave=1; nop@1");

  for (const auto reading : {ExtensionReading::trailing_bytes, ExtensionReading::alloc_bit}) {
    const auto disputes = [&](std::string_view hex) {
      TokenList list(reading);
      must(list.feed(with_header(gfx12, hex), true));
      return list.stream.disputed_extensions();
    };
    CHECK(disputes("1c8000fe06 08 358000") == 0);
    CHECK(disputes("1c8000fe01 ff 08 358000") == 0);
    CHECK(disputes("1c8000fe06 358000") == 1);
    CHECK(disputes("1c8000fe06 00 358000") == 1);
    CHECK(disputes("1c8000fe01 08 08") == 1);
    CHECK(disputes("1c8000fe01 ff ff 08") == 1);
  }
}

TEST_CASE("gfx9's clock") {
  const auto times = [](std::string_view hex, const Limits& limits = {}) {
    TokenList list(ExtensionReading::trailing_bytes, limits);
    must(list.feed(with_header(gfx9, hex), true));
    std::vector<std::uint64_t> stamps;
    for (const Token& token : list.tokens) stamps.push_back(token.time.value);
    return stamps;
  };
  using Times = std::vector<std::uint64_t>;
  // A reset of 129, then the timestamp 0x1000: the origin is 0x1000 - 512. `1000` is a token of one delta.
  const std::string first = "1028 1000 0100001000000000 ";
  CHECK(times(first + "1000") == Times{512, 516, 516, 520});
  // The correction reaches back to the reset, and is rounded down to a multiple of 4.
  CHECK(times(first + "f02f 1000 0100911d00000000") == Times{512, 516, 516, 3984, 3988, 3988});
  // It can turn time back, but not to the origin or before it.
  CHECK(times(first + "0020 0100080e00000000") == Times{512, 516, 516, 8, 8});
  CHECK(times(first + "1020 0100000e00000000") == Times{512, 516, 516, 520, 520});
  // The second of two resets is discarded, with its delta. The timestamp then answers none, and its bit 4 counts.
  CHECK(times(first + "1020 f020 1100002000000000") == Times{512, 516, 516, 520, 520, 524});
  // In a timestamp that does answer, it does not.
  CHECK(times(first + "0020 1100002000000000") == Times{512, 516, 516, 4608, 4608});
  CHECK(times("1020 0100001000000000") == Times{4, 4});
  CHECK(times(first + "1020 1000 01000020") == Times{512, 516, 516, 520, 524});

  const std::string late = first + "0020 0000 0000 0100002000000000";
  CHECK(times(late, {.clock_lookahead = 6}) == Times{512, 516, 516, 4608, 4608, 4608, 4608});
  CHECK(times(late, {.clock_lookahead = 5}) == Times{512, 516, 516, 516, 516, 516, 516});
}

TEST_CASE("a gfx9 TIMESTAMP in the past is a step back and an unknown gap, and one of the present is neither") {
  const auto clock_after = [](const std::string& hex) {
    const ByteVector trace = with_header(gfx9, "1028 0100001000000000" + hex);  // The clock stands at 0x1000.
    TokenReader reader(plain_header(gfx9), ExtensionReading::trailing_bytes, {});
    while (reader.next({.bytes = trace, .last = true})) {
    }
    return reader.clock;
  };
  const std::uint64_t steps_before = clock_after("").steps_back();
  const Clock present = clock_after("0020 0100001000000000");
  CHECK(present.steps_back() == steps_before);
  CHECK(present.unknown_gaps() == 0);
  const Clock past = clock_after("0020 0100ff0f00000000");
  CHECK(past.steps_back() == steps_before + 1);
  CHECK(past.unknown_gaps() == 1);
}

TEST_CASE("a TIME_RESET and the tokens after it wait for a TIMESTAMP in a later chunk") {
  TokenList list;
  must(list.feed(with_header(gfx9, "1028 0100001000000000 0020 1000"), false));
  CHECK(list.tokens.size() == 2);
  must(list.feed(from_hex("0100002000000000"), true));
  CHECK(list.tokens.at(2).time.value == 512 + 0x1000);
  CHECK(list.tokens.at(3).time.value == 512 + 0x1000 + 4);
}

TEST_CASE("a token's own bits leave out those of the next") {
  const std::vector<Token> tokens = tokens_of(with_header(gfx9, "06f0 0211223344556688 f6ff"));
  CHECK(tokens.at(0).own_bits() == 0xF006);
  CHECK(tokens.at(1).own_bits() == 0x8866'5544'3322'1102);
}

TEST_CASE("time wraps at 2^64") {
  std::string hex;
  for (int count = 0; count < 4097; ++count) hex += "01f0ffffffffffff";
  CHECK(tokens_of(with_header(gfx12, hex)).back().time.value == (std::uint64_t{1} << 52U) - 4097);
}

TEST_CASE("a stream may end inside a token") {
  for (const auto& [hex, tokens, leftover] : {std::tuple<const char*, unsigned, unsigned>{"5e 01", 2U, 8U},
                                              {"5e 00", 4U, 0U},
                                              {"03 80", 2U, 4U},
                                              {"09 02 00 c2 00 00 02", 1U, 56U}}) {
    TokenList list;
    must(list.feed(with_header(gfx11, hex), true));
    CHECK(list.tokens.size() == tokens);
    CHECK(list.stream.leftover_bits() == leftover);
  }
}

TEST_CASE("a second header may change the target, but not the version") {
  TokenList list;
  must(list.feed(with_header(gfx11, "48 91 81 00 00 00 00 00 00"), false));
  CHECK(list.stream.header()->target_cu() == 1);
  CHECK(list.tokens.back().time.value == 8);
  CHECK(list.feed(from_hex("11 02 00 00 00 00 00 00"), true) == fail(Cause::version_changed, {17}));
}

TEST_CASE("each bit of a token has one meaning, or is among the reserved ones") {
  // Says how many bits of each kind of token are reserved.
  const auto reserved_bits = [](Generation generation) {
    std::string text;
    for (const TokenFormat& format : token_table(generation).formats()) {
      std::vector<int> uses(format.length);
      std::fill_n(uses.begin(), std::popcount(format.prefix.mask), 1);
      const FieldList fields = format.fields.with({{Field::delta, format.delta}});
      for (const FieldFormat& field : fields.span()) {
        for (std::size_t index = 0; index < field.bits.width; ++index) CHECK(++uses.at(field.bits.low + index) == 1);
      }
      if (const auto count = std::ranges::count(uses, 0); count != 0)
        text.append(" ").append(name(format.kind)).append(" ").append(std::to_string(count)).append(",");
    }
    return text;
  };
  CHECK(reserved_bits(gfx9) ==
        " timestamp 11, reg 1, wave_start 1, event 1, event_cs 1, event_gfx1 1, new_pc 4, issue 5,");
  CHECK(reserved_bits(gfx10) ==
        " event_sync 21, reg_init 2, inst 1, new_pc 2, wave_alloc 12, wave_end 1, header 31, timestamp 7, misc 1,");
  CHECK(reserved_bits(gfx11) ==
        " event_sync 21, reg_init 2, inst 1, new_pc 2, wave_alloc 12, wave_end 1, misc 1, util_counter 39, header "
        "32, timestamp 3,");
  CHECK(reserved_bits(gfx12) ==
        " event_sync 21, reg_init 2, util_counter 39, timestamp 2, new_pc 1, wave_start 3, wave_start_ext 3, "
        "wave_alloc 16, exec_popcount1 1, misc 1, header 26,");
  CHECK(reserved_bits(gfx1250) ==
        " event_sync 21, reg_init 2, util_counter 39, timestamp 2, new_pc 1, wave_start 3, wave_start_ext 3, "
        "wave_alloc 16, exec_popcount1 1, nop 4, header 30, misc 1, inst 3, imm_one 4, wave_end 2,");
}

TEST_CASE("the prefix and length of every token, and the place of each of its fields") {
  struct Row {
    Generation first, last;
    const char* layout;
  };
  static constexpr std::array<Row, 66> rows{{
      {gfx9, gfx9, "misc 0000 16 delta[11:4] sa[12] type[15:13]"},
      {gfx9, gfx9, "timestamp 0001 64 delta[4] value[63:16]"},
      {gfx9, gfx9,
       "reg 0010 64 delta[4] pipe[6:5] me[8:7] dropped_previous[9] type[12:10] privileged[14] write[15] address[31:16] "
       "data[63:32]"},
      {gfx9, gfx9,
       "wave_start 0011 32 delta[4] sa[5] cu[9:6] wave[13:10] simd[15:14] pipe[17:16] me[19:18] grouped[21] "
       "count[28:22] workgroup[31:29]"},
      {gfx9, gfx9, "wave_alloc 0100 16 delta[4] sa[5] cu[9:6] wave[13:10] simd[15:14]"},
      {gfx9, gfx9, "reg_cs_priv 0101 48 delta[4] pipe[6:5] me[8:7] address[15:9] data[47:16]"},
      {gfx9, gfx9, "wave_end 0110 16 delta[4] sa[5] cu[9:6] wave[13:10] simd[15:14]"},
      {gfx9, gfx9, "event 0111 16 delta[4] sa[5] stage[8:6] id[15:10]"},
      {gfx9, gfx9, "event_cs 1000 16 delta[4] sa[5] stage[8:6] id[15:10]"},
      {gfx9, gfx9, "event_gfx1 1001 16 delta[4] sa[5] stage[8:6] id[15:10]"},
      {gfx9, gfx9, "inst 1010 16 delta[4] wave[8:5] simd[10:9] op[15:11]"},
      {gfx9, gfx9, "new_pc 1011 64 delta[4] wave[8:5] simd[10:9] error[15] pc[63:16]"},
      {gfx9, gfx9, "shader_data 1100 48 delta[4] sa[5] cu[9:6] wave[13:10] simd[15:14] data[47:16]"},
      {gfx9, gfx9, "issue 1101 32 delta[4] simd[6:5] slots[27:8]"},
      {gfx9, gfx9,
       "perf 1110 64 delta[4] sa[5] cu[9:6] bank[11:10] counter0[24:12] counter1[37:25] counter2[50:38] "
       "counter3[63:51]"},
      {gfx9, gfx9, "reg_cs 1111 48 delta[4] pipe[6:5] me[8:7] address[15:9] data[47:16]"},
      {gfx10, gfx10, "timestamp 0000001 64 type[15:14] value[63:16]"},
      {gfx10, gfx10,
       "header 0010001 64 version[12:7] simd[14:13] cu[17:15] sa[19] sa_count[20] wgp_count[23:21] "
       "wave_start_mode[26:25] dp_rate[31:28] wave20[32] dp_derate[35:33]"},
      {gfx10, gfx10,
       "misc 1010001 24 delta[15:7] packet_lost[16] gc_rinse[17] save_context[19] stall_begin[20] stall_end[21] "
       "didt_begin[22] didt_end[23]"},
      {gfx10, gfx10,
       "util_counter 0110001 64 delta[8:7] counter0[16:9] counter1[24:17] counter2[32:25] counter3[40:33] "
       "counter4[48:41] counter5[56:49] id[62:57] sa[63]"},
      {gfx10, gfx11, "inst 010 20 delta[6:4] upper_half[7] wave[12:8] op[19:13]"},
      {gfx10, gfx11, "new_pc 0100001 64 delta[10:8] wave[15:11] pc[61:16] error[62]"},
      {gfx10, gfx11,
       "wave_start 01100 32 delta[6:5] sa[7] simd[9:8] cu[12:10] wave[17:13] queue[20:18] pipe[22:21] me[23] "
       "dispatcher[24] count[31:25]"},
      {gfx10, gfx11,
       "wave_start_ext 11100 48 delta[6:5] sa[7] simd[9:8] cu[12:10] wave[17:13] queue[20:18] pipe[22:21] me[23] "
       "dispatcher[24] count[31:25] ext[47:32]"},
      {gfx10, gfx11, "wave_alloc 00101 20 delta[7:5]"},
      {gfx10, gfx11, "wave_end 10101 20 delta[7:5] sa[8] simd[10:9] cu[13:11] wave[19:15]"},
      {gfx10, gfx11, "shader_data 00110 52 delta[7:5] sa[8] simd[10:9] cu[13:11] exec[14] wave[19:15] data[51:20]"},
      {gfx10, gfx11,
       "shader_data_short 10110 28 delta[7:5] sa[8] simd[10:9] cu[13:11] exec[14] wave[19:15] data[27:20]"},
      {gfx10, gfx12, "nop 0000 4"},
      {gfx10, gfx12, "time 1000 8 delta[7:4]"},
      {gfx10, gfx12, "valu_inst 011 12 delta[5:3] upper_half[6] wave[11:7]"},
      {gfx10, gfx12, "imm_one 1101 12 delta[6:4] wave[11:7]"},
      {gfx10, gfx12, "alu_exec 1110 8 delta[5:4] unit[7:6]"},
      {gfx10, gfx12, "vmem_exec 1111 8 delta[5:4] unit[7:6]"},
      {gfx10, gfx1250, "immediate 00100 24 delta[7:5] mask[23:8]"},
      {gfx10, gfx1250, "wave_ready 10100 24 delta[7:5] mask[23:8]"},
      {gfx10, gfx1250, "event 01100001 24 delta[10:8] bottom_of_pipe[11] type[13:12] pipe[15:14] me[17:16] id[23:18]"},
      {gfx10, gfx1250, "event_sync 11100001 32 delta[10:8]"},
      {gfx10, gfx1250,
       "reg 1001 64 delta[6:4] pipe[8:7] me[10:9] dropped_previous[11] context[14:12] compute[15] address[31:16] "
       "data[63:32]"},
      {gfx10, gfx1250,
       "reg_init 1110001 64 delta[9:7] vmid[13:10] pipe[15:14] me[17:16] type[19:18] data[51:20] sync_id[61:52]"},
      {gfx11, gfx11, "timestamp 0000001 48 packet_lost[8] realtime[9] value[47:12]"},
      {gfx11, gfx11,
       "header 0010001 64 version[12:7] simd[14:13] cu[17:15] sa[19] sa_count[20] wgp_count[23:21] "
       "wave_start_mode[26:25] dp_rate[30:28] wave20[32] dp_derate[35:33]"},
      {gfx11, gfx12,
       "misc 1010001 24 delta[15:7] spm_sample[16] gc_rinse[17] save_context[19] stall_begin[20] stall_end[21] "
       "didt_begin[22] didt_end[23]"},
      {gfx11, gfx1250, "util_counter 0110001 48 delta[8:7]"},
      {gfx12, gfx12,
       "header 0010001 64 version[12:7] simd[14:13] cu[17:15] sa[19] sa_count[20] wgp_count[23:21] "
       "wave_start_mode[26:25] dp_rate[30:28] wave20[32] dp_derate[35:33] token_exclude[40:37] double_buffer[43] "
       "exclude_barrier_wait[59]"},
      {gfx12, gfx12, "inst 010 20 delta[5:3] upper_half[6] wave[11:7] op[19:12]"},
      {gfx12, gfx12, "wave_end 10101 20 delta[7:5] sa[8] simd[10:9] cu[14:11] wave[19:15]"},
      {gfx12, gfx1250, "timestamp 0000001 64 realtime[7] packet_lost[8] tl[9] value[63:12]"},
      {gfx12, gfx1250, "new_pc 0100001 72 delta[10:8] wave[15:11] pc[70:16] error[71]"},
      {gfx12, gfx1250,
       "wave_start 01100 32 delta[6:5] sa[7] simd[9:8] cu[13:10] wave[19:15] pipe[21:20] me[22] count[31:25]"},
      {gfx12, gfx1250,
       "wave_start_ext 11100 40 delta[6:5] sa[7] simd[9:8] cu[13:10] wave[19:15] pipe[21:20] me[22] count[31:25] "
       "alloc[32] workgroup[37:33] last[38] dynamic_vgprs[39]"},
      {gfx12, gfx1250, "wave_alloc 00101 24 delta[7:5]"},
      {gfx12, gfx1250,
       "shader_data 0000110 56 delta[9:7] sa[10] simd[12:11] cu[16:13] wave[21:17] data[53:22] source[55:54]"},
      {gfx12, gfx1250,
       "shader_data_short 1000110 32 delta[9:7] sa[10] simd[12:11] cu[16:13] wave[21:17] data[29:22] source[31:30]"},
      {gfx12, gfx1250, "exec_popcount1 1100110 24 delta[9:7] wave[14:10] lanes[21:15] va[22]"},
      {gfx12, gfx1250,
       "exec_popcount3 010110 48 delta[8:6] wave[13:9] lanes[20:14] va[21] wave1[26:22] lanes1[33:27] va1[34] "
       "wave2[39:35] lanes2[46:40] va2[47]"},
      {gfx1250, gfx1250, "nop 0000 8"},
      {gfx1250, gfx1250, "time 1110 8 delta[7:4]"},
      {gfx1250, gfx1250, "medium_time 10100110 16 delta[15:8]"},
      {gfx1250, gfx1250,
       "header 0010001 64 version[12:7] simd[14:13] cu[18:15] sa[19] sa_count[20] wave_start_mode[26:25] "
       "dp_rate[30:28] wave20[32] token_exclude[40:37] double_buffer[43] exclude_barrier_wait[59] trans2[60]"},
      {gfx1250, gfx1250,
       "misc 1010001 24 delta[9:7] spm_sample[10] gc_rinse[11] save_context[12] stall_begin[13] stall_end[14] "
       "didt_begin[15] didt_end[16] cluster_first[18] cluster_last[19] cluster_id[23:20]"},
      {gfx1250, gfx1250, "inst 0010 24 delta[5:4] tp[6] wave[11:7] op[20:12]"},
      {gfx1250, gfx1250, "valu_inst 011 8 tp[3] code[7:4]"},
      {gfx1250, gfx1250, "imm_one 1101 16 delta[9:7] wave[14:10]"},
      {gfx1250, gfx1250, "wave_end 1000001 24 delta[9:7] sa[10] simd[12:11] cu[16:13] wave[21:17]"},
      {gfx1250, gfx1250, "lds_config 00100110 24 delta[9:8] cu[13:10] split[16:14] cu1[20:17] split1[23:21]"},
  }};
  for (const Generation generation : all_generations) {
    CAPTURE(generation);
    std::string expected = "\n";
    std::size_t count = 0;
    for (const Row& row : rows) {
      if (generation < row.first || generation > row.last) continue;
      expected.append(row.layout).append("\n");
      ++count;
    }
    const TokenTable& table = token_table(generation);
    CHECK(table.formats().size() == count);
    for (const TokenFormat& format : table.formats()) {
      const std::string layout = layout_of(table, format);
      CAPTURE(layout);
      CHECK(expected.find("\n" + layout + "\n") != std::string::npos);
    }
  }
}
