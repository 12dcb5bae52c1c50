#include "host/analysis/comparison.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/analysis/folder_study.hpp"
#include "host/capture/ranking.hpp"
#include "host/code/labels.hpp"

namespace wavescan::host {
namespace {

using Value = std::optional<double>;
using Line = std::pair<std::string, std::uint64_t>;

/// A kernel in one of the runs.
struct Side {
  const KernelKey* key = nullptr;
  const KernelProfile* kernel = nullptr;
  const Explanation* explanation = nullptr;
  std::uint64_t instructions = 0;
  std::map<Category, std::uint64_t> stall_by_category;
  std::map<Line, std::uint64_t> stall_by_line;

  [[nodiscard]] Value per_wave(std::uint64_t sum) const { return CycleSum{sum, kernel->traced_waves}.mean(); }
  [[nodiscard]] std::string symbol() const { return key->symbol.empty() ? kernel->name() : std::string(key->symbol); }
};

std::vector<Side> sides_of(const FolderStudy& study) {
  const FolderProfile& profile = study.profile;
  std::map<KernelKey, Side> sides;
  for (const Explanation& kernel : study.explanations) sides[*kernel.key] = {kernel.key, kernel.kernel, &kernel};
  std::vector<CapturedPc> pcs;
  pcs.reserve(profile.instructions.size());
  for (const auto& [key, ran] : profile.instructions) pcs.push_back({ran.capture, ran.own_pc});
  profile.folder().prepare_shown(pcs, Folder::Shown::lines);
  for (const auto& [key, ran] : profile.instructions) {
    Side& side = sides.at(key.kernel);
    if (key.category != Category::context) side.instructions += ran.totals.hits;
    std::uint64_t& of_category = side.stall_by_category[key.category];
    of_category = wrapping_add(of_category, ran.totals.stall);
    const SourceLine source =
        key.pc != Pc{} ? innermost(profile.folder().source_at(ran.capture, ran.own_pc)) : SourceLine{};
    if (source.file.empty()) continue;
    std::uint64_t& of_line = side.stall_by_line[{std::string(source.file), source.line}];
    of_line = wrapping_add(of_line, ran.totals.stall);
  }
  std::vector<Side> all;
  all.reserve(sides.size());
  for (auto& [key, side] : sides) all.push_back(std::move(side));
  return all;
}

using Figures = std::vector<std::pair<std::string_view, Value>>;

Figures headline_of(const Side& side) {
  const Explanation& kernel = *side.explanation;
  const auto median = [](const SpreadSummary& spread) {
    return spread.count != 0 ? Value(static_cast<double>(spread.median)) : std::nullopt;
  };
  return {{"duration", median(kernel.durations)},
          {"period", kernel.loops.empty() ? std::nullopt : median(kernel.loops[0].period)},
          {"matrix_use", kernel.matrix_use()}};
}

Figures totals_of(const Side& side) {
  const KernelProfile& kernel = *side.kernel;
  Figures totals{{"wave_cycles", kernel.lives.mean()},
                 {"occupancy", kernel.residence.mean()},
                 {"dispatches", static_cast<double>(kernel.dispatches)},
                 {"waves", static_cast<double>(kernel.waves)}};
  for (const Resource& resource : resources) totals.emplace_back(resource.column.key, (kernel.*resource.of)());
  totals.emplace_back("instructions", side.per_wave(side.instructions));
  totals.emplace_back("stall", side.per_wave(kernel.totals.stall));
  return totals;
}

double size_of_change(const Change& row) { return std::abs(row.change().value_or(0)); }

/// Empty without the code.
std::map<TimeKind, std::uint64_t> kinds_of(const Side& side) {
  std::map<TimeKind, std::uint64_t> kinds;
  if (side.explanation->lines.empty()) return kinds;
  for (std::uint8_t kind = 0; kind < time_kind_count; ++kind)
    kinds[TimeKind{kind}] = side.explanation->kinds[kind].cycles;
  return kinds;
}

/// Cycles in a traced wave, for each key that has any in either run. `label` makes a key's row.
template <class Key, class Label>
std::vector<Change> compare_parts(const Side& before, const std::map<Key, std::uint64_t>& parts_before,
                                  const Side& after, const std::map<Key, std::uint64_t>& parts_after,
                                  const Label& label) {
  std::vector<Change> rows;
  if (parts_before.empty() || parts_after.empty()) return rows;
  std::map<Key, std::pair<std::uint64_t, std::uint64_t>> both;
  for (const auto& [key, cycles] : parts_before) both[key].first = cycles;
  for (const auto& [key, cycles] : parts_after) both[key].second = cycles;
  for (const auto& [key, cycles] : both) {
    if (cycles.first == 0 && cycles.second == 0) continue;
    Change& row = rows.emplace_back(label(key));
    row.before = before.per_wave(cycles.first);
    row.after = after.per_wave(cycles.second);
  }
  sort_largest_first(rows, size_of_change);
  return rows;
}

/// Two builds often lie in two folders, so a path that the other run lacks goes by the file's name alone.
std::map<Line, std::uint64_t> comparable_lines(const Side& side, const Side& other) {
  std::set<std::string_view> paths;
  for (const auto& [line, stall] : other.stall_by_line) paths.insert(line.first);
  std::map<Line, std::uint64_t> lines;
  for (const auto& [line, stall] : side.stall_by_line) {
    const auto& [path, number] = line;
    std::uint64_t& sum = lines[{paths.contains(path) ? path : without_folder(path), number}];
    sum = wrapping_add(sum, stall);
  }
  return lines;
}

/// Either may be null.
KernelChanges compare_kernel(const Side* before, const Side* after) {
  const std::string name_before = before != nullptr ? before->kernel->name() : "";
  const std::string name_after = after != nullptr ? after->kernel->name() : "";
  KernelChanges changes;
  const auto compare_figures = [&](Figures (*figures_of)(const Side&), std::vector<Change>& rows) {
    for (const auto& [side, value] : {std::pair(before, &Change::before), std::pair(after, &Change::after)}) {
      if (side == nullptr) continue;
      std::size_t index = 0;
      for (const auto& [measure, total] : figures_of(*side)) {
        if (index == rows.size()) rows.push_back({name_before, name_after, measure});
        rows[index++].*value = total;
      }
    }
  };
  compare_figures(headline_of, changes.headline);
  compare_figures(totals_of, changes.totals);
  if (before == nullptr || after == nullptr) return changes;
  changes.cycles_by_kind = compare_parts(*before, kinds_of(*before), *after, kinds_of(*after), [&](TimeKind kind) {
    return Change{.kernel_before = name_before, .kernel = name_after, .measure = "cycles_by_kind", .kind = kind};
  });
  changes.stall_by_category =
      compare_parts(*before, before->stall_by_category, *after, after->stall_by_category,
                    [&](Category category) { return Change{name_before, name_after, "stall_by_category", category}; });
  changes.stall_by_source = compare_parts(
      *before, comparable_lines(*before, *after), *after, comparable_lines(*after, *before), [&](const Line& line) {
        return Change{name_before, name_after, "stall_by_source", {}, describe(SourceLine{line.first, line.second})};
      });
  return changes;
}

/// Compares the kernels for which `key_of` gives a text that just one kernel of each run has, and takes them out.
template <class KeyOf>
void pair_by(std::vector<Side>& before, std::vector<Side>& after, const KeyOf& key_of,
             std::vector<KernelChanges>& pairs) {
  std::map<std::string, std::pair<std::vector<Side>, std::vector<Side>>> groups;
  for (Side& side : std::exchange(before, {})) groups[key_of(side)].first.push_back(std::move(side));
  for (Side& side : std::exchange(after, {})) groups[key_of(side)].second.push_back(std::move(side));
  for (auto& [key, group] : groups) {
    if (group.first.size() == 1 && group.second.size() == 1) {
      pairs.push_back(compare_kernel(group.first.data(), group.second.data()));
    } else {
      std::ranges::move(group.first, std::back_inserter(before));
      std::ranges::move(group.second, std::back_inserter(after));
    }
  }
}

bool has_variants(const std::vector<Side>& run) {
  const auto share_symbol = [](const Side& a, const Side& b) {
    return !a.key->symbol.empty() && a.key->symbol == b.key->symbol;
  };
  return std::ranges::adjacent_find(run, share_symbol) != run.end();
}

Cell figure(Value value) {
  if (!value) return nullptr;
  const bool is_whole = std::abs(*value) < 1e15 && std::trunc(*value) == *value;
  return is_whole ? Cell(static_cast<std::int64_t>(*value)) : Cell(*value);
}

}  // namespace

std::vector<KernelChanges> compare(Folder& before, Folder& after, const Selector& selector, Diagnostics& found) {
  const FolderStudy first(before, selector, found);
  const FolderStudy second(after, selector, found);
  std::vector<Side> only_before = sides_of(first);
  std::vector<Side> only_after = sides_of(second);
  if (has_variants(only_before) || has_variants(only_after)) found.add({Code::kernel_variants});

  std::vector<KernelChanges> kernels;
  const auto pair_up = [&](const auto& key_of) { pair_by(only_before, only_after, key_of, kernels); };
  pair_up([](const Side& side) {
    std::string key = side.symbol();
    for (const std::uint64_t figure : side.key->build) key.append(" ").append(std::to_string(figure));
    return key;
  });
  pair_up([](const Side& side) { return side.symbol(); });
  // Tuning changes template arguments and parameters.
  pair_up([](const Side& side) { return plain_kernel_name(side.kernel->name()); });
  if (first.explanations.size() == 1 && second.explanations.size() == 1) pair_up([](const Side&) { return ""; });
  sort_largest_first(kernels, [](const KernelChanges& kernel) {
    return std::pair(size_of_change(kernel.headline[0]), size_of_change(kernel.totals[0]));
  });

  const auto lacks_lines = [](const KernelChanges& kernel) { return kernel.stall_by_source.empty(); };
  const auto lacks_stalls = [](const KernelChanges& kernel) { return kernel.stall_by_category.empty(); };
  if (kernels.empty()) found.add({Code::no_common_kernel});
  if (std::ranges::all_of(kernels, lacks_lines) && !std::ranges::all_of(kernels, lacks_stalls)) {
    found.add({.code = Code::no_source_lines, .detail = "stall by source line"});
  }
  for (const Side& side : only_before) kernels.push_back(compare_kernel(&side, nullptr));
  for (const Side& side : only_after) kernels.push_back(compare_kernel(nullptr, &side));
  return kernels;
}

void judge_growth(const std::vector<KernelChanges>& kernels, double most_percent, Diagnostics& found) {
  const bool can_judge =
      std::ranges::any_of(kernels, [](const auto& kernel) { return kernel.headline[0].change().has_value(); });
  for (const KernelChanges& kernel : kernels) {
    const Change& duration = kernel.headline[0];
    if (duration.kernel.empty() || duration.kernel_before.empty()) continue;
    const std::string name = short_kernel_name(duration.kernel);
    if (!duration.change()) {
      // A small kernel often has no wave on the traced engines.
      found.add({.code = Code::duration_unknown,
                 .detail = name,
                 .special_severity = can_judge ? Severity::note : Severity::loss});
    } else if (100 * *duration.change() > most_percent * *duration.before) {
      found.add({.code = Code::duration_grew,
                 .detail = fmt::format("the duration of {} grew by {:.1f}%, from {} to {} cycles; {}% is allowed", name,
                                       100 * *duration.change() / *duration.before, *duration.before, *duration.after,
                                       most_percent)});
    }
  }
}

Table<Change> change_table() {
  using enum Column::Fit;
  using Row = const Change&;
  Table<Change> table;
  table.add({"kernel", "", keep, "the kernel's name in AFTER"}, [](Row row) { return text_or_null(row.kernel); });
  table.add({"kernel_before", "", keep, "the kernel's name in BEFORE"},
            [](Row row) { return text_or_null(row.kernel_before); });
  table.add({"measure", "", keep, "what is compared, such as duration or period"}, [](Row row) { return row.measure; });
  table.add({"category", "", keep, "for stall_by_category: the category of the instructions"},
            [](Row row) { return row.category ? Cell(name(*row.category)) : nullptr; });
  table.add({"kind", "", keep, "for cycles_by_kind: what the cycles went into"},
            [](Row row) { return row.kind ? Cell(name(*row.kind)) : nullptr; });
  table.add({"source", "", keep, "for stall_by_source: the file:line"},
            [](Row row) { return text_or_null(row.source); });
  table.add({"", "MEASURE", shorten}, [](Row row) {
    if (row.category) return "stall in " + std::string(name(*row.category));
    if (row.kind) return "cycles in " + std::string(name(*row.kind));
    if (row.measure == "matrix_use") return std::string("matrix_use (%)");
    if (row.source.empty()) return std::string(row.measure);
    return "stall at " + without_folder(row.source);
  });
  const auto add_figure = [&](Column column, auto value_of) {
    table.add({column.key, "", keep, column.help}, [=](Row row) { return figure(std::invoke(value_of, row)); });
    table.add({"", column.heading}, [=](Row row) {
      const Value value = std::invoke(value_of, row);
      return figure(value && row.measure == "matrix_use" ? 100 * *value : value);
    });
  };
  add_figure({"before", "BEFORE", keep, "the value in BEFORE"}, &Change::before);
  add_figure({"after", "AFTER", keep, "the value in AFTER"}, &Change::after);
  add_figure({"change", "CHANGE", keep, "after minus before"}, &Change::change);
  table.add({"", "CHANGE%"}, [](Row row) {
    return row.change() && *row.before != 0 ? Cell(100 * *row.change() / *row.before) : nullptr;
  });
  return table;
}

}  // namespace wavescan::host
