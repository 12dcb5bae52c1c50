#include "core/packet/agent.hpp"

namespace wavescan {

Result<Agent> Agent::create(std::string_view name, const AgentShape& shape) {
  if (name.empty() || name.size() > longest_name) return fail(Cause::bad_agent_name);
  Agent agent;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] < ' ' || name[at] > '~') return fail(Cause::bad_agent_name);
    agent.name_[at] = name[at];
  }
  if (shape.xccs == 0 || shape.shader_engines == 0 || shape.compute_units == 0 || shape.arrays_per_engine == 0 ||
      shape.shader_engines % shape.xccs != 0)
    return fail(Cause::bad_agent_counts);
  agent.shape_ = shape;
  agent.chip_ = find_chip(name);
  return agent;
}

}  // namespace wavescan
