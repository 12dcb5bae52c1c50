#include "host/export/viewer/marker_rows.hpp"

#include "host/analysis/marker_tally.hpp"

namespace wavescan::host::viewer {

void MarkerRows::add(const MarkerMap& map, std::uint64_t code_object_id, const std::string& kernel) {
  // The viewer takes 0 for no code object.
  constexpr std::uint64_t first_made_up_id = std::uint64_t{1} << 32U;
  if (code_object_id == 0) {
    code_object_id = made_up_ids_.try_emplace(&map, first_made_up_id + made_up_ids_.size()).first->second;
  }
  objects_.try_emplace(code_object_id, Object{&map}).first->second.kernels.insert(kernel);
}

void MarkerRows::write(JsonWriter& json) const {
  if (objects_.empty()) return;
  json.key("sqtt_funcmap").open('[');
  for (const auto& [object_id, object] : objects_) {
    for (const Marker& marker : object.map->markers()) {
      constexpr std::array<std::string_view, 3> letters{"F", "U", "P"};
      json.open('[').number(object_id).number(marker.id).text(letters.at(std::to_underlying(marker.kind)));
      json.text(marker.name).text(brief_place(marker.place)).close(']');
    }
    // Outside the traced CU the viewer finds a wave's code object by its kernel's name. It keeps one row for an id, so
    // each kernel gets an id that is too large for any word.
    std::uint32_t id = std::numeric_limits<std::uint32_t>::max();
    for (const std::string& kernel : object.kernels) {
      json.open('[').number(object_id).number(id--).text("K").text(kernel).text("").close(']');
    }
  }
  json.close(']');
}

}  // namespace wavescan::host::viewer
