// The GPUs that a tool knows of.
#pragma once

#include <deque>
#include <shared_mutex>
#include <string>
#include <vector>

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

/// Any number of threads may use it at once. Entries never change or go, so a pointer to one is valid for as long as
/// the registry is.
class AgentRegistry {
 public:
  using Handle = std::uint64_t;

  /// Handles count from 0. The same agent added twice has two.
  Handle add(AgentEntry entry);
  /// Gives the entries consecutive handles, and returns the first. If memory runs out, none is added.
  Handle add_all(std::vector<AgentEntry> entries);

  [[nodiscard]] std::size_t size() const;
  /// Null if there is none.
  [[nodiscard]] const AgentEntry* find(Handle handle) const;
  /// The latest entry with this id, or null.
  [[nodiscard]] const AgentEntry* find_by_profiler_id(std::uint64_t id) const;

  /// The chip that wrote a trace, for TraceOptions::target: that of the agent with this id or, if no agent has it,
  /// the one chip that all agents are.
  [[nodiscard]] std::optional<GpuTarget> target_of(std::optional<std::uint64_t> profiler_id) const;

 private:
  mutable std::shared_mutex mutex_;
  std::deque<AgentEntry> entries_;  ///< Growing a deque moves nothing.
};

}  // namespace wavescan::host
