// The columns that say which trace a row is about.
#pragma once

#include "host/analysis/table.hpp"
#include "host/capture/folder.hpp"

namespace wavescan::host {

struct Origin {
  const Folder* folder = nullptr;
  const TraceFile* trace = nullptr;

  [[nodiscard]] bool is_in_folder() const { return folder->manifest().is_folder; }
  [[nodiscard]] const Capture& capture() const { return folder->capture_of(*trace); }
  /// What the trace's name does not say is null in a folder, and absent for a trace on its own.
  [[nodiscard]] Cell from_name(std::optional<std::uint64_t> value) const {
    return value || is_in_folder() ? number(value) : Cell();
  }
  [[nodiscard]] std::string_view path_below_folder() const {
    const std::string& root = folder->name();
    return std::string_view(trace->name).substr(!is_in_folder() ? 0 : root.size() + (root.ends_with('/') ? 0 : 1));
  }
};

template <std::derived_from<Origin> Row>
void add_origin_columns(Table<Row>& table, bool shows_file, bool shows_engine) {
  using enum Column::Fit;
  table.add({"file", "", keep, "file"}, [](const Row& row) { return std::string_view(row.trace->name); });
  if (shows_file) table.add({"", "FILE", shorten}, &Row::path_below_folder);
  table.add_if(&Row::is_in_folder, {"process", "", keep, "process: its folder and prefix"},
               [](const Row& row) { return row.folder->manifest().processes[row.capture().process].name(); });
  table.add({"agent", "", keep, "agent"}, [](const Row& row) { return row.from_name(row.capture().agent); });
  table.add({"dispatch_id", shows_engine ? "ID" : "", drop, "rocprofv3's dispatch id"},
            [](const Row& row) { return row.from_name(row.capture().dispatch_id); });
  table.add({"shader_engine", shows_engine ? "SE" : "", keep, "shader engine"},
            [](const Row& row) { return row.from_name(row.trace->shader_engine); });
}

}  // namespace wavescan::host
