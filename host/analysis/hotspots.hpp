// Where the waves spent their time: a profile's rows, grouped and ranked.
#pragma once

#include "host/analysis/marker_tally.hpp"
#include "host/analysis/measures.hpp"
#include "host/analysis/profile.hpp"

namespace wavescan::host {

/// Inlined code has several lines: `source` sums by the innermost, and `outer_source` by the kernel's own.
enum class Grouping : std::uint8_t { instruction, source, outer_source, kernel, category, kind, marker };
inline constexpr std::array<std::string_view, 7> grouping_names{"instruction", "source", "outer-source", "kernel",
                                                                "category",    "kind",   "marker"};

/// The keys of the measures and "address". The first is the default.
[[nodiscard]] std::vector<std::string_view> ranking_names();

/// Only what its grouping tells is filled in. It points into the FolderProfile.
struct Hotspot {
  const FolderProfile* profile = nullptr;
  Grouping grouping{};
  Totals totals;
  std::size_t process = 0;
  Pc pc;  ///< By instruction, its own; by kernel, the entry.
  std::string instruction;
  SourceLine source;
  std::vector<SourceChain> chains;  ///< The ways from `source` to a line of the kernel's own, the costliest first.
  /// By instruction, the function that holds it; by kernel, the one that the waves began in. Null if it has no name.
  const Kernel* kernel = nullptr;
  Category category = Category::none;         ///< By instruction, the one that it had most often: a branch has two.
  const InstructionProfile* first = nullptr;  ///< By instruction: where to look its code up.
  const KernelProfile* of_kernel = nullptr;   ///< By kernel.
  TimeKind kind = TimeKind::unknown;
  std::shared_ptr<const MarkerTable::value_type> marker;  ///< By marker.

  [[nodiscard]] bool has_address() const { return grouping == Grouping::instruction || grouping == Grouping::kernel; }
};

/// All that ran, in the order of what they are grouped by. By instruction and by source, those without a PC are left
/// out. A profile has no rows by marker.
[[nodiscard]] std::vector<Hotspot> group_hotspots(const FolderProfile& profile, Grouping grouping);

/// For whatever shows only the rows by instruction or by source.
void report_instructions_without_pc(const FolderProfile& profile, Diagnostics& found);

/// Adds the selection to the empty `profile`, and returns the rows of `top`, the highest first. They are by category if
/// `grouping` needs PCs, source lines or markers and there are none. `ranking` is one of `ranking_names`. To have no
/// rows is a loss. Only the first `shown` rows by instruction get their text and their source line.
[[nodiscard]] std::vector<Hotspot> rank_hotspots(FolderProfile& profile, const Selector& selector, Grouping grouping,
                                                 std::string_view ranking, Diagnostics& found,
                                                 std::size_t shown = SIZE_MAX);

/// Columns that say the same of all `rows` are left off the terminal.
[[nodiscard]] Table<Hotspot> hotspot_table(const std::vector<Hotspot>& rows);

}  // namespace wavescan::host
