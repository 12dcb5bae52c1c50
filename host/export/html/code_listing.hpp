// The page's listing, and its totals by category.
#pragma once

#include "host/analysis/profile.hpp"
#include "host/export/html/page_data.hpp"

namespace wavescan::host::html {

/// Source files are read only `with_sources`.
void write_listing(const FolderProfile& profile, bool with_sources, PageData& page);

}  // namespace wavescan::host::html
