#include "cli/rows.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/progress.hpp"
#include "host/analysis/table_json.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

using host::Absent;

constexpr std::size_t measured_rows = 2000;
constexpr std::size_t column_gap = 2;

struct TerminalCell {
  const Column& column;

  std::string operator()(Absent /*absent*/) const { return ""; }
  std::string operator()(std::nullptr_t) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(double value) const {
    return std::isfinite(value) ? fmt::format("{:.1f}", std::abs(value) < 0.05 ? 0.0 : value) : "-";  // Never -0.0.
  }
  std::string operator()(host::Address address) const { return host::hexadecimal(address.value); }
  std::string operator()(std::string_view text) const {
    return column.brief != nullptr ? host::printable(column.brief(text)) : host::printable(text);
  }
  std::string operator()(const std::string& text) const { return (*this)(std::string_view(text)); }
  std::string operator()(const host::RawJson& value) const { return value.text; }
  std::string operator()(auto number) const { return std::to_string(number); }
};

}  // namespace

std::string text_of(const Cell& cell, const Column& column) { return std::visit(TerminalCell{column}, cell); }

std::size_t screen_width() {
  const char* const setting = std::getenv("COLUMNS");
  if (const auto columns = host::parse_number(setting != nullptr ? setting : "")) return *columns;
  winsize window{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

RowWriter::RowWriter(Output& output, bool json, std::vector<Column> columns)
    : output_(output),
      json_(json),
      to_terminal_(output.is_terminal()),
      columns_(std::move(columns)),
      layout_(columns_.size()),
      width_limit_(screen_width()) {}

void RowWriter::add(gsl::span<const Cell> cells) {
  Expects(cells.size() == columns_.size());
  if (!output_.has_reader()) return;
  if (json_) {
    object_.open('{');
    for (std::size_t index = 0; index < cells.size(); ++index) {
      host::write_member(object_, columns_[index], cells[index]);
    }
    output_.write(object_.close('}').take() += '\n');
  } else {
    Row row(cells.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (columns_[index].heading.empty()) continue;
      row[index] = text_of(cells[index], columns_[index]);
      Layout& layout = layout_[index];
      layout.has_value |=
          !std::holds_alternative<Absent>(cells[index]) && !std::holds_alternative<std::nullptr_t>(cells[index]);
      layout.is_text |=
          std::holds_alternative<std::string_view>(cells[index]) || std::holds_alternative<std::string>(cells[index]);
      if (!laid_out_ || columns_[index].fit != Column::Fit::shorten)
        layout.width = std::max(layout.width, host::columns_of(row[index]));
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

void RowWriter::flush_after(FunctionRef<void()> work) {
  try {
    work();
  } catch (const host::Failure& failure) {
    if (failure.kind == host::Failure::Kind::input) flush();
    throw;
  }
  flush();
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
    const std::string text = shortens ? host::shortened(row[index], layout.width) : row[index];
    const std::size_t padding = layout.width - std::min(layout.width, host::columns_of(text));
    line_.append(layout.is_text ? 0 : padding, ' ')
        .append(text)
        .append((layout.is_text ? padding : 0) + column_gap, ' ');
  }
  while (line_.ends_with(' ')) line_.pop_back();
  output_.write(line_ += '\n');
}

}  // namespace wavescan::cli
