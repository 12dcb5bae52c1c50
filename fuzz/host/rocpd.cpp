// A database gives its facts and its samples, or a Failure.
#include "host/import/rocpd/rocpd.hpp"

#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const Source file = memory_source("input", input);
  SampleSet set;
  std::uint64_t heard = 0;
  if (choices_for(input).one_in(2)) set.on_sample = [&](const Sample& /*sample*/, std::size_t /*site*/) { ++heard; };
  try {
    const Results results = describe_by_rocpd(file, {"4711_shader_engine_0_1.att", "4711_shader_engine_0_2.att"}).at(0);
    ensure(results.notes.size() <= 2);
    for (const auto& [entry, kernel] : results.kernels) ensure(results.code_objects.contains(entry.code_object_id));
    Input samples(file);
    read_rocpd_samples(samples, set);
  } catch (const Failure& failure) {
    ensure(std::string_view(failure.what()).starts_with("input: "));
  }
  SampleTotals all;
  for (const SiteTotals& row : set.rank(SampleGrouping::kernel)) all += row.totals;
  ensure(all.lanes <= 64 * all.with_mask && (!set.on_sample || all.samples == heard));
}
