#include <doctest/doctest.h>

#include "tests/support/chunks.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/token_list.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("no two fields of a token share a bit, with each other or with its prefix") {
  for (const Generation generation : all_generations) {
    for (const TokenFormat& format : token_table(generation).formats()) {
      const TokenTable& table = token_table(generation);
      std::uint64_t taken =
          (format.length > 64 ? 0 : format.prefix.mask) | table.bits(format.kind, Field::delta).mask();
      for (const FieldFormat& entry : format.fields.span()) {
        CAPTURE(name(format.kind).data());
        CHECK((taken & table.bits(format.kind, entry.field).mask()) == 0);
        taken |= table.bits(format.kind, entry.field).mask();
      }
    }
  }
}

TEST_CASE("every kind of token is read back as it was written, at either nibble") {
  Random random(1);
  for (const Generation generation : all_generations) {
    for (const TokenFormat& format : token_table(generation).formats()) {
      for (int round = 0; round < 8 && format.kind != Kind::header; ++round) {
        TraceBuilder trace(generation);
        if (round % 2 != 0 && generation != Generation::gfx9) trace.put(Kind::nop);
        std::vector<FieldValue> fields;
        for (const auto& [field, place] : format.fields.span()) fields.push_back({field, random.next() & place.max()});
        const NibbleOffset offset = trace.tokens.position();
        must(trace.tokens.put(format.kind, fields));

        const std::vector<Token> tokens = tokens_of(trace.bytes());
        const auto token = std::ranges::find(tokens, offset, &Token::offset);
        REQUIRE(token != tokens.end());
        CHECK(token->kind == format.kind);
        CHECK(token->end() == trace.tokens.position());
        CHECK(token->time == trace.tokens.time());
        for (const auto& [field, value] : fields) CHECK(token->get(field) == value);
      }
    }
  }
}

TEST_CASE("the writer lets any time pass") {
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    std::uint64_t total = 0;
    for (const std::uint64_t cycles : {0U, 4U, 252U, 256U, 508U, 512U, 1020U, 1024U, 4'000'000'000U, 8U}) {
      trace.wait(cycles);
      total += cycles;
      CHECK(tokens_of(trace.bytes()).back().time.value == total);
    }
  }
  TestMemory memory;
  SyntheticTokens without_clock(memory, Generation::gfx9);
  must(without_clock.wait(2044));
  CHECK(copy_of(without_clock.bytes()) == from_hex("f00f f00f 1000"));
  CHECK(without_clock.wait(3) == fail(Cause::number_out_of_range, {6}));
}

TEST_CASE("the writer refuses what it cannot write, and keeps tokens out of an extension's place") {
  TraceBuilder trace(Generation::gfx12);
  CHECK(trace.tokens.put(Kind::issue) == fail(Cause::token_not_in_generation, {8}));
  CHECK(trace.tokens.put(Kind::wave_end, {{Field::op, 0}}) == fail(Cause::field_not_in_token, {8}));
  CHECK(trace.tokens.put(Kind::wave_end, {{Field::wave, 32}}) == fail(Cause::number_out_of_range, {8}));
  for (const Generation generation : {Generation::gfx12, Generation::gfx1250}) {
    TraceBuilder extended(generation);
    extended.put(Kind::wave_start_ext);
    extended.put(Kind::nop);
    const NibbleOffset end = extended.end_wave({});
    const std::vector<Token> tokens = tokens_of(extended.bytes());
    CHECK(tokens.at(4).kind == Kind::wave_end);
    CHECK(tokens.at(4).offset == end);
    CHECK(tokens.at(4).time.value == 0);
  }
}

TEST_CASE("a writer drains a piece as soon as it is full") {
  TestMemory memory;
  TokenWriter writer(memory, Generation::gfx12);
  std::vector<std::size_t> sizes;
  const auto drain = [&](const TokenWriter& full) -> Result<> {
    sizes.push_back(full.bytes().size());
    return {};
  };
  writer.restart(Generation::gfx12, drain);
  for (std::size_t count = 0; count <= TokenWriter::piece_size / 8; ++count) must(writer.put(Kind::reg));
  CHECK(sizes == std::vector{TokenWriter::piece_size});
  CHECK(writer.bytes().size() == 8);
}

TEST_CASE("any split into chunks gives the same tokens") {
  Random random(2);
  for (const Generation generation : all_generations) {
    const ByteVector trace = random_trace(generation, 2000, random);
    const std::vector<Token> whole = tokens_of(trace);
    for (const std::size_t longest : {1U, 3U, 17U, 200U, 5000U}) {
      TokenList list;
      must(feed_in_chunks(trace, longest, random, [&](Bytes chunk, bool last) { return list.feed(chunk, last); }));
      CHECK(list.tokens == whole);
    }
  }
}

TEST_CASE("chunks that are consumed whole are not copied, up to the last byte that a stream can have") {
  TestMemory no_memory(0);
  ChunkJoiner joiner(no_memory);
  const ByteVector chunk(100);
  const auto consume = [](const Window& window) -> Result<ByteOffset> { return window.end(); };
  must(joiner.resume({max_stream_size.value - 2 * chunk.size()}, {}));
  CHECK(joiner.feed(chunk, false, consume));
  CHECK(joiner.feed(chunk, false, consume));
  CHECK(joiner.feed(Bytes(chunk).first(1), false, consume) == fail(Cause::stream_too_long, max_stream_size));
}

TEST_CASE("a reset that is never answered holds no more than the look-ahead limit") {
  ByteVector trace = TraceBuilder(Generation::gfx9).bytes();
  append(trace, from_hex("1020"));
  trace.resize(1'000'000);
  Random random(3);
  TestMemory memory(20'000);
  TokenStream stream(memory, ExtensionReading::trailing_bytes, {.clock_lookahead = 4096});
  std::size_t count = 0;
  const auto visit = [&](const Token& /*token*/) -> Result<> { return ++count, Result<>{}; };
  CHECK(feed_in_chunks(trace, 300, random, [&](Bytes chunk, bool last) { return stream.feed(chunk, last, visit); }));
  CHECK(count == 2 + (1'000'000 - 18) / 2);
}

TEST_CASE("reading and writing survive the failure of any allocation") {
  CHECK(fail_each_allocation([](Memory& memory) -> Result<> {
          SyntheticTokens writer(memory, Generation::gfx12);
          TRY(writer.header(plain_header(Generation::gfx12)));
          for (int count = 0; count < 50; ++count) TRY(writer.put(Kind::new_pc));
          TRY(writer.pad(1000));
          Random random(1);
          TokenStream stream(memory);
          const auto visit = [](const Token& /*token*/) { return Result<>{}; };
          return feed_in_chunks(writer.bytes(), 100, random,
                                [&](Bytes chunk, bool last) { return stream.feed(chunk, last, visit); });
        }) > 4);
}
