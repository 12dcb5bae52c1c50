#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

/// An empty folder, which goes with this object.
struct ScratchFolder {
  ScratchFolder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "wavescan-test-XXXXXX";
};
