// The files in a folder and below it. None of them is opened.
#pragma once

#include "host/sys/byte_source.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

struct FoundFile {
  std::string name;
  Source source;
};

struct FoundFolder {
  std::string path;              ///< Empty, or ending in a slash.
  std::string relative;          ///< Below the folder that was searched, in the same form.
  std::vector<FoundFile> files;  ///< Sorted by name.
};

struct FolderSearch {
  std::vector<FoundFolder> folders;  ///< Each before those below it.
  bool has_viewer_output = false;
  std::vector<Source> packed_viewer_files;  ///< See Manifest.
};

/// Follows links, and visits each folder once. Throws if `path` itself cannot be read.
[[nodiscard]] FolderSearch search_folder(const std::string& path, std::vector<Diagnostic>& diagnostics);

/// Only the folder itself. If it cannot be read, it has no files.
[[nodiscard]] FoundFolder list_folder(const std::string& path);

}  // namespace wavescan::host
