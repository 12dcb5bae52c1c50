#include <doctest/doctest.h>

#include <cstdlib>

#include "tests/support/real_data.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_SUITE("real") {
  TEST_CASE("token boundaries of hardware traces are those that tinygrad's decoder finds") {
    const std::vector<RealTrace> traces = real_traces();
    if (traces.empty()) return;
    std::size_t compared = 0;
    for (const RealTrace& trace : traces) {
      std::optional<std::string> table = read_text(trace.stem + ".tokens.tsv");
      if (!table) continue;
      ++compared;
      const ByteVector bytes = trace.bytes();
      const std::vector<Token> tokens = tokens_of(bytes);
      // That decoder lists gfx9's prefix as a token, gets gfx9's times wrong, and stops up to 16 nibbles early.
      const bool is_gfx9 = tokens.at(0).generation() == Generation::gfx9;
      std::size_t matched = 0;
      char* cursor = table->data() + (is_gfx9 ? table->find('\n') : 0);
      for (const char* const end = table->data() + table->size(); end - cursor > 1; ++matched) {
        const std::uint64_t offset = std::strtoull(cursor, &cursor, 10);
        const std::uint64_t nibbles = std::strtoull(cursor, &cursor, 10);
        const std::uint64_t first_byte = std::strtoull(cursor, &cursor, 16);
        const std::uint64_t time = std::strtoull(cursor, &cursor, 10);
        if (offset + nibbles > 2 * bytes.size()) break;  // It completes a cut-off last token with zeros.
        const Token& token = tokens.at(matched);
        const bool same = token.offset.value == offset && token.nibbles == nibbles &&
                          (is_gfx9 || token.time.value == time) && token.kind == token.table->shape(first_byte).kind;
        if (!same) FAIL(trace.name, " differs at nibble ", offset);
      }
      CAPTURE(trace.name);
      CHECK((matched == tokens.size() || tokens[matched].offset.value + 32 > 2 * bytes.size()));
    }
    CHECK(compared == 144);
  }

  TEST_CASE("gfx9 times of a hardware trace") {
    const std::optional<std::string> path = real_path("traces/gfx950/rocprofv3-fill_buffer/se0.att");
    if (!path) return;
    const std::vector<Token> tokens = tokens_of(read_file(*path));
    for (const auto& [offset, time] : {std::pair{8U, 512U},
                                       {18, 512},
                                       {28, 516},
                                       {42, 652},
                                       {104, 3984},
                                       {106, 3984},
                                       {2058, 32900},
                                       {2378, 34036},
                                       {2394, 34044},
                                       {24362, 42040}}) {
      const auto token = std::ranges::find(tokens, first_nibble({offset}), &Token::offset);
      REQUIRE(token != tokens.end());
      CHECK(token->time.value == time);
    }
  }
}
