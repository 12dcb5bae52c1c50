#pragma once

#include "host/import/results_file.hpp"
#include "host/import/samples/sample_set.hpp"

namespace wavescan::host {

/// The kernel of a sample of one process: by its dispatch or, failing that, by its address.
class SampleKernels {
 public:
  SampleKernels(const Results& results, SampleSet& set) : set_(set) {
    for (const auto& [entry, kernel] : results.kernels)
      by_entry_[{entry.code_object_id, entry.address}] = set.keep(kernel.name);
  }

  /// rocprofv3 writes 0 for a sample that it could not match with a dispatch.
  void add_dispatch(std::uint64_t id, TextId kernel) {
    if (id != 0) by_dispatch_[id] = kernel;
  }

  [[nodiscard]] TextId of(const Sample& sample) {
    if (const auto found = by_dispatch_.find(sample.dispatch_id); found != by_dispatch_.end()) return found->second;
    auto before = by_entry_.upper_bound({sample.code_object_id, sample.address});
    if (before == by_entry_.begin() || (--before)->first.first != sample.code_object_id) return TextId::empty;
    // The file has no sizes, so the address may lie in a function that follows the kernel.
    ++set_.omissions.kernel_by_address;
    return before->second;
  }

 private:
  SampleSet& set_;
  std::map<std::uint64_t, TextId> by_dispatch_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, TextId> by_entry_;  ///< By code object, then address.
};

}  // namespace wavescan::host
