// Finds and reads the source files that go into an export, and keeps account of them.
#pragma once

#include <expected>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "host/import/manifest.hpp"

namespace wavescan::host {

/// Source files that the code says are in the folder `from` are now in `to`. An empty `from` stands for relative paths.
struct PathMapping {
  std::string from;
  std::string to;
};

class SourceReader {
 public:
  explicit SourceReader(std::vector<PathMapping> mappings = {});

  /// From now on the capture's own copies are used too. Those of an earlier call outrank them.
  void add_copies_of(const Manifest& manifest, std::size_t capture, Diagnostics& found);
  /// The file's text, or why it is not to be copied. It is sought at its mapped paths, then among the copies, and last
  /// at `path`. The path comes from a code object, and so from anyone: only what looks like source code is read, within
  /// limits.
  [[nodiscard]] std::expected<std::string, std::string> read(std::string_view path);
  /// Says which files were copied, and which were not. The paths are whole, so they stay out of the export.
  void report(Diagnostics& found) const;

 private:
  struct Place {
    std::string path;
    Source copy;  ///< If it is the capture's own.
  };

  [[nodiscard]] std::vector<Place> places_of(std::string_view path) const;

  std::vector<PathMapping> mappings_;  ///< The longest first.
  std::map<std::string, Source> copies_;
  std::size_t bytes_ = 0;
  std::size_t files_ = 0;
  std::set<std::string> copied_;
  std::vector<Diagnostic> refusals_;
};

}  // namespace wavescan::host
