#include "host/analysis/dispatches.hpp"

#include <fmt/format.h>

namespace wavescan::host {

Table<DispatchRow> dispatch_table(bool in_folder, bool with_events) {
  using enum Column::Fit;
  using Row = const DispatchRow&;
  using Launch = const Dispatch&;
  Table<DispatchRow> table;
  const auto of_dispatch = [&](Column column, auto get) {
    table.add_if(&DispatchRow::listed, column, [get](Row row) { return get(row.listed->dispatch); });
  };
  const auto of_either = [&](Column column, auto get) {
    table.add(column, [get](Row row) { return row.listed != nullptr ? get(row.listed->dispatch) : get(*row.event); });
  };
  const auto of_queue = [&](Column column, auto get) {
    table.add_if([](Row row) { return row.listed != nullptr || row.event->kind != EventKind::packet_loss; }, column,
                 [get](Row row) { return get(row.listed != nullptr ? row.listed->dispatch.queue : row.event->queue); });
  };
  const auto is_load = [](Row row) { return row.event != nullptr && row.event->code_object.id != 0; };

  table.add_if(&DispatchRow::listed,
               {"index", "INDEX", keep, "the number that --dispatch takes; from 0, through a whole folder"},
               [](Row row) { return number(row.listed->number); });
  add_origin_columns(table, false, in_folder);
  table.add({"kind", with_events ? "KIND" : "", keep, "dispatch, or the kind of event"},
            [](Row row) { return row.listed != nullptr ? std::string_view("dispatch") : name(row.event->kind); });
  of_either({"byte_offset", "BYTE", keep, "where its token is in the file"},
            [](const auto& record) { return record.offset.byte().value; });
  of_either({"time", "TIME", keep, "shader cycles since the start of the file"},
            [](const auto& record) { return record.time.value; });
  of_queue({"me", "", keep, "its queue's micro-engine"}, [](Queue queue) { return number(queue.me); });
  of_queue({"pipe", "", keep, "its queue's pipe"}, [](Queue queue) { return number(queue.pipe); });
  of_queue({"", "QUEUE", drop}, [](Queue queue) { return fmt::format("{}.{}", queue.me, queue.pipe); });
  table.add_if([=](Row row) { return row.listed != nullptr || is_load(row); },
               {"code_object_id", "OBJECT", keep, "its code object, or 0 if the entry is a GPU address"},
               [](Row row) {
                 return row.listed != nullptr ? row.listed->dispatch.entry.code_object_id : row.event->code_object.id;
               });
  of_dispatch({"entry_address", "ENTRY", keep, "the address where its waves begin"},
              [](Launch it) { return Address{it.entry.address}; });
  of_dispatch({"workgroup_x", "", keep, "threads"}, [](Launch it) { return number(it.workgroup[0]); });
  of_dispatch({"workgroup_y", "", keep, "threads"}, [](Launch it) { return number(it.workgroup[1]); });
  of_dispatch({"workgroup_z", "", keep, "threads"}, [](Launch it) { return number(it.workgroup[2]); });
  of_dispatch({"", "WORKGROUP"}, [](Launch it) { return fmt::format("{}", fmt::join(it.workgroup, "x")); });
  of_dispatch({"vgprs", "VGPRS", drop, "vector registers set aside for a wave"},
              [](Launch it) { return it.vgprs_are_known ? number(it.vgprs) : nullptr; });
  of_dispatch({"sgprs", "SGPRS", drop, "scalar registers set aside for a wave"},
              [](Launch it) { return number(it.sgprs); });
  of_dispatch({"lds_bytes", "LDS", drop, "LDS set aside for a workgroup"},
              [](Launch it) { return it.lds_is_known ? number(it.lds_bytes) : nullptr; });
  of_dispatch({"user_sgprs", "", keep, "scalar registers that the launch fills"},
              [](Launch it) { return number(it.user_sgprs); });
  of_dispatch({"wave_size", "", keep, "threads in a wave"}, [](Launch it) { return number(it.wave_size); });
  table.add_if([](Row row) { return row.event != nullptr && row.event->per_pipe; },
               {"bottom_of_pipe", "", keep, "whether an event is at the bottom of the pipe; from gfx10 on"},
               [](Row row) { return row.event->bottom_of_pipe; });
  table.add_if(is_load, {"load_address", with_events ? "LOADED AT" : "", drop, "where a code object was loaded"},
               [](Row row) { return Address{row.event->code_object.address}; });
  table.add_if(is_load, {"load_size", "", keep, "the bytes of a loaded code object"},
               [](Row row) { return row.event->code_object.size; });
  table.add_if(&DispatchRow::listed, {"kernel", "KERNEL", shorten, "the kernel's name", short_kernel_name},
               [](Row row) {
                 return row.listed->kernel != nullptr ? Cell(std::string_view(row.listed->kernel->name())) : nullptr;
               });
  const auto noted = [](Row row) { return row.listed != nullptr && row.listed->note != nullptr; };
  for (const std::size_t axis : {0U, 1U, 2U}) {
    table.add_if([=](Row row) { return noted(row) && row.listed->note->grid; },
                 {std::to_array<std::string_view>({"grid_x", "grid_y", "grid_z"})[axis], "", keep,
                  "threads in the grid, if rocprofv3's database lists the dispatch"},
                 [=](Row row) { return (*row.listed->note->grid)[axis]; });
  }
  table.add_if([=](Row row) { return noted(row) && row.listed->note->grid; }, {"", "GRID", drop},
               [](Row row) { return fmt::format("{}", fmt::join(*row.listed->note->grid, "x")); });
  const auto noted_text = [&](Column column, std::string DispatchNote::* text) {
    table.add_if([=](Row row) { return noted(row) && !(row.listed->note->*text).empty(); }, column,
                 [=](Row row) { return std::string_view(row.listed->note->*text); });
  };
  noted_text({"pipeline", "PIPELINE", shorten, "in an .rgp file: the bound pipeline's name or hash"},
             &DispatchNote::pipeline);
  noted_text({"labels", "LABELS", shorten, "in an .rgp file: the application's open labels"}, &DispatchNote::labels);
  return table;
}

}  // namespace wavescan::host
