// Tables of any length, as programs write them and as spreadsheets save them again.
#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"
#include "core/base/text.hpp"

namespace wavescan::host {

struct CsvError {
  std::uint64_t line = 0;  ///< From 1.
  std::string cause;       ///< May quote the input.
};

template <class T = void>
using CsvResult = std::expected<T, CsvError>;

/// Throws an error as a Failure about the file `name`.
void check(const CsvResult<>& result, std::string_view name);

struct CsvColumn {
  /// Matched by its letters and digits alone, in any case: "Num_Xcc" is also "num xcc".
  std::string_view name;
  bool required = true;
};

/// Takes a file in chunks of any size, and hands over its rows; it keeps only the current one.
///
/// The header is the first line that has the required columns, in any order and between commas, semicolons, tabs or
/// bars. Lines above it are passed over, as are empty rows, lines that start with '#', and the header's repeats. The
/// text is UTF-8, with any kind of line end.
class CsvReader {
 public:
  static constexpr std::size_t longest_row = std::size_t{1} << 20U;
  static constexpr std::uint64_t last_header_line = 1000;

  /// Valid during the call that receives it. Columns are numbered as they were given to the reader.
  class Row {
   public:
    explicit Row(const CsvReader& reader) : reader_(&reader) {}

    /// Without quotes or surrounding spaces. Empty if the file or this row lacks the column.
    [[nodiscard]] std::string_view text(std::size_t column) const {
      const std::size_t place = reader_->places_[column];
      return place < reader_->cells_.size() ? reader_->cells_[place] : std::string_view{};
    }
    /// Takes "1280", "0x500", "1,280" and "1280.0". Refuses what a spreadsheet has rounded ("1.8E+19") or has made
    /// ambiguous ("1.000").
    [[nodiscard]] CsvResult<std::uint64_t> number(std::size_t column, std::uint64_t most = ~std::uint64_t{0}) const {
      const std::optional<std::uint64_t> plain = parse_unsigned(text(column), 10);
      if (plain && *plain <= most) return *plain;
      return any_number(column, most);
    }
    /// An error about this row.
    [[nodiscard]] std::unexpected<CsvError> fail(std::string_view cause) const;

   private:
    [[nodiscard]] CsvResult<std::uint64_t> any_number(std::size_t column, std::uint64_t most) const;

    const CsvReader* reader_;
  };

  using RowSink = FunctionRef<CsvResult<>(const Row&)>;

  /// The names outlive the reader.
  explicit CsvReader(std::vector<CsvColumn> columns) : columns_(std::move(columns)) {}

  /// After an error, or the `last` chunk, the reader is spent.
  [[nodiscard]] CsvResult<> feed(Bytes chunk, bool last, RowSink sink);

  /// Known from the first row on.
  [[nodiscard]] bool has(std::size_t column) const { return column < places_.size() && places_[column] != absent; }

 private:
  static constexpr std::size_t absent = ~std::size_t{0};

  [[nodiscard]] CsvResult<> take_line(std::string_view line, bool has_line_end, RowSink sink);
  [[nodiscard]] CsvResult<> seek_header(std::string_view line);
  /// Fills `cells_`, or returns false while a quoted cell is open.
  [[nodiscard]] CsvResult<bool> split(std::string_view line);

  std::vector<CsvColumn> columns_;
  std::vector<std::size_t> places_;  ///< The cell of each column; empty until the header is found.
  std::vector<std::string> header_;
  std::string header_problem_;  ///< Of the line that came closest to being the header.
  std::size_t closest_match_ = 0;
  char separator_ = ',';

  std::string partial_line_;  ///< What the last chunk held of a line.
  std::string row_;           ///< The lines of a row that the library splits, in place.
  bool in_quotes_ = false;
  bool after_carriage_return_ = false;
  std::vector<std::string_view> cells_;
  std::uint64_t lines_ = 0;
  std::uint64_t line_ = 1;  ///< Where the current row starts.
};

}  // namespace wavescan::host

// So that TRY takes a CsvResult too.
namespace wavescan::detail {
template <class T>
T take(host::CsvResult<T>&& result) {
  return *std::move(result);
}
inline void take(host::CsvResult<>&& /*result*/) {}
}  // namespace wavescan::detail
