// The records and the bytes of a folder that is one trace.
#include <unordered_map>

#include "ffi/c/host/folder.hpp"
#include "ffi/c/lib/decoded.hpp"
#include "host/capture/cut_file.hpp"
#include "host/capture/scan_folder.hpp"
#include "host/capture/selected.hpp"
#include "host/sys/output.hpp"

using namespace wavescan;
using namespace wavescan::ffi;
using host::Failure;

namespace {

const host::TraceFile& only_trace(wavescan_folder* folder) {
  if (wavescan_folder_is_trace(&required(folder))) return folder->file_at(0);
  throw Failure(Failure::Kind::usage, "this takes one trace, and not a folder; see wavescan_folder_open_trace");
}

/// Runs `read`, then delivers the records that came before its end or its failure.
void flush_after_reading(FunctionRef<void()> read, FunctionRef<Result<>()> flush) {
  try {
    read();
  } catch (const Failure&) {
    argument(flush());
    throw;
  }
  argument(flush());
}

/// Sends a trace's records, with the addresses that the folder's rows have.
class ResolvingSender final : public host::TraceVisitor {
 public:
  ResolvingSender(wavescan_folder& folder, const Receiver& receiver) : folder_(folder), sender_(memory_, receiver) {}

  Result<> flush() { return sender_.flush(); }

  Pc resolve(Pc pc) {
    if (!is_gpu_address(pc)) return pc;
    const auto [known, is_new] = resolved_.try_emplace(pc.address);
    if (is_new) known->second = folder_.resolve(0, pc).pc;
    return known->second;
  }

 private:
  static bool is_gpu_address(Pc pc) { return pc.code_object_id == 0 && pc.address != 0; }

  void on_dispatch(const Dispatch& dispatch) override {
    Dispatch resolved = dispatch;
    resolved.entry = resolve(dispatch.entry);
    argument(sender_.on_dispatch(resolved));
  }

  void on_wave(const Wave& wave, std::optional<Cycles> /*earliest_open*/) override {
    Wave resolved = wave;
    resolved.entry = resolve(wave.entry);
    while (pcs_.size() < wave.instructions.pcs.size()) pcs_.push_back(resolve(wave.instructions.pcs[pcs_.size()]));
    resolved.instructions.pcs = pcs_;
    argument(sender_.on_wave(resolved));
  }

  void on_occupancy(gsl::span<const Occupancy> records) override {
    std::vector<Occupancy> resolved(records.begin(), records.end());
    for (Occupancy& record : resolved) record.entry = resolve(record.entry);
    argument(sender_.on_occupancy(resolved));
  }

  void on_event(const Event& event) override { argument(sender_.on_event(event)); }
  void on_realtime(gsl::span<const RealtimePair> list) override { argument(sender_.on_realtime(list)); }
  void on_shader_data(gsl::span<const ShaderData> list) override { argument(sender_.on_shader_data(list)); }
  void on_other_simd(gsl::span<const OtherSimdInstruction> list) override { argument(sender_.on_other_simd(list)); }
  void on_perf_samples(gsl::span<const PerfSample> list) override { argument(sender_.on_perf_samples(list)); }

  wavescan_folder& folder_;
  Memory memory_{heap, default_memory_budget};
  RecordSender sender_;
  std::unordered_map<std::uint64_t, Pc> resolved_;
  std::vector<Pc> pcs_;  ///< By line.
};

/// A caller's callback for the pieces of cuts. Throws if that asks to stop.
class Writer {
 public:
  Writer(wavescan_write_callback callback, void* context) : callback_(callback), context_(context) {
    if (callback == nullptr) throw Error{Cause::null_argument};
  }

  void operator()(std::size_t cut, Bytes piece) const {
    if (!piece.empty()) argument(go_on_if_zero(callback_(context_, cut, piece.data(), piece.size(), false)));
  }
  void close(std::size_t cut) const { argument(go_on_if_zero(callback_(context_, cut, "", 0, true))); }

 private:
  wavescan_write_callback callback_;
  void* context_;
};

/// Runs `ask` with the caller's request, as `answer` does.
template <class Request, class Ask>
wavescan_status answer_request(wavescan_folder* trace, const Request* given, bool* complete, wavescan_error* error,
                               const Ask& ask) {
  Request request{};
  if (complete != nullptr) *complete = false;
  const wavescan_status status = report_thrown(error, [&] { request = argument(read_sized(given)); });
  if (status != WAVESCAN_OK) return status;
  return answer(trace, or_ignore(request.on_records), request.context, complete, error,
                [&](auto& /*opened*/, auto& /*receiver*/, host::Diagnostics& found) {
                  only_trace(trace);
                  ask(request, Receiver{request.kinds, request.on_records, request.context}, found);
                });
}

}  // namespace

wavescan_status wavescan_trace_header(wavescan_folder* trace, wavescan_header* header, wavescan_error* error) {
  return report_thrown(error, [&] {
    const host::TraceFile& file = only_trace(trace);
    const std::vector<std::byte> head = file.source->head();
    host::check(detect_header(head), file.name);
    wavescan_error cause{};
    if (wavescan_detect(head.data(), head.size(), header, &cause) != WAVESCAN_OK) {
      throw Failure(Failure::Kind::usage, cause.message);
    }
  });
}

