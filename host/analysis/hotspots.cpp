#include "host/analysis/hotspots.hpp"

#include "host/analysis/marker_profile.hpp"
#include "host/capture/ranking.hpp"
#include "host/code/labels.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

std::vector<Hotspot> rows_by_kernel(const FolderProfile& profile) {
  std::vector<Hotspot> rows;
  for (const auto& [key, kernel] : profile.kernels) {
    if (kernel.totals.hits == 0) continue;
    rows.push_back({&profile, Grouping::kernel, kernel.totals, kernel.process, kernel.entry});
    rows.back().kernel = kernel.kernel;
    rows.back().of_kernel = &kernel;
  }
  return rows;
}

std::vector<Hotspot> rows_by_instruction(const FolderProfile& profile) {
  Folder& folder = profile.folder();
  std::map<std::tuple<std::size_t, std::uint64_t, std::uint64_t>, Hotspot> rows;
  std::map<Category, std::uint64_t> hits;  // Of the latest address. Those of one address follow each other.
  for (const auto& [key, ran] : profile.instructions) {
    if (key.pc == Pc{}) continue;
    const auto [found, is_new] = rows.try_emplace({key.process, key.pc.code_object_id, key.pc.address},
                                                  Hotspot{&profile, Grouping::instruction, {}, key.process, key.pc});
    Hotspot& row = found->second;
    if (is_new) {
      hits.clear();
      row.first = &ran;
      row.kind = ran.kind;
      row.kernel = folder.kernel_at(ran.capture, ran.own_pc);
      if (row.kernel == nullptr) row.kernel = profile.kernels.at(key.kernel).kernel;
    }
    row.totals += ran.totals;
    if ((hits[key.category] += ran.totals.hits) > hits[row.category] || is_new) row.category = key.category;
  }
  std::vector<Hotspot> sorted;
  sorted.reserve(rows.size());
  for (const auto& [key, row] : rows) sorted.push_back(row);
  return sorted;
}

void prepare_rows(const FolderProfile& profile, gsl::span<const Hotspot> rows, Folder::Shown what) {
  std::vector<CapturedPc> pcs;
  pcs.reserve(rows.size());
  for (const Hotspot& row : rows) pcs.push_back({row.first->capture, row.first->own_pc});
  profile.folder().prepare_shown(pcs, what);
}

void add_text(const FolderProfile& profile, gsl::span<Hotspot> rows) {
  prepare_rows(profile, rows, Folder::Shown::text_and_lines);
  for (Hotspot& row : rows) {
    std::optional<ShownInstruction> shown = profile.folder().instruction_at(row.first->capture, row.first->own_pc);
    if (!shown) continue;
    row.instruction = std::move(shown->text);
    row.source = innermost(shown->source);
    if (!shown->source.empty()) row.chains = {shown->source};
  }
}

std::vector<Hotspot> rows_by_source(const FolderProfile& profile, Grouping grouping) {
  using Way = std::pair<SourceChain, std::uint64_t>;  // With its cycles.
  struct LineSum {
    Totals totals;
    std::map<std::vector<SourceLine>, Way> ways;
  };
  const std::vector<Hotspot> instructions = rows_by_instruction(profile);
  prepare_rows(profile, instructions, Folder::Shown::lines);
  std::map<SourceLine, LineSum> lines;
  for (const Hotspot& row : instructions) {
    SourceChain chain = profile.folder().source_at(row.first->capture, row.first->own_pc);
    if (grouping == Grouping::outer_source && !chain.empty()) chain = chain.last(1);
    LineSum& line = lines[innermost(chain)];
    line.totals += row.totals;
    if (chain.empty()) continue;
    Way& way = line.ways[{chain.begin(), chain.end()}];
    way = {chain, saturating_add(way.second, row.totals.cycles)};
  }
  std::vector<Hotspot> rows;
  for (const auto& [source, line] : lines) {
    std::vector<Way> ways;
    for (const auto& [key, way] : line.ways) ways.push_back(way);
    sort_largest_first(ways, [](const Way& way) { return way.second; });
    rows.push_back({.profile = &profile, .grouping = grouping, .totals = line.totals, .source = source});
    for (const Way& way : ways) rows.back().chains.push_back(way.first);
  }
  return rows;
}

