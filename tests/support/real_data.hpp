// Hardware traces and their recorded answers. They are not part of the project: WAVESCAN_REAL_DATA names their folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/support/must.hpp"

namespace wavescan::support {

/// The path of `relative` in that folder. If it is not there, says so on standard error.
std::optional<std::string> real_path(const std::string& relative);
/// Whether that has happened.
bool real_data_was_missing();

struct RealTrace {
  std::string name;  ///< Such as "gfx950/rocprofv3-torch_copy/se0".
  std::string stem;  ///< Its path without ".att".

  [[nodiscard]] ByteVector bytes() const;
  [[nodiscard]] std::string folder() const { return stem.substr(0, stem.rfind('/')); }
};

/// All of them by name, or none.
std::vector<RealTrace> real_traces();

ByteVector read_file(const std::string& path);

/// The text of `path` or, unpacked, of `path`.xz; none if neither exists.
std::optional<std::string> read_text(const std::string& path);

}  // namespace wavescan::support
