#include "host/text/csv_reader.hpp"

#include <algorithm>
#include <bit>

#include "core/base/arithmetic.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string letters_and_digits(std::string_view name) {
  std::string kept;
  for (const char letter : name) {
    if (letter >= 'A' && letter <= 'Z') kept += static_cast<char>(letter - 'A' + 'a');
    if ((letter >= 'a' && letter <= 'z') || is_digit(letter)) kept += letter;
  }
  return kept;
}

void append_utf8(std::uint32_t code, std::string& out) {
  const unsigned tails = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(leads[tails] | code >> (6 * tails));
  for (unsigned tail = tails; tail > 0; --tail) out += static_cast<char>(0x80U | (code >> (6 * (tail - 1)) & 0x3FU));
}

/// Consumes the whole characters of `text`.
void convert_utf16(std::string_view& text, bool big_endian, std::string& out) {
  const auto unit = [&](std::size_t index) {
    const auto byte = [&](bool second) {
      return std::uint32_t{static_cast<unsigned char>(text[2 * index + (second ? 1 : 0)])};
    };
    return byte(!big_endian) << 8U | byte(big_endian);
  };
  while (text.size() >= 2) {
    const bool opens_pair = unit(0) >> 10U == 0x36;
    if (opens_pair && text.size() < 4) return;
    const bool is_pair = opens_pair && unit(1) >> 10U == 0x37;
    if (is_pair) {
      append_utf8(0x10000 + ((unit(0) & 0x3FFU) << 10U | (unit(1) & 0x3FFU)), out);
    } else {
      append_utf8(unit(0) >> 11U == 0x1B ? 0xFFFD : unit(0), out);
    }
    text.remove_prefix(is_pair ? 4 : 2);
  }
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

/// As `find`, but without a call where the letter is among the first 24, as the end of a number is.
std::size_t find_nearby(std::string_view text, char letter) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const Bytes bytes = gsl::as_bytes(gsl::span(text.data(), text.size()));
  std::size_t at = 0;
  for (; at < 24 && at + 8 <= bytes.size(); at += 8) {
    const std::uint64_t word = load<std::uint64_t>(bytes, at) ^ (ones * static_cast<unsigned char>(letter));
    const std::uint64_t zeros = wrapping_subtract(word, ones) & ~word & (ones * 0x80);
    if (zeros != 0) return at + static_cast<std::size_t>(std::countr_zero(zeros)) / 8;
  }
  return text.find(letter, at);
}

std::unexpected<CsvError> too_long(std::uint64_t line) {
  return std::unexpected(
      CsvError{line, "a row is longer than 1 MiB; a quote may be left open, or this is no CSV file"});
}

}  // namespace

void check(const CsvResult<>& result, std::string_view name) {
  if (result) return;
  throw Failure(Failure::Kind::input, printable(name) + ": line " + std::to_string(result.error().line) + ": " +
                                          printable(result.error().cause));
}

[[gnu::always_inline]] inline void CsvReader::Splitter::add_cell(std::string_view text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  cells_.emplace_back(text.data(), text.size());
}

[[gnu::flatten]] std::optional<char> CsvReader::Splitter::take_simple_row(std::string_view& text) {
  constexpr std::size_t longest_line = 2048;
  std::size_t end = first_of(text, longest_line).find('\n');
  if (end == text.npos) return std::nullopt;
  end = std::min(end, first_of(text, end).find('\r'));
  for (std::string_view rest = first_of(text, end);; rest.remove_prefix(1)) {
    const bool is_quoted = !rest.empty() && rest.front() == '"';
    if (is_quoted) rest.remove_prefix(1);
    const std::size_t length = is_quoted ? rest.find('"') : find_nearby(rest, separator_);
    if (is_quoted ? length == rest.npos : !rest.empty() && rest.front() == ' ') break;
    add_cell(first_of(rest, length));
    rest = after(rest, is_quoted ? length + 1 : length);
    if (rest.empty()) {
      const char line_end = text[end];
      text.remove_prefix(end + 1);
      return line_end;
    }
    if (rest.front() != separator_) break;
  }
  cells_.clear();
  return std::nullopt;
}

