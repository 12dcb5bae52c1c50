// The page's listing, and its totals by category.
#pragma once

#include "core/profile/profile.hpp"
#include "host/capture/folder.hpp"
#include "host/export/html/page_data.hpp"

namespace wavescan::host::html {

class CodeListing {
 public:
  explicit CodeListing(Folder& folder) : folder_(folder) {}

  void add(const TraceFile& trace, const Profile& profile);
  /// Source files are read only `with_sources`.
  void write(bool with_sources, PageData& page) const;

  [[nodiscard]] bool has_hits() const;

 private:
  class Writer;

  /// A process, a code object and an address.
  using Place = std::tuple<std::size_t, std::uint64_t, std::uint64_t>;
  struct Row {
    // How the first capture that ran it names it.
    std::size_t capture = 0;
    Pc pc;
    Totals totals;
    Category category = Category::none;  ///< Of a branch's two, `jump`.
  };

  Folder& folder_;
  std::map<Place, Row> rows_;
  std::array<Totals, category_count> categories_{};
};

}  // namespace wavescan::host::html
