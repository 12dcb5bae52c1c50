#include "host/analysis/info.hpp"

namespace wavescan::host {
namespace {

Cell known_unless_zero(std::uint64_t value) { return value != 0 ? number(value) : nullptr; }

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
  add({"packet_losses", "LOSSES", keep, "packet losses"}, &ScanSummary::packet_losses);
  add({"unknown_tokens", "", keep, "unknown tokens"}, &ScanSummary::unknown_tokens);
  add({"unknown_clock_gaps", "", keep, "gaps of unknown length"}, &ScanSummary::unknown_clock_gaps);
  add({"ignored_code_objects", "", keep, "code-object markers ignored"}, &ScanSummary::ignored_code_objects);
  add({"size_bytes", "BYTES", drop, "bytes"}, &ScanSummary::size);
  add({"cycles", "CYCLES", drop, "shader cycles"}, [](Scan it) { return it.duration.value; });
  add({"traced_cu", "TRACED CU", drop, "traced CU"}, [](Scan it) { return number(it.header.target_cu()); });
  add({"traced_simd_mask", "", keep, "traced SIMD mask"}, [](Scan it) { return number(it.header.target_simd_mask()); });
  add({"generation", "FORMAT", drop, "generation"}, [](Scan it) { return name(it.header.generation); });
  add({"header_version", "", keep, "header version"}, [](Scan it) { return number(it.header.version()); });
  add({"double_buffered", "", keep, "double-buffered"}, [](Scan it) { return it.header.double_buffered(); });
  add({"pipeline_events", "", keep, "pipeline events"}, &ScanSummary::pipeline_events);
  add({"code_object_loads", "", keep, "code objects loaded"}, &ScanSummary::code_object_loads);
  add({"realtime_hz", "", keep, "realtime clock, Hz"}, [](Scan it) { return known_unless_zero(it.realtime_hz); });
  add({"counter_interval", "", keep, "counter interval"},
      [](Scan it) { return known_unless_zero(it.counter_interval); });
  add({"leftover_bits", "", keep, "bits after the last token"}, &ScanSummary::leftover_bits);
  return table;
}

}  // namespace wavescan::host
