// The section .sqtt_funcmap, which names the words that a kernel writes with `s_ttracedata`. See docs/markers.md.
#pragma once

#include <string_view>

#include "core/base/ordered_map.hpp"

namespace wavescan {

enum class MarkerKind : std::uint8_t { function, scope, point, unknown };

[[nodiscard]] std::string_view name(MarkerKind kind);

struct Marker {
  std::uint32_t id = 0;
  MarkerKind kind = MarkerKind::unknown;
  std::string_view name;   ///< Never empty. A function's is mangled.
  std::string_view place;  ///< Empty, or "file:line", or several joined by " -> ", the innermost first.
  constexpr bool operator==(const Marker&) const = default;
};

/// The top `bits` of a word are the shader clock's, from bit `shift` on. Together they are at most 32.
struct MarkerClock {
  std::uint8_t bits = 0;  ///< 0 if words carry no clock.
  std::uint8_t shift = 0;
  constexpr auto operator<=>(const MarkerClock&) const = default;
};

/// It points into the text that it was parsed from.
class MarkerMap {
 public:
  static constexpr std::uint32_t longest_payload = 1U << 16U;

  /// Only memory can run out: a row that makes no sense is counted, and left out.
  [[nodiscard]] static Result<MarkerMap> parse(Memory& memory, std::string_view text);

  /// Null if the id is not in the map.
  [[nodiscard]] const Marker* find(std::uint32_t id) const;
  /// How many raw words follow a marker with this id.
  [[nodiscard]] std::uint32_t payload_of(std::uint32_t id) const;
  [[nodiscard]] gsl::span<const Marker> markers() const { return markers_.span(); }
  /// For a name that people can read. `index` is into `markers`.
  void rename(std::size_t index, std::string_view name) { markers_[index].name = name; }

  MarkerClock clock;
  std::uint64_t bad_rows = 0;
  /// Rows that give another name to the id of an earlier row. The later row counts.
  std::uint64_t disputed_ids = 0;

 private:
  explicit MarkerMap(Memory& memory) : markers_(memory), by_id_(memory), payloads_(memory) {}

  // These say whether the row makes sense.
  [[nodiscard]] Result<bool> read_row(std::string_view row);
  [[nodiscard]] Result<bool> read_marker(MarkerKind kind, std::string_view fields);
  [[nodiscard]] Result<bool> read_payload(std::string_view fields);
  [[nodiscard]] bool read_clock(std::string_view fields);

  Buffer<Marker> markers_;
  OrderedMap<std::uint32_t, std::size_t> by_id_;
  OrderedMap<std::uint32_t, std::uint32_t> payloads_;
};

}  // namespace wavescan
