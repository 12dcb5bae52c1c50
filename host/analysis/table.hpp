// An analysis declares each column once. The terminal, JSON, C and Python all follow that list.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wavescan::host {

/// Shown in hexadecimal; in JSON as a string, since many readers keep only 53 bits of a number.
struct Address {
  std::uint64_t value = 0;
};

/// JSON that is complete and valid already. Tables show it as it is.
struct RawJson {
  std::string text;
};

/// The row has no such key. A `nullptr`, in contrast, is JSON's null: the value is not known.
struct Absent {};

using Cell = std::variant<Absent, std::nullptr_t, bool, std::uint64_t, std::int64_t, double, Address, std::string_view,
                          std::string, RawJson>;

template <std::unsigned_integral T>
[[nodiscard]] Cell number(T value) {
  return std::uint64_t{value};
}
template <std::unsigned_integral T>
[[nodiscard]] Cell number(std::optional<T> value) {
  return value ? number(*value) : nullptr;
}
template <class Text>
[[nodiscard]] Cell text_or_null(Text text) {
  return text.empty() ? nullptr : Cell(std::move(text));
}
/// `scale` times the part's share of the whole.
[[nodiscard]] inline Cell share(std::uint64_t part, std::uint64_t whole, double scale = 100) {
  return whole != 0 ? Cell(scale * static_cast<double>(part) / static_cast<double>(whole)) : nullptr;
}

struct Column {
  enum class Fit : std::uint8_t {
    keep,
    drop,     ///< Left out of a table that is too wide, from the right.
    shorten,  ///< Its text is shortened, first to a readable length and, after dropping, to what is left.
  };
  std::string_view key;      ///< Empty if it is only on the terminal. Static, and followed by a zero byte.
  std::string_view heading;  ///< Empty if it is not on the terminal.
  Fit fit = Fit::keep;
  std::string_view help;
  std::string (*brief)(std::string_view) = nullptr;  ///< What the terminal shows of a text, if not all of it.
};

template <class Row>
struct Table {
  using Value = std::function<Cell(const Row&)>;

  void add(Column column, Value value) {
    columns.push_back(column);
    values.push_back(std::move(value));
  }

  /// For a column that only the rows which pass `applies` have.
  template <class Applies, class Get>
  void add_if(Applies applies, Column column, Get get) {
    add(column, [=](const Row& row) { return std::invoke(applies, row) ? Cell(get(row)) : Cell(); });
  }

  /// Hides a column on the terminal, unless it `is_telling`. JSON keeps it.
  void hide_unless(bool is_telling, std::string_view key) {
    for (Column& column : columns) {
      if (!is_telling && column.key == key) column.heading = {};
    }
  }

  std::vector<Column> columns;
  std::vector<Value> values;
};

}  // namespace wavescan::host
