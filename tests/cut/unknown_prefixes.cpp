// A cut neither hides an unknown prefix nor turns one into a token.
#include <doctest/doctest.h>

#include "tests/support/captures.hpp"
#include "tests/support/scan_oracles.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;
using enum Generation;

namespace {

/// Gives `use` a trace for each unknown prefix, in either half of a byte. The prefix is followed by 0 to 20 nibbles,
/// so that the token behind the prefix is missing, incomplete, whole, or followed by NOPs. On the other generations
/// an unknown prefix takes whole bytes.
void for_each_damaged_trace(const auto& use) {
  for (const Generation generation : {gfx10, gfx11, gfx12}) {
    for (std::uint64_t byte = 0; byte < 256; ++byte) {
      if (token_table(generation).shape(byte).kind != Kind::unknown) continue;
      for (const unsigned nops : {0U, 1U}) {
        for (std::size_t zeros = 0; zeros <= 10; ++zeros) {
          TraceBuilder builder(generation);
          must(builder.tokens.raw(byte << (4 * nops), 2 + 2 * nops));
          ByteVector trace = copy_of(builder.bytes());
          trace.resize(trace.size() + zeros);
          CAPTURE(generation);
          CAPTURE(byte);
          CAPTURE(nops);
          CAPTURE(zeros);
          use(trace);
        }
      }
    }
  }
}

ByteVector cut_byte_by_byte(Bytes trace, const ByteRange& range) {
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.add(range));
  for (std::size_t at = 0; at < trace.size(); ++at) must(cutter.feed(trace.subspan(at, 1), false, log));
  must(cutter.feed({}, true, log));
  return log.cuts.at(0);
}

}  // namespace

TEST_CASE("an unknown prefix stays unknown wherever a cut ends, and however the trace is split") {
  for_each_damaged_trace([](Bytes trace) {
    for (std::size_t end = header_size + 1; end <= trace.size(); ++end) {
      const ByteRange range{{0}, ByteOffset{end}};
      const ByteVector piece = cut(trace, range);
      CAPTURE(end);
      REQUIRE(scan(piece).unknown_tokens.at(0) == scan(trace).unknown_tokens.at(0));
      REQUIRE(is_faithful_cut(trace, range, piece));
      REQUIRE(cut_byte_by_byte(trace, range) == piece);
    }
  });
}

TEST_CASE("a cut that ends inside the incomplete token behind an unknown prefix") {
  // The prefix is the nibble 1, which a zero would make a TIMESTAMP. The nibble 4 starts an IMMEDIATE for no wave.
  const ByteRange range{{0}, ByteOffset{10}};
  CHECK(cut(from_hex("1101000000c1c300 00 c1 c3 00 88"), range) ==
        from_hex("1101000000c1c300 00 41 000000000000000000000000000000"));
  CHECK(cut(from_hex("1101000000c1c300 10 3c 00 88"), range) ==
        from_hex("1101000000c1c300 10 04 000000000000000000000000000000"));
}

TEST_CASE("a range that is added when the scan has passed an unknown prefix in its first byte has that prefix") {
  for_each_damaged_trace([](Bytes trace) {
    const ByteRange range{{header_size}};
    TestMemory memory;
    ScanLog log;
    Scanner scanner(memory, {.times = ScanTimes::clock_only});
    must(scanner.feed(trace, false,
                      [&](const Window& window) { return scanner.advance(window, {2 * header_size + 1}, log); }));
    Cutter cutter(memory, {});
    must(cutter.resume(scanner));
    must(cutter.add(range));
    must(cutter.feed({}, true, log));
    REQUIRE(log.cuts.at(0) == cut(trace, range));
  });
}

TEST_CASE("a cutter that has followed a trace reports an unknown prefix in the first byte of its range") {
  const ByteVector trace = from_hex("1101000000000000 41 020000 18");
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  must(cutter.follow(Bytes(trace).first(header_size + 1), {2 * header_size + 1}));
  must(cutter.add({{header_size}}));
  must(cutter.feed(Bytes(trace).subspan(header_size + 1), true, log));
  CHECK(log.unknown_tokens == std::vector<NibbleOffset>{{2 * header_size}});
  CHECK(log.cuts.at(0) == trace);
}

TEST_CASE("the padding is zero if an unknown prefix lies before the cut's last token, or stays unknown before a zero") {
  CHECK(cut(from_hex("1101000000c1c300 70 88"), {{8}, ByteOffset{9}}) ==
        from_hex("1101000000c1c300 70 00000000000000000000000000000000"));
  const ByteVector trace = from_hex("1101000000c1c300 10 3c 00 88");
  CHECK(cut(trace, {{9}, ByteOffset{10}}) == from_hex("1101000000c1c300 00000000000000000000000000000000"));
  CHECK(cut(from_hex("1101000000c1c300 10 040000 88"), {{8}, ByteOffset{10}}) ==
        from_hex("1101000000c1c300 10 040000 00000000000000000000000000000000"));
}

TEST_CASE("each of the cuts that end with the same unknown prefix keeps it unknown") {
  const ByteVector trace = from_hex("9101000000000000 1004 0000000000000000");
  TestMemory memory;
  ScanLog log;
  Cutter cutter(memory, {});
  for (int copy = 0; copy < 2; ++copy) must(cutter.add({{0}, ByteOffset{header_size + 1}}));
  must(cutter.feed(trace, true, log));
  CHECK(tokens_of(log.cuts.at(0)).at(2).kind == Kind::unknown);
  CHECK(log.cuts.at(1) == log.cuts.at(0));
}
