// JSON gives samples or a Failure, and every grouping has the same sum.
#include "host/import/samples/sample_json.hpp"

#include "fuzz/support/input.hpp"
#include "host/sys/failure.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  SampleSet set;
  if (choices_for(input).one_in(2)) {
    set.on_sample = [&](const Sample& sample, std::size_t site) {
      ensure(set.sites.at(site).site.pc == Pc{sample.address, sample.code_object_id});
    };
  }
  try {
    Input file(memory_source("input", input));
    read_sample_json(file, set, choices_for(input).below(400));
  } catch (const Failure& failure) {
    ensure(failure.kind == Failure::Kind::input);
  }
  const auto sum = [&](SampleGrouping grouping) {
    SampleTotals all;
    for (const SiteTotals& row : set.rank(grouping)) all += row.totals;
    return all;
  };
  ensure(sum(SampleGrouping::instruction) == sum(SampleGrouping::source) &&
         sum(SampleGrouping::source) == sum(SampleGrouping::kernel));
}
