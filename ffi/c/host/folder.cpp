#include "core/base/chips.hpp"
#include "ffi/c/host/edge.hpp"
#include "ffi/c/lib/records.hpp"
#include "ffi/c/lib/settings.hpp"
#include "ffi/c/lib/unit.hpp"
#include "host/analysis/comparison.hpp"
#include "host/analysis/hotspots.hpp"
#include "host/capture/cut_folder.hpp"
#include "host/capture/no_dispatch.hpp"
#include "host/export/export.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

struct wavescan_folder : wavescan::host::Folder {
  using Folder::Folder;
};

using namespace wavescan;
using namespace wavescan::ffi;
using host::Failure;

namespace {

std::optional<std::uint64_t> unless_none(std::uint64_t value) {
  return value != WAVESCAN_NONE ? std::optional(value) : std::nullopt;
}

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

host::Choice choice_of(const wavescan_choice* given) {
  const wavescan_choice choice = read_request(given);
  host::Choice made;
  if (choice.kernel != nullptr) made.kernel = choice.kernel;
  if (choice.has_nth) made.nth = choice.nth;
  if (choice.unit == 0 && (choice.begin != 0 || choice.end != 0)) {
    throw Failure(Failure::Kind::usage, "a choice with a `begin` or an `end` needs a `unit`");
  }
  if (choice.unit == 0) return made;
  const Result<Selection::Unit> unit = unit_of(choice.unit);
  if (!unit) throw Error(unit.error());
  made.range = {*unit, choice.begin, unless_none(choice.end)};
  return made;
}

/// `ask(folder, receiver)` returns whether its answer is complete. The folder's warnings follow it, even if it fails.
template <class Ask>
wavescan_status answer(wavescan_folder* folder, wavescan_records_callback callback, void* context, bool* complete,
                       wavescan_error* error, const Ask& ask) {
  if (complete != nullptr) *complete = false;
  return report_thrown(error, [&] {
    host::Folder& opened = required(folder);
    const RecordCallback receiver(callback, context);
    bool is_complete = false;
    try {
      is_complete = ask(opened, receiver);
    } catch (const Failure&) {
      receiver.say(opened.warnings().lines());
      throw;
    }
    receiver.say(opened.warnings().lines());
    if (complete != nullptr) *complete = is_complete;
  });
}

wavescan_records_callback or_ignore(wavescan_records_callback callback) {
  if (callback != nullptr) return callback;
  return [](void*, const wavescan_records*) { return 0; };
}

std::uint64_t index_of_file(const host::Folder& folder, const host::TraceFile* trace) {
  return trace != nullptr ? static_cast<std::uint64_t>(trace - folder.layout().traces.data()) : WAVESCAN_NONE;
}

std::size_t capture_of_file(const host::Folder& folder, std::uint64_t file_index) {
  const std::vector<host::TraceFile>& traces = folder.layout().traces;
  if (file_index >= traces.size()) throw Failure(Failure::Kind::usage, "the folder has no such trace file");
  return traces[file_index].capture;
}

void send_check(const RecordCallback& receiver, const host::Folder& folder, const host::TraceCheck& check) {
  std::vector<const char*> findings;
  findings.reserve(check.findings.size());
  for (const std::string& line : check.findings) findings.push_back(line.c_str());
  const Verdict& verdict = check.verdict;
  const std::vector<unsigned> cus = host::busy_cus(verdict);
  receiver.send(WAVESCAN_FOLDER_CHECKS,
                wavescan_folder_check{
                    check.path.c_str(), name(check.completeness).data(), verdict.dispatches, verdict.waves_started,
                    verdict.waves_without_start, verdict.waves_without_end, verdict.traced_waves,
                    verdict.incomplete_traced_waves, verdict.instructions_with_pc + verdict.instructions_without_pc,
                    verdict.instructions_without_pc, verdict.packet_losses.count, verdict.unknown_tokens.count,
                    check.generation ? verdict.traced_cu : WAVESCAN_NONE, cus.data(), cus.size(),
                    index_of_file(folder, check.trace), verdict.bytes, findings.data(), findings.size()});
}

void send_hotspot(const RecordCallback& receiver, const host::Folder& folder, host::Grouping by,
                  const host::Hotspot& row) {
  using enum host::Grouping;
  const bool has_place = by == instruction || by == kernel;
  const std::string process = folder.layout().processes[row.process].name();
  const std::string text(row.instruction);
  const std::string line = host::describe(row.source);
  const auto resource = [&](std::uint32_t KernelResources::* member) -> std::uint64_t {
    return by == kernel && row.kernel != nullptr && row.kernel->resources ? *row.kernel->resources.*member
                                                                          : WAVESCAN_NONE;
  };
  const Totals& totals = row.totals;
  receiver.send(
      WAVESCAN_FOLDER_HOTSPOTS,
      wavescan_folder_hotspot{.by = host::grouping_names[std::to_underlying(by)].data(),
                              .process = has_place ? process.c_str() : nullptr,
                              .code_object_id = has_place ? row.pc.code_object_id : WAVESCAN_NONE,
                              .address = has_place ? row.pc.address : WAVESCAN_NONE,
                              .instruction = or_null(text),
                              .source = or_null(line),
                              .kernel = row.kernel != nullptr ? row.kernel->name.c_str() : nullptr,
                              .category = by == instruction || by == category ? name(row.category).data() : nullptr,
                              .hits = totals.hits,
                              .latency = totals.latency,
                              .stall = totals.stall,
                              .idle = totals.idle,
                              .cycles = totals.cycles,
                              .exposed = totals.exposed,
                              .waves = by == kernel ? row.waves : WAVESCAN_NONE,
                              .vgprs = resource(&KernelResources::vgprs),
                              .accumulator_vgprs = resource(&KernelResources::accumulator_vgprs),
                              .sgprs = resource(&KernelResources::sgprs),
                              .lds_bytes = resource(&KernelResources::lds_bytes),
                              .scratch_bytes = resource(&KernelResources::scratch_bytes)});
}

void send_changes(const RecordCallback& receiver, const host::KernelChanges& kernel) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  for (const auto* const rows : {&kernel.totals, &kernel.stall_by_category, &kernel.stall_by_source}) {
    for (const host::Change& row : *rows) {
      receiver.send(WAVESCAN_FOLDER_CHANGES,
                    wavescan_folder_change{or_null(kernel.after), or_null(kernel.before), row.measure.data(),
                                           row.category ? name(*row.category).data() : nullptr, or_null(row.source),
                                           row.before.value_or(unknown), row.after.value_or(unknown)});
    }
  }
}

}  // namespace

