// What `explain` adds to the page: its findings, and what it knows of single instructions.
#pragma once

#include "host/analysis/explanation.hpp"
#include "host/export/html/page_data.hpp"

namespace wavescan::host::html {

void write_findings(const std::vector<Explanation>& kernels, PageData& page);

}  // namespace wavescan::host::html
