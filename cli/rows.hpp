// Results as an aligned table for people, or as one JSON object to a line.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

#include "host/sys/failure.hpp"
#include "host/sys/output.hpp"

namespace wavescan::host {

/// Shown in hexadecimal; in JSON as a string, since many readers keep only 53 bits of a number.
struct Address {
  std::uint64_t value = 0;
};

/// JSON that is complete and valid already. Tables show it as it is.
struct RawJson {
  std::string_view text;
};

/// The row has no such key. A `nullptr`, in contrast, is JSON's null.
struct Absent {};

using Cell =
    std::variant<Absent, std::nullptr_t, bool, std::uint64_t, std::int64_t, double, Address, std::string_view, RawJson>;

template <std::unsigned_integral T>
[[nodiscard]] Cell number(T value) {
  return std::uint64_t{value};
}

struct Column {
  enum class Fit : std::uint8_t {
    keep,
    drop,     ///< Left out of a table that is too wide, from the right.
    shorten,  ///< Its text is shortened, first to a readable length and, after dropping, to what is left.
  };
  std::string_view key;      ///< Empty if it is only in the table.
  std::string_view heading;  ///< Empty if it is only in JSON.
  Fit fit = Fit::keep;
};

/// Streams: only the first rows of a table are held back, to measure the columns by. A column that has no value in any
/// of those is left out, unless more rows follow.
class RowWriter {
 public:
  RowWriter(Output& output, bool json, std::vector<Column> columns);

  /// One cell per column.
  void add(std::initializer_list<Cell> cells) { add(gsl::span(cells.begin(), cells.size())); }
  void add(gsl::span<const Cell> cells);
  /// Writes out all rows so far. A table without rows has no heading either.
  void flush();

  /// Runs the work that adds rows, and flushes even if it fails: what came before a fault is still shown.
  template <class Work>
  auto flush_after(const Work& work) {
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        flush();
      } else {
        auto result = work();
        flush();
        return result;
      }
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::input) flush();
      throw;
    }
  }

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
};

/// One thing's properties: a line for each, or one JSON object.
void write_properties(Output& output, bool json, const std::vector<std::pair<Column, Cell>>& properties);

}  // namespace wavescan::host
