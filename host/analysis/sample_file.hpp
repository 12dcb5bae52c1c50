// Any file of PC samples, into a SampleSet. docs/pc-sampling.md has the rules.
#pragma once

#include "core/sample/record.hpp"
#include "host/import/samples/sample_runs.hpp"
#include "host/import/samples/sample_set.hpp"
#include "host/sys/input.hpp"

namespace wavescan::host {

enum class SampleForm : std::uint8_t { csv, json, records, block };
inline constexpr std::array<std::string_view, 4> sample_form_names{"csv", "json", "records", "block"};

struct SampleOptions {
  /// Detected if it is not given, but a control block never is.
  std::optional<SampleForm> form;
  /// For raw records, which need the first.
  std::optional<GpuTarget> target;
  std::optional<SamplingMethod> method;
  /// For a CSV. The default is the one of rocprofv3's name beside it.
  Source kernel_trace;
  /// For samples with a PC: where the instructions come from that the file itself does not name.
  GivenCode code;
  std::optional<std::string> objdump;
  /// Called with the offset that has been reached in the file being read.
  std::function<void(std::uint64_t)> on_progress;
};

/// Throws a Failure. What was read before it is in the set.
void read_samples(const std::vector<SampleRun>& runs, const SampleOptions& options, SampleSet& set, Diagnostics& found);

/// Takes out the samples of the kernels that the pattern does not fit, as for `top`. Throws if it fits none.
void keep_kernel(SampleSet& set, const std::string& pattern);

}  // namespace wavescan::host
