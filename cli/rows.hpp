// Rows as an aligned table for people, or as one JSON object to a line.
#pragma once

#include <initializer_list>

#include "core/base/function_ref.hpp"
#include "host/analysis/table.hpp"
#include "host/sys/failure.hpp"
#include "host/sys/output.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::cli {

using host::Cell;
using host::Column;
using host::Output;

/// The width that tables should fit: $COLUMNS, or the terminal's; 0 if there is neither.
[[nodiscard]] std::size_t screen_width();

/// Streams: only the first rows of a table are held back, to measure the columns by. A column that has no value in any
/// of those is left out, unless more rows follow.
class RowWriter {
 public:
  RowWriter(Output& output, bool json, std::vector<Column> columns);

  /// One cell per column.
  void add(std::initializer_list<Cell> cells) { add(gsl::span(cells.begin(), cells.size())); }
  void add(gsl::span<const Cell> cells);
  /// `table` has the writer's columns.
  template <class Item>
  void add(const host::Table<Item>& table, const Item& item) {
    cells_.resize(columns_.size());
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (!(json_ ? columns_[index].key : columns_[index].heading).empty()) cells_[index] = table.values[index](item);
    }
    add(cells_);
  }
  /// Writes out all rows so far. A table without rows has no heading either.
  void flush();

  /// Runs the work that adds rows, and flushes even if it fails: what came before a fault is still shown.
  void flush_after(FunctionRef<void()> work);

 private:
  struct Layout {
    std::size_t width = 0;
    bool has_value = false;
    bool is_text = false;
    bool shown = true;
  };
  using Row = std::vector<std::string>;

  void lay_out(bool is_whole);
  void print(const Row& row);

  Output& output_;
  bool json_;
  bool to_terminal_;
  std::vector<Column> columns_;
  std::vector<Layout> layout_;
  std::vector<Row> held_;
  bool laid_out_ = false;
  std::size_t width_limit_;
  std::string line_;
  std::vector<Cell> cells_;
  host::JsonWriter object_;
};

/// A cell as the terminal shows it.
[[nodiscard]] std::string text_of(const Cell& cell, const Column& column);

/// The first `count` of the items.
template <class Item>
void print_rows(const host::Table<Item>& table, const std::vector<Item>& items, std::size_t count, bool json) {
  Output output;
  RowWriter writer(output, json, table.columns);
  for (const Item& item : gsl::span(items).first(count)) writer.add(table, item);
  writer.flush();
}

}  // namespace wavescan::cli
