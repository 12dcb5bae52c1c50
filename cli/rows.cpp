#include "cli/rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/progress.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t measured_rows = 2000;
constexpr std::size_t column_gap = 2;

template <class... Arguments>
void append_number(std::string& out, Arguments... arguments) {
  std::array<char, 400> digits;  // The longest double in fixed notation fits.
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), arguments...).ptr);
}

struct CellWriter {
  std::string& out;
  bool json;

  void operator()(Absent /*absent*/) const {}
  void operator()(std::nullptr_t) const { out += json ? "null" : "-"; }
  void operator()(bool value) const { out += value ? (json ? "true" : "yes") : (json ? "false" : "no"); }
  void operator()(std::uint64_t value) const { append_number(out, value); }
  void operator()(std::int64_t value) const { append_number(out, value); }
  void operator()(double value) const {
    if (!std::isfinite(value)) return (*this)(nullptr);
    json ? append_number(out, value) : append_number(out, value, std::chars_format::fixed, 1);
  }
  void operator()(Address address) const {
    append_number(out += json ? "\"0x" : "0x", address.value, 16);
    if (json) out += '"';
  }
  void operator()(std::string_view text) const { json ? append_json_string(out, text) : void(out += printable(text)); }
  void operator()(RawJson value) const { out += value.text; }
};

void append_member(std::string& object, std::string_view key, const Cell& cell) {
  if (key.empty() || std::holds_alternative<Absent>(cell)) return;
  object.append(object.size() > 1 ? ",\"" : "\"").append(key).append("\":");
  std::visit(CellWriter{object, true}, cell);
}

}  // namespace

RowWriter::RowWriter(Output& output, bool json, std::vector<Column> columns)
    : output_(output),
      json_(json),
      to_terminal_(output.is_terminal()),
      columns_(std::move(columns)),
      layout_(columns_.size()),
      width_limit_(output.columns()) {}

void RowWriter::add(gsl::span<const Cell> cells) {
  Expects(cells.size() == columns_.size());
  if (!output_.has_reader()) return;
  if (json_) {
    line_.assign(1, '{');
    for (std::size_t index = 0; index < cells.size(); ++index) append_member(line_, columns_[index].key, cells[index]);
    output_.write(line_ += "}\n");
  } else {
    Row row(cells.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (columns_[index].heading.empty()) continue;
      std::visit(CellWriter{row[index], false}, cells[index]);
      Layout& layout = layout_[index];
      layout.has_value |=
          !std::holds_alternative<Absent>(cells[index]) && !std::holds_alternative<std::nullptr_t>(cells[index]);
      layout.is_text |= std::holds_alternative<std::string_view>(cells[index]);
      if (!laid_out_ || columns_[index].fit != Column::Fit::shorten)
        layout.width = std::max(layout.width, columns_of(row[index]));
    }
    if (laid_out_) {
      print(row);
    } else {
      held_.push_back(std::move(row));
      if (held_.size() == measured_rows) lay_out(false);
    }
  }
  if (to_terminal_ && (json_ || laid_out_)) flush();
}

void RowWriter::flush() {
  if (!held_.empty()) lay_out(true);
  if (to_terminal_) wipe_progress();
  output_.flush();
}

void RowWriter::lay_out(bool is_whole) {
  Row headings;
  std::size_t total = 0;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    Layout& layout = layout_[index];
    headings.emplace_back(columns_[index].heading);
    layout.shown = !headings.back().empty() && (layout.has_value || !is_whole);
    layout.width = std::max(layout.width, headings.back().size());
    if (layout.shown) total += layout.width + (total == 0 ? 0 : column_gap);
  }

  const auto narrow = [&](Column::Fit fit, std::size_t least_width) {
    for (std::size_t index = columns_.size(); index > 0 && width_limit_ != 0 && total > width_limit_; --index) {
      Layout& layout = layout_[index - 1];
      if (!layout.shown || columns_[index - 1].fit != fit) continue;
      layout.shown = fit != Column::Fit::drop;
      const std::size_t spare = layout.width - std::min(layout.width, least_width);
      const std::size_t saved = layout.shown ? std::min(total - width_limit_, spare) : layout.width + column_gap;
      total -= std::min(total, saved);
      if (layout.shown) layout.width -= saved;
    }
  };
  narrow(Column::Fit::shorten, 36);
  narrow(Column::Fit::drop, 0);
  narrow(Column::Fit::shorten, 10);

  laid_out_ = true;
  if (to_terminal_) wipe_progress();
  print(headings);
  for (const Row& row : std::exchange(held_, {})) print(row);
}

void RowWriter::print(const Row& row) {
  line_.clear();
  for (std::size_t index = 0; index < row.size(); ++index) {
    const Layout& layout = layout_[index];
    if (!layout.shown) continue;
    const bool shortens = columns_[index].fit == Column::Fit::shorten && width_limit_ != 0;
    const std::string text = shortens ? shortened(row[index], layout.width) : row[index];
    const std::size_t padding = layout.width - std::min(layout.width, columns_of(text));
    line_.append(layout.is_text ? 0 : padding, ' ')
        .append(text)
        .append((layout.is_text ? padding : 0) + column_gap, ' ');
  }
  while (line_.ends_with(' ')) line_.pop_back();
  output_.write(line_ += '\n');
}

void write_properties(Output& output, bool json, const std::vector<std::pair<Column, Cell>>& properties) {
  std::size_t width = 0;
  for (const auto& [column, cell] : properties) width = std::max(width, column.heading.size());
  std::string text = json ? "{" : "";
  for (const auto& [column, cell] : properties) {
    if (json) append_member(text, column.key, cell);
    if (json || column.heading.empty() || std::holds_alternative<Absent>(cell)) continue;
    text.append(column.heading).append(width - column.heading.size() + column_gap, ' ');
    std::visit(CellWriter{text, false}, cell);
    text += '\n';
  }
  if (output.is_terminal()) wipe_progress();
  output.write(json ? text + "}\n" : text);
  output.flush();
}

}  // namespace wavescan::host