/// Empty if there is only the time outside all scopes. Markers that no traced wave was in go by their spans.
std::vector<Hotspot> rows_by_marker(const FolderProfile& profile, const MarkerTable& markers) {
  std::vector<Hotspot> rows;
  if (markers.size() == markers.count({})) return rows;
  for (const MarkerTable::value_type& marker : markers) {
    rows.push_back({.profile = &profile,
                    .grouping = Grouping::marker,
                    .totals = marker.second.totals,
                    .marker = std::make_shared<MarkerTable::value_type>(marker)});
  }
  sort_largest_first(
      rows, [](const Hotspot& row) { return std::pair(row.marker->second.span_cycles, row.marker->second.spans); });
  return rows;
}

void add_marker_columns(Table<Hotspot>& table) {
  using enum Column::Fit;
  const auto add = [&](Column column, auto value) {
    table.add(column, [=](const Hotspot& row) {
      if (!row.marker) return Cell();
      return row.marker->first.text.empty() ? Cell(nullptr) : Cell(value(row.marker->first, row.marker->second));
    });
  };
  using Name = const MarkerName&;
  using Sums = const MarkerSums&;
  add({"spans", "SPANS", keep, "how often a wave of any CU entered the marker's scope, or passed its point"},
      [](Name, Sums sums) { return sums.spans; });
  add({"span_cycles", "", keep, "cycles from each entry to its exit, inner scopes included"},
      [](Name, Sums sums) { return sums.ended_spans != 0 ? Cell(sums.span_cycles) : nullptr; });
  add({"span_mean", "MEAN", keep, "the mean cycles of a span"},
      [](Name, Sums sums) { return sums.mean_span() ? Cell(*sums.mean_span()) : nullptr; });
  add({"marker_kind", "", keep, "function, scope, point or unknown"},
      [](Name marker, Sums) { return name(marker.kind); });
  add({"marker", "", keep, "the innermost scope; null for the time outside all scopes"},
      [](Name marker, Sums) { return std::string_view(marker.text); });
  table.add_if(&Hotspot::marker, {"", "MARKER", shorten, "the innermost scope", short_kernel_name},
               [](const Hotspot& row) {
                 return row.marker->first.text.empty() ? std::string_view("(outside)") : row.marker->first.text;
               });
}

std::string innermost_place(std::string_view place) { return std::string(place.substr(0, place.find(" -> "))); }

Cell chains_of(const Hotspot& row) {
  if (row.marker) return text_or_null(row.marker->second.place);
  std::string text;
  for (const SourceChain chain : row.chains) text.append(text.empty() ? "" : "; ").append(describe(chain));
  return text_or_null(std::move(text));
}

/// The source line, and the costliest chain of calls that it was inlined through. The line keeps its folder only in
/// rows by source.
Cell brief_chain_of(const Hotspot& row) {
  if (row.marker) return text_or_null(brief_place(row.marker->second.place));
  if (row.chains.empty()) return nullptr;
  std::string text = describe(row.source);
  if (row.grouping == Grouping::instruction) text = without_folder(text);
  for (const SourceLine& caller : row.chains[0].subspan(1)) text += " -> " + without_folder(describe(caller));
  return row.chains.size() == 1 ? text : text + " (+" + std::to_string(row.chains.size() - 1) + ')';
}

}  // namespace

std::vector<std::string_view> ranking_names() {
  std::vector<std::string_view> names{"cycles"};
  for (const Measure& measure : measures) {
    if (measure.column.key != names[0]) names.push_back(measure.column.key);
  }
  names.emplace_back("address");
  return names;
}

