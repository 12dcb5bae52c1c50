// The drop-in on hardware traces.
#include <doctest/doctest.h>

#include "tests/support/real_data.hpp"
#include "tests/support/rocprof/client.hpp"

using namespace wavescan;
using namespace wavescan::rocprof;
using namespace wavescan::support;

TEST_SUITE("real") {
  TEST_CASE("through parse_data every real trace gives the recorded answer of release 0.1.6") {
    const Setting compatible("WAVESCAN_COMPAT", "0.1.6");
    const std::vector<RealTrace> traces = real_traces();
    for (const RealTrace& trace : traces) {
      CAPTURE(trace.name);
      TestMemory memory;
      const Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      const ByteVector bytes = trace.bytes();
      Client client{{bytes}, &listing};
      const std::string closing = R"({"type":"status","value":)" + std::to_string(client.parse_data()) + "}\n";
      const bool same = as_json_lines(client.records()) + closing == *read_text(trace.stem + ".expected.jsonl");
      CHECK(same);
    }
    CHECK((traces.empty() || traces.size() == 200));
  }

  TEST_CASE("a real trace's dispatch, scanned in a later chunk and cut there, keeps its record and its waves") {
    for (const RealTrace& trace : real_traces()) {
      CAPTURE(trace.name);
      const ByteVector bytes = trace.bytes();
      const OwnedHandle handle;
      Client whole{{bytes}};
      REQUIRE(whole.parse_data() == status::success);
      REQUIRE(whole.of_type(record::dispatch).size() == 1);
      auto expected = whole.of_type(record::dispatch)[0].at<AbiDispatch>(0);

      // The chunks part at the dispatch, so all that describes it comes through the snapshot.
      const std::vector<ByteVector> chunks = split_as_profiler(bytes, {expected.byte_offset});
      Client scanned;
      REQUIRE(handle.scan(0, chunks[0]) == status::success);
      REQUIRE(handle.scan(1, chunks[1], scanned) == status::success);
      expected.time = 0;
      expected.byte_offset = 0;
      CHECK(scanned.of_type(record::dispatch).at(0).bytes == copy_of(gsl::as_bytes(gsl::span(&expected, 1))));

      const ByteVector piece = handle.cut(1, chunks[1], 0, chunks[1].size()).value();
      CHECK(piece == handle.cut(0, bytes, chunks[0].size(), bytes.size()));
      Client cut{{piece}};
      CHECK(cut.parse_data() == status::success);
      CHECK(cut.of_type(record::wave).size() == whole.of_type(record::wave).size());
    }
  }
}
