// Tables of any length, as programs write them and as spreadsheets save them again.
#pragma once

#include <array>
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
/// text is UTF-8 or UTF-16, with any kind of line end.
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
      return reader_->row_.cell(reader_->places_[column]);
    }
    /// Takes "1280", "0x500", "1,280" and "1280.0". Refuses what a spreadsheet has rounded ("1.8E+19") or has made
    /// ambiguous ("1.000").
    [[nodiscard]] CsvResult<std::uint64_t> number(std::size_t column, std::uint64_t most = ~std::uint64_t{0}) const {
      const std::optional<std::uint64_t> plain = parse_unsigned(text(column), 10);
      if (plain && *plain <= most) return *plain;
      return any_number(column, most);
    }
    /// An error about this row.
    [[nodiscard]] std::unexpected<CsvError> fail(std::string cause) const;

   private:
    [[nodiscard]] CsvResult<std::uint64_t> any_number(std::size_t column, std::uint64_t most) const;

    const CsvReader* reader_;
  };

  using RowSink = FunctionRef<CsvResult<>(const Row&)>;

  /// The names outlive the reader, and at least one column is required.
  explicit CsvReader(std::vector<CsvColumn> columns) : columns_(std::move(columns)) {}

  /// After an error, or the `last` chunk, the reader is spent.
  [[nodiscard]] CsvResult<> feed(Bytes chunk, bool last, RowSink sink);

  /// Known from the first row on.
  [[nodiscard]] bool has(std::size_t column) const { return column < places_.size() && places_[column] != absent; }

 private:
  static constexpr std::size_t absent = ~std::size_t{0};
  enum class Encoding : std::uint8_t { undecided, utf8, utf16_little, utf16_big };

  /// Cuts text into cells, and keeps its place between calls.
  class Splitter {
   public:
    explicit Splitter(char separator) : separator_(separator) {}
    /// Consumes `text` up to and including the first line end outside quotes, and returns that, if there is one.
    std::optional<char> take(std::string_view& text);
    /// Ends a row that has no line end.
    void end_row();
    void clear();

    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] bool in_quotes() const { return state_ == State::quoted; }
    /// Of a row that has ended. They may point into the text that was taken last.
    [[nodiscard]] std::size_t cells() const { return cells_.size(); }
    [[nodiscard]] std::size_t size() const { return text_.size() + ends_.size(); }
    [[nodiscard]] std::string_view cell(std::size_t index) const {
      return index < cells_.size() ? cells_[index] : std::string_view{};
    }
    [[nodiscard]] std::uint64_t inner_line_ends() const;

   private:
    enum class State : std::uint8_t { cell_start, plain, quoted, after_quote };

    /// The quick way, without a copy: for a whole row on one short line, with quotes only around cells.
    std::optional<char> take_simple_row(std::string_view& text);
    void end_cell();
    void add_cell(std::string_view text);

    char separator_;
    State state_ = State::cell_start;
    std::string text_;
    std::vector<std::size_t> ends_;
    std::vector<std::string_view> cells_;
  };

  [[nodiscard]] std::string_view decode(std::string_view chunk, bool last);
  [[nodiscard]] CsvResult<> seek_header(std::string_view& text, bool last);
  void try_header(char separator);
  [[nodiscard]] CsvResult<> end_row(bool has_line_end, RowSink sink);
  void skip_line_feed(std::string_view& text);

  std::vector<CsvColumn> columns_;
  std::vector<std::size_t> places_;  ///< The cell of each column; empty until the header is found.
  std::size_t header_cells_ = 0;
  std::size_t first_required_ = 0;
  std::string repeated_header_;  ///< The header's cell in that column.
  std::string header_problem_;   ///< Of the line that came closest to being the header.
  std::size_t closest_match_ = 0;

  Encoding encoding_ = Encoding::undecided;
  std::string undecoded_;
  std::string decoded_;
  std::string header_line_;
  Splitter row_{','};
  std::uint64_t line_ = 1;
  bool after_carriage_return_ = false;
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
