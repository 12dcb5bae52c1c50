// rocprofv3's agent files give agents or a Failure that names them. The CSV reader does not see its chunks.
#include "host/import/agent_files.hpp"

#include "fuzz/support/input.hpp"
#include "host/sys/failure.hpp"
#include "host/text/csv_reader.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

namespace {

std::string rows_in_chunks(Bytes input, std::size_t chunk) {
  std::string seen;
  const auto take = [&](const CsvReader::Row& row) -> CsvResult<> {
    seen.append(row.text(0)).append("=").append(std::to_string(row.number(1).value_or(0))).append(";");
    return {};
  };
  CsvReader reader({{"Name"}, {"Cu_Count", false}});
  for (;; input = input.subspan(chunk)) {
    const bool last = input.size() <= chunk;
    const CsvResult<> result = reader.feed(last ? input : input.first(chunk), last, take);
    if (!result) return seen + std::to_string(result.error().line) + result.error().cause;
    if (last) return seen;
  }
}

}  // namespace

WAVESCAN_FUZZ(input) {
  ensure(rows_in_chunks(input, input.size()) == rows_in_chunks(input, choices_for(input).between(1, 9)));
  for (const auto parse : {parse_agent_csv, parse_agent_json}) {
    try {
      for (const AgentEntry& entry : parse(input, "input")) ensure(entry.agent.engines_per_xcc() != 0);
    } catch (const Failure& failure) {
      ensure(std::string_view(failure.what()).starts_with("input: "));
    }
  }
}