std::vector<Hotspot> group_hotspots(const FolderProfile& profile, Grouping grouping) {
  std::vector<Hotspot> rows;
  switch (grouping) {
    case Grouping::instruction:
      rows = rows_by_instruction(profile);
      add_text(profile, rows);
      break;
    case Grouping::marker: break;
    case Grouping::kernel: return rows_by_kernel(profile);
    case Grouping::source:
    case Grouping::outer_source: return rows_by_source(profile, grouping);
    case Grouping::category: {
      std::map<Category, Totals> categories;
      for (const auto& [key, ran] : profile.instructions) categories[key.category] += ran.totals;
      for (const auto& [category, totals] : categories) {
        rows.push_back({.profile = &profile, .grouping = grouping, .totals = totals, .category = category});
      }
      break;
    }
    case Grouping::kind: {
      std::map<TimeKind, Totals> kinds;
      for (const auto& [key, ran] : profile.instructions) kinds[ran.kind] += ran.totals;
      for (const auto& [kind, totals] : kinds) {
        rows.push_back({.profile = &profile, .grouping = grouping, .totals = totals, .kind = kind});
      }
    }
  }
  return rows;
}

void report_instructions_without_pc(const FolderProfile& profile, Diagnostics& found) {
  std::uint64_t without_pc = 0;
  for (const auto& [key, ran] : profile.instructions) {
    if (key.pc == Pc{} && key.category != Category::context) without_pc += ran.totals.hits;
  }
  if (without_pc != 0) found.add({Code::pcs_missing, "", {}, without_pc, counted(profile.total.hits, "instruction")});
}

std::vector<Hotspot> rank_hotspots(FolderProfile& profile, const Selector& selector, Grouping grouping,
                                   std::string_view ranking, Diagnostics& found, std::size_t shown) {
  std::vector<Hotspot> rows;
  if (grouping == Grouping::marker) {
    rows = rows_by_marker(profile, add_all_by_marker(profile, selector, found));
  } else {
    profile.add_all(selector, found);
    rows = grouping == Grouping::instruction ? rows_by_instruction(profile) : group_hotspots(profile, grouping);
  }
  if (profile.total.hits == 0 && rows.empty()) {
    found.add({.code = Code::nothing_captured, .file = profile.folder().name(), .detail = "there is no time to show"});
    return {};
  }
  const bool is_by_line = grouping == Grouping::source || grouping == Grouping::outer_source;
  const bool lacks_lines = is_by_line && rows.size() == 1 && rows[0].source.file.empty();
  const bool lacks_kinds = grouping == Grouping::kind && rows[0].kind >= TimeKind::context;
  if (rows.empty() || lacks_lines || lacks_kinds) {
    const char* why = "no instruction has a PC, so the time is shown by category";
    if (lacks_lines) {
      why = "the code has no source lines, so the time is shown by category; build it with -g or -gline-tables-only";
    } else if (grouping == Grouping::marker) {
      why = "no wave wrote a marker, so the time is shown by category; markers need a code object with .sqtt_funcmap";
    }
    found.add({.code = Code::grouped_by_category, .detail = why});
    rows = group_hotspots(profile, Grouping::category);
  } else if (grouping <= Grouping::outer_source) {
    report_instructions_without_pc(profile, found);
  }
  for (const Measure& measure : measures) {
    if (measure.column.key == ranking)
      sort_largest_first(rows, [&](const Hotspot& row) { return row.totals.*measure.total; });
  }
  if (!rows.empty() && rows[0].grouping == Grouping::instruction) {
    add_text(profile, gsl::span(rows).first(std::min(shown, rows.size())));
  }
  return rows;
}

