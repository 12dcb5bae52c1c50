#include "host/analysis/comparison.hpp"

#include <cmath>
#include <set>

#include "host/capture/ranking.hpp"
#include "host/code/labels.hpp"
#include "host/sys/advice.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using Value = std::optional<double>;

Value quotient(std::uint64_t sum, std::uint64_t count) {
  return count != 0 ? Value(static_cast<double>(sum) / static_cast<double>(count)) : std::nullopt;
}

/// What its dispatches were given or, if the trace has none of them, what its descriptor asks for.
Value granted(const KernelProfile& kernel, std::uint32_t given, std::uint32_t KernelResources::* asked) {
  return kernel.dispatches != 0 ? Value(given) : kernel.declared ? Value(*kernel.declared.*asked) : std::nullopt;
}

Value declared(const KernelProfile& kernel, std::uint32_t KernelResources::* asked) {
  return kernel.declared ? Value(*kernel.declared.*asked) : std::nullopt;
}

std::vector<std::pair<std::string_view, Value>> totals_of(const KernelProfile& kernel) {
  std::uint64_t stall = 0;
  for (const auto& [category, cycles] : kernel.stall_by_category) stall = saturating_add(stall, cycles);
  const std::uint64_t traced = kernel.instructions != 0 ? kernel.traced_waves : 0;
  return {{"wave_cycles", quotient(kernel.wave_cycles, kernel.whole_waves)},
          {"occupancy", quotient(kernel.resident_cycles, kernel.busy_cycles)},
          {"dispatches", quotient(kernel.dispatches, 1)},
          {"waves", quotient(kernel.waves, 1)},
          {"vgprs", granted(kernel, kernel.vgprs, &KernelResources::vgprs)},
          {"accumulator_vgprs", declared(kernel, &KernelResources::accumulator_vgprs)},
          {"sgprs", granted(kernel, kernel.sgprs, &KernelResources::sgprs)},
          {"lds_bytes", granted(kernel, kernel.lds_bytes, &KernelResources::lds_bytes)},
          {"scratch_bytes", declared(kernel, &KernelResources::scratch_bytes)},
          {"instructions", quotient(kernel.instructions, traced)},
          {"stall", quotient(stall, traced)}};
}

double size_of_change(const Change& row) { return std::abs(row.change().value_or(0)); }

/// Stall in a traced wave, for each key that stalled in either run. `label` makes a key's row.
template <class Key, class Label>
std::vector<Change> compare_stalls(const std::map<Key, std::uint64_t>& before, std::uint64_t waves_before,
                                   const std::map<Key, std::uint64_t>& after, std::uint64_t waves_after,
                                   const Label& label) {
  std::vector<Change> rows;
  if (before.empty() || after.empty()) return rows;
  std::map<Key, std::pair<std::uint64_t, std::uint64_t>> both;
  for (const auto& [key, stall] : before) both[key].first = stall;
  for (const auto& [key, stall] : after) both[key].second = stall;
  for (const auto& [key, stalls] : both) {
    if (stalls.first == 0 && stalls.second == 0) continue;
    Change& row = rows.emplace_back(label(key));
    row.before = quotient(stalls.first, waves_before);
    row.after = quotient(stalls.second, waves_after);
  }
  sort_largest_first(rows, size_of_change);
  return rows;
}

using Line = std::pair<std::string_view, std::uint64_t>;

/// Two builds often lie in two folders, so a path that the other run lacks goes by the file's name alone.
std::map<Line, std::uint64_t> comparable_lines(const KernelProfile& kernel, const KernelProfile& other) {
  std::set<std::string_view> paths;
  for (const auto& [line, stall] : other.stall_by_line) paths.insert(line.first);
  std::map<Line, std::uint64_t> lines;
  for (const auto& [line, stall] : kernel.stall_by_line) {
    std::uint64_t& sum = lines[{paths.contains(line.first) ? line.first : base_name(line.first), line.second}];
    sum = saturating_add(sum, stall);
  }
  return lines;
}

/// Either may be null.
KernelChanges compare_kernel(const KernelProfile* before, const KernelProfile* after) {
  KernelChanges changes{before != nullptr ? before->name : "", after != nullptr ? after->name : ""};
  for (const auto& [kernel, side] : {std::pair(before, &Change::before), std::pair(after, &Change::after)}) {
    if (kernel == nullptr) continue;
    std::size_t index = 0;
    for (const auto& [measure, value] : totals_of(*kernel)) {
      if (index == changes.totals.size()) changes.totals.push_back({measure});
      changes.totals[index++].*side = value;
    }
  }
  if (before == nullptr || after == nullptr) return changes;
  changes.stall_by_category =
      compare_stalls(before->stall_by_category, before->traced_waves, after->stall_by_category, after->traced_waves,
                     [](Category category) { return Change{"stall_by_category", category}; });
  changes.stall_by_source = compare_stalls(
      comparable_lines(*before, *after), before->traced_waves, comparable_lines(*after, *before), after->traced_waves,
      [](const Line& line) { return Change{"stall_by_source", {}, describe(SourceLine{line.first, line.second})}; });
  return changes;
}

