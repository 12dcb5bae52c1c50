#include "cli/commands.hpp"
#include "cli/folder_command.hpp"
#include "cli/folder_rows.hpp"
#include "host/capture/dispatches.hpp"
#include "host/capture/no_dispatch.hpp"

namespace wavescan::cli {
namespace {

using host::Absent;
using host::Address;
using host::Cell;
using host::number;
using enum host::Column::Fit;

std::vector<host::Column> ls_columns(bool with_events, bool in_folder) {
  return {
      {"file"},
      {"process"},
      {"agent"},
      {"index", "INDEX"},
      {"dispatch_id", in_folder ? "ID" : "", drop},
      {"shader_engine", in_folder ? "SE" : ""},
      {"kind", with_events ? "KIND" : ""},
      {"byte_offset", "BYTE"},
      {"time", "TIME"},
      {"me"},
      {"pipe"},
      {"", "QUEUE", drop},
      {"code_object_id", "OBJECT"},
      {"entry_address", "ENTRY"},
      {"workgroup_x"},
      {"workgroup_y"},
      {"workgroup_z"},
      {"", "WORKGROUP"},
      {"vgprs", "VGPRS", drop},
      {"sgprs", "SGPRS", drop},
      {"lds_bytes", "LDS", drop},
      {"user_sgprs"},
      {"wave_size"},
      {"bottom_of_pipe"},
      {"load_address", with_events ? "LOADED AT" : "", drop},
      {"load_size"},
      {"kernel"},
      {"", "KERNEL", shorten},
  };
}

std::string queue_name(Queue queue) {
  return {static_cast<char>('0' + queue.me), '.', static_cast<char>('0' + queue.pipe)};
}

void add_dispatch(host::RowWriter& rows, const Origin& origin, const host::ListedDispatch& listed, bool json) {
  const Dispatch& dispatch = listed.dispatch;
  const KernelCells kernel(listed.kernel, json);
  const auto [x, y, z] = dispatch.workgroup;
  rows.add({origin.file,
            origin.process,
            origin.agent,
            dispatch.index,
            origin.dispatch_id,
            origin.shader_engine,
            std::string_view("dispatch"),
            dispatch.offset.byte().value,
            dispatch.time.value,
            number(dispatch.queue.me),
            number(dispatch.queue.pipe),
            queue_name(dispatch.queue),
            dispatch.entry.code_object_id,
            Address{dispatch.entry.address},
            number(x),
            number(y),
            number(z),
            std::to_string(x) + 'x' + std::to_string(y) + 'x' + std::to_string(z),
            number(dispatch.vgprs),
            number(dispatch.sgprs),
            number(dispatch.lds_bytes),
            number(dispatch.user_sgprs),
            number(dispatch.wave_size),
            Absent{},
            Absent{},
            Absent{},
            kernel.whole(),
            kernel.brief()});
}

void add_event(host::RowWriter& rows, const Origin& origin, const Event& event) {
  const auto only_if = [](bool applies, Cell cell) { return applies ? cell : Absent{}; };
  const CodeObject& object = event.code_object;
  const bool queued = event.kind != EventKind::packet_loss;
  const Cell none;
  rows.add({origin.file,
            origin.process,
            origin.agent,
            none,
            origin.dispatch_id,
            origin.shader_engine,
            name(event.kind),
            event.offset.byte().value,
            event.time.value,
            only_if(queued, number(event.queue.me)),
            only_if(queued, number(event.queue.pipe)),
            only_if(queued, queue_name(event.queue)),
            only_if(object.id != 0, object.id),
            none,
            none,
            none,
            none,
            none,
            none,
            none,
            none,
            none,
            none,
            only_if(event.per_pipe, event.bottom_of_pipe),
            only_if(object.id != 0, Address{object.address}),
            only_if(object.id != 0, object.size),
            none,
            none});
}

class Ls final : public FolderCommand {
 public:
  Ls() : FolderCommand("ls", "List the dispatches") {
    flags.push_back({"--events", &events_, "", "Also list flushes, code-object loads and unloads, and lost packets"});
    flags.push_back(json_flag(json_));
  }

 private:
  ExitStatus run_on(host::Folder& folder) override {
    const bool in_folder = folder.layout().is_folder;
    host::Output output;
    host::RowWriter rows(output, json_, ls_columns(events_, in_folder));
    const Origins origins(folder);
    host::FolderCallbacks callbacks{.on_dispatch = [&](const host::ListedDispatch& listed) {
      add_dispatch(rows, origins.of(listed.trace), listed, json_);
    }};
    if (events_) {
      callbacks.on_event = [&](const host::TraceFile& trace, const Event& event) {
        add_event(rows, origins.of(trace), event);
      };
    }

    const host::FolderScan scan =
        rows.flush_after([&] { return host::scan_folder(folder, Interest::state, callbacks); });
    const ExitStatus status = conclude(scan.faults, scan.is_clean());
    if (scan.dispatches != 0) return status;
    throw host::Failure(host::Failure::Kind::no_match, host::explain_no_dispatch(path, scan.has_data));
  }

  bool events_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> ls_command() { return std::make_unique<Ls>(); }

}  // namespace wavescan::cli
