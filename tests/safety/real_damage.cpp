// The small hardware traces, cut short and damaged. A sample by default; WAVESCAN_EXHAUSTIVE=1 takes every length.
#include <doctest/doctest.h>

#include <cstdlib>

#include "core/stitch/decoder.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/real_data.hpp"
#include "tests/support/scan_log.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Scans, cuts and decodes from a buffer of exactly that size. All three must agree on whether it is a trace.
void use_whatever_is_left(Bytes bytes, InstructionSource* code, Random& random) {
  const ByteVector trace = copy_of(bytes);
  TestMemory memory;
  ScanLog scanned;
  const Result<> scan_result = Scanner(memory, {.times = ScanTimes::exact}).feed(trace, true, scanned);

  ScanLog pieces;
  Cutter cutter(memory, {});
  must(cutter.add({{random.below(std::max<std::size_t>(trace.size(), 1))}}));
  const Result<> cut_result = cutter.feed(trace, true, pieces);
  REQUIRE(cut_result.has_value() == scan_result.has_value());

  struct Deaf final : DecodeListener {
  } listener;
  Decoder decoder(memory, {}, all_records, listener, code);
  const Result<> decode_result = decoder.feed(trace, true);
  REQUIRE((decode_result.has_value() || !scan_result));
  if (scan_result) REQUIRE(decoder.verdict().dispatches == scanned.dispatches.size());
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("small hardware traces survive being cut short anywhere, and damage") {
    const bool exhaustive = std::getenv("WAVESCAN_EXHAUSTIVE") != nullptr;
    Random random(5);
    std::size_t traces = 0;
    std::size_t runs = 0;
    const std::vector<RealTrace> all = real_traces();
    if (all.empty()) return;
    for (const RealTrace& real : all) {
      const ByteVector whole = real.bytes();
      if (whole.size() >= 10'000) continue;
      CAPTURE(real.name);
      ++traces;
      TestMemory memory;
      Listing code = listing_of(memory, read_text(real.folder() + "/isa.tsv").value_or(""));
      const std::size_t stride = exhaustive ? 1 : 499;
      for (std::size_t size = random.below(stride); size <= whole.size(); size += stride, ++runs) {
        CAPTURE(size);
        use_whatever_is_left(Bytes(whole).first(size), &code, random);
      }
      for (std::size_t round = 0; round < (exhaustive ? 200U : 5U); ++round, ++runs) {
        CAPTURE(round);
        ByteVector damaged = whole;
        for (std::size_t count = random.between(1, 16); count > 0; --count)
          damaged[random.below(damaged.size())] ^= static_cast<std::byte>(random.between(1, 255));
        use_whatever_is_left(damaged, &code, random);
      }
    }
    CHECK(traces == 164);
    CHECK(runs > 6 * traces);
    if (exhaustive) MESSAGE(runs, " runs on ", traces, " traces");
  }
}
