// The containers themselves are tested through the command, in tests/cli/test_rgp.py.
#include "core/container/rgp.hpp"

#include <doctest/doctest.h>

#include "core/container/md5.hpp"
#include "core/cut/context.hpp"
#include "core/scan/scanner.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/trace_builder.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

Bytes text_bytes(std::string_view text) { return gsl::as_bytes(gsl::span(text.data(), text.size())); }

void put_marker(TraceBuilder& trace, std::initializer_list<std::uint32_t> words) {
  std::uint32_t index = 0;
  for (const std::uint32_t word : words) must(trace.state.user_data({}, marker_register + index++ % 2, word));
}

std::vector<std::uint64_t> entries_of_waves(Bytes trace) {
  std::vector<std::uint64_t> entries;
  for (const Occupancy& record : decode(trace).occupancy) {
    if (record.start) entries.push_back(record.entry.address);
  }
  return entries;
}

}  // namespace

TEST_CASE("MD5 gives the digests of RFC 1321") {
  CHECK(std::byteswap(md5_start({})) == 0xD41D8CD98F00B204);
  CHECK(std::byteswap(md5_start(text_bytes("abc"))) == 0x900150983CD24FB0);
  CHECK(std::byteswap(md5_start(text_bytes("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"))) ==
        0xD174AB98D277D9F5);
}

TEST_CASE("a hash in the metadata has integers of any width") {
  const std::string key = "..\xB7.internal_pipeline_hash\x92";
  CHECK(hash_in_metadata(text_bytes(key + "\x05\xCD\x01\x02")) == RgpHash{5, 0x102});
  CHECK(hash_in_metadata(text_bytes(key + "\xCF\x81\x02\x03\x04\x05\x06\x07\x08\xCC\xFF")) ==
        RgpHash{0x8102030405060708, 0xFF});
  CHECK(!hash_in_metadata(text_bytes(key + "\x05\xCE\x01")));
}

TEST_CASE("a wave that may be a draw's has no kernel, in a cut as well") {
  constexpr std::uint32_t draw = 0, dispatch = 6U << 7U, copy = 8U << 7U, barrier_end = 4, end_of_pipe = 1U << 27U;
  for (const Generation generation : all_generations) {
    TraceBuilder trace(generation);
    std::uint8_t slot = 0;
    const auto wave = [&] { trace.start_wave({.cu = 1, .slot = slot++}); };
    const auto launch = [&](std::uint32_t event, std::uint64_t entry) {
      put_marker(trace, {event, 0, 0});
      trace.dispatch({}, {.entry = entry});
      wave();
    };
    put_marker(trace, {draw | 1U << 31U, 0, 0, 1, 1, 1});  // As tinygrad marks a dispatch.
    launch(dispatch, 0x1000);
    put_marker(trace, {draw, 0, 0});
    wave();
    launch(dispatch, 0x2000);  // The draw may still be running.
    put_marker(trace, {barrier_end, 0});
    wave();
    put_marker(trace, {barrier_end | end_of_pipe, 0});
    launch(copy, 0x3000);  // This copy is a dispatch, and the next is a draw.
    put_marker(trace, {copy, 0, 0});
    wave();
    CHECK(entries_of_waves(trace.bytes()) == std::vector<std::uint64_t>{0x1000, 0, 0, 0, 0x3000, 0});

    TestMemory memory;
    Scanner scanner(memory, {});
    IdleScanListener idle;
    must(scanner.feed(trace.bytes(), true, idle));
    TokenWriter cut(memory, generation);
    must(write_context(scanner.state, scanner.progress.reader, cut));
    must(cut.put(Kind::wave_start, {{Field::cu, 1}}));
    CHECK(entries_of_waves(cut.bytes()) == std::vector<std::uint64_t>{0});
  }
}
