#include "host/text/csv_reader.hpp"

#define CSV_IO_NO_THREAD
#include <fmt/format.h>
#include <libfccp/csv.h>

#include <algorithm>

#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using Cells = std::vector<std::string_view>;

std::string letters_and_digits(std::string_view name) {
  std::string kept;
  for (const char letter : name) {
    if (letter >= 'A' && letter <= 'Z') kept += static_cast<char>(letter - 'A' + 'a');
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) kept += letter;
  }
  return kept;
}

/// A whole number with its digits in threes, or with a fraction of zeros, or both.
std::optional<std::uint64_t> parse_formatted(std::string_view text, char separator) {
  // Where commas part the cells, a comma in a number is no decimal sign. Elsewhere "1,000" and "1.000" may be 1.
  const std::size_t mark = text.find_last_of(separator == ',' ? "." : ".,");
  if (mark != text.npos && text.find_first_not_of('0', mark + 1) == text.npos && text.find(text[mark]) == mark) {
    if (text.size() - mark == 4 && mark <= 3 && text[0] != '0') return std::nullopt;
    text = first_of(text, mark);
  }
  std::string digits(first_of(text, text.find_first_not_of("0123456789")));
  text.remove_prefix(digits.size());
  if (!text.empty() && (digits.empty() || digits.size() > 3 || digits[0] == '0')) return std::nullopt;
  for (const std::string_view group : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (!text.starts_with(group)) continue;
    while (text.size() >= group.size() + 3 && take_prefix(text, group)) {
      digits += first_of(text, 3);
      text.remove_prefix(3);
    }
    break;
  }
  return text.empty() ? parse_unsigned(digits, 10) : std::nullopt;
}

/// `row` has an even number of quotes and no zero byte. False if stray quotes have joined lines into one cell.
template <char separator>
bool split_in_place(std::string& row, Cells& cells) {
  using Quotes = io::double_quote_escape<separator, '"'>;
  for (char* next = row.data(); next != nullptr;) {
    char* start = next;
    char* end = start + (Quotes::find_next_column_end(start) - start);
    next = *end == '\0' ? nullptr : end + 1;
    io::trim_chars<' ', '\t'>::trim(start, end);
    const std::ptrdiff_t escaped_size = end - start;
    Quotes::unescape(start, end);
    const std::string_view cell(start, end);
    if (cell.contains('\n') && escaped_size != 2 + std::ssize(cell) + std::ranges::count(cell, '"')) return false;
    cells.push_back(trimmed(cell));
  }
  return true;
}

/// The library looks at every byte twice, which is too slow for millions of samples. So this takes the lines that
/// need no unescaping, as all of rocprofv3's do, and returns false for the others.
[[gnu::flatten]] bool split_plain(std::string_view line, char separator, Cells& cells) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  for (;; line.remove_prefix(1)) {
    const bool is_quoted = !line.empty() && line.front() == '"';
    if (is_quoted) line.remove_prefix(1);
    const std::size_t length = line.find(is_quoted ? '"' : separator);
    if (is_quoted && length == line.npos) return false;
    const std::string_view cell = first_of(line, length);
    if (!cell.empty() && (is_blank(cell.front()) || is_blank(cell.back()))) return false;
    cells.emplace_back(cell.data(), cell.size());
    line = after(line, is_quoted ? length + 1 : length);
    if (line.empty() || line.front() != separator) return line.empty();
  }
}

constexpr std::string_view too_long = "a row is longer than 1 MiB; a quote may be left open, or this is no CSV file";
constexpr std::string_view not_utf8 = "the file is UTF-16 or binary; save it as CSV in UTF-8";

}  // namespace

void check(const CsvResult<>& result, std::string_view name) {
  if (result) return;
  const auto& [line, cause] = result.error();
  throw Failure(Failure::Kind::input, fmt::format("{}: line {}: {}", name, line, cause));
}

CsvResult<std::uint64_t> CsvReader::Row::any_number(std::size_t column, std::uint64_t most) const {
  std::string_view digits = text(column);
  // Two ways to make a spreadsheet keep a long number as text.
  if (digits.ends_with('"') && take_prefix(digits, "=\"")) digits = first_of(digits, digits.rfind('"'));
  static_cast<void>(take_prefix(digits, "'") || take_prefix(digits, "+"));
  std::optional<std::uint64_t> value = parse_number(digits);
  if (!value) value = parse_formatted(digits, reader_->separator_);
  if (value && *value <= most) return *value;
  return fail(fmt::format(R"({} is "{}", but must be a whole number in plain digits, at most {})",
                          reader_->columns_[column].name, first_of(text(column), 40), most));
}

