#include <doctest/doctest.h>
#include <unistd.h>

#include <thread>

#include "core/base/text.hpp"
#include "host/sys/descriptor.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"

using namespace wavescan;
using namespace wavescan::host;

namespace {

/// A pipe that delivers two and a half chunks of text.
struct FilledPipe {
  FilledPipe() {
    for (unsigned number = 0; text.size() < Input::chunk_size * 5 / 2; ++number) text += std::to_string(number);
    std::array<int, 2> ends{};
    REQUIRE(pipe(ends.data()) == 0);
    const Descriptor reading(ends[0]);
    writer = std::jthread([this, writing = Descriptor(ends[1])] { writing.write(gsl::as_bytes(gsl::span(text)), ""); });
    source = open_source("/dev/fd/" + std::to_string(reading.number()));
  }
  [[nodiscard]] std::string read_all() const { return std::string(as_text(Input(source).read_all(text.size()))); }

  std::string text;
  Source source;
  std::jthread writer;
};

}  // namespace

TEST_CASE("a pipe gives its head any number of times, and the rest once") {
  const FilledPipe pipe;
  CHECK(as_text(pipe.source->head(5)) == "01234");
  CHECK((pipe.read_all() == pipe.text));
  CHECK(as_text(pipe.source->head(5)) == "01234");
  CHECK_THROWS_WITH_AS(std::ignore = pipe.read_all(), doctest::Contains("read only once"), Failure);
}

TEST_CASE("a pipe that keeps its bytes serves a second pass in the middle of the first") {
  const FilledPipe pipe;
  pipe.source->keep({});
  Input first(pipe.source);
  std::string seen(as_text(first.read().bytes));
  CHECK((pipe.read_all() == pipe.text));
  first.for_each_chunk([&](Bytes bytes, bool /*last*/) { seen += as_text(bytes); });
  CHECK((seen == pipe.text));
}

TEST_CASE("a pipe can go back to a mark") {
  const FilledPipe pipe;
  Input input(pipe.source);
  std::ignore = input.read();
  std::ignore = input.read();
  input.mark();
  CHECK(input.read().last);
  input.rewind();
  CHECK((as_text(input.read_all(pipe.text.size())) == pipe.text.substr(Input::chunk_size)));
}
