#pragma once

#include "host/sys/output_folder.hpp"

namespace wavescan::host {

/// Tells whether an earlier cut wrote a file. Its name cannot tell, since a profiler's own output has the same.
[[nodiscard]] OutputFolder::FileTest files_of_earlier_cuts();

}  // namespace wavescan::host
