#include <doctest/doctest.h>

#include "host/capture/scan_file.hpp"
#include "host/import/agent_files.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::host;

TEST_SUITE("real") {
  TEST_CASE("an MI350X from rocprofv3's results makes its dispatches count LDS in blocks of 1280 bytes") {
    const std::optional results = support::real_path("rocprofv3/gfx950-flash-attn/out_results.json");
    const std::optional trace = support::real_path("traces/gfx950/rocprofv3-triton_fp4_gemm_bn128/se0.att");
    if (!results || !trace) return;
    const std::vector<AgentEntry> agents = read_agents(open_source(*results));
    const auto entry = std::ranges::find(agents, 32236U, &AgentEntry::profiler_id);
    REQUIRE(entry != agents.end());
    CHECK((entry->agent.shape() == AgentShape{8, 32, 256, 1, 0, 1280} && entry->product_name == "AMD Instinct MI350X"));

    const auto lds_bytes = [&](std::optional<GpuTarget> target) {
      ScanOptions options;
      options.trace.target = target;
      Input input(open_source(*trace));
      std::uint64_t bytes = 0;
      scan_file(input, options, {[&](const Dispatch& dispatch) { bytes = dispatch.lds_bytes; }});
      return bytes;
    };
    // The header does not tell an MI350 from an MI300. This kernel takes all of a CU's 160 KiB.
    CHECK(lds_bytes({}) == 128 * 512);
    CHECK(lds_bytes(entry->agent.target()) == 128 * 1280);
  }
}
