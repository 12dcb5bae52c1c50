#include <deque>
#include <mutex>

#include "ffi/c/host/edge.hpp"
#include "host/import/agent_files.hpp"

struct wavescan_agent_registry {
  /// Returns the index of the first. If memory runs out, none is added.
  std::uint64_t add(const std::vector<wavescan::host::AgentEntry>& more) {
    const std::scoped_lock lock(mutex_);
    entries_.insert(entries_.end(), more.begin(), more.end());
    return entries_.size() - more.size();
  }
  [[nodiscard]] std::uint64_t size() const {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  }
  /// Null if there is none. Growing a deque moves nothing, so the entry lasts as long as the registry.
  [[nodiscard]] const wavescan::host::AgentEntry* find(std::uint64_t index) const {
    const std::scoped_lock lock(mutex_);
    return index < entries_.size() ? &entries_[index] : nullptr;
  }

 private:
  mutable std::mutex mutex_;
  std::deque<wavescan::host::AgentEntry> entries_;
};

using namespace wavescan;
using namespace wavescan::ffi;

namespace {

host::AgentEntry agent_from_c(const wavescan_agent& given) {
  const AgentShape shape{given.xccs,       given.shader_engines, given.compute_units, given.arrays_per_engine,
                         given.pci_domain, given.pci_location};
  host::AgentEntry entry{argument(Agent::create(given.name != nullptr ? given.name : "", shape))};
  if (given.product_name != nullptr) entry.product_name = given.product_name;
  if (given.has_profiler_id) entry.profiler_id = given.profiler_id;
  if (given.has_node_id) entry.node_id = given.node_id;
  if (given.workgroup_limit != 0) entry.workgroup_limit = given.workgroup_limit;
  return entry;
}

wavescan_agent agent_for_c(const host::AgentEntry& entry) {
  const AgentShape& shape = entry.agent.shape();
  return {.name = entry.agent.name().data(),
          .product_name = entry.product_name.empty() ? nullptr : entry.product_name.c_str(),
          .profiler_id = entry.profiler_id.value_or(0),
          .node_id = entry.node_id.value_or(0),
          .xccs = shape.xccs,
          .shader_engines = shape.shader_engines,
          .compute_units = shape.compute_units,
          .arrays_per_engine = shape.arrays_per_engine,
          .pci_domain = shape.pci_domain,
          .pci_location = shape.pci_location,
          .workgroup_limit = entry.workgroup_limit,
          .has_profiler_id = entry.profiler_id.has_value(),
          .has_node_id = entry.node_id.has_value()};
}

}  // namespace

wavescan_status wavescan_agent_registry_create(wavescan_agent_registry** registry, wavescan_error* error) {
  return report_thrown(error, [&] {
    required(registry) = nullptr;
    *registry = new wavescan_agent_registry;
  });
}

wavescan_status wavescan_agent_registry_add(wavescan_agent_registry* registry, const wavescan_agent* agent,
                                            uint64_t* index, wavescan_error* error) {
  return report_thrown(error, [&] {
    const std::uint64_t added = required(registry).add({agent_from_c(read_request(&required(agent)))});
    if (index != nullptr) *index = added;
  });
}

wavescan_status wavescan_agent_registry_load(wavescan_agent_registry* registry, const char* path, uint64_t* first,
                                             uint64_t* count, wavescan_error* error) {
  return report_thrown(error, [&] {
    wavescan_agent_registry& agents = required(registry);
    const std::vector<host::AgentEntry> entries = host::read_agents(host::open_source(&required(path)));
    const std::uint64_t size = entries.size();
    const std::uint64_t added = agents.add(entries);
    if (first != nullptr) *first = added;
    if (count != nullptr) *count = size;
  });
}

uint64_t wavescan_agent_registry_count(const wavescan_agent_registry* registry) {
  return registry != nullptr ? registry->size() : 0;
}

wavescan_status wavescan_agent_registry_get(const wavescan_agent_registry* registry, uint64_t index,
                                            wavescan_agent* agent, wavescan_error* error) {
  return report_thrown(error, [&] {
    const host::AgentEntry* const entry = required(registry).find(index);
    if (entry == nullptr) throw Error{Cause::unknown_agent};
    argument(write_sized(agent_for_c(*entry), agent));
  });
}

wavescan_status wavescan_agent_registry_destroy(wavescan_agent_registry* registry) {
  delete registry;
  return WAVESCAN_OK;
}
