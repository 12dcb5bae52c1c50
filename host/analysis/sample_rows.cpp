#include "host/analysis/sample_rows.hpp"

#include <fmt/format.h>

#include "host/capture/ranking.hpp"
#include "host/code/kernel.hpp"
#include "host/code/labels.hpp"
#include "host/text/json_writer.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using NamedCounts = std::vector<std::pair<std::string_view, std::uint64_t>>;

/// Those that are not 0, the highest first.
NamedCounts counts_by_name(gsl::span<const std::uint64_t> counts, gsl::span<const std::string_view> names) {
  NamedCounts named;
  for (const std::size_t index : order_largest_first(counts, std::identity{})) {
    if (counts[index] != 0) named.emplace_back(names[index], counts[index]);
  }
  return named;
}

RawJson as_json(const NamedCounts& counts) {
  JsonWriter json;
  json.open('{');
  for (const auto& [name, count] : counts) json.key(name).number(count);
  return {json.close('}').take()};
}

std::string describe_reasons(const SampleTotals& totals) {
  std::string text;
  for (const auto& [name, count] : counts_by_name(totals.by_reason, stall_reason_names)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  }
  return text;
}

SampleTotals sum_of(const std::vector<SiteTotals>& rows) {
  SampleTotals all;
  for (const SiteTotals& row : rows) all += row.totals;
  return all;
}

bool is_stochastic(const SampleTotals& totals) { return totals.issued != 0 || totals.stalled != 0; }

}  // namespace

Table<SiteTotals> sample_table(const SampleSet& set, const std::vector<SiteTotals>& rows, SampleGrouping grouping) {
  using enum Column::Fit;
  using enum SampleGrouping;
  using Row = const SiteTotals&;
  Table<SiteTotals> table;
  const auto if_stochastic = [&](Column column, auto get) {
    table.add(column,
              [get](Row row) { return is_stochastic(row.totals) ? Cell(std::invoke(get, row.totals)) : nullptr; });
  };
  const auto text = [&](Column column, TextId SampleSite::* id) {
    table.add(column, [&set, id](Row row) { return text_or_null(set.text(row.site.*id)); });
  };
  if (grouping == instruction) {
    table.add({"process", "PROCESS", keep, "the number of the process, among those that were read"},
              [](Row row) { return number(row.site.process); });
    table.add({"code_object_id", "OBJECT", drop, "its code object, or 0 for a GPU address"},
              [](Row row) { return row.site.pc ? Cell(row.site.pc->code_object_id) : nullptr; });
    table.add({"address", "ADDRESS", keep, "the instruction's address"},
              [](Row row) { return row.site.pc ? Cell(Address{row.site.pc->address}) : nullptr; });
  }
  table.add({"samples", "SAMPLES", keep, "samples that found a wave here"}, [](Row row) { return row.totals.samples; });
  table.add({"", "SHARE%", drop}, [all = sum_of(rows).samples](Row row) { return share(row.totals.samples, all); });
  table.add({"active_lanes", "LANES", drop, "the mean number of bits that were set in EXEC"},
            [](Row row) { return share(row.totals.lanes, row.totals.with_mask, 1); });
  if_stochastic({"issued", "ISSUED", keep, "samples in which the wave issued an instruction"}, &SampleTotals::issued);
  if_stochastic({"stalled", "STALLED", keep, "samples in which the wave could not issue"}, &SampleTotals::stalled);
  if_stochastic({"issued_by_type", "", keep, "the issued samples, by the type of instruction"},
                [](const SampleTotals& totals) { return as_json(counts_by_name(totals.by_type, issued_type_names)); });
  if_stochastic(
      {"stalled_by_reason", "", keep, "the stalled samples, by the hardware's reason"},
      [](const SampleTotals& totals) { return as_json(counts_by_name(totals.by_reason, stall_reason_names)); });
  table.add({"", "STALL REASONS", shorten}, [](Row row) { return text_or_null(describe_reasons(row.totals)); });
  if (grouping == instruction)
    text({"instruction", "INSTRUCTION", shorten, "the instruction's text"}, &SampleSite::instruction);
  if (grouping != kernel) {
    text({"source", "SOURCE", shorten, "file:line", grouping == source ? nullptr : without_folder},
         &SampleSite::source);
  }
  if (grouping != source)
    text({"kernel", "KERNEL", shorten, "the kernel's name", short_kernel_name}, &SampleSite::kernel);

  const auto varies = [&](const auto member) {
    return std::ranges::any_of(rows, [&](Row row) { return row.site.*member != rows[0].site.*member; });
  };
  table.hide_unless(varies(&SampleSite::process), "process");
  table.hide_unless(grouping == kernel || varies(&SampleSite::kernel), "kernel");
  return table;
}

std::string describe_samples(const std::vector<SiteTotals>& rows) {
  const SampleTotals all = sum_of(rows);
  std::string text = counted(all.samples, "sample");
  if (is_stochastic(all)) text += fmt::format(", {} issued and {} stalled", all.issued, all.stalled);
  return all.stalled != 0 ? text + " (" + describe_reasons(all) + ')' : text;
}

void explain_sample_gaps(const std::vector<SiteTotals>& rows, SampleGrouping grouping, Diagnostics& found) {
  const auto lacks = [&](const auto member) {
    return std::ranges::all_of(rows, [&](const SiteTotals& row) { return row.site.*member == SampleSite{}.*member; });
  };
  if (grouping == SampleGrouping::source) {
    if (lacks(&SampleSite::source))
      found.add({.code = Code::no_source_lines, .detail = "no source line is known; that"});
  } else if (grouping == SampleGrouping::kernel) {
    if (lacks(&SampleSite::kernel)) found.add({Code::kernels_unknown});
  } else if (lacks(&SampleSite::pc)) {
    found.add({Code::addresses_unknown});
  } else if (lacks(&SampleSite::instruction)) {
    found.add({Code::instructions_unknown});
  }
}

}  // namespace wavescan::host
