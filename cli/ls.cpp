#include "cli/commands.hpp"
#include "cli/trace_command.hpp"
#include "host/environment.hpp"
#include "host/failure.hpp"
#include "host/progress.hpp"
#include "host/rows.hpp"
#include "host/scan_file.hpp"

namespace wavescan::cli {
namespace {

using host::Absent;
using host::Address;
using host::Cell;
using host::number;
using enum host::Column::Fit;

std::vector<host::Column> ls_columns(bool with_events) {
  return {
      {"file"},
      {"index", "INDEX"},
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
      {"kernel", "KERNEL", shorten},
  };
}

std::string queue_name(Queue queue) {
  return {static_cast<char>('0' + queue.me), '.', static_cast<char>('0' + queue.pipe)};
}

void add_dispatch(host::RowWriter& rows, std::string_view file, const Dispatch& dispatch) {
  const auto [x, y, z] = dispatch.workgroup;
  rows.add({file,
            dispatch.index,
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
            nullptr});
}

void add_event(host::RowWriter& rows, std::string_view file, const Event& event) {
  const auto only_if = [](bool applies, Cell cell) { return applies ? cell : Absent{}; };
  const CodeObject& object = event.code_object;
  const bool queued = event.kind != EventKind::packet_loss;
  const Cell none;
  rows.add({file,
            none,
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
            none});
}

class Ls final : public TraceCommand {
 public:
  Ls() : TraceCommand("ls", "List the dispatches") {
    flags.push_back({"--events", &events_, "", "Also list flushes, code-object loads and unloads, and lost packets"});
    flags.push_back(json_flag(json_));
  }

  ExitStatus run() override {
    const ScanOptions options{.trace = trace_options(), .kernel = host::chosen_kernel()};
    host::Input input(path);
    const host::Progress progress(input);
    host::Output output;
    host::RowWriter rows(output, json_, ls_columns(events_));
    host::ScanCallbacks callbacks{.on_dispatch = [&](const Dispatch& dispatch) { add_dispatch(rows, path, dispatch); }};
    if (events_) callbacks.on_event = [&](const Event& event) { add_event(rows, path, event); };

    const host::ScanSummary found = rows.flush_after([&] { return host::scan_file(input, options, callbacks); });
    const ExitStatus status = report_faults(found.faults, path);
    if (found.dispatches != 0) return status;
    throw host::Failure(host::Failure::Kind::no_match, host::explain_no_dispatch(path, found.has_data));
  }

 private:
  bool events_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> ls_command() { return std::make_unique<Ls>(); }

}  // namespace wavescan::cli
