#include "host/import/agent_registry.hpp"

#include <iterator>
#include <mutex>

namespace wavescan::host {

AgentRegistry::Handle AgentRegistry::add(AgentEntry entry) { return add_all({std::move(entry)}); }

AgentRegistry::Handle AgentRegistry::add_all(std::vector<AgentEntry> entries) {
  const std::unique_lock lock(mutex_);
  const Handle first = entries_.size();
  entries_.insert(entries_.end(), std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()));
  return first;
}

std::size_t AgentRegistry::size() const {
  const std::shared_lock lock(mutex_);
  return entries_.size();
}

const AgentEntry* AgentRegistry::find(Handle handle) const {
  const std::shared_lock lock(mutex_);
  return handle < entries_.size() ? &entries_[handle] : nullptr;
}

const AgentEntry* AgentRegistry::find_by_profiler_id(std::uint64_t id) const {
  const std::shared_lock lock(mutex_);
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->profiler_id == id) return &*entry;
  }
  return nullptr;
}

std::optional<GpuTarget> AgentRegistry::target_of(std::optional<std::uint64_t> profiler_id) const {
  if (const AgentEntry* const entry = profiler_id ? find_by_profiler_id(*profiler_id) : nullptr)
    return entry->agent.target();
  const std::shared_lock lock(mutex_);
  for (const AgentEntry& entry : entries_) {
    if (entry.agent.chip() != entries_.front().agent.chip()) return std::nullopt;
  }
  return entries_.empty() ? std::nullopt : entries_.front().agent.target();
}

}  // namespace wavescan::host
