#include "host/sys/read_buffer.hpp"

#include <doctest/doctest.h>

using namespace wavescan;

TEST_CASE("a buffer to read into has its size, and starts on a cache line") {
  for (const std::size_t size : {0U, 1U, 100U, 1U << 19U}) {
    host::ReadBuffer buffer(size);
    CHECK(buffer.bytes().size() == size);
    CHECK(std::bit_cast<std::uintptr_t>(buffer.bytes().data()) % 64 == 0);
  }
}
