// Sums ten million rows of a synthetic rocprofv3 CSV, fed from memory.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include "host/import/samples/sample_csv.hpp"
#include "tests/support/must.hpp"
#include "tests/support/random.hpp"

using namespace wavescan;
using namespace wavescan::host;

namespace {

constexpr std::uint64_t rows_in_block = 100'000;
constexpr std::uint64_t dispatches = 1000;
constexpr std::uint64_t kernels = 10;

std::string header(bool is_stochastic) {
  const std::string common =
      R"("Sample_Timestamp","Exec_Mask","Dispatch_Id","Instruction","Instruction_Comment","Correlation_Id")";
  return common +
         (is_stochastic ? R"(,"Wave_Issued_Instruction","Instruction_Type","Stall_Reason","Wave_Count")" : "") + "\n";
}

/// In random order, each instruction as likely as another.
std::string block_of_rows(bool is_stochastic, std::uint64_t instructions) {
  support::Random random(1);
  std::string text;
  for (std::uint64_t row = 0; row < rows_in_block; ++row) {
    const std::uint64_t index = random.below(instructions);
    const std::string dispatch = std::to_string(random.below(dispatches / kernels) * kernels + index % kernels);
    text += std::to_string(390705261841337 + random.below(1U << 30U)) + ",18446744073709551615," + dispatch;
    text += ",\"v_fma_f32 v" + std::to_string(index % 256) + ", v" + std::to_string(index / 256) + ", s4, v1\",";
    text += "\"/home/user/project/kernels/attention/flash_forward.cpp:" + std::to_string(index / 8) + "\"," + dispatch;
    if (is_stochastic) {
      const bool has_issued = random.one_in(4);
      text.append(has_issued ? ",1" : ",0").append(",\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_");
      text.append(has_issued ? "VALU" : "NO_INST")
          .append("\",\"ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_");
      text.append(random.pick(std::array{"WAITCNT", "ALU_DEPENDENCY", "ARBITER_NOT_WIN", "OTHER_WAIT"}));
      text += "\"," + std::to_string(random.between(1, 32));
    }
    text += '\n';
  }
  return text;
}

std::size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

void sum_csv(benchmark::State& state) {
  const bool is_stochastic = state.range(0) != 0;
  const auto rows = static_cast<std::uint64_t>(state.range(1));
  const std::string block = block_of_rows(is_stochastic, static_cast<std::uint64_t>(state.range(2)));
  for ([[maybe_unused]] const auto pass : state) {
    const std::size_t heap_before = heap_bytes();
    SampleSet set;
    DispatchKernels by_dispatch;
    for (std::uint64_t id = 0; id < dispatches; ++id)
      by_dispatch[id] = set.keep("kernel_" + std::to_string(id % kernels));
    SampleCsvReader reader(set, by_dispatch);
    const auto feed = [&](std::string_view text, bool last) {
      check(reader.feed(gsl::as_bytes(gsl::span(text.data(), text.size())), last), "the synthetic file");
    };
    feed(header(is_stochastic), false);
    for (std::uint64_t done = 0; done < rows; done += rows_in_block) feed(block, false);
    feed({}, true);

    SampleTotals all;
    for (const SiteTotals& row : set.rank(SampleGrouping::instruction)) all += row.totals;
    support::ensure(all.samples == rows);
    state.counters["sites"] = static_cast<double>(set.sites.size());
    state.counters["heap"] = static_cast<double>(heap_bytes() - heap_before);
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(rows / rows_in_block * block.size()));
}

}  // namespace

BENCHMARK(sum_csv)
    ->ArgNames({"stochastic", "rows", "instructions"})
    ->Args({0, 10'000'000, 2000})
    ->Args({1, 10'000'000, 2000})
    ->Args({1, 1'000'000, 2000})
    ->Args({1, 1'000'000, 20'000})
    ->Unit(benchmark::kMillisecond)
    ->Iterations(1);

BENCHMARK_MAIN();
