// rocprofv3's results file gives its facts or a Failure, and what we write of them reads back.
#include "host/import/results_file.hpp"

#include "fuzz/support/input.hpp"
#include "host/sys/failure.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  std::vector<Results> all;
  try {
    all = parse_results(input, "input");
  } catch (const Failure& failure) {
    ensure(failure.kind == Failure::Kind::input);
  }
  for (const Results& results : all) {
    for (const std::string& name : results.trace_names) ensure(!name.contains('/'));
    const std::string json = write_results(results);
    const Results again = parse_results(gsl::as_bytes(gsl::span(json)), "copy").at(0);
    ensure(again.code_objects == results.code_objects && again.kernels == results.kernels);
    ensure(again.trace_names == results.trace_names && again.agents.size() == results.agents.size());
    const auto are_same = [](const auto& one, const auto& other) {
      return one && other ? *one == *other : one == other;
    };
    ensure(again.notes.size() == results.notes.size());
    for (const auto& [trace, notes] : results.notes) ensure(std::ranges::equal(notes, again.notes.at(trace), are_same));
  }
}
