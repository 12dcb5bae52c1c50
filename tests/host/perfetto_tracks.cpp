#include <doctest/doctest.h>

#include "host/export/perfetto/tracks.hpp"

TEST_CASE("slices that overlap get rows of their own, and past the last row they are moved and counted") {
  using namespace wavescan::host;
  Output output("/dev/null");
  perfetto::PacketWriter packets(output);
  perfetto::Track root(packets, 0);
  const auto add_slice = [&] {
    perfetto::Track& row = root.row(0, [] { return "Dispatches"; }, 10);
    const perfetto::Nanoseconds begin = row.advance(10);
    row.advance(20);
    return begin;
  };
  for (int slice = 0; slice < 1024; ++slice) add_slice();
  CHECK(packets.moved_events == 0);
  CHECK(add_slice() == 20);
  CHECK(packets.moved_events == 1);
}
