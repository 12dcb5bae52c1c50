#include "ffi/c/host/folder.hpp"

#include "core/base/chips.hpp"
#include "ffi/c/host/cells.hpp"
#include "ffi/c/lib/records.hpp"
#include "ffi/c/lib/unit.hpp"
#include "host/analysis/check.hpp"
#include "host/analysis/comparison.hpp"
#include "host/analysis/hotspots.hpp"
#include "host/capture/cut_folder.hpp"
#include "host/capture/scan_folder.hpp"
#include "host/export/export.hpp"
#include "host/text/settings.hpp"

using namespace wavescan;
using namespace wavescan::ffi;
using host::Failure;

namespace {

void send_check(const RecordCallback& receiver, const wavescan_folder& folder, const Cells& cells,
                const host::CheckRow& row) {
  const std::vector<std::string> lines = row.findings();
  std::vector<const char*> findings;
  findings.reserve(lines.size());
  for (const std::string& line : lines) findings.push_back(line.c_str());
  const std::vector<unsigned> cus = row.check.busy_cus();
  receiver.send(WAVESCAN_FOLDER_CHECKS, wavescan_folder_check{cells.text("file"),
                                                              cells.text("verdict"),
                                                              cells.number("dispatches"),
                                                              cells.number("waves"),
                                                              cells.number("waves_without_start"),
                                                              cells.number("waves_without_end"),
                                                              cells.number("traced_waves"),
                                                              cells.number("incomplete_traced_waves"),
                                                              cells.number("instructions"),
                                                              cells.number("instructions_without_pc"),
                                                              cells.number("packet_losses"),
                                                              cells.number("unknown_tokens"),
                                                              cells.number("traced_cu"),
                                                              cus.data(),
                                                              cus.size(),
                                                              folder.index_of(*row.trace),
                                                              cells.number("size_bytes"),
                                                              findings.data(),
                                                              findings.size(),
                                                              cells.data(),
                                                              cells.size()});
}

void send_hotspot(const RecordCallback& receiver, host::Grouping by, const Cells& cells) {
  receiver.send(WAVESCAN_FOLDER_HOTSPOTS, wavescan_folder_hotspot{host::grouping_names[std::to_underlying(by)].data(),
                                                                  cells.text("process"),
                                                                  cells.number("code_object_id"),
                                                                  cells.number("address"),
                                                                  cells.text("instruction"),
                                                                  cells.text("source"),
                                                                  cells.text("kernel"),
                                                                  cells.text("category"),
                                                                  cells.number("hits"),
                                                                  cells.number("latency"),
                                                                  cells.number("stall"),
                                                                  cells.number("idle"),
                                                                  cells.number("cycles"),
                                                                  cells.number("exposed"),
                                                                  cells.number("waves"),
                                                                  cells.number("vgprs"),
                                                                  cells.number("accumulator_vgprs"),
                                                                  cells.number("sgprs"),
                                                                  cells.number("lds_bytes"),
                                                                  cells.number("scratch_bytes"),
                                                                  cells.data(),
                                                                  cells.size()});
}

void send_change(const RecordCallback& receiver, const Cells& cells) {
  receiver.send(WAVESCAN_FOLDER_CHANGES,
                wavescan_folder_change{cells.text("kernel"), cells.text("kernel_before"), cells.text("measure"),
                                       cells.text("category"), cells.text("source"), cells.real("before"),
                                       cells.real("after"), cells.data(), cells.size()});
}

}  // namespace

std::vector<const host::TraceFile*> wavescan_folder::find_files() const {
  std::vector<const host::TraceFile*> found;
  for (const host::TraceFile& trace : manifest().traces) {
    if (trace.source) found.push_back(&trace);
  }
  return found;
}

const host::TraceFile& wavescan_folder::file_at(std::uint64_t index) const {
  if (index >= files.size()) throw Failure(Failure::Kind::usage, "the folder has no such trace file");
  return *files[index];
}

std::uint64_t wavescan_folder::index_of(const host::TraceFile& trace) const {
  return trace.source ? static_cast<std::uint64_t>(std::ranges::lower_bound(files, &trace) - files.begin())
                      : WAVESCAN_NONE;
}

