#include "host/capture/decode.hpp"

#include "core/stitch/decoder.hpp"
#include "host/capture/missing.hpp"
#include "host/capture/ranking.hpp"
#include "host/sys/failure.hpp"

namespace wavescan::host {
namespace {

class FolderDecoder final : DecodeListener, InstructionSource {
 public:
  FolderDecoder(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor)
      : folder_(folder),
        trace_(trace),
        visitor_(visitor),
        decoder(memory_, folder.options_for(trace), wanted, *this, this, folder.scan_backend()) {}

  void run() {
    folder_.open(trace_).for_each_chunk(
        [&](Bytes chunk, bool last) { bridge_.check(decoder.feed(chunk, last), trace_.path); });
  }

 private:
  Result<> on_header(const Header& header) override {
    return bridge_.guard([&] { visitor_.on_header(header); });
  }
  Result<> on_dispatch(const Dispatch& dispatch) override {
    return bridge_.guard([&] { visitor_.on_dispatch(dispatch); });
  }
  Result<> on_occupancy(gsl::span<const Occupancy> records) override {
    return bridge_.guard([&] { visitor_.on_occupancy(records); });
  }
  Result<> on_realtime(gsl::span<const RealtimePair> records) override {
    return bridge_.guard([&] { visitor_.on_realtime(records); });
  }
  Result<> on_shader_data(gsl::span<const ShaderData> records) override {
    return bridge_.guard([&] { visitor_.on_shader_data(records); });
  }
  Result<> on_other_simd(gsl::span<const OtherSimdInstruction> records) override {
    return bridge_.guard([&] { visitor_.on_other_simd(records); });
  }
  Result<> on_perf_samples(gsl::span<const PerfSample> records) override {
    return bridge_.guard([&] { visitor_.on_perf_samples(records); });
  }
  Result<> on_realtime_frequency(std::uint64_t hertz) override {
    return bridge_.guard([&] { visitor_.on_realtime_frequency(hertz); });
  }
  Result<> on_wave(const Wave& wave) override {
    return bridge_.guard([&] { visitor_.on_wave(wave, decoder.earliest_open(wave.simd)); });
  }

  Result<std::optional<InstructionText>> read(Pc pc) override {
    std::optional<DisassembledInstruction> found;
    TRY(bridge_.guard([&] { found = folder_.instruction_at(trace_.capture, pc); }));
    return found ? std::optional(found->instruction) : std::nullopt;
  }

  Folder& folder_;
  const TraceFile& trace_;
  TraceVisitor& visitor_;
  ExceptionBridge bridge_;
  Memory memory_{heap, folder_.options().memory_budget};

 public:
  Decoder decoder;
};

}  // namespace

TraceCheck decode_trace(Folder& folder, const TraceFile& trace, const Wanted& wanted, TraceVisitor& visitor) {
  TraceCheck result{trace.path, &trace};
  const auto work = std::make_unique<FolderDecoder>(folder, trace, wanted, visitor);
  try {
    work->run();
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::input || !folder.layout().is_folder) throw;
    result.findings.emplace_back(failure.what());
  }
  result.verdict = work->decoder.verdict();
  result.completeness = result.findings.empty() ? judge(result.verdict) : Completeness::damaged;
  if (const std::optional<Header> header = work->decoder.header()) result.generation = header->generation;
  explain_verdict(folder, result);
  return result;
}

void for_each_trace(const Folder& folder, const std::vector<const TraceFile*>& traces,
                    FunctionRef<void(std::size_t)> work) {
  const std::vector<std::size_t> order =
      order_largest_first(traces, [](const TraceFile* trace) { return trace->size; });
  for_each_in_parallel(order.size(), folder.options().threads, [&](std::size_t turn) { work(order[turn]); });
}

std::vector<TraceCheck> check_folder(Folder& folder) {
  std::vector<const TraceFile*> traces;
  for (const TraceFile& trace : folder.layout().traces) traces.push_back(&trace);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder, traces, [&](std::size_t index) {
    IdleTraceVisitor idle;
    checks[index] = decode_trace(folder, *traces[index], {.instructions = true}, idle);
  });
  for (const MissingTrace& missing : missing_traces(folder)) checks.push_back(missing.check);
  return checks;
}

}  // namespace wavescan::host
