// What a folder should have, and so what a choice may have passed over.
#pragma once

#include <set>

#include "host/capture/check.hpp"
#include "host/capture/choice.hpp"

namespace wavescan::host {

/// A trace that a results file lists and the folder lacks.
struct MissingTrace {
  TraceCheck check;
  std::size_t process = 0;
  std::optional<std::size_t> capture;  ///< None if all its engines are missing.
  std::size_t captures_before = 0;     ///< At least so many of the folder's precede it.
};

/// None for a trace on its own.
[[nodiscard]] std::vector<MissingTrace> missing_traces(Folder& folder);

struct ChoiceGaps {
  /// Those of the chosen captures, and of captures that might have been chosen or counted.
  std::vector<MissingTrace> missing;
  /// Printable. Other captures that cannot be read, and that might have been chosen or counted.
  std::vector<std::string> doubts;
};

/// `captures` are those that `choose` gave.
[[nodiscard]] ChoiceGaps find_gaps(Folder& folder, const Choice& choice, const std::set<std::size_t>& captures);

}  // namespace wavescan::host
