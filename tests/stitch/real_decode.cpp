// The decoder on hardware traces, against the recorded answers of AMD's release 0.1.6.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/support/decoded.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Empty if the texts are equal, or else the place where they first differ.
std::string first_difference(const std::string& ours, const std::string& theirs) {
  if (ours == theirs) return "";
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
  const std::size_t from = saturating_subtract(at, 100);
  return "ours:   " + ours.substr(from, 200) + "\ntheirs: " + theirs.substr(from, 200);
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("in compatibility mode every real trace gives the recorded answer, whole or in chunks") {
    const std::vector<RealTrace> traces = real_traces();
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      const ByteVector bytes = trace.bytes();
      DecodeSettings settings{.options = {.quirks = quirks_of_0_1_6}, .source = &listing};
      const Decoded whole = decode(bytes, settings);
      CHECK(whole.result.has_value());
      const std::string ours = as_json_lines(whole) + R"({"type":"status","value":0})" + "\n";
      CHECK(first_difference(ours, *read_text(trace.stem + ".expected.jsonl")) == "");

      settings.longest_chunk = 300;
      const Decoded pieces = decode(bytes, settings);
      CHECK(static_cast<const Records&>(pieces) == whole);
      CHECK(pieces.verdict == whole.verdict);
    }
    CHECK((traces.empty() || traces.size() == 200));
  }
}
