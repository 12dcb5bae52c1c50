// A table's rows as JSON.
#pragma once

#include <gsl/span>

#include "host/analysis/table.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::host {

/// Adds the cell to an open object, unless its column has no key or the cell is absent.
void write_member(JsonWriter& json, const Column& column, const Cell& cell);

template <class Row>
void write_object(JsonWriter& json, const Table<Row>& table, const Row& row) {
  json.open('{');
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    if (!table.columns[index].key.empty()) write_member(json, table.columns[index], table.values[index](row));
  }
  json.close('}');
}

/// For a cell that holds a table of its own.
template <class Row>
[[nodiscard]] RawJson json_array(const Table<Row>& table, gsl::span<const Row> rows) {
  JsonWriter json;
  json.open('[');
  for (const Row& row : rows) write_object(json, table, row);
  return {json.close(']').take()};
}

}  // namespace wavescan::host