std::optional<char> CsvReader::Splitter::take(std::string_view& text) {
  if (state_ == State::cell_start && ends_.empty()) {
    if (const std::optional<char> line_end = take_simple_row(text)) return line_end;
  }
  while (!text.empty()) {
    if (state_ == State::quoted) {
      const std::size_t length = std::min(text.find('"'), text.size());
      text_ += first_of(text, length);
      if (length < text.size()) state_ = State::after_quote;
      text = after(text, length + 1);
    } else if (state_ != State::plain && text.front() == '"') {
      if (state_ == State::after_quote) text_ += '"';
      state_ = State::quoted;
      text.remove_prefix(1);
    } else if (state_ == State::cell_start && text.front() == ' ') {
      text.remove_prefix(1);
    } else {
      std::size_t length = 0;
      while (length < text.size() && text[length] != separator_ && text[length] != '\n' && text[length] != '\r')
        ++length;
      text_ += first_of(text, length);
      state_ = State::plain;
      text.remove_prefix(length);
      if (text.empty()) break;
      const char end = text.front();
      text.remove_prefix(1);
      if (end != separator_) {
        end_row();
        return end;
      }
      end_cell();
    }
  }
  return std::nullopt;
}

void CsvReader::Splitter::end_cell() {
  ends_.push_back(text_.size());
  state_ = State::cell_start;
}

void CsvReader::Splitter::end_row() {
  end_cell();
  std::size_t start = 0;
  for (const std::size_t end : ends_) add_cell(after(first_of(text_, end), std::exchange(start, end)));
}

void CsvReader::Splitter::clear() {
  cells_.clear();
  text_.clear();
  ends_.clear();
}

std::uint64_t CsvReader::Splitter::inner_line_ends() const {
  std::uint64_t count = 0;
  for (std::size_t at = text_.find('\n'); at != text_.npos; at = text_.find('\n', at + 1)) ++count;
  return count;
}

CsvResult<std::uint64_t> CsvReader::Row::any_number(std::size_t column, std::uint64_t most) const {
  std::string_view digits = text(column);
  std::optional<std::uint64_t> value = parse_unsigned(digits, 10);
  if (!value) {
    // Two ways to make a spreadsheet keep a long number as text.
    if (digits.ends_with('"') && take_prefix(digits, "=\"")) digits = first_of(digits, digits.rfind('"'));
    static_cast<void>(take_prefix(digits, "'") || take_prefix(digits, "+"));
    const bool is_hex = take_prefix(digits, "0x") || take_prefix(digits, "0X");
    value = is_hex ? parse_unsigned(digits, 16) : parse_formatted(digits, reader_->row_.separator());
  }
  if (value && *value <= most) return *value;
  return fail(std::string(reader_->columns_[column].name) + " is \"" + std::string(first_of(text(column), 40)) +
              "\", but must be a whole number in plain digits, at most " + std::to_string(most));
}

std::unexpected<CsvError> CsvReader::Row::fail(std::string cause) const {
  return std::unexpected(CsvError{reader_->line_, std::move(cause)});
}

std::string_view CsvReader::decode(std::string_view chunk, bool last) {
  if (encoding_ == Encoding::utf8) return chunk;
  undecoded_ += chunk;
  std::string_view rest = undecoded_;
  if (encoding_ == Encoding::undecided) {
    if (rest.size() < 3 && !last) return {};
    if (take_prefix(rest, "\xFF\xFE") || (rest.size() >= 2 && rest[0] != '\0' && rest[1] == '\0')) {
      encoding_ = Encoding::utf16_little;
    } else if (take_prefix(rest, "\xFE\xFF") || rest.starts_with('\0')) {
      encoding_ = Encoding::utf16_big;
    } else {
      encoding_ = Encoding::utf8;
      rest = without_byte_order_mark(rest);
      return rest;
    }
  }
  decoded_.clear();
  convert_utf16(rest, encoding_ == Encoding::utf16_big, decoded_);
  undecoded_.erase(0, undecoded_.size() - rest.size());
  return decoded_;
}

