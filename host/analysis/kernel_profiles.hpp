// What each kernel of a folder did, in measures that can be compared between runs.
#pragma once

#include "host/capture/chosen.hpp"
#include "host/code/kernel_key.hpp"

namespace wavescan::host {

struct KernelProfile {
  std::string name;  ///< For one without a name, where it begins.
  std::string symbol;
  KernelKey::Build build{};

  std::uint64_t dispatches = 0;
  /// The most that a dispatch was given.
  std::uint32_t vgprs = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t lds_bytes = 0;
  std::optional<KernelResources> declared;

  // On every CU.
  std::uint64_t waves = 0;
  std::uint64_t whole_waves = 0;  ///< Those whose start and end are in the trace.
  std::uint64_t wave_cycles = 0;  ///< Their lives, summed.
  /// The cycles in which a SIMD held any of the kernel's waves, summed over SIMDs; and summed over waves as well.
  std::uint64_t busy_cycles = 0;
  std::uint64_t resident_cycles = 0;

  // On the traced CU.
  std::uint64_t traced_waves = 0;
  std::uint64_t instructions = 0;
  std::map<Category, std::uint64_t> stall_by_category;
  std::map<std::pair<std::string_view, std::uint64_t>, std::uint64_t> stall_by_line;  ///< Points into the Folder.
};

struct KernelProfiles {
  std::vector<KernelProfile> kernels;  ///< In the order of their symbols; those without one come first.
  std::vector<std::string> notes;      ///< Printable.
  bool is_complete = false;
};

/// Decodes the traces in parallel. Throws a Failure if the choice matches nothing, or no trace can be read.
[[nodiscard]] KernelProfiles profile_kernels(Folder& folder, const Choice& choice);

}  // namespace wavescan::host
