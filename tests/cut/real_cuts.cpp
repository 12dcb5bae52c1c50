#include <doctest/doctest.h>

#include <map>

#include "core/cut/context.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/scan_oracles.hpp"
#include "tests/support/token_list.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

std::size_t count_waves(Bytes trace) {
  std::vector<Token> tokens = tokens_of(trace);
  return std::erase_if(
      tokens, [](const Token& token) { return token.kind == Kind::wave_start || token.kind == Kind::wave_end; });
}

/// Appends a trace's complete tokens, without its header. On gfx9 its timestamps are moved to follow on.
void append_body(ByteVector& joined, Bytes trace) {
  const std::vector<Token> tokens = tokens_of(trace);
  const std::size_t start = joined.size() - header_size;
  append(joined, trace.subspan(header_size, (tokens.back().end().value + 1) / 2 - header_size));
  if (tokens.back().end().is_high()) joined.back() &= std::byte{0x0F};
  std::optional<std::uint64_t> first_value;
  for (const Token& token : tokens) {
    if (token.generation() != Generation::gfx9 || token.kind != Kind::timestamp) continue;
    first_value = first_value.value_or(token.get(Field::value));
    const std::uint64_t value = token.get(Field::value) - *first_value + ((start + 1) << 24U);
    std::ranges::copy(to_bytes(value << 16U | 1U), joined.data() + start + token.offset.byte().value);
  }
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("the cut of each hardware trace's dispatch is faithful, and has all of its waves") {
    for (const RealTrace& trace : real_traces()) {
      CAPTURE(trace.name);
      const ByteVector data = trace.bytes();
      const ByteRange range = *locate(data, {Selection::Unit::dispatches, 0, 1});
      const ByteVector piece = cut(data, range);
      CHECK(range.end.has_value());
      CHECK(!end_of_context(data));
      CHECK(end_of_context(piece).has_value());
      CHECK(is_faithful_cut(data, range, piece));
      CHECK(count_waves(piece) == count_waves(data));
    }
  }

  TEST_CASE("a cut at any byte before the dispatch, inside markers too, gives the same dispatch") {
    const std::optional<std::string> path = real_path("traces/gfx950/rocprofv3-fill_buffer/se0.att");
    if (!path) return;
    const ByteVector data = copy_of(Bytes(read_file(*path)).first(2400));
    for (std::uint64_t begin = 0; begin <= 2026; begin += 2) {
      CAPTURE(begin);
      const ByteVector piece = cut(data, {{begin}});
      REQUIRE(is_faithful_cut(data, {{begin}}, piece));
      CHECK(scan(piece).dispatches.at(0).entry == Pc{0x4900, 2});
    }
  }

  TEST_CASE("hardware traces joined into one are cut correctly at every dispatch") {
    std::map<Generation, std::pair<ByteVector, std::vector<std::size_t>>> joined;
    for (const RealTrace& trace : real_traces()) {
      const ByteVector data = trace.bytes();
      auto& [all, waves] = joined[must(detect_header(data)).generation];
      if (data.size() > 40'000 || waves.size() == 16 || count_waves(data) == 0) continue;
      if (all.empty()) append(all, Bytes(data).first(header_size));
      append_body(all, data);
      waves.push_back(count_waves(data));
    }
    for (const auto& [generation, entry] : joined) {
      const auto& [all, waves] = entry;
      CHECK(scan(all).dispatches.size() == 16);
      for (std::uint64_t index = 0; index < waves.size(); ++index) {
        const ByteRange range = *locate(all, {Selection::Unit::dispatches, index, index + 1});
        const ByteVector piece = cut(all, range);
        CHECK(is_faithful_cut(all, range, piece));
        CHECK(scan(piece).dispatches.size() == 1);
        CHECK(count_waves(piece) == waves[index]);
      }
    }
  }
}
