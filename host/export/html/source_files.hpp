// The source files that the listing names, and their text around its lines.
#pragma once

#include <set>

#include "host/code/source_line.hpp"
#include "host/export/html/page_data.hpp"

namespace wavescan::host::html {

class SourceFiles {
 public:
  /// The position of the line's file; none if it has no file, or the name does not fit. Those that come first get their
  /// text first.
  [[nodiscard]] std::optional<std::size_t> refer(const SourceLine& source);
  /// Files are read only `with_text`.
  void write(bool with_text, PageData& page) const;

 private:
  struct File {
    std::string_view path;
    std::set<std::uint64_t> lines;
  };

  std::vector<File> files_;
  std::map<std::string_view, std::size_t> positions_;
  std::size_t size_ = 0;
};

}  // namespace wavescan::host::html
