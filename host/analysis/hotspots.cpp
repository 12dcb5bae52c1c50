#include "host/analysis/hotspots.hpp"

#include "host/analysis/profile_visitor.hpp"
#include "host/capture/chosen.hpp"
#include "host/capture/ranking.hpp"
#include "host/code/kernel_key.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// The profiles of all traces, summed, with every PC placed.
class Collector {
 public:
  struct Key {
    std::size_t process = 0;
    Pc pc;
    Category category = Category::none;
    auto operator<=>(const Key&) const = default;
  };

  explicit Collector(Folder& folder) : folder_(folder) {}

  TraceCheck add_trace(const ChosenTrace& chosen) {
    const TraceFile& trace = *chosen.trace;
    ProfileVisitor profile(folder_, trace);
    TraceCheck result = decode_chosen(folder_, chosen, {.instructions = true}, profile);
    profile.finish();

    const std::scoped_lock lock(mutex_);
    is_exposure_exact = is_exposure_exact && profile.is_exposure_exact();
    profile.for_each_entry([&](Pc entry, std::uint64_t waves) { kernel_row(trace, entry).waves += waves; });
    profile.for_each_row([&](const ProfileKey& key, const Totals& totals) { add_row(trace, key, totals); });
    return result;
  }

  std::map<Key, Hotspot> instructions;
  std::map<Key, Hotspot> kernels;
  bool is_exposure_exact = true;

 private:
  Hotspot& kernel_row(const TraceFile& trace, Pc entry) {
    const CodePlace place = folder_.place(trace.capture, entry);
    const Key key{folder_.capture_of(trace).process, place.pc};
    const auto [row, is_new] = kernels.emplace(key, Hotspot{.process = key.process, .pc = key.pc});
    if (is_new) row->second.kernel = folder_.code_of(trace.capture).kernel_at(place);
    return row->second;
  }

  void add_row(const TraceFile& trace, const ProfileKey& from, const Totals& totals) {
    kernel_row(trace, from.entry).totals += totals;
    const CodePlace place = folder_.place(trace.capture, from.pc);
    const Key key{folder_.capture_of(trace).process, place.pc, from.category};
    const auto [found, is_new] =
        instructions.emplace(key, Hotspot{.process = key.process, .pc = key.pc, .category = key.category});
    Hotspot& row = found->second;
    row.totals += totals;
    if (!is_new || from.pc == Pc{}) return;
    row.capture = trace.capture;
    row.kernel = folder_.code_of(trace.capture).kernel_at(place);
    if (row.kernel == nullptr) row.kernel = kernel_row(trace, from.entry).kernel;
    if (const std::optional<DisassembledInstruction> text = folder_.instruction_at(trace.capture, from.pc)) {
      row.instruction = text->instruction.text;
      row.source = text->source;
    }
  }

  Folder& folder_;
  std::mutex mutex_;
};

void sort_by(std::vector<Hotspot>& rows, std::uint64_t Totals::* measure) {
  sort_largest_first(rows, [&](const Hotspot& row) { return row.totals.*measure; });
}

/// Sums the rows for which `key_of` gives the same value, and keeps what `reduce` leaves of the first.
template <class KeyOf, class Reduce>
std::vector<Hotspot> regroup(const std::vector<Hotspot>& rows, const KeyOf& key_of, const Reduce& reduce) {
  std::map<decltype(key_of(rows[0])), Hotspot> groups;
  for (const Hotspot& row : rows) {
    const auto [group, is_new] = groups.emplace(key_of(row), reduce(row));
    if (is_new) continue;
    group->second.totals += row.totals;
    group->second.waves += row.waves;
  }
  std::vector<Hotspot> grouped;
  grouped.reserve(groups.size());
  for (const auto& [key, group] : groups) grouped.push_back(group);
  return grouped;
}

