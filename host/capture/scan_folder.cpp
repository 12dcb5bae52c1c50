#include "host/capture/scan_folder.hpp"

#include "core/cut/context.hpp"
#include "host/capture/decode.hpp"

namespace wavescan::host {
namespace {

const DispatchNote* note_for(const ListedDispatch& listed, const DispatchNotes& notes) {
  const DispatchNote* const note =
      listed.number && *listed.number < notes.size() ? notes[*listed.number].get() : nullptr;
  if (note == nullptr || note->symbol.empty()) return note;
  return listed.kernel != nullptr && listed.kernel->symbol == note->symbol ? note : nullptr;
}

bool is_cut(const ByteSource& trace) {
  return end_of_context(trace.head(trace.size() ? Input::chunk_size : ByteSource::head_size)).has_value();
}

void scan_traces(Folder& folder, Interest interest, bool excuses_cuts, const FolderCallbacks& callbacks,
                 Diagnostics& found) {
  std::vector<TraceCheck> checks;
  bool has_data = false;
  // Counted here, so that captures of one engine need no index.
  std::uint64_t first_number = 0;
  std::uint64_t end_number = 0;
  DispatchNotes notes;
  for (const TraceFile& trace : folder.manifest().traces) {
    if (&trace == folder.manifest().traces_of(trace.capture).data()) {
      first_number = end_number;
      if (callbacks.on_dispatch) notes = folder.notes_of(trace.capture);
    }
    TraceCheck& result = checks.emplace_back(&trace);
    bool has_unknown_size = false;
    ScanCallbacks own{.on_extent = callbacks.on_extent};
    if (callbacks.on_dispatch) {
      own.on_dispatch = [&](const Dispatch& dispatch) {
        const CodeLocation location = folder.resolve(trace.capture, dispatch.entry);
        ListedDispatch listed{dispatch, folder.number_in_capture(trace, dispatch.index),
                              folder.kernel_at(trace.capture, location)};
        listed.dispatch.entry = location.pc;
        listed.note = note_for(listed, notes);
        if (listed.number) end_number = std::max(end_number, (*listed.number += first_number) + 1);
        has_unknown_size = has_unknown_size || !dispatch.vgprs_are_known || !dispatch.lds_is_known;
        callbacks.on_dispatch(trace, listed);
      };
    }
    if (callbacks.on_event) own.on_event = [&](const Event& event) { callbacks.on_event(trace, event); };
    result.failure = read_trace(folder, trace, result.diagnostics, [&] {
      Input input = folder.open(trace);
      const ScanOptions options{folder.options_for(trace), callbacks.times, interest, folder.backend()};
      ScanSummary summary = scan_file(input, options, own, folder.options().threads);
      if (const std::uint64_t listed = folder.code_of(trace.capture).results().realtime_hz; listed != 0)
        summary.realtime_hz = listed;
      has_data = has_data || summary.has_data;
      add_faults(summary.faults, trace.name, result.diagnostics);
      const std::uint64_t running = saturating_subtract(summary.wave_starts, summary.wave_ends);
      if (running != 0 && !(excuses_cuts && is_cut(*trace.source))) {
        result.diagnostics.push_back({Code::waves_unfinished, trace.name, ByteOffset{summary.size}, running});
      }
      if (callbacks.on_trace) callbacks.on_trace(trace, summary);
    });
    if (has_unknown_size) found.add({Code::gpu_unknown, trace.name});
  }
  require_readable(checks);
  for (const TraceCheck& result : checks) found.add(result.diagnostics);
  if (callbacks.on_dispatch ? end_number == 0 : !has_data) found.add(no_dispatch_in(folder.name(), has_data));
}

}  // namespace

void scan_folder(Folder& folder, Interest interest, const FolderCallbacks& callbacks, Diagnostics& found) {
  scan_traces(folder, interest, false, callbacks, found);
}

void list_dispatches(Folder& folder, const FolderCallbacks& callbacks, Diagnostics& found) {
  scan_traces(folder, Interest::state_and_waves, true, callbacks, found);
}

}  // namespace wavescan::host
