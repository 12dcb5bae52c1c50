// A folder that appears whole or not at all.
#pragma once

#include <string>
#include <string_view>

namespace wavescan::host {

/// Is filled under a temporary name, which `commit` changes to the real one. Without that, nothing is left.
class OutputFolder {
 public:
  using NameTest = bool (*)(std::string_view file_name);

  /// Unless `replace`, anything at `path` is an error. Even then, a folder is replaced only if the name of every file
  /// in it passes `is_own`, so that a slip of the hand deletes nothing that we could not have written.
  OutputFolder(std::string path, bool replace, NameTest is_own);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Where to write the file `relative` for now. The folders on its way are made.
  [[nodiscard]] std::string path_of(const std::string& relative) const;
  void commit();

 private:
  /// Returns whether there is something to replace.
  [[nodiscard]] bool inspect_existing() const;

  std::string path_;
  std::string temporary_path_;
  bool replace_;
  NameTest is_own_;
};

}  // namespace wavescan::host
