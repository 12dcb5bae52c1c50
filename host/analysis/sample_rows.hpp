// Where PC samples found the waves, as a table.
#pragma once

#include "host/analysis/table.hpp"
#include "host/import/samples/sample_set.hpp"
#include "host/sys/diagnostic.hpp"

namespace wavescan::host {

/// For the `rows` that `set.rank(grouping)` gave. Its values point into the set.
[[nodiscard]] Table<SiteTotals> sample_table(const SampleSet& set, const std::vector<SiteTotals>& rows,
                                             SampleGrouping grouping);

/// Their sums, in words.
[[nodiscard]] std::string describe_samples(const std::vector<SiteTotals>& rows);

/// Adds a diagnostic if no row has what is being grouped by, such as a source line.
void explain_sample_gaps(const std::vector<SiteTotals>& rows, SampleGrouping grouping, Diagnostics& found);

}  // namespace wavescan::host
