// A folder that appears whole or not at all.
#pragma once

#include <functional>
#include <string>

#include "host/sys/temporary_path.hpp"

namespace wavescan::host {

/// Is filled under a temporary name, which `commit` changes to the real one. Without that, nothing is left.
class OutputFolder {
 public:
  using FileTest = std::function<bool(const std::string& path)>;

  /// Unless `replace`, anything at `path` is an error. Even then, a folder is replaced only if every file
  /// in it passes `is_own`, so that a slip of the hand deletes nothing that we could not have written.
  OutputFolder(std::string path, bool replace, FileTest is_own);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder() = default;

  /// Where to write the file `relative` for now. The folders on its way are made.
  [[nodiscard]] std::string path_of(const std::string& relative) const;
  void commit();

 private:
  /// Returns whether there is something to replace.
  [[nodiscard]] bool inspect_existing() const;

  std::string path_;
  TemporaryPath temporary_;
  bool replace_;
  FileTest is_own_;
};

}  // namespace wavescan::host
