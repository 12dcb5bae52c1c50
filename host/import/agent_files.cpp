#include "host/import/agent_files.hpp"

#include "core/base/text.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/input.hpp"
#include "host/text/csv_reader.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

enum AgentColumn : std::uint8_t {
  target_name,
  xccs,
  engines,
  compute_units,
  arrays,
  agent_type,
  domain,
  location,
  product,
  node,
  workgroup_limit
};

constexpr std::array agent_columns{
    CsvColumn{"Name"},
    CsvColumn{"Num_Xcc"},
    CsvColumn{"Num_Shader_Banks"},
    CsvColumn{"Cu_Count"},
    CsvColumn{"Simd_Arrays_Per_Engine"},
    CsvColumn{"Agent_Type", false},
    CsvColumn{"Domain", false},
    CsvColumn{"Location_Id", false},
    CsvColumn{"Product_Name", false},
    CsvColumn{"Node_Id", false},
    CsvColumn{"Workgroup_Max_Size", false},
};

CsvResult<AgentEntry> entry_of(const CsvReader::Row& row) {
  const auto count = [&](AgentColumn column) -> CsvResult<std::uint32_t> {
    if (!agent_columns[column].required && row.text(column).empty()) return 0U;
    return row.number(column, 0xFFFFFFFF);
  };
  const AgentShape shape{TRY(count(xccs)),   TRY(count(engines)), TRY(count(compute_units)),
                         TRY(count(arrays)), TRY(count(domain)),  TRY(count(location))};
  const Result<Agent> agent = Agent::create(row.text(target_name), shape);
  if (!agent) return row.fail(agent.error().message());
  AgentEntry entry{*agent, std::string(row.text(product))};
  if (!row.text(node).empty()) entry.node_id = TRY(row.number(node));
  if (const std::uint32_t limit = TRY(count(workgroup_limit)); limit != 0) entry.workgroup_limit = limit;
  return entry;
}

}  // namespace

std::vector<AgentEntry> parse_agent_csv(Bytes csv, std::string_view name) {
  std::vector<AgentEntry> entries;
  CsvReader reader({agent_columns.begin(), agent_columns.end()});
  check(reader.feed(csv, true,
                    [&](const CsvReader::Row& row) -> CsvResult<> {
                      if (starts_in_any_case(row.text(agent_type), "GPU") ||
                          starts_in_any_case(row.text(target_name), "gfx") || !reader.has(agent_type))
                        entries.push_back(TRY(entry_of(row)));
                      return {};
                    }),
        name);
  return entries;
}

std::vector<AgentEntry> read_agents(const Source& file) {
  const std::string& path = file->name();
  const std::vector<std::byte> bytes = Input(file).read_all();
  const bool is_json = looks_like_json(as_text(bytes)) || path.ends_with(".json");
  return is_json ? parse_agent_json(bytes, path) : parse_agent_csv(bytes, path);
}

std::vector<Results> describe_by_agents(const Source& file, const std::set<std::string>& /*traces*/) {
  return {{.agents = read_agents(file)}};
}

}  // namespace wavescan::host
