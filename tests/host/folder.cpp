#include <doctest/doctest.h>

#include "host/capture/folder.hpp"
#include "host/import/import.hpp"
#include "host/sys/output.hpp"
#include "tests/host/scratch_folder.hpp"

using namespace wavescan;
using namespace wavescan::host;

TEST_CASE("progress counts a trace once, however often it is read") {
  const ScratchFolder scratch;
  for (const char* const name : {"/a.att", "/b.att"}) {
    Output file(scratch.path + name);
    file.write(std::string(1000, name[1]));
    file.commit();
  }
  Folder folder(import_path(scratch.path), {});
  std::vector<std::uint64_t> shown;
  folder.on_progress = [&](std::uint64_t bytes) { shown.push_back(bytes); };
  for (const std::size_t index : {0U, 0U, 1U, 0U})
    static_cast<void>(folder.open(folder.manifest().traces[index]).read());
  CHECK(shown == std::vector<std::uint64_t>{1000, 1000, 2000, 2000});
}
