#include "host/import/samples/sample_set.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// rocprofv3 writes these before the names.
constexpr std::string_view type_prefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_";
constexpr std::string_view reason_prefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_";

template <class Enum, std::size_t count>
Enum find_name(std::string_view name, std::string_view prefix, const std::array<std::string_view, count>& names,
               std::uint64_t& unknown) {
  if (name.starts_with(prefix) || starts_in_any_case(name, prefix)) name.remove_prefix(prefix.size());
  for (std::size_t index = 0; index < count; ++index) {
    if (name.size() == names[index].size() && starts_in_any_case(name, names[index])) return static_cast<Enum>(index);
  }
  ++unknown;
  return Enum::none;
}

}  // namespace

void SampleOmissions::report(const std::string& file, Diagnostics& found) const {
  const auto tell = [&](Code code, std::uint64_t count, std::string_view unit, std::string_view what) {
    if (count != 0) found.add({code, file, {}, count, counted(count, unit).append(what)});
  };
  tell(Code::samples_ignored, invalid, "invalid record", " left out: the GPU did not mark the snapshot as valid");
  tell(Code::samples_ignored, blank, "blank record", " left out: all zeros");
  tell(Code::samples_lost, partial_bytes, "byte", " of a partial last record left out: the file is cut short");
  tell(Code::samples_lost, lost, "sample", " lost to a full buffer");
  tell(Code::samples_lost, unsettled, "record", " left out: the buffer was being filled or drained");
  tell(Code::samples_guessed, unknown_names, "unknown name",
       " of an instruction type or a stall reason, counted as none");
  tell(Code::samples_guessed, untyped, "issued sample",
       " counted under the type none: the viewer's file has no instruction types");
  tell(Code::samples_guessed, kernel_by_address, "sample",
       " without a listed dispatch, given to the nearest kernel entry below the address; record with --kernel-trace");
}

std::size_t SampleSet::index_of(const SampleSite& site) {
  const Pc pc = site.pc.value_or(Pc{});
  std::uint64_t hash = 0;
  for (const std::uint64_t part : {pc.address, pc.code_object_id, std::to_underlying(site.instruction),
                                   std::to_underlying(site.source), std::to_underlying(site.kernel)}) {
    hash = wrapping_multiply(wrapping_add(hash, part), 0x9E3779B97F4A7C15);
  }
  const std::size_t index = site_numbers_.number_of(site, hash >> 32U);
  if (index == sites.size()) sites.push_back({site});
  return index;
}

IssuedType SampleSet::type_named(std::string_view name) {
  return find_name<IssuedType>(name, type_prefix, issued_type_names, omissions.unknown_names);
}

StallReason SampleSet::reason_named(std::string_view name) {
  return find_name<StallReason>(name, reason_prefix, stall_reason_names, omissions.unknown_names);
}

std::vector<SiteTotals> SampleSet::rank(SampleGrouping grouping) const {
  std::map<SampleSite, SampleTotals> groups;
  for (const auto& [site, totals] : sites) {
    if (totals.samples == 0) continue;
    groups[grouping == SampleGrouping::instruction ? site
           : grouping == SampleGrouping::source    ? SampleSite{.source = site.source}
                                                   : SampleSite{.kernel = site.kernel}] += totals;
  }
  std::vector<SiteTotals> rows;
  for (const auto& [site, totals] : groups) rows.push_back({site, totals});
  for (SiteTotals& row : rows) {
    if (has_rounded_masks) row.totals.with_mask = row.totals.lanes = 0;
  }
  // Ties go by the texts and not by their numbers, so that the order of the file's rows does not show.
  std::ranges::sort(rows, [&](const SiteTotals& a, const SiteTotals& b) {
    if (a.totals.samples != b.totals.samples) return a.totals.samples > b.totals.samples;
    if (a.site.process != b.site.process) return a.site.process < b.site.process;
    if (a.site.pc != b.site.pc) return a.site.pc < b.site.pc;
    for (const auto member : {&SampleSite::kernel, &SampleSite::source, &SampleSite::instruction}) {
      if (a.site.*member != b.site.*member) return text(a.site.*member) < text(b.site.*member);
    }
    return false;
  });
  return rows;
}

}  // namespace wavescan::host