host::Selector ffi::selector_of(const wavescan_choice* given) {
  const wavescan_choice choice = read_request(given);
  host::Selector made{.last_dispatch = choice.last_dispatch};
  if (choice.kernel != nullptr) made.kernel = choice.kernel;
  if (choice.has_nth) made.nth = choice.nth;
  if (choice.unit == 0 && (choice.begin != 0 || choice.end != 0)) {
    throw Failure(Failure::Kind::usage, "a choice with a `begin` or an `end` needs a `unit`");
  }
  if (choice.unit != 0) made.range = {argument(unit_of(choice.unit)), choice.begin, unless_none(choice.end)};
  return made;
}

wavescan_status ffi::answer(wavescan_folder* folder, wavescan_records_callback callback, void* context, bool* complete,
                            wavescan_error* error, Question ask) {
  if (complete != nullptr) *complete = false;
  return report_thrown(error, [&] {
    wavescan_folder& opened = required(folder);
    const RecordCallback receiver(callback, context);
    host::Diagnostics found;
    const auto conclude = [&] {
      found.add(opened.diagnostics().list());
      receiver.say(found);
    };
    try {
      ask(opened, receiver, found);
    } catch (const Failure&) {
      conclude();
      throw;
    }
    conclude();
    if (complete != nullptr) *complete = judge(found.list()).is_complete;
  });
}

wavescan_status wavescan_folder_files(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                      wavescan_error* error) {
  return answer(folder, on_records, context, nullptr, error, [](auto& opened, auto& receiver, auto& /*found*/) {
    for (const host::TraceFile* const trace : opened.files) {
      const host::Capture& capture = opened.capture_of(*trace);
      const std::string process = opened.manifest().processes[capture.process].name();
      const std::optional<GpuTarget> target = opened.options_for(*trace).target;
      const Chip* const chip = target ? find_chip(*target) : nullptr;
      receiver.send(WAVESCAN_FOLDER_FILES,
                    wavescan_folder_file{
                        trace->name.c_str(), process.c_str(), trace->capture, capture.agent.value_or(WAVESCAN_NONE),
                        capture.dispatch_id.value_or(WAVESCAN_NONE), trace->shader_engine.value_or(WAVESCAN_NONE),
                        trace->size(), chip != nullptr ? chip->name.data() : nullptr});
    }
  });
}

wavescan_status wavescan_folder_dispatches(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                           bool* complete, wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [](auto& opened, auto& receiver, auto& found) {
    const host::DispatchNote no_note;
    const auto send = [&](const host::TraceFile& trace, const host::ListedDispatch& listed) {
      wavescan_dispatch dispatch = to_c(listed.dispatch);
      dispatch.index = listed.number.value_or(WAVESCAN_NONE);
      const char* const kernel = listed.kernel != nullptr ? listed.kernel->name().c_str() : nullptr;
      const host::DispatchNote& note = listed.note != nullptr ? *listed.note : no_note;
      const auto [x, y, z] = note.grid.value_or(std::array{WAVESCAN_NONE, WAVESCAN_NONE, WAVESCAN_NONE});
      const auto known = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
      receiver.send(WAVESCAN_FOLDER_DISPATCHES,
                    wavescan_folder_dispatch{opened.index_of(trace), kernel, &dispatch, x, y, z, known(note.pipeline),
                                             known(note.labels)});
    };
    host::list_dispatches(opened, {.on_dispatch = send}, found);
  });
}

wavescan_status wavescan_folder_checks(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                       bool* complete, wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [](auto& opened, auto& receiver, auto& found) {
    const host::Table<host::CheckRow> table = host::check_table();
    host::check_folder(
        opened, [&](const host::CheckRow& row) { send_check(receiver, opened, {table, row}, row); }, found);
  });
}

wavescan_status wavescan_folder_hotspots(wavescan_folder* folder, const wavescan_choice* choice, const char* by,
                                         const char* sort, wavescan_records_callback on_records, void* context,
                                         bool* complete, wavescan_error* error) {
  return answer(folder, on_records, context, complete, error, [&](auto& opened, auto& receiver, auto& found) {
    const auto grouping = static_cast<host::Grouping>(host::pick("by", text_of(by), host::grouping_names));
    const std::vector<std::string_view> rankings = host::ranking_names();
    const std::string_view ranking = rankings[host::pick("sort", text_of(sort), rankings)];
    host::FolderProfile profile(opened);
    const std::vector<host::Hotspot> rows = host::rank_hotspots(profile, selector_of(choice), grouping, ranking, found);
    const host::Table<host::Hotspot> table = host::hotspot_table(rows);
    for (const host::Hotspot& row : rows) send_hotspot(receiver, row.grouping, {table, row});
  });
}

