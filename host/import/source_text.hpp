// Reads the source files that go into an export, and keeps account of them.
#pragma once

#include <expected>
#include <set>
#include <string>
#include <string_view>

#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

class SourceReader {
 public:
  /// The file's text, or why it is not to be copied. The path comes from a code object, and so from anyone: only what
  /// looks like source code is read, within limits.
  [[nodiscard]] std::expected<std::string, std::string> read(std::string_view path);
  /// Says which files were copied, and which were not. The paths are whole, so they stay out of the export.
  void report(Diagnostics& found) const;

 private:
  std::size_t bytes_ = 0;
  std::set<std::string> copied_;
  std::vector<Diagnostic> refusals_;
};

}  // namespace wavescan::host