wavescan_status wavescan_trace_scan(wavescan_folder* trace, const wavescan_scan_request* request,
                                    wavescan_scan_info* info, bool* complete, wavescan_error* error) {
  return answer_request(trace, request, complete, error, [&](auto& asked, const Receiver& receiver, auto& found) {
    argument(receiver.check(WAVESCAN_DISPATCHES | WAVESCAN_EVENTS | WAVESCAN_EXTENTS));
    constexpr std::uint64_t known_flags = WAVESCAN_SCAN_NO_TIMES | WAVESCAN_SCAN_COUNT_WAVES;
    if ((asked.flags & ~known_flags) != 0) throw Error{Cause::unknown_request};
    Memory memory(heap, default_memory_budget);
    Batch<wavescan_dispatch> dispatches(memory, receiver, WAVESCAN_DISPATCHES);
    Batch<wavescan_event> events(memory, receiver, WAVESCAN_EVENTS);
    Batch<wavescan_extent> extents(memory, receiver, WAVESCAN_EXTENTS);

    host::FolderCallbacks callbacks;
    if ((asked.flags & WAVESCAN_SCAN_NO_TIMES) != 0) callbacks.times = ScanTimes::none;
    if (dispatches.wanted()) {
      callbacks.on_dispatch = [&](auto& /*file*/, auto& listed) { argument(dispatches.add(to_c(listed.dispatch))); };
    }
    if (events.wanted()) callbacks.on_event = [&](auto& /*file*/, auto& event) { argument(events.add(to_c(event))); };
    if (extents.wanted()) callbacks.on_extent = [&](auto& extent) { argument(extents.add(to_c(extent))); };
    callbacks.on_trace = [&](auto& /*file*/, const host::ScanSummary& scan) {
      if (info != nullptr) argument(write_sized(to_c(scan), info));
    };
    const bool with_waves = extents.wanted() || (asked.flags & WAVESCAN_SCAN_COUNT_WAVES) != 0;
    flush_after_reading(
        [&] { host::scan_folder(*trace, with_waves ? Interest::state_and_waves : Interest::state, callbacks, found); },
        [&] { return flush_after({}, dispatches, events, extents); });
  });
}

wavescan_status wavescan_trace_decode(wavescan_folder* trace, const wavescan_choice* choice,
                                      const wavescan_decode_request* request, wavescan_verdict* verdict,
                                      wavescan_error* error) {
  Verdict counts;
  bool complete = false;
  const wavescan_status status =
      answer_request(trace, request, &complete, error, [&](auto& asked, const Receiver& receiver, auto& found) {
        argument(check_request(asked));
        if (asked.find_code != nullptr || asked.code != nullptr) {
          throw Failure(Failure::Kind::usage, "a trace has the code that it was opened with");
        }
        const host::Selector selector = selector_of(choice);
        const host::SelectedTrace selected = host::select_traces(*trace, selector, found)[0];
        ResolvingSender sender(*trace, receiver);
        const host::TraceCheck result = host::decode_selected(*trace, selected, wanted_by(asked), sender);
        argument(sender.flush());
        host::conclude_decoding(*trace, selector, {result}, found);
        counts = result.verdict;
        if (auto& failure = counts.first_stitch_failure) failure->pc = sender.resolve(failure->pc);
      });
  if (status != WAVESCAN_OK || verdict == nullptr) return status;
  return report_thrown(error, [&] { argument(write_sized(to_c(counts, complete), verdict)); });
}

wavescan_status wavescan_trace_cut(wavescan_folder* trace, const wavescan_choice* choice, wavescan_write_callback write,
                                   wavescan_records_callback on_records, void* context, bool* complete,
                                   wavescan_error* error) {
  return answer(trace, or_ignore(on_records), context, complete, error, [&](auto& opened, auto& /*to*/, auto& found) {
    only_trace(trace);
    const Writer writer(write, context);
    host::cut_trace(opened, selector_of(choice), [&](Bytes piece) { writer(0, piece); }, found);
    writer.close(0);
  });
}

wavescan_status wavescan_trace_cut_extents(wavescan_folder* trace, const uint64_t* bounds, size_t count,
                                           wavescan_write_callback write, wavescan_records_callback on_records,
                                           void* context, bool* complete, wavescan_error* error) {
  return answer(trace, or_ignore(on_records), context, complete, error, [&](auto& opened, auto& /*to*/, auto& found) {
    const Writer writer(write, context);
    std::vector<ByteRange> ranges(count);
    // SAFETY: the C caller promises two numbers for each extent.
    const gsl::span<const std::uint64_t> numbers(count != 0 ? &required(bounds) : nullptr, 2 * count);
    for (std::size_t cut = 0; cut < count; ++cut) {
      const std::uint64_t end = numbers[2 * cut + 1];
      ranges[cut] = {{numbers[2 * cut]}, end != WAVESCAN_NONE ? std::optional(ByteOffset{end}) : std::nullopt};
    }
    std::vector<host::Diagnostic> diagnostics;
    host::cut_extents(opened, only_trace(trace), ranges, writer, diagnostics);
    found.add(diagnostics);
    for (std::size_t cut = 0; cut < count; ++cut) writer.close(cut);
  });
}

wavescan_status wavescan_trace_read(wavescan_folder* trace, wavescan_write_callback write, void* context,
                                    wavescan_error* error) {
  return report_thrown(error, [&] {
    const Writer writer(write, context);
    host::Input(only_trace(trace).source).for_each_chunk([&](Bytes chunk, bool /*last*/) { writer(0, chunk); });
    writer.close(0);
  });
}

wavescan_status wavescan_trace_save(wavescan_folder* trace, const char* path, bool force, wavescan_error* error) {
  return report_thrown(error, [&] {
    host::Input input(only_trace(trace).source);
    host::Output output(&required(path), force);
    input.for_each_chunk([&](Bytes chunk, bool /*last*/) { output.write(chunk); });
    output.commit();
  });
}
