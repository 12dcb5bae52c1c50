// The GPUs in rocprofv3's output. CPUs are left out. All of these throw a Failure.
#pragma once

#include "core/base/bytes.hpp"
#include "host/import/results_file.hpp"

namespace wavescan::host {

/// Reads an agent_info.csv or a results.json, whichever the file holds.
[[nodiscard]] std::vector<AgentEntry> read_agents(const Source& file);
/// For Format::describe.
[[nodiscard]] std::vector<Results> describe_by_agents(const Source& file, const std::set<std::string>& traces);

/// `name` is the file's, for messages.
[[nodiscard]] std::vector<AgentEntry> parse_agent_csv(Bytes csv, std::string_view name);
[[nodiscard]] std::vector<AgentEntry> parse_agent_json(Bytes json, std::string_view name);

}  // namespace wavescan::host