wavescan_status wavescan_folder_cut(wavescan_folder* folder, const wavescan_choice* choice, const char* path,
                                    const wavescan_output_request* request, wavescan_records_callback on_records,
                                    void* context, bool* complete, wavescan_error* error) {
  return answer(folder, or_ignore(on_records), context, complete, error,
                [&](auto& opened, auto& /*receiver*/, auto& found) {
                  const wavescan_output_request given = read_request(request);
                  if (given.sources || given.cycles || given.source_map_count != 0 || given.max_size != 0)
                    throw Failure(Failure::Kind::usage, "a cut takes no option but `force`");
                  host::cut_folder(opened, selector_of(choice), &required(path), given.force, found);
                });
}

wavescan_status wavescan_folder_export(wavescan_folder* folder, const wavescan_choice* choice, const char* format,
                                       const char* path, const wavescan_output_request* request,
                                       wavescan_records_callback on_records, void* context, bool* complete,
                                       wavescan_error* error) {
  return answer(
      folder, or_ignore(on_records), context, complete, error, [&](auto& opened, auto& /*receiver*/, auto& found) {
        const wavescan_output_request given = read_request(request);
        host::ExportRequest wanted{selector_of(choice), &required(path), given.force, given.sources, given.cycles};
        wanted.max_size = given.max_size;
        if (given.source_map_count != 0) required(given.source_map);
        // SAFETY: the C caller promises `source_map_count` elements.
        for (const wavescan_path_mapping& mapping : gsl::span(given.source_map, given.source_map_count)) {
          wanted.source_map.push_back({&required(mapping.old_path), &required(mapping.new_path)});
        }
        host::export_folder(opened, &required(format), wanted, found);
      });
}

wavescan_status wavescan_folder_diff(wavescan_folder* before, wavescan_folder* after, const wavescan_choice* choice,
                                     wavescan_records_callback on_records, void* context, bool* complete,
                                     wavescan_error* error) {
  return answer(before, on_records, context, complete, error, [&](auto& opened, auto& receiver, auto& found) {
    const host::Table<host::Change> table = host::change_table();
    for (const host::KernelChanges& kernel : host::compare(opened, required(after), selector_of(choice), found)) {
      for (const auto* const rows : {&kernel.headline, &kernel.cycles_by_kind, &kernel.totals,
                                     &kernel.stall_by_category, &kernel.stall_by_source}) {
        for (const host::Change& row : *rows) send_change(receiver, {table, row});
      }
    }
    found.add(after->diagnostics().list());
  });
}

wavescan_status wavescan_folder_find_code(wavescan_folder* folder, uint64_t file_index, uint64_t code_object_id,
                                          uint64_t address, wavescan_instruction_text* found, wavescan_error* error) {
  return report_thrown(error, [&] {
    required(found) = {};
    const std::size_t capture = required(folder).file_at(file_index).capture;
    if (const auto line = folder->assembly_at(capture, {address, code_object_id})) {
      *found = {line->text.data(), line->text.size(), line->size};
    }
  });
}

wavescan_status wavescan_folder_place_address(wavescan_folder* folder, uint64_t file_index, uint64_t* code_object_id,
                                              uint64_t* address, wavescan_error* error) {
  return report_thrown(error, [&] {
    const std::size_t capture = required(folder).file_at(file_index).capture;
    const Pc resolved = folder->resolve(capture, {required(address), required(code_object_id)}).pc;
    *code_object_id = resolved.code_object_id;
    *address = resolved.address;
  });
}

wavescan_status wavescan_folder_messages(wavescan_folder* folder, wavescan_records_callback on_records, void* context,
                                         wavescan_error* error) {
  return answer(folder, on_records, context, nullptr, error, [](auto&... /*nothing_to_ask*/) {});
}
