// A folder that appears whole or not at all.
#pragma once

#include <functional>
#include <string>

#include "host/sys/temporary_path.hpp"

namespace wavescan::host {

/// Is filled under a temporary name, which `commit` changes to the real one. Without that, nothing is left.
class OutputFolder {
 public:
  using FileTest = std::function<bool(const std::filesystem::path& file)>;

  /// Unless `replace`, anything at `path` is an error. Even then, only our own earlier output is replaced: a folder
  /// that holds nothing but what its list of files names. `commit` writes that list. A format that has a list of its
  /// own gives `is_listed` instead.
  OutputFolder(const std::string& path, bool replace, FileTest is_listed = {});

  /// Where to write the file `relative` for now. The folders on its way are made.
  [[nodiscard]] std::string path_of(const std::string& relative) const;
  /// Returns the size of the list that it wrote.
  std::uint64_t commit();

 private:
  void require_own() const;

  std::filesystem::path path_;
  TemporaryPath temporary_;
  FileTest is_listed_;
};

}  // namespace wavescan::host
