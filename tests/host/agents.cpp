// rocprofv3's agent files.
#include <doctest/doctest.h>

#include "core/base/text.hpp"
#include "host/import/agent_files.hpp"
#include "host/sys/failure.hpp"
#include "tests/support/must.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

namespace {

Bytes bytes_of_text(std::string_view text) { return gsl::as_bytes(gsl::span(text)); }

template <class Parse>
std::string agent_refusal(const Parse& parse, std::string_view text) {
  try {
    static_cast<void>(parse(bytes_of_text(text), "f"));
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "";
}

}  // namespace

TEST_CASE("the GPUs of an agent CSV and of a results JSON are the same agents") {
  const std::string header =
      "Node_Id,Agent_Type,Num_Xcc,Cu_Count,Num_Shader_Banks,Simd_Arrays_Per_Engine,Location_Id,Domain,Workgroup_Max_"
      "Size,Name,Product_Name\n";
  AgentEntry expected{must(Agent::create("gfx950", {8, 32, 256, 1, 3, 1280})), "MI350X", {}, 2, 512};
  CHECK(parse_agent_csv(
            bytes_of_text(header + "0,CPU,1,64,0,0,0,0,0,EPYC,EPYC\n2,GPU,8,256,32,1,1280,3,512,gfx950,MI350X\n"),
            "f") == std::vector{expected});
  CHECK(agent_refusal(parse_agent_csv, header + "2,GPU,0,256,32,1,0,0,0,gfx950,x\n")
            .starts_with("f: line 2: an agent's counts"));
  CHECK(agent_refusal(parse_agent_csv, header + "2,GPU,8,4294967296,32,1,0,0,0,gfx950,x\n")
            .starts_with("f: line 2: Cu_Count is \"4294967296\""));
  CHECK(agent_refusal(parse_agent_csv, header + "2,GPU,\x1b[2J,1,32,1,0,0,0,gfx950,x\n")
            .starts_with("f: line 2: Num_Xcc is \"\x1b"));

  const auto results = [](const std::string& members) {
    return R"({"rocprofiler-sdk-tool":[{"agents":[{"type":1},{"type":2,"name":"gfx950","cu_count":256,"num_shader_banks":32,"simd_arrays_per_engine":1)" +
           members + "}]}]}";
  };
  expected.profiler_id = 18143416471259055691U;
  const std::string whole = results(
      R"(,"num_xcc":8,"id":{"handle":18143416471259055691},"domain":3,"location_id":1280,"node_id":2,"workgroup_max_size":512,"product_name":"MI350X")");
  CHECK(parse_agent_json(bytes_of_text("\xEF\xBB\xBF" + whole), "f") == std::vector{expected});
  CHECK(agent_refusal(parse_agent_json, results("")) == "f: agents[1]: num_xcc is missing");
  CHECK(agent_refusal(parse_agent_json, results(R"(,"num_xcc":-8)")) == "f: agents[1]: num_xcc must be a whole number");
  CHECK(agent_refusal(parse_agent_json, results(R"(,"num_xcc":4294967304)")) ==
        "f: agents[1]: num_xcc is above 2^32 - 1");
  CHECK(agent_refusal(parse_agent_json, results(R"(,"num_xcc":5)")).starts_with("f: agents[1]: an agent's counts"));
  CHECK(agent_refusal(parse_agent_json, first_of(whole, 90)).starts_with("f: not whole, valid JSON"));
  CHECK(agent_refusal(parse_agent_json, std::string(100000, '[')).starts_with("f: not whole, valid JSON"));
  CHECK(agent_refusal(parse_agent_json, "{}").starts_with("f: no array"));
}