void CsvReader::skip_line_feed(std::string_view& text) {
  if (!text.empty() && std::exchange(after_carriage_return_, false)) static_cast<void>(take_prefix(text, "\n"));
}

void CsvReader::try_header(char separator) {
  Splitter header(separator);
  std::string_view rest = header_line_;
  header.take(rest);
  header.end_row();
  std::vector<std::size_t> places(columns_.size(), absent);
  std::string problem;
  std::size_t matched = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::string name(columns_[column].name);
    const std::string wanted = letters_and_digits(name);
    for (std::size_t cell = 0; cell < header.cells(); ++cell) {
      if (letters_and_digits(header.cell(cell)) != wanted) continue;
      if (std::exchange(places[column], cell) != absent) problem = "the header has the column " + name + " twice";
    }
    if (places[column] != absent) ++matched;
    if (places[column] == absent && columns_[column].required && problem.empty())
      problem = "no header with the column " + name;
  }
  if (!problem.empty()) {
    if (matched > closest_match_ || header_problem_.empty()) header_problem_ = problem;
    closest_match_ = std::max(closest_match_, matched);
    return;
  }
  places_ = std::move(places);
  header_cells_ = header.cells();
  while (!columns_[first_required_].required) ++first_required_;
  repeated_header_ = header.cell(places_[first_required_]);
  row_ = Splitter(separator);
}

CsvResult<> CsvReader::seek_header(std::string_view& text, bool last) {
  while (places_.empty()) {
    skip_line_feed(text);
    const std::size_t end = text.find_first_of("\r\n");
    if (header_line_.size() + std::min(end, text.size()) > longest_row) return too_long(line_);
    header_line_ += first_of(text, end);
    if (end == text.npos && !last) {
      text = {};
      return {};
    }
    after_carriage_return_ = end != text.npos && text[end] == '\r';
    text = after(text, end == text.npos ? end : end + 1);
    for (const char separator : {',', ';', '\t', '|'}) {
      if (places_.empty()) try_header(separator);
    }
    if (places_.empty() && (end == text.npos || line_ == last_header_line))
      return std::unexpected(CsvError{1, header_problem_});
    header_line_.clear();
    ++line_;
  }
  return {};
}

CsvResult<> CsvReader::end_row(bool has_line_end, RowSink sink) {
  const Row row(*this);
  std::size_t filled = row_.cells();
  while (filled > 0 && row_.cell(filled - 1).empty()) --filled;
  const bool is_comment = row_.cells() < header_cells_ && row_.cell(0).starts_with('#');
  const bool is_end_mark = filled == 1 && row_.cell(0) == "\x1A";
  if (filled != 0 && !is_comment && !is_end_mark && row.text(first_required_) != repeated_header_) {
    if (filled > header_cells_)
      return row.fail("the row has more cells than the header; a cell with the separator in it needs quotes");
    // Some programs leave out the empty cells at the end of a row, but they do end the line.
    if (row_.cells() < header_cells_ && !has_line_end) return row.fail("the file ends inside a row");
    TRY(sink(row));
  }
  line_ += 1 + row_.inner_line_ends();
  row_.clear();
  return {};
}

CsvResult<> CsvReader::feed(Bytes chunk, bool last, RowSink sink) {
  // In pieces, so that what is held stays small however much the caller gives at once.
  constexpr std::size_t piece_size = 1U << 16U;
  std::string_view rest = as_text(chunk);
  do {
    const bool last_piece = last && rest.size() <= piece_size;
    std::string_view text = decode(first_of(rest, piece_size), last_piece);
    rest = after(rest, piece_size);
    TRY(seek_header(text, last_piece));
    for (skip_line_feed(text); !text.empty(); skip_line_feed(text)) {
      const std::optional<char> line_end = row_.take(text);
      if (row_.size() > longest_row) return too_long(line_);
      if (!line_end) break;
      after_carriage_return_ = line_end == '\r';
      TRY(end_row(true, sink));
    }
  } while (!rest.empty());
  if (!last) return {};
  if (row_.in_quotes()) return Row(*this).fail("the file ends inside a quoted cell");
  row_.end_row();
  return end_row(false, sink);
}

}  // namespace wavescan::host
