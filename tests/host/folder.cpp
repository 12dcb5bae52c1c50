#include <doctest/doctest.h>

#include "host/capture/folder.hpp"
#include "host/sys/output.hpp"
#include "tests/host/scratch_folder.hpp"

using namespace wavescan;
using namespace wavescan::host;

TEST_CASE("progress counts a trace once, however often it is read") {
  const ScratchFolder scratch;
  for (const char* const name : {"/a.att", "/b.att"}) {
    Output file(scratch.path + name);
    file.write(std::string(1000, 'x'));
    file.commit();
  }
  Folder folder(scratch.path, {});
  std::vector<std::uint64_t> shown;
  folder.on_progress = [&](std::uint64_t bytes) { shown.push_back(bytes); };
  for (const std::size_t index : {0U, 0U, 1U, 0U}) static_cast<void>(folder.open(folder.layout().traces[index]).read());
  CHECK(shown == std::vector<std::uint64_t>{1000, 1000, 2000, 2000});
}
