// Where a folder's waves spent their time.
#pragma once

#include "core/profile/totals.hpp"
#include "host/capture/decode.hpp"
#include "host/capture/dispatches.hpp"
#include "host/code/labels.hpp"
#include "host/text/settings.hpp"

namespace wavescan::host {

enum class Grouping : std::uint8_t { instruction, source, kernel, category };
enum class Ranking : std::uint8_t { latency, stall, idle, exposed, hits, address };

inline constexpr std::array<std::string_view, 4> grouping_names{"instruction", "source", "kernel", "category"};
inline constexpr std::array<std::string_view, 6> ranking_names{"latency", "stall", "idle",
                                                               "exposed", "hits",  "address"};

/// Only what its grouping tells is filled in. It points into the Folder.
struct Hotspot {
  Totals totals;
  std::size_t process = 0;
  /// By instruction, its own; by kernel, the entry.
  Pc pc;
  std::string_view instruction;
  SourceLine source;
  /// By instruction, the function that holds it; by kernel, the one that the waves began in. Null if it has no name.
  const Kernel* kernel = nullptr;
  /// By instruction, the one that it had most often: a branch has two.
  Category category = Category::none;
  std::uint64_t waves = 0;  ///< By kernel.
  std::size_t capture = 0;  ///< By instruction, one that ran it.
};

struct Hotspots {
  /// By category, whatever was asked for, if that needs PCs or source lines and no instruction has one.
  Grouping grouping{};
  /// All that ran, the highest first. By instruction and by source, those without a PC are left out.
  std::vector<Hotspot> rows;
  Totals total;
  /// Of the traces that were decoded, and then of those that are missing.
  std::vector<TraceCheck> checks;
  /// Printable. The checks' findings, and what else a reader of the rows should know.
  std::vector<std::string> notes;
  /// There are rows, and none of the chosen instructions is known to be missing or misplaced.
  bool is_complete = false;
};

/// Decodes the traces in parallel. Throws a Failure if the choice matches nothing, or no trace can be read. Without
/// instructions there are no rows, and a note says why.
[[nodiscard]] Hotspots find_hotspots(Folder& folder, const Choice& choice, Grouping grouping, Ranking ranking);

}  // namespace wavescan::host