std::vector<Hotspot> rows_by(const Collector& collected, Grouping grouping) {
  std::vector<Hotspot> rows;
  for (const auto& [key, row] : grouping == Grouping::kernel ? collected.kernels : collected.instructions) {
    const bool needs_pc = grouping == Grouping::instruction || grouping == Grouping::source;
    if (row.totals.hits != 0 && (!needs_pc || row.pc != Pc{})) rows.push_back(row);
  }
  const auto as_it_is = [](const Hotspot& row) { return row; };
  switch (grouping) {
    case Grouping::instruction:
      sort_by(rows, &Totals::hits);
      return regroup(
          rows, [](const Hotspot& row) { return std::tuple(row.process, row.pc.code_object_id, row.pc.address); },
          as_it_is);
    case Grouping::source:
      return regroup(
          rows, [](const Hotspot& row) { return std::pair(row.source.file, row.source.line); },
          [](const Hotspot& row) { return Hotspot{.totals = row.totals, .source = row.source}; });
    case Grouping::kernel:
      return regroup(rows, [](const Hotspot& row) { return KernelKey(row.kernel, row.process, row.pc); }, as_it_is);
    case Grouping::category: break;
  }
  return regroup(
      rows, [](const Hotspot& row) { return row.category; },
      [](const Hotspot& row) { return Hotspot{.totals = row.totals, .category = row.category}; });
}

void rank_rows(std::vector<Hotspot>& rows, Ranking ranking) {
  if (ranking == Ranking::address) return;  // They come in the order of what they are grouped by.
  constexpr std::array measures{&Totals::latency, &Totals::stall, &Totals::idle, &Totals::exposed, &Totals::hits};
  sort_by(rows, measures[std::to_underlying(ranking)]);
}

std::string explain_empty(const Folder& folder, const std::vector<TraceCheck>& checks) {
  if (!has_instructions(checks)) return explain_no_instructions(folder, checks);
  return printable(folder.path()) + ": no instructions: no chosen wave ran on the traced CU";
}

}  // namespace

Hotspots find_hotspots(Folder& folder, const Choice& choice, Grouping grouping, Ranking ranking) {
  const std::vector<ChosenTrace> traces = choose_traces(folder, choice);
  Collector collected(folder);
  Hotspots found{.grouping = grouping, .checks = std::vector<TraceCheck>(traces.size())};
  for_each_trace(folder, traces, [&](std::size_t index) { found.checks[index] = collected.add_trace(traces[index]); });
  ChoiceVerdict verdict = judge_choice(folder, choice, found.checks);

  std::uint64_t without_pc = 0;
  for (const auto& [key, row] : collected.instructions) {
    found.total += row.totals;
    if (key.pc == Pc{} && key.category != Category::context) without_pc += row.totals.hits;
  }
  found.is_complete = verdict.is_complete && found.total.hits != 0;
  found.notes = std::move(verdict.notes);
  found.rows = rows_by(collected, grouping);
  if (found.total.hits == 0) {
    found.notes.push_back(explain_empty(folder, found.checks));
  } else if (found.rows.empty()) {
    found.grouping = Grouping::category;
    found.rows = rows_by(collected, found.grouping);
    found.notes.emplace_back("no instruction has a PC, so the time is shown by category");
  } else if (without_pc != 0 && grouping <= Grouping::source) {
    found.notes.push_back(std::to_string(without_pc) + " of " + counted(found.total.hits, "instruction") +
                          " have no PC, and count only by category or kernel");
  }
  if (found.grouping == Grouping::source && found.rows.size() == 1 && found.rows[0].source.file.empty()) {
    found.grouping = Grouping::category;
    found.rows = rows_by(collected, found.grouping);
    found.notes.emplace_back(
        "the code has no source lines, so the time is shown by category; build it with -g or -gline-tables-only");
  }
  if (!collected.is_exposure_exact) {
    found.notes.emplace_back("too many waves overlapped one that ran on and on, so exposed time is an upper bound");
  }
  rank_rows(found.rows, ranking);
  return found;
}

}  // namespace wavescan::host
