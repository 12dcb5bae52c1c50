#include "core/code/listing.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/base/text.hpp"

namespace wavescan {
namespace {

bool listed_before(Pc a, Pc b) { return std::tie(a.code_object_id, a.address) < std::tie(b.code_object_id, b.address); }

/// What editors and spreadsheets put around a column.
constexpr std::string_view padding = " \t\"";

}  // namespace

Result<Listing> Listing::parse(Memory& memory, Bytes file) {
  Listing listing(memory);
  TRY(listing.text_.resize(file.size()));
  std::ranges::transform(file, listing.text_.span().begin(), [](std::byte byte) { return static_cast<char>(byte); });
  const std::string_view text(listing.text_.span().data(), file.size());
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    return fail(Cause::listing_not_utf8, {zero});
  }

  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  for (std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; start < text.size();) {
    const std::string_view line = first_of(after(text, start), after(text, start).find_first_of("\r\n"));
    TRY(at_offset(listing.add_line(line, start), {start}));
    start += line.size() + 1;
  }
  TRY(listing.sort());
  return listing;
}

Result<> Listing::add_line(std::string_view line, std::size_t start) {
  if (trimmed(line, padding).empty() || trimmed(line, padding).starts_with('#')) return {};
  std::array<std::string_view, 3> columns;
  std::array<ByteOffset, 3> offsets;
  std::size_t at = 0;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::size_t tab = line.find('\t', at);
    if (tab == std::string_view::npos) return fail(Cause::listing_missing_column, {start + line.size()});
    columns[column] = trimmed(after(first_of(line, tab), at), padding);
    offsets[column] = {start + at};
    at = tab + 1;
  }

  const bool has_base = columns[0].starts_with("0x") || columns[0].starts_with("0X");
  const std::optional address = parse_unsigned(after(columns[0], has_base ? 2 : 0), 16);
  const std::optional id = parse_unsigned(columns[1], 10);
  const std::optional size = parse_unsigned(columns[2], 10);
  if (!address) return fail(Cause::listing_bad_address, offsets[0]);
  if (!id) return fail(Cause::listing_bad_number, offsets[1]);
  if (!size || !std::in_range<std::uint32_t>(*size)) return fail(Cause::listing_bad_number, offsets[2]);

  at = std::min(line.find_first_not_of(padding, at), line.size());
  std::string_view text = after(line, at);
  text = trimmed(first_of(text, std::min(text.find("//"), text.find(';'))), padding);
  if (text.empty()) return fail(Cause::listing_missing_column, {start + at});
  return entries_.push({{*address, *id}, start, start + at, text.size(), static_cast<std::uint32_t>(*size)});
}

Result<> Listing::sort() {
  const gsl::span<Entry> entries = entries_.span();
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return a.pc == b.pc ? a.line_start < b.line_start : listed_before(a.pc, b.pc);
  });
  std::size_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept == 0 || entries[kept - 1].pc != entry.pc) {
      entries[kept++] = entry;
    } else if (text_of(entries[kept - 1]) != text_of(entry)) {
      return fail(Cause::listing_conflict, {entry.line_start});
    }
  }
  entries_.truncate(kept);
  return {};
}

InstructionText Listing::text_of(const Entry& entry) const {
  const gsl::span<const char> text = text_.span().subspan(entry.text_start, entry.text_length);
  return {{text.data(), text.size()}, entry.size};
}

std::optional<InstructionText> Listing::find(Pc pc) const {
  const gsl::span<const Entry> entries = entries_.span();
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Entry& entry) { return listed_before(entry.pc, pc); });
  if (found == entries.end() || found->pc != pc) return std::nullopt;
  return text_of(*found);
}

}  // namespace wavescan