host::FolderOptions ffi::folder_options(const wavescan_options* options, const wavescan_folder_request* given) {
  const Settings settings = argument(read_settings(options));
  if (options != nullptr && argument(read_sized(options)).allocate != nullptr) {
    throw Failure(Failure::Kind::usage, "a folder cannot use an allocator; replace operator new");
  }
  const wavescan_folder_request request = given != nullptr ? argument(read_sized(given)) : wavescan_folder_request{};
  host::FolderOptions made{
      settings.trace,        {}, text_of(request.listing), text_of(request.objdump), request.threads, settings.backend,
      settings.memory_budget};
  if (request.code_count == 0) return made;
  // SAFETY: the C caller promises `code_count` elements.
  for (const wavescan_code_file& file : gsl::span(&required(request.code), request.code_count)) {
    made.code.push_back({file.code_object_id, &required(file.path), unless_none(file.load_address)});
  }
  return made;
}

wavescan_status wavescan_folder_open(const char* path, const wavescan_options* options,
                                     const wavescan_folder_request* request, wavescan_folder** folder,
                                     wavescan_error* error) {
  return report_thrown(error, [&] {
    required(folder) = nullptr;
    auto made = std::make_unique<wavescan_folder>(&required(path), folder_options(options, request));
    if (made->layout().is_stream) {
      throw Failure(Failure::Kind::usage, host::printable(path) + ": is a stream; give a folder or a file");
    }
    if (!made->layout().is_folder) static_cast<void>(host::Input(path));  // It may not be there.
    *folder = made.release();
  });
}

wavescan_status wavescan_folder_destroy(wavescan_folder* folder) {
  delete folder;
  return WAVESCAN_OK;
}

wavescan_status wavescan_folder_files(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                      wavescan_error* error) {
  return answer(folder, on_records, context, nullptr, error, [](host::Folder& opened, const RecordCallback& receiver) {
    for (const host::TraceFile& trace : opened.layout().traces) {
      const host::Capture& capture = opened.capture_of(trace);
      const std::string process = opened.layout().processes[capture.process].name();
      const std::optional<GpuTarget> target = opened.options_for(trace).target;
      const Chip* const chip = target ? find_chip(*target) : nullptr;
      receiver.send(WAVESCAN_FOLDER_FILES, wavescan_folder_file{trace.path.c_str(), process.c_str(), trace.capture,
                                                                capture.agent.value_or(WAVESCAN_NONE),
                                                                capture.dispatch_id.value_or(WAVESCAN_NONE),
                                                                trace.shader_engine.value_or(WAVESCAN_NONE), trace.size,
                                                                chip != nullptr ? chip->name.data() : nullptr});
    }
    return true;
  });
}

wavescan_status wavescan_folder_dispatches(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                           bool* complete, wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [](host::Folder& opened, const RecordCallback& receiver) {
    const auto send = [&](const host::ListedDispatch& listed) {
      const wavescan_dispatch dispatch = to_c(listed.dispatch);
      const auto file = index_of_file(opened, &listed.trace);
      receiver.send(
          WAVESCAN_FOLDER_DISPATCHES,
          wavescan_folder_dispatch{file, listed.kernel != nullptr ? listed.kernel->name.c_str() : nullptr, &dispatch});
    };
    const host::FolderScan found = host::scan_folder(opened, Interest::state, {.on_dispatch = send});
    receiver.say(found.faults);
    if (found.dispatches == 0) receiver.say(host::explain_no_dispatch(opened.path(), found.has_data));
    return found.is_clean() && found.dispatches != 0;
  });
}

