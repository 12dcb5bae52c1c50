#include "core/code/marker_map.hpp"

#include "core/base/text.hpp"

namespace wavescan {
namespace {

std::optional<std::uint32_t> decimal_word(std::string_view digits) {
  const std::optional<std::uint64_t> value = parse_unsigned(digits, 10);
  return value && std::in_range<std::uint32_t>(*value) ? std::optional(static_cast<std::uint32_t>(*value))
                                                       : std::nullopt;
}

/// Of `key` in "key=1;other=2".
std::optional<std::uint32_t> setting_of(std::string_view settings, std::string_view key) {
  while (!settings.empty()) {
    std::string_view setting = take_until(settings, ';');
    if (take_until(setting, '=') == key) return decimal_word(setting);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name(MarkerKind kind) {
  switch (kind) {
    case MarkerKind::function: return "function";
    case MarkerKind::scope: return "scope";
    case MarkerKind::point: return "point";
    case MarkerKind::unknown: break;
  }
  return "unknown";
}

Result<MarkerMap> MarkerMap::parse(Memory& memory, std::string_view text) {
  MarkerMap map(memory);
  while (!text.empty()) {
    // The linker joins the sections of several object files, each of which ends in a zero byte.
    for (std::string_view part = take_until(text, '\0'); !part.empty();) {
      const std::string_view row = trimmed(take_until(part, '\n'), " \t\r");
      if (row.empty()) continue;
      if (!TRY(map.read_row(row))) ++map.bad_rows;
    }
  }
  return map;
}

Result<bool> MarkerMap::read_row(std::string_view row) {
  if (take_prefix(row, "F:")) return read_marker(MarkerKind::function, row);
  if (take_prefix(row, "U:")) return read_marker(MarkerKind::scope, row);
  if (take_prefix(row, "P:")) return read_marker(MarkerKind::point, row);
  if (take_prefix(row, "R:")) return read_payload(row);
  if (take_prefix(row, "M:")) return read_clock(row);
  // The symbols name the kernels too, and only address traces need the wave size.
  return row.starts_with("K:") || row.starts_with("W:");
}

Result<bool> MarkerMap::read_marker(MarkerKind kind, std::string_view fields) {
  const std::optional<std::uint32_t> id = decimal_word(take_until(fields, ':'));
  const std::string_view label = take_until(fields, '@');
  if (!id || *id == 0 || label.empty()) return false;
  const Marker marker{*id, kind, label, fields};
  if (const std::size_t* const known = by_id_.find(*id)) {
    if (std::exchange(markers_[*known], marker).name != label) ++disputed_ids;
    return true;
  }
  TRY(markers_.push(marker));
  TRY(by_id_.insert(*id, markers_.size() - 1));
  return true;
}

Result<bool> MarkerMap::read_payload(std::string_view fields) {
  const std::optional<std::uint32_t> id = decimal_word(take_until(fields, ':'));
  const std::optional<std::uint32_t> words = setting_of(fields, "extra_payload_count");
  if (!id || !words || *words > longest_payload) return false;
  TRY(payloads_.insert(*id, *words));
  return true;
}

bool MarkerMap::read_clock(std::string_view fields) {
  constexpr std::uint32_t word_bits = 32;
  constexpr std::uint32_t most_bits = 29;  // Two bits of a word are flags, and an id needs one.
  const std::optional<std::uint32_t> width = setting_of(fields, "shader_clock_bits");
  const std::optional<std::uint32_t> shift = setting_of(fields, "shader_clock_shift");
  if (!width || !shift || *width > most_bits || *shift > word_bits - *width) return false;
  clock = {static_cast<std::uint8_t>(*width), static_cast<std::uint8_t>(*shift)};
  return true;
}

const Marker* MarkerMap::find(std::uint32_t id) const {
  const std::size_t* const index = by_id_.find(id);
  return index != nullptr ? &markers_[*index] : nullptr;
}

std::uint32_t MarkerMap::payload_of(std::uint32_t id) const {
  const std::uint32_t* const words = payloads_.find(id);
  return words != nullptr && find(id) != nullptr ? *words : 0;
}

}  // namespace wavescan
