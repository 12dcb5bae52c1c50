#pragma once

#include <string>

#include "core/packet/agent.hpp"

namespace wavescan::host {

/// An agent, and what else rocprofv3 says of it.
struct AgentEntry {
  Agent agent;
  std::string product_name;
  /// The number in the names of trace files. It changes from run to run, and only the JSON has it.
  std::optional<std::uint64_t> profiler_id;
  std::optional<std::uint64_t> node_id;
  std::uint32_t workgroup_limit = 1024;

  bool operator==(const AgentEntry&) const = default;
};

}  // namespace wavescan::host
