#include "host/export/html/dispatch_table.hpp"

#include <fmt/format.h>

namespace wavescan::host::html {
namespace {

/// No row is shorter.
constexpr std::size_t shortest_dispatch_row = 32;

}  // namespace

void DispatchTable::add(const TraceFile& trace, const TraceDigest& digest) {
  std::uint64_t& count = counts_[trace.capture];
  count = std::max(count, digest.dispatches.size() + digest.later_dispatches);
  for (const DispatchDigest& own : digest.dispatches) {
    if (!own.number) continue;
    auto& [sum, described_by] = rows_[*own.number];
    if (described_by == nullptr || &trace < described_by) {
      described_by = &trace;
      sum.dispatch = own.dispatch;
    }
    sum.duration = std::max(sum.duration, own.duration);
    sum.waves += own.waves;
    sum.traced_waves += own.traced_waves;
    sum.traced_cycles = saturating_add(sum.traced_cycles, own.traced_cycles);
    add_to(sum.states, own.states);
    if (rows_.size() > budget::dispatches / shortest_dispatch_row) rows_.erase(std::prev(rows_.end()));
  }
}

void DispatchTable::write(Folder& folder, PageData& page) const {
  JsonList list(budget::dispatches);
  for (const auto& [number, row] : rows_) {
    const std::size_t capture = row.described_by->capture;
    const DispatchDigest& sum = row.sum;
    const Dispatch& dispatch = sum.dispatch;
    JsonWriter json;
    json.open('[').number(number).number(folder.manifest().captures[capture].dispatch_id);
    json.number(page.refer(folder.kernel_at(capture, dispatch.entry)));
    json.text(fmt::format("{:#x}", folder.resolve(capture, dispatch.entry).pc.address));
    json.row(dispatch.workgroup[0], dispatch.workgroup[1], dispatch.workgroup[2]);
    dispatch.vgprs_are_known ? json.number(dispatch.vgprs) : json.null();
    json.number(dispatch.sgprs);
    dispatch.lds_is_known ? json.number(dispatch.lds_bytes) : json.null();
    json.number(sum.waves).number(sum.duration).number(sum.traced_waves).number(sum.traced_cycles);
    for (const std::uint64_t cycles : sum.states) json.number(cycles);
    if (!list.add(json.close(']'))) break;
  }
  page.json.key("dispatches").raw(list.finish());

  std::uint64_t all = 0;
  for (const auto& [capture, count] : counts_) all += count;
  if (all > list.size) {
    page.omitted.push_back(fmt::format("The table has the first {} of {} dispatches.", list.size, all));
  }
}

}  // namespace wavescan::host::html
