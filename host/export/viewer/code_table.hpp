// code.json: the listing, with totals for each instruction.
#pragma once

#include <set>

#include "core/profile/totals.hpp"
#include "core/state/records.hpp"
#include "host/export/source_names.hpp"
#include "host/export/viewer/json_file.hpp"
#include "host/export/viewer/marker_rows.hpp"
#include "host/export/viewer/waits.hpp"

namespace wavescan::host::viewer {

/// Rows keep the order in which they were added, since the waves that are written already name them by number. The
/// source files and demangled names must outlive the table.
class CodeTable {
 public:
  /// Heads a function. Without a `symbol` it shows the address.
  Line add_label(Pc pc, std::string_view symbol, std::string_view demangled = {});
  Line add_instruction(Pc pc, std::string_view text, SourceLine source, const InstructionTraits& traits);
  /// A label for the instructions that have no PC. It is added when it is first asked for.
  Line unknown();

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] const InstructionTraits& traits(Line line) const { return rows_[line].traits; }
  [[nodiscard]] std::set<std::string_view> source_files() const;

  /// Of the instructions that ran, from the profile.
  std::map<Pc, Totals> totals;
  MarkerRows markers;

  /// `remark` is added to the first row, which is a label.
  void write(Destination& folder, std::string_view remark);

  /// Older viewers put a slash before every path of snapshots.json, and would not match a relative one.
  SourceNames source_names{"/"};

 private:
  struct Row {
    InstructionTraits traits;
    bool is_label = false;
    Pc pc;
    std::string text;
    SourceLine source;  ///< A label has its demangled name for a file.
  };

  Line add(const Row& row);

  std::vector<Row> rows_;
  std::optional<Line> unknown_;
};

}  // namespace wavescan::host::viewer
