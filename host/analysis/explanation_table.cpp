#include "host/analysis/explanation_table.hpp"

#include <fmt/format.h>

#include "host/analysis/findings.hpp"
#include "host/analysis/table_json.hpp"
#include "host/analysis/wording.hpp"
#include "host/code/labels.hpp"

namespace wavescan::host {
namespace {

Cell address_of(const CodeLine* line) { return line != nullptr ? Cell(Address{line->pc.address}) : nullptr; }
Cell source_of(const CodeLine* line) { return line != nullptr ? text_or_null(describe(line->source())) : nullptr; }
Cell real_or_null(std::optional<double> value) { return value ? Cell(*value) : nullptr; }
Cell if_known(bool is_known, std::uint64_t value) { return is_known ? Cell(value) : nullptr; }
Cell median_of(const SpreadSummary& spread) { return if_known(spread.count != 0, spread.median); }

/// The keys are those of the least, the median and the most.
template <class Row, class Get>
void add_spread(Table<Row>& table, const std::array<Column, 3>& columns, const Get& spread_of) {
  constexpr std::array members{&SpreadSummary::least, &SpreadSummary::median, &SpreadSummary::most};
  for (std::size_t index = 0; index < members.size(); ++index) {
    table.add(columns[index], [spread_of, member = members[index]](const Row& row) {
      const SpreadSummary& spread = std::invoke(spread_of, row);
      return if_known(spread.count != 0, spread.*member);
    });
  }
}

RawJson cycles_by_kind(FunctionRef<std::uint64_t(std::size_t)> cycles_of) {
  JsonWriter json;
  json.open('{');
  for (std::uint8_t kind = 0; kind < time_kind_count; ++kind) {
    if (cycles_of(kind) != 0) json.key(name(TimeKind{kind})).number(cycles_of(kind));
  }
  return {json.close('}').take()};
}

Table<KernelFinding> finding_table() {
  using Row = const KernelFinding&;
  Table<KernelFinding> table;
  table.add({"kind"}, &KernelFinding::kind);
  table.add({"cycles"}, &KernelFinding::cycles);
  table.add({"share"}, &KernelFinding::share);
  table.add({"address"}, [](Row row) { return address_of(row.line); });
  table.add({"source"}, [](Row row) { return source_of(row.line); });
  table.add({"evidence"}, &KernelFinding::evidence);
  table.add({"advice"}, &KernelFinding::advice);
  return table;
}

Table<EngineReport> engine_table() {
  using Row = const EngineReport&;
  Table<EngineReport> table;
  table.add({"shader_engine"}, [](Row row) { return number(row.trace->shader_engine); });
  table.add({"duration"}, &EngineRun::duration);
  table.add({"delay"}, &EngineRun::delay);
  table.add({"tail"}, &EngineRun::tail);
  table.add({"cus"}, [](Row row) { return number(row.cus); });
  table.add({"busy"}, &EngineRun::busy);
  table.add({"fewest_waves"}, [](Row row) { return number(row.fewest_waves); });
  table.add({"most_waves"}, [](Row row) { return number(row.most_waves); });
  return table;
}

Table<LoopReport> loop_table(const Explanation& explanation) {
  using Row = const LoopReport&;
  Table<LoopReport> table;
  table.add({"head"}, [](Row row) { return address_of(row.head_line); });
  table.add({"latch"}, [](Row row) { return address_of(row.latch_line); });
  table.add({"source"}, [](Row row) { return source_of(row.latch_line); });
  table.add({"outer_head"}, [](Row row) { return address_of(row.outer_head); });
  table.add({"instructions"}, &Loop::instructions);
  table.add({"trips"}, &Loop::trips);
  table.add({"periods"}, [](Row row) { return row.period.count; });
  add_spread(table, {{{"period_least"}, {"period_median"}, {"period_most"}}}, &Loop::period);
  table.add({"period_mean"}, [](Row row) { return share(row.period.sum, row.period.count, 1); });
  table.add({"cycles"}, &Loop::cycles);
  table.add({"own_cycles"}, &Loop::own_cycles);
  table.add({"matrix_use"}, [&](Row row) { return real_or_null(explanation.matrix_use(&row)); });
  table.add({"kinds"},
            [](Row row) { return cycles_by_kind([&](std::size_t kind) { return row.cycles_by_kind[kind]; }); });
  return table;
}

Table<BlameReport> blame_table() {
  using enum Column::Fit;
  using Row = const BlameReport&;
  Table<BlameReport> table;
  table.add({"blamed", "FOR"}, [](Row row) { return address_of(row.line); });
  table.add({"blamed_instruction", "INSTRUCTION", shorten},
            [](Row row) { return text_or_null(mnemonic_of(*row.line)); });
  table.add({"blamed_source", "SOURCE", shorten, "", without_folder}, [](Row row) { return source_of(row.line); });
  table.add({"counter"}, [](Row row) { return name(row.counter); });
  table.add({"times", "TIMES", drop}, [](Row row) { return row.lead.count; });
  table.add({"blocked", "BLOCKED", drop}, [](Row row) { return row.age.count; });
  table.add({"guessed"}, &BlameReport::guessed);
  table.add({"retired_median"}, [](Row row) { return median_of(row.retired); });
  table.add({"lead_median", "COVER"}, [](Row row) { return median_of(row.lead); });
  add_spread(table, {{{"age_least"}, {"age_median", "NEEDS"}, {"age_most"}}}, &BlameReport::age);
  return table;
}

Table<const CodeLine*> line_table() {
  using Row = const CodeLine*;
  Table<Row> table;
  table.add({"address"}, address_of);
  table.add({"instruction"}, [](Row row) { return text_or_null(mnemonic_of(*row)); });
  table.add({"source"}, source_of);
  table.add({"kind"}, [](Row row) { return name(row->kind); });
  table.add({"hits"}, [](Row row) { return row->totals.hits; });
  table.add({"cycles"}, [](Row row) { return row->totals.cycles; });
  add_spread(table, {{{"least"}, {"median"}, {"most"}}}, &CodeLine::executions);
  return table;
}

Cell occupancy_of(const Explanation& explanation) {
  if (explanation.engines.empty()) return nullptr;
  const Footprint& footprint = explanation.engines[0].footprint;
  const std::optional<Room>& room = explanation.room;
  const auto known = [](bool is_known, std::uint64_t value) { return is_known ? std::optional(value) : std::nullopt; };
  JsonWriter json;
  json.open('{').key("simds").number(footprint.unit_simds);
  json.key("workgroup_waves").number(known(footprint.waves != 0, footprint.waves));
  json.key("vgprs").number(known(footprint.is_known, footprint.vgprs));
  json.key("lds_bytes").number(known(footprint.is_known, footprint.lds_bytes));
  json.key("waves_allowed")
      .number(known(room.has_value(), room ? std::uint64_t{room->workgroups()} * footprint.waves : 0));
  json.key("waves_reached").number(explanation.most_resident).key("workgroups_by").open('{');
  for (std::uint8_t limit = 0; room && limit < occupancy_limit_count; ++limit) {
    if (room->fit[limit]) json.key(name(OccupancyLimit{limit})).number(room->fit[limit]);
  }
  return RawJson{json.close('}').close('}').take()};
}

Cell remarks_of(const Explanation& explanation) {
  JsonWriter json;
  json.open('[');
  for (const std::string& remark : explanation.remarks()) json.text(remark);
  return RawJson{json.close(']').take()};
}

Cell largest_kind(const Explanation& explanation) {
  if (explanation.lines.empty()) return nullptr;
  const auto largest = std::ranges::max_element(explanation.kinds, {}, &Totals::cycles);
  return fmt::format("{} {}", name(static_cast<TimeKind>(largest - explanation.kinds.begin())),
                     percent(fraction(largest->cycles, explanation.kernel->totals.cycles)));
}

}  // namespace

Table<WaitReport> wait_table(const Explanation& explanation) {
  using Row = const WaitReport&;
  Table<WaitReport> table;
  table.add({"address", "WAIT"}, [](Row row) { return address_of(row.line); });
  table.add({"source"}, [](Row row) { return source_of(row.line); });
  table.add({"hits"}, [](Row row) { return row.line->totals.hits; });
  table.add({"cycles"}, [](Row row) { return row.line->totals.cycles; });
  table.add({"latency"}, [](Row row) { return row.line->totals.latency; });
  table.add({"exposed"}, [](Row row) { return row.line->totals.exposed; });
  table.add({"", "TIME%"}, [&](Row row) { return share(row.line->totals.cycles, explanation.kernel->totals.cycles); });
  const Table<BlameReport> blames = blame_table();
  for (std::size_t index = 0; index < blames.columns.size(); ++index) {
    table.add(blames.columns[index], [value = blames.values[index]](Row row) { return value(row.blames[0]); });
  }
  table.add({"others"}, [](Row row) {
    constexpr std::size_t most_others = 3;
    const auto others = gsl::span(row.blames).subspan(1);
    return json_array(blame_table(), others.first(std::min(others.size(), most_others)));
  });
  return table;
}

Table<BarrierReport> barrier_table(const Explanation& explanation) {
  using enum Column::Fit;
  using Row = const BarrierReport&;
  Table<BarrierReport> table;
  table.add({"address", "BARRIER"}, [](Row row) { return address_of(row.line); });
  table.add({"other_address", "WITH"}, [](Row row) { return address_of(row.other_line); });
  table.add({"cycles"}, &BarrierReport::cycles);
  table.add({"", "TIME%"}, [&](Row row) { return share(row.cycles, explanation.kernel->totals.cycles); });
  table.add({"source", "SOURCE", shorten, "", without_folder}, [](Row row) { return source_of(row.line); });
  table.add({"meetings", "MEETINGS", drop}, &BarrierReport::meetings);
  table.add({"waves"}, [](Row row) { return number(row.waves); });
  table.add({"waves_seen"}, [](Row row) { return number(row.waves_seen); });
  table.add({"", "WAVES"}, [](Row row) {
    return row.waves_seen < row.waves ? fmt::format("{} of {} waves seen", row.waves_seen, row.waves)
                                      : std::to_string(row.waves);
  });
  add_spread(table, {{{"skew_least"}, {"skew_median", "SKEW"}, {"skew_most", "MOST", drop}}}, &BarrierReport::skew);
  table.add({"early"}, [](Row row) { return if_known(row.whole_meetings != 0, row.early); });
  table.add({"last_wave"}, [](Row row) { return if_known(row.last_wave.times != 0, row.last_wave.value); });
  table.add({"last_wave_times"}, [](Row row) { return row.last_wave.times; });
  table.add({"last_at"}, [](Row row) { return address_of(row.last_at.value); });
  table.add({"last_at_times"}, [](Row row) { return row.last_at.times; });
  table.add({"last_held_by"}, [](Row row) { return address_of(row.last_held_by.value); });
  table.add({"last_held_by_times"}, [](Row row) { return row.last_held_by.times; });
  return table;
}

Table<Explanation> explanation_table(std::size_t list_length) {
  using enum Column::Fit;
  using Row = const Explanation&;
  const auto list = [list_length]<class Item>(const Table<Item>& table, const std::vector<Item>& items) {
    return json_array(table,
                      gsl::span(items).first(list_length != 0 ? std::min(list_length, items.size()) : items.size()));
  };
  const auto has_code = [](Row row) { return !row.lines.empty(); };
  Table<Explanation> table;
  table.add({"kernel", "OTHER KERNELS", shorten, "the kernel's name, or else its entry address", short_kernel_name},
            [](Row row) { return row.kernel->name(); });
  table.add({"code_object_id", "", keep, "its code object, or 0 if addresses are the GPU's"},
            [](Row row) { return row.kernel->entry.code_object_id; });
  table.add({"findings", "", keep, "at most five: kind, cycles, share, address, source, evidence, advice"},
            [](Row row) { return json_array<KernelFinding>(finding_table(), findings_of(row)); });
  table.add({"remarks", "", keep, "what cannot be said, and why"}, remarks_of);
  table.add({"dispatches", "DISPATCHES", drop, "how many of its dispatches were selected"},
            [](Row row) { return row.kernel->dispatches; });
  table.add({"total_duration", "TOTAL", keep, "the sum of their durations, which ranks the kernels"},
            &Explanation::time);
  add_spread(table,
             {{{"duration_least", "", keep, "cycles of the shortest dispatch"},
               {"duration", "DURATION", keep, "cycles of the median dispatch, on its slowest shader engine"},
               {"duration_most", "", keep, "cycles of the longest dispatch"}}},
             &Explanation::durations);
  table.add({"tail", "TAIL", drop, "cycles from when that engine's first CU is done until its last is"},
            [](Row row) { return row.longest_engine() != nullptr ? Cell(row.longest_engine()->tail) : nullptr; });
  table.add({"engines", "", keep, "the median dispatch on each shader engine, the slowest first"}, [](Row row) {
    return json_array(engine_table(), gsl::span(row.engines).first(row.durations.count != 0 ? row.engines.size() : 0));
  });
  table.add({"occupancy_limit", "LIMIT", drop, "what limits occupancy: slots, lds, vgprs, sgprs or barriers"},
            [](Row row) { return row.room ? Cell(name(row.room->limit)) : nullptr; });
  table.add({"occupancy", "", keep, "the waves that a CU allows, and the most that one held"}, occupancy_of);
  table.add({"waves", "", keep, "waves on all CUs"}, [](Row row) { return row.kernel->waves; });
  table.add({"traced_waves", "", keep, "waves whose instructions were traced"},
            [](Row row) { return row.kernel->traced_waves; });
  table.add({"typicality", "", keep, "a traced wave's mean life, divided by the mean life of all waves"},
            [](Row row) { return real_or_null(row.typicality); });
  table.add({"cycles", "", keep, "the time of the traced waves, summed"},
            [](Row row) { return row.kernel->totals.cycles; });
  table.add({"kinds", "", keep, "that time by kind, such as wait_vm or matrix"},
            [](Row row) { return cycles_by_kind([&](std::size_t kind) { return row.kinds[kind].cycles; }); });
  table.add({"", "MOST TIME"}, largest_kind);
  table.add({"matrix_instructions", "", keep, "matrix instructions that the traced waves ran"},
            [=](Row row) { return if_known(has_code(row), row.of(TimeKind::matrix).hits); });
  table.add({"matrix_use", "", keep, "the share of the time in which the matrix pipe was busy"},
            [](Row row) { return real_or_null(row.matrix_use()); });
  table.add({"loops", "", keep, "the hottest first: head, latch, trips, period_median and more"},
            [=](Row row) { return list(loop_table(row), row.loops); });
  table.add({"cycles_before_loop", "", keep, "cycles before the hot loop and the loops around it"},
            [](Row row) { return if_known(!row.loops.empty(), row.cycles_before_loop); });
  table.add({"cycles_after_loop", "", keep, "cycles after those loops"},
            [](Row row) { return if_known(!row.loops.empty(), row.cycles_after_loop); });
  table.add({"waits", "", keep, "the costliest first: address, blamed, lead_median, age_median and more"},
            [=](Row row) { return list(wait_table(row), row.waits); });
  table.add({"barriers", "", keep, "the costliest first: address, meetings, skew_median, last_wave and more"},
            [=](Row row) { return list(barrier_table(row), row.barriers); });
  table.add({"instructions", "", keep, "the costliest first, with the least, median and most cycles of an execution"},
            [=](Row row) { return list(line_table(), row.lines); });
  return table;
}

}  // namespace wavescan::host