std::unexpected<CsvError> CsvReader::Row::fail(std::string_view cause) const {
  return std::unexpected(CsvError{reader_->line_, std::string(cause)});
}

CsvResult<bool> CsvReader::split(std::string_view line) {
  cells_.clear();
  if (!in_quotes_ && split_plain(line, separator_, cells_)) return true;
  cells_.clear();
  if (line.contains('\0')) return Row(*this).fail(not_utf8);
  in_quotes_ ? row_.append("\n").append(line) : row_.assign(line);
  if (row_.size() >= longest_row) return Row(*this).fail(too_long);
  in_quotes_ = in_quotes_ != (std::ranges::count(line, '"') % 2 != 0);
  if (in_quotes_) return false;
  const auto split_row = separator_ == ','    ? split_in_place<','>
                         : separator_ == ';'  ? split_in_place<';'>
                         : separator_ == '\t' ? split_in_place<'\t'>
                                              : split_in_place<'|'>;
  if (!split_row(row_, cells_)) return Row(*this).fail("a quote is left open; a quote inside a cell must be doubled");
  return true;
}

CsvResult<> CsvReader::seek_header(std::string_view line) {
  if (line.contains('\0')) return Row(*this).fail(not_utf8);
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    TRY(split(without_byte_order_mark(line)));
    in_quotes_ = false;  // A title may have a lone quote.
    std::vector<std::string> names(cells_.size());
    std::ranges::transform(cells_, names.begin(), letters_and_digits);
    std::string problem;
    std::size_t matched = 0;
    for (const auto& [name, required] : columns_) {
      const std::string wanted = letters_and_digits(name);
      const auto found = std::ranges::find(names, wanted);
      places_.push_back(found == names.end() ? absent : static_cast<std::size_t>(found - names.begin()));
      if (found != names.end()) ++matched;
      if (std::count(found, names.end(), wanted) > 1) problem = fmt::format("the header has the column {} twice", name);
      if (found == names.end() && required && problem.empty())
        problem = fmt::format("no header with the column {}", name);
    }
    if (problem.empty()) return header_.assign(cells_.begin(), cells_.end()), CsvResult<>{};
    places_.clear();
    if (matched > closest_match_ || header_problem_.empty()) header_problem_ = problem;
    closest_match_ = std::max(closest_match_, matched);
  }
  return {};
}

CsvResult<> CsvReader::take_line(std::string_view line, bool has_line_end, RowSink sink) {
  const Row row(*this);
  ++lines_;
  if (places_.empty()) {
    TRY(seek_header(line));
    if (places_.empty() && (!has_line_end || lines_ == last_header_line))
      return std::unexpected(CsvError{1, header_problem_});
  } else {
    if (!TRY(split(line))) return has_line_end ? CsvResult<>{} : row.fail("the file ends inside a quoted cell");
    std::size_t filled = cells_.size();
    while (filled > 0 && cells_[filled - 1].empty()) --filled;
    const bool is_short = cells_.size() < header_.size();
    const bool is_remark = is_short && (cells_[0].starts_with('#') || cells_[0] == "\x1A");
    if (filled != 0 && !is_remark && !std::ranges::equal(cells_, header_)) {
      if (filled > header_.size())
        return row.fail("the row has more cells than the header; a cell with the separator in it needs quotes");
      // Some programs leave out the empty cells at the end of a row, but they do end the line.
      if (is_short && !has_line_end) return row.fail("the file ends inside a row");
      TRY(sink(row));
    }
  }
  line_ = lines_ + 1;
  return {};
}

CsvResult<> CsvReader::feed(Bytes chunk, bool last, RowSink sink) {
  const std::string_view text = as_text(chunk);
  std::size_t line_feed = text.find('\n');
  std::size_t carriage_return = text.find('\r');
  for (std::size_t start = 0; start < text.size();) {
    if (line_feed < start) line_feed = text.find('\n', start);
    if (carriage_return < start) carriage_return = text.find('\r', start);
    const std::size_t end = std::min({line_feed, carriage_return, text.size()});
    std::string_view line = after(first_of(text, end), std::exchange(start, end + 1));
    const bool follows_return = std::exchange(after_carriage_return_, end == carriage_return);
    if (follows_return && line.empty() && end == line_feed) continue;
    if (partial_line_.size() + line.size() >= longest_row) return Row(*this).fail(too_long);
    if (end == text.size() || !partial_line_.empty()) line = partial_line_.append(line);
    if (end == text.size()) break;
    TRY(take_line(line, true, sink));
    partial_line_.clear();
  }
  return last ? take_line(partial_line_, false, sink) : CsvResult<>{};
}

}  // namespace wavescan::host
