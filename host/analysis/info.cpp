#include "host/analysis/info.hpp"

namespace wavescan::host {
namespace {

/// A setting that markers give. 0 means unknown too.
Cell marker_setting(std::optional<std::uint32_t> value, std::uint64_t scale = 1) {
  return value.value_or(0) != 0 ? number(*value * scale) : nullptr;
}

}  // namespace

Table<InfoRow> info_table() {
  using enum Column::Fit;
  using Scan = const ScanSummary&;
  Table<InfoRow> table;
  const auto add = [&](Column column, auto get) {
    table.add(column, [get](const InfoRow& row) { return Cell(std::invoke(get, *row.scan)); });
  };
  add_origin_columns(table, true, true);
  add({"dispatches", "DISPATCHES", keep, "dispatches"}, &ScanSummary::dispatches);
  add({"queues", "", keep, "queues"}, &ScanSummary::queues);
  add({"wave_starts", "WAVES", keep, "wave starts"}, &ScanSummary::wave_starts);
  add({"wave_ends", "", keep, "wave ends"}, &ScanSummary::wave_ends);
  add({"packet_losses", "LOSSES", keep, "packet losses"}, [](Scan it) { return it.faults.lost_packets.count; });
  add({"unknown_tokens", "", keep, "unknown tokens"}, [](Scan it) { return it.faults.unknown_tokens.count; });
  add({"size_bytes", "BYTES", drop, "bytes"}, &ScanSummary::size);
  add({"cycles", "CYCLES", drop, "shader cycles"}, [](Scan it) { return it.duration.value; });
  add({"traced_cu", "TRACED CU", drop, "traced CU"}, [](Scan it) { return number(it.header.target_cu()); });
  add({"traced_simd_mask", "", keep, "traced SIMD mask"}, [](Scan it) { return number(it.header.target_simd_mask()); });
  add({"generation", "FORMAT", drop, "generation"}, [](Scan it) { return name(it.header.generation); });
  add({"header_version", "", keep, "header version"}, [](Scan it) { return number(it.header.version()); });
  add({"double_buffered", "", keep, "double-buffered"}, [](Scan it) { return it.header.double_buffered(); });
  add({"pipeline_events", "", keep, "pipeline events"}, &ScanSummary::pipeline_events);
  add({"code_object_loads", "", keep, "code objects loaded"}, &ScanSummary::code_object_loads);
  table.add({"realtime_hz", "", keep, "realtime clock, Hz"}, [](const InfoRow& row) {
    const std::uint64_t listed = row.folder->manifest().processes[row.capture().process].results.realtime_hz;
    return listed != 0 ? number(listed) : marker_setting(row.scan->realtime_khz, 1000);
  });
  add({"counter_interval", "", keep, "counter interval"}, [](Scan it) { return marker_setting(it.counter_interval); });
  add({"leftover_bits", "", keep, "bits after the last token"}, &ScanSummary::leftover_bits);
  return table;
}

}  // namespace wavescan::host
