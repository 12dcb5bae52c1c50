// One row of a table, as C gets it.
#pragma once

#include <deque>

#include "ffi/c/host/edge.hpp"
#include "host/analysis/table.hpp"

namespace wavescan::ffi {

class Cells {
 public:
  template <class Row>
  Cells(const host::Table<Row>& table, const Row& row) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      if (!table.columns[index].key.empty()) add(table.columns[index].key, table.values[index](row));
    }
  }

  [[nodiscard]] const wavescan_cell* data() const { return cells_.data(); }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }

  // For the fields of a record. What is not known is WAVESCAN_NONE, NaN and NULL.
  [[nodiscard]] std::uint64_t number(std::string_view key) const;
  [[nodiscard]] double real(std::string_view key) const;
  [[nodiscard]] const char* text(std::string_view key) const { return at(key).text; }

 private:
  void add(std::string_view key, const host::Cell& cell);
  [[nodiscard]] const wavescan_cell& at(std::string_view key) const;

  std::vector<wavescan_cell> cells_;
  std::deque<std::string> texts_;
};

}  // namespace wavescan::ffi