Table<Hotspot> hotspot_table(const std::vector<Hotspot>& rows) {
  using enum Column::Fit;
  using enum Grouping;
  using Row = const Hotspot&;
  const auto by = [](Grouping one, std::optional<Grouping> other = {}) {
    return [=](Row row) { return row.grouping == one || row.grouping == other; };
  };
  Table<Hotspot> table;
  table.add_if(&Hotspot::has_address,
               {"process", "PROCESS", shorten, "the folder and prefix of the first process that ran it"},
               [](Row row) { return row.profile->folder().manifest().processes[row.process].name(); });
  table.add_if(&Hotspot::has_address, {"code_object_id", "OBJECT", drop, "its code object, or 0 for a GPU address"},
               [](Row row) { return row.pc.code_object_id; });
  table.add_if(&Hotspot::has_address, {"address", "ADDRESS", keep, "the instruction's address, or the kernel's entry"},
               [](Row row) { return Address{row.pc.address}; });
  table.add_if(by(category, instruction), {"category", "CATEGORY", keep, "what the hardware reported most often"},
               [](Row row) { return name(row.category); });
  table.add_if(by(kind, instruction), {"kind", "KIND", keep, "what the time went into, such as wait_vm or matrix"},
               [](Row row) { return name(row.kind); });
  table.add_if(by(kernel), {"waves", "WAVES", keep, "waves whose instructions were traced"},
               [](Row row) { return row.of_kernel->traced_waves; });
  for (const Measure& measure : measures) {
    table.add(measure.column, [&measure](Row row) { return row.totals.*measure.total; });
  }
  table.add({"time_percent", "TIME%", keep, "the row's cycles, as a percentage of the cycles of all rows"},
            [](Row row) { return share(row.totals.cycles, row.profile->total.cycles); });
  table.add({"exposed_percent", "EXPOSED%", drop, "the row's exposed cycles, as a percentage of the same total"},
            [](Row row) { return share(row.totals.exposed, row.profile->total.cycles); });
  table.add({"exposed_share", "", keep, "exposed divided by cycles"},
            [](Row row) { return share(row.totals.exposed, row.totals.cycles, 1); });
  for (const Resource& resource : resources) {
    table.add_if(by(kernel), resource.column, [&resource](Row row) { return number((row.of_kernel->*resource.of)()); });
  }
  table.add_if(by(instruction),
               {"instruction", "INSTRUCTION", shorten, "its text; without LLVM, its class and machine words"},
               [](Row row) { return text_or_null(std::string_view(row.instruction)); });
  add_marker_columns(table);
  const Grouping grouping = rows.empty() ? instruction : rows[0].grouping;
  const auto has_source = [](Row row) { return row.grouping <= outer_source || row.marker; };
  table.add_if(has_source, {"source", "", keep, "file:line"}, [](Row row) {
    return text_or_null(row.marker ? innermost_place(row.marker->second.place) : describe(row.source));
  });
  table.add_if(has_source,
               {"source_chain", "", keep, "the line, then each call that it was inlined at; the costliest chain first"},
               chains_of);
  table.add_if(has_source, {"", "SOURCE", shorten, "file:line, and where it was inlined; (+N) counts further chains"},
               brief_chain_of);
  table.add_if(&Hotspot::has_address, {"kernel", "KERNEL", shorten, "the function that holds it", short_kernel_name},
               [](Row row) { return row.kernel != nullptr ? Cell(std::string_view(row.kernel->name())) : nullptr; });

  const auto varies = [&](const auto member) {
    return std::ranges::any_of(rows, [&](Row row) { return row.*member != rows[0].*member; });
  };
  const bool shows_address = grouping == instruction || std::ranges::count(rows, nullptr, &Hotspot::kernel) != 0;
  table.hide_unless(shows_address && varies(&Hotspot::process), "process");
  table.hide_unless(shows_address, "code_object_id");
  table.hide_unless(shows_address, "address");
  table.hide_unless(grouping == category, "category");
  table.hide_unless(grouping == kind, "kind");
  table.hide_unless(grouping == kernel || varies(&Hotspot::kernel), "kernel");
  return table;
}

}  // namespace wavescan::host
