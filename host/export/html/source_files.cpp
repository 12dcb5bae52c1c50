#include "host/export/html/source_files.hpp"

#include <fmt/format.h>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "host/export/source_names.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

constexpr std::uint64_t lines_of_context = 15;
constexpr std::size_t path_columns = 300;
constexpr std::size_t line_columns = 240;
/// For its keys, and the note on why it has no text.
constexpr std::size_t bytes_per_file = 120;

std::string without_tabs(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text;
  for (const char letter : line) {
    if (letter == '\t') {
      text.append(4 - text.size() % 4, ' ');
    } else {
      text += letter;
    }
  }
  return text;
}

/// Adds the lines near the wanted ones, with their numbers.
void add_lines(std::string_view text, const std::set<std::uint64_t>& wanted, JsonList& lines) {
  text = without_byte_order_mark(text);
  for (std::uint64_t number = 1; !text.empty() && !lines.is_full(); ++number) {
    const std::string_view line = take_until(text, '\n');
    const auto near = wanted.lower_bound(saturating_subtract(number, lines_of_context));
    if (near == wanted.end()) return;
    if (*near > number + lines_of_context) continue;
    lines.add(JsonWriter().open('[').number(number).text(fitted(without_tabs(line), line_columns)).close(']'));
  }
}

}  // namespace

std::optional<std::size_t> SourceFiles::refer(const SourceLine& source) {
  if (source.file.empty()) return std::nullopt;
  if (!positions_.contains(source.file)) {
    size_ += for_script(JsonWriter().text(fitted(source.file, path_columns)).take()).size() + bytes_per_file;
    if (size_ > budget::file_names) return std::nullopt;
    positions_[source.file] = files_.size();
    files_.push_back({source.file});
  }
  const std::size_t position = positions_[source.file];
  files_[position].lines.insert(source.line);
  return position;
}

void SourceFiles::write(bool with_text, PageData& page) const {
  SourceNames names;
  for (const File& file : files_) names.add(file.path);
  page.json.key("files").open('[');
  std::size_t room = budget::source_text;
  for (const File& file : files_) {
    JsonList lines(room);
    std::string note = "Export with --sources to see the text.";
    if (with_text && room != 0) {
      const std::expected<std::string, std::string> text = page.sources.read(file.path);
      note = text ? "" : "The text was not copied: " + text.error() + '.';
      if (text) add_lines(*text, file.lines, lines);
      room = lines.room;
    }
    if (with_text && room == 0) note = "Text was left out, to keep the page small.";
    page.json.open('{').key("path").text(fitted(names.name(file.path), path_columns));
    page.json.key("note").text(fitted(note, 80)).key("lines").raw(lines.finish()).close('}');
  }
  page.json.close(']');
  if (room == 0) page.omitted.emplace_back("Some source lines lack their text.");
  if (size_ > budget::file_names) {
    page.omitted.push_back(fmt::format("Source lines are given for only {} files.", files_.size()));
  }
}

}  // namespace wavescan::host::html