wavescan_status wavescan_folder_checks(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                       bool* complete, wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [](host::Folder& opened, const RecordCallback& receiver) {
    const std::vector<host::TraceCheck> checks = host::check_folder(opened);
    for (const host::TraceCheck& check : checks) send_check(receiver, opened, check);
    receiver.say(host::summarise(opened, checks));
    return !host::has_finding(checks);
  });
}

wavescan_status wavescan_folder_hotspots(wavescan_folder* folder, const wavescan_choice* choice, const char* by,
                                         const char* sort, wavescan_records_callback on_records, void* context,
                                         bool* complete, wavescan_error* error) {
  return answer(
      folder, on_records, context, complete, error, [&](host::Folder& opened, const RecordCallback& receiver) {
        const auto grouping = static_cast<host::Grouping>(host::pick("by", text_of(by), host::grouping_names));
        const auto ranking = static_cast<host::Ranking>(host::pick("sort", text_of(sort), host::ranking_names));
        const host::Hotspots found = host::find_hotspots(opened, choice_of(choice), grouping, ranking);
        for (const host::Hotspot& row : found.rows) send_hotspot(receiver, opened, found.grouping, row);
        receiver.say(found.notes);
        return found.is_complete;
      });
}

wavescan_status wavescan_folder_cut(wavescan_folder* folder, const wavescan_choice* choice, const char* path,
                                    const wavescan_output_request* request, wavescan_records_callback on_records,
                                    void* context, bool* complete, wavescan_error* error) {
  return answer(folder, or_ignore(on_records), context, complete, error,
                [&](host::Folder& opened, const RecordCallback& receiver) {
                  const wavescan_output_request given = read_request(request);
                  if (given.sources || given.cycles)
                    throw Failure(Failure::Kind::usage, "a cut takes no option but `force`");
                  const host::FolderCut cut = host::cut_folder(opened, choice_of(choice), &required(path), given.force);
                  receiver.say(cut.notes);
                  receiver.say(cut.findings);
                  return cut.findings.empty();
                });
}

wavescan_status wavescan_folder_export(wavescan_folder* folder, const wavescan_choice* choice, const char* format,
                                       const char* path, const wavescan_output_request* request,
                                       wavescan_records_callback on_records, void* context, bool* complete,
                                       wavescan_error* error) {
  return answer(folder, or_ignore(on_records), context, complete, error,
                [&](host::Folder& opened, const RecordCallback& receiver) {
                  const wavescan_output_request given = read_request(request);
                  const host::ExportSummary summary = host::export_folder(opened, &required(format),
                                                                          {.choice = choice_of(choice),
                                                                           .path = &required(path),
                                                                           .replace = given.force,
                                                                           .with_sources = given.sources,
                                                                           .as_cycles = given.cycles});
                  receiver.say(summary.notes);
                  return summary.is_complete;
                });
}

wavescan_status wavescan_folder_diff(wavescan_folder* before, wavescan_folder* after, const wavescan_choice* choice,
                                     wavescan_records_callback on_records, void* context, bool* complete,
                                     wavescan_error* error) {
  return answer(before, on_records, context, complete, error,
                [&](host::Folder& opened, const RecordCallback& receiver) {
                  const host::Comparison found = host::compare(opened, required(after), choice_of(choice));
                  for (const host::KernelChanges& kernel : found.kernels) send_changes(receiver, kernel);
                  receiver.say(found.notes);
                  if (after != before) receiver.say(after->warnings().lines());
                  return found.is_complete;
                });
}

wavescan_status wavescan_folder_find_code(wavescan_folder* folder, uint64_t file_index, uint64_t code_object_id,
                                          uint64_t address, wavescan_instruction_text* found, wavescan_error* error) {
  return report_thrown(error, [&] {
    required(found) = {};
    const std::size_t capture = capture_of_file(required(folder), file_index);
    if (const auto line = folder->instruction_at(capture, {address, code_object_id})) {
      *found = {line->instruction.text.data(), line->instruction.text.size(), line->instruction.size};
    }
  });
}

wavescan_status wavescan_folder_place_address(wavescan_folder* folder, uint64_t file_index, uint64_t* code_object_id,
                                              uint64_t* address, wavescan_error* error) {
  return report_thrown(error, [&] {
    const std::size_t capture = capture_of_file(required(folder), file_index);
    const Pc placed = folder->place(capture, {required(address), required(code_object_id)}).pc;
    *code_object_id = placed.code_object_id;
    *address = placed.address;
  });
}

wavescan_status wavescan_folder_messages(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                         wavescan_error* error) {
  return answer(folder, on_records, context, nullptr, error, [](host::Folder&, const RecordCallback&) { return true; });
}