using Unpaired = std::vector<const KernelProfile*>;

/// Compares the kernels for which `key_of` gives a text that just one kernel of each run has, and takes them out.
template <class KeyOf>
void pair_by(Unpaired& before, Unpaired& after, const KeyOf& key_of, std::vector<KernelChanges>& pairs) {
  std::map<std::string, std::pair<Unpaired, Unpaired>> groups;
  for (const KernelProfile* const kernel : std::exchange(before, {})) groups[key_of(*kernel)].first.push_back(kernel);
  for (const KernelProfile* const kernel : std::exchange(after, {})) groups[key_of(*kernel)].second.push_back(kernel);
  for (const auto& [key, group] : groups) {
    if (group.first.size() == 1 && group.second.size() == 1) {
      pairs.push_back(compare_kernel(group.first[0], group.second[0]));
    } else {
      before.insert(before.end(), group.first.begin(), group.first.end());
      after.insert(after.end(), group.second.begin(), group.second.end());
    }
  }
}

Unpaired all_of(const KernelProfiles& run) {
  Unpaired kernels;
  for (const KernelProfile& kernel : run.kernels) kernels.push_back(&kernel);
  return kernels;
}

}  // namespace

Comparison compare(Folder& before, Folder& after, const Choice& choice) {
  const KernelProfiles first = profile_kernels(before, choice);
  const KernelProfiles second = profile_kernels(after, choice);
  Comparison found{.notes = first.notes};
  found.notes.insert(found.notes.end(), second.notes.begin(), second.notes.end());

  Unpaired only_before = all_of(first);
  Unpaired only_after = all_of(second);
  const auto pair_up = [&](const auto& key_of) { pair_by(only_before, only_after, key_of, found.kernels); };
  const auto symbol_of = [](const KernelProfile& kernel) {
    return kernel.symbol.empty() ? kernel.name : kernel.symbol;
  };
  pair_up([&](const KernelProfile& kernel) {
    std::string key = symbol_of(kernel);
    for (const std::uint64_t figure : kernel.build) key.append(" ").append(std::to_string(figure));
    return key;
  });
  pair_up(symbol_of);
  // Tuning changes template arguments and parameters.
  pair_up([](const KernelProfile& kernel) { return plain_kernel_name(kernel.name); });
  if (first.kernels.size() == 1 && second.kernels.size() == 1) pair_up([](const KernelProfile&) { return ""; });
  sort_largest_first(found.kernels, [](const KernelChanges& kernel) { return size_of_change(kernel.totals[0]); });

  const auto lacks_lines = [](const KernelChanges& kernel) { return kernel.stall_by_source.empty(); };
  const auto lacks_stalls = [](const KernelChanges& kernel) { return kernel.stall_by_category.empty(); };
  if (found.kernels.empty()) {
    found.notes.push_back("the runs have no kernel in common; choose one of each with " + option_name("dispatch") +
                          " or " + option_name("kernel"));
  } else if (std::ranges::all_of(found.kernels, lacks_lines) && !std::ranges::all_of(found.kernels, lacks_stalls)) {
    found.notes.emplace_back("stall by source line needs the code of both runs, built with -g or -gline-tables-only");
  }
  const auto has_variants = [](const KernelProfiles& run) {
    const auto share_symbol = [](const auto& a, const auto& b) { return !a.symbol.empty() && a.symbol == b.symbol; };
    return std::ranges::adjacent_find(run.kernels, share_symbol) != run.kernels.end();
  };
  if (has_variants(first) || has_variants(second)) {
    found.notes.push_back("different binaries share a kernel's name, and are shown apart; choose one with " +
                          option_name("nth"));
  }
  found.is_complete = first.is_complete && second.is_complete && !found.kernels.empty();
  for (const KernelProfile* const kernel : only_before) found.kernels.push_back(compare_kernel(kernel, nullptr));
  for (const KernelProfile* const kernel : only_after) found.kernels.push_back(compare_kernel(nullptr, kernel));
  return found;
}

}  // namespace wavescan::host
