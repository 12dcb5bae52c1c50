// The files of a ui_output folder: anything gives names or an error, and no copy lies outside the folder.
#include "host/import/viewer_output.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  try {
    for (const auto& [original, copy] : host::parse_snapshots(input, "file")) {
      ensure(copy.starts_with("source_") && !copy.contains('/') && !copy.contains('\0'));
    }
    for (const std::string& name : host::parse_counter_names(input, "file")) ensure(!name.empty());
  } catch (const host::Failure& failure) {
    ensure(std::string_view(failure.what()).starts_with("file"));
  }
}
