#include "host/export/source_names.hpp"

#include <doctest/doctest.h>

namespace {

std::string names_of(std::initializer_list<std::string_view> paths) {
  wavescan::host::SourceNames names;
  for (const std::string_view path : paths) names.add(path);
  std::string all;
  for (const std::string_view path : paths) all += names.name(path) + ' ';
  return all;
}

}  // namespace

TEST_CASE("source paths are relative to their common root") {
  CHECK(names_of({"/proj/app/src/k.hip", "/proj/app/build/../inc/k.h"}) == "src/k.hip inc/k.h ");
  CHECK(names_of({"/k.hip", "src/k.hip"}) == "k.hip src/k.hip ");
}

TEST_CASE("a file from elsewhere does not bring a home folder into the names") {
  CHECK(names_of({"/home/ann/app/k.hip", "/opt/rocm/hip.h", "/home/bob/b.h"}) == "k.hip hip.h b.h ");
  CHECK(names_of({"/nfs/home/ann/k.hip", "/nfs/tools/t.h", "../../home/ann/x.h"}) == "k.hip t.h x.h ");
}

TEST_CASE("two source files never get one name") {
  CHECK(names_of({"/a/k.h", "2/k.h", "/b/k.h", "/c/k.h"}) == "k.h 2/k.h 2/2/k.h 3/k.h ");
}
