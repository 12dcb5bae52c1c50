// Rare states of the header, the clock, the joiner and the writer.
#include <doctest/doctest.h>

#include "core/token/reader.hpp"
#include "core/token/writer.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("a foreign format is known by all the bytes of its magic, and by no more") {
  for (const char* hex : {"504b0304", "377abcaf", "1f8b", "fd377a585a", "28b52ffd", "425a68", "04224d18", "7f454c46",
                          "53514c6974652066", "42303050", "414d445f52444620", "5254415f44415441"}) {
    ByteVector magic = from_hex(hex);
    CHECK_MESSAGE(foreign_format(magic), hex);
    magic.back() ^= std::byte{1};
    CHECK_MESSAGE(!foreign_format(magic), hex);
  }
  CHECK(detect_header(from_hex("6161616161616161 00")) == fail(Cause::text_input));
  CHECK(detect_header(from_hex("efbbbe6161616161")) == fail(Cause::not_a_trace));
}

TEST_CASE("gfx9's free-running clock has 48 bits, and a gap is the shorter way round") {
  constexpr std::uint64_t turn = std::uint64_t{1} << 48U;
  // Two TIMESTAMPs, of which the first stands for time -4; then the time, the anchor and the unknown gaps.
  using Row = std::array<std::uint64_t, 5>;
  for (const Row& row : {Row{turn - 100, 104, 200, 100, 0},
                         {0, turn / 2, turn / 2 - 4, turn / 2 - 4, 0},
                         {0, turn / 2 + 4, 0, 0, 1},
                         {0, 8, 4, 4, 0}}) {
    TestMemory memory;
    TokenWriter writer(memory, Generation::gfx9);
    CHECK((writer.header({}) && writer.reset_clock(row[0]) && writer.reset_clock(row[1])));
    TokenReader reader({}, ExtensionReading::trailing_bytes, {});
    while (reader.next({.bytes = writer.bytes()})) {
    }
    const Clock& clock = reader.clock;
    CHECK(Row{row[0], row[1], reader.time().value, clock.anchor(0).value_or(turn), clock.unknown_gaps()} == row);
    CHECK((clock.steps_back() == 0 && !clock.open_reset()));
  }
}

TEST_CASE("a joiner without memory names the byte that it could not hold, and so does its copy until it resumes") {
  const ByteVector chunk(100);
  const auto keep = [](const Window& /*window*/) -> Result<ByteOffset> { return ByteOffset{3}; };
  const Result<> failed = fail(Cause::budget_exceeded, {3});
  TestMemory memory(64), other_memory;
  CHECK(ChunkJoiner(memory).feed(chunk, false, keep) == failed);
  ChunkJoiner joiner(memory), copy(other_memory);
  must(joiner.feed(Bytes(chunk).first(10), false, keep));
  CHECK(joiner.feed(chunk, false, keep) == failed);
  must(copy.assign(joiner));
  CHECK(copy.feed({}, false, keep) == failed);
  must(copy.resume({5}, Bytes(chunk).first(2)));
  CHECK((copy.feed(chunk, false, keep) && copy.size().value == 105 && copy.held().size() == 102));
}

TEST_CASE("a writer that restarts forgets its stream, and drains only whole bytes") {
  TestMemory memory;
  TokenWriter writer(memory, Generation::gfx12);
  must(writer.put(Kind::wave_start_ext, {{Field::delta, 3}}));
  const auto refuse = [](const TokenWriter& /*full*/) -> Result<> { return fail(Cause::stopped_by_caller); };
  writer.restart(Generation::gfx1250, refuse);
  must(writer.put(Kind::wave_end, {{Field::delta, 1}}));
  CHECK((copy_of(writer.bytes()) == from_hex("c10000") && writer.elapsed().value == 1));
  must(writer.raw(0, 2 * TokenWriter::piece_size - 7));
  CHECK(writer.raw(0, 1));
  CHECK(writer.raw(0, 1) == fail(Cause::stopped_by_caller));
}
