// The key "sqtt_funcmap" of code.json, by which the viewer names markers.
#pragma once

#include <map>
#include <set>

#include "core/code/marker_map.hpp"
#include "host/text/json_writer.hpp"

namespace wavescan::host::viewer {

class MarkerRows {
 public:
  /// For a kernel that has markers, by its name in occupancy.json. The map must outlive this object.
  void add(const MarkerMap& map, std::uint64_t code_object_id, const std::string& kernel);
  /// Nothing, if no kernel has markers.
  void write(JsonWriter& json) const;

 private:
  struct Object {
    const MarkerMap* map = nullptr;
    std::set<std::string> kernels;
  };

  std::map<std::uint64_t, Object> objects_;
  std::map<const MarkerMap*, std::uint64_t> made_up_ids_;
};

}  // namespace wavescan::host::viewer
