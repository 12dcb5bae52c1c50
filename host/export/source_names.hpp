// What an export calls its source files. An export gets passed on, so it does not say where they lay.
#pragma once

#include <filesystem>
#include <map>

#include "host/code/source_line.hpp"

namespace wavescan::host {

/// Makes paths relative to their common root. Each home folder and each top-level folder has a root of its own, or
/// else one header from /opt would leave "home/someone" in every other name.
class SourceNames {
 public:
  /// `root` goes in front of every name.
  explicit SourceNames(std::string_view root = "") : root_(root) {}

  /// For all paths, before a name is asked for. A name that has been given stays. The text must outlive this object.
  void add(std::string_view path);
  /// Two files never get the same name.
  [[nodiscard]] const std::string& name(std::string_view path);
  /// "name:line", or empty.
  [[nodiscard]] std::string describe(const SourceLine& source);

 private:
  struct File {
    std::filesystem::path path;
    const std::filesystem::path* root = nullptr;  ///< Null for a relative path that can stay as it is.
    std::string name;
  };

  std::string_view root_;
  std::map<std::string_view, File> files_;
  std::map<std::filesystem::path, std::filesystem::path> roots_;  ///< By home folder or top-level folder.
  std::map<std::string, std::size_t> uses_;                       ///< Of each name.
};

/// Whether it is $HOME, or lies directly in a folder called `home` or `Users`.
[[nodiscard]] bool is_home(const std::filesystem::path& folder);

}  // namespace wavescan::host
