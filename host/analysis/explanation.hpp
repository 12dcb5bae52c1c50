// All that is measured of one kernel to explain its time. docs/explain.md has the definitions.
#pragma once

#include "core/profile/study.hpp"
#include "host/analysis/profile.hpp"

namespace wavescan::host {

/// An instruction that ran.
struct CodeLine {
  Folder* folder = nullptr;
  /// The first capture that ran it, and the PC as that has it.
  std::size_t capture = 0;
  Pc own_pc;
  Pc pc;  ///< As it is shown.
  Totals totals;
  TimeKind kind = TimeKind::unknown;
  Operation operation{};
  TokenClass token{};
  SpreadSummary executions;

  /// Empty if unknown. These two may run the disassembler.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] SourceLine source() const;
};

struct LoopReport : Loop {
  const CodeLine* head_line = nullptr;
  const CodeLine* latch_line = nullptr;
  const CodeLine* outer_head = nullptr;  ///< Of the loop around it, or null.
  std::array<std::uint64_t, time_kind_count> cycles_by_kind{};
};

/// See Blame.
struct BlameReport {
  const CodeLine* line = nullptr;
  Counter counter{};
  std::uint64_t cycles = 0;
  std::uint64_t guessed = 0;
  std::uint64_t shared = 0;
  SpreadSummary retired;
  SpreadSummary lead;
  SpreadSummary age;
};

struct WaitReport {
  const CodeLine* line = nullptr;
  std::vector<BlameReport> blames;  ///< The costliest first. Never empty.
};

/// See MeetingPlace.
struct BarrierReport {
  /// What was most often true of the last wave, and at how many meetings.
  template <class Value>
  struct Usual {
    Value value{};
    std::uint64_t times = 0;
  };

  const CodeLine* line = nullptr;
  const CodeLine* other_line = nullptr;  ///< Null if all waves meet at `line`.
  std::uint64_t meetings = 0;
  std::uint64_t cycles = 0;
  std::uint32_t waves = 0;
  std::uint32_t waves_seen = 0;
  SpreadSummary skew;
  std::uint64_t whole_meetings = 0;
  std::uint64_t early = 0;
  Usual<const CodeLine*> last_at;
  Usual<std::uint32_t> last_wave;
  Usual<const CodeLine*> last_held_by;
};

struct EngineReport : EngineRun {
  const TraceFile* trace = nullptr;
  std::uint64_t number = no_dispatch;  ///< Of the dispatch, in its capture.
};

/// It points into the Folder and the FolderStudy. Every list has the costliest first.
struct Explanation {
  const KernelKey* key = nullptr;
  const KernelProfile* kernel = nullptr;
  Folder* folder = nullptr;

  /// The durations of all its dispatches, as far as the traces show them.
  std::uint64_t time = 0;
  SpreadSummary durations;  ///< Of the dispatches that are whole.
  /// Those of the dispatch with the median duration or, if none is whole, of the longest.
  std::vector<EngineReport> engines;
  /// Over all its dispatches, as the time of its instructions is: the most waves in one unit at one time, and the most
  /// that one CU ran.
  std::uint32_t most_resident = 0;
  std::uint32_t most_waves = 0;
  std::optional<Room> room;
  bool has_wgps = false;
  std::optional<double> typicality;

  std::array<Totals, time_kind_count> kinds{};
  std::vector<const CodeLine*> lines;
  std::optional<MatrixUse> matrix;
  std::vector<LoopReport> loops;  ///< By the cycles outside their inner loops.
  /// Around the outermost loop that holds the first of `loops`.
  std::uint64_t cycles_before_loop = 0;
  std::uint64_t cycles_after_loop = 0;
  std::vector<WaitReport> waits;
  std::vector<BarrierReport> barriers;

  [[nodiscard]] const Totals& of(TimeKind kind) const { return kinds[std::to_underlying(kind)]; }
  /// The longest engine of the median dispatch. Null if no dispatch is whole.
  [[nodiscard]] const EngineReport* longest_engine() const { return durations.count != 0 ? engines.data() : nullptr; }
  /// Null for an outermost loop.
  [[nodiscard]] const LoopReport* loop_around(const LoopReport& loop) const;
  [[nodiscard]] std::optional<double> matrix_use(const LoopReport* in_loop = nullptr) const;
  /// What cannot be said of the kernel, and why.
  [[nodiscard]] std::vector<std::string> remarks() const;
};

/// Fills in what the traced waves tell. `lines` has every PC of the study. `kernel` and `kinds` are filled in already.
void report_on_code(const KernelStudy& study, std::map<Pc, CodeLine>& lines, Explanation& explanation);

/// Fills in what the dispatches tell, but for the room.
void report_on_dispatches(std::vector<EngineReport> runs, Explanation& explanation);

}  // namespace wavescan::host
