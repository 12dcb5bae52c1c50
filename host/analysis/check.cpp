#include "host/analysis/check.hpp"

#include "host/capture/selected.hpp"
#include "host/text/json_writer.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

template <class Items, class Write>
RawJson json_list(const Items& items, const Write& write) {
  JsonWriter json;
  json.open('[');
  for (const auto& item : items) write(json, item);
  return {json.close(']').take()};
}

void write_diagnostic(JsonWriter& json, const Diagnostic& diagnostic) {
  json.open('{').key("code").text(name(diagnostic.code)).key("severity").text(name(diagnostic.severity()));
  diagnostic.file.empty() ? json.key("file").null() : json.key("file").text(diagnostic.file);
  diagnostic.offset ? json.key("byte_offset").number(diagnostic.offset->value) : json.key("byte_offset").null();
  json.key("count").number(diagnostic.count).close('}');
}

}  // namespace

std::vector<std::string> CheckRow::findings() const {
  std::vector<std::string> lines;
  for (const Message& message : messages_of(check.diagnostics)) {
    if (message.severity == Severity::loss) lines.push_back(printable(message.text));
  }
  return lines;
}

void check_folder(Folder& folder, FunctionRef<void(const CheckRow&)> receive, Diagnostics& found) {
  const std::vector<SelectedTrace> traces = select_traces(folder, {}, found);
  std::vector<TraceCheck> checks(traces.size());
  for_each_trace(folder, traces, [&](std::size_t index) {
    IdleTraceVisitor idle;
    checks[index] =
        decode_trace(folder, *traces[index].trace, in_pieces({.instructions = true, .no_timeline = true}), idle);
  });

  // Each row repeats the folder's diagnostics, but only one for each code, so that a row does not grow with the folder.
  std::map<Code, Diagnostic> of_folder;
  for (const Diagnostic& each : folder.diagnostics().list()) of_folder.emplace(each.code, each);
  for (const TraceCheck& check : checks) {
    CheckRow row{{&folder, check.trace}, check, check.diagnostics};
    for (const auto& [code, diagnostic] : of_folder) {
      if (std::ranges::count(check.diagnostics, diagnostic) == 0) row.diagnostics.push_back(diagnostic);
    }
    if (folder.manifest().is_folder || !check.failure) receive(row);
  }
  conclude_decoding(folder, {}, checks, found);
  if (!has_instructions(checks)) {
    found.add(explain_no_instructions(folder, checks));
  }
}

Table<CheckRow> check_table() {
  using enum Column::Fit;
  using Row = const CheckRow&;
  Table<CheckRow> table;
  const auto count = [&](Column column, std::uint64_t Verdict::* member) {
    table.add(column, [member](Row row) { return row.check.verdict.*member; });
  };
  add_origin_columns(table, true, false);
  table.add(
      {"verdict", "VERDICT", keep, "whole, empty, not_checked, wrong_code, cut_short, data_lost, damaged or missing"},
      [](Row row) { return name(row.check.completeness); });
  count({"size_bytes", "", keep, "the bytes that could be read"}, &Verdict::bytes);
  count({"dispatches", "DISPATCHES", drop, "dispatches in those bytes"}, &Verdict::dispatches);
  count({"waves", "WAVES", keep, "waves that started, on all CUs"}, &Verdict::waves_started);
  count({"waves_without_start", "", keep, "waves whose start is missing, on all CUs"}, &Verdict::waves_without_start);
  count({"waves_without_end", "", keep, "waves whose end is missing, on all CUs"}, &Verdict::waves_without_end);
  count({"traced_waves", "TRACED", drop, "waves on the traced CU"}, &Verdict::traced_waves);
  count({"incomplete_traced_waves", "", keep, "traced waves that may lack instructions"},
        &Verdict::incomplete_traced_waves);
  table.add({"instructions", "INSTRUCTIONS", drop, "instructions that the traced waves ran"},
            [](Row row) { return row.check.instructions(); });
  count({"instructions_without_pc", "NO PC", drop, "instructions whose address is not known"},
        &Verdict::instructions_without_pc);
  table.add({"packet_losses", "LOSSES", drop, "places where the GPU dropped tokens"},
            [](Row row) { return row.check.verdict.packet_losses.count; });
  table.add({"unknown_tokens", "", keep, "tokens that no GPU writes"},
            [](Row row) { return row.check.verdict.unknown_tokens.count; });
  table.add({"traced_cu", "", keep, "the CU whose instructions were traced"},
            [](Row row) { return row.check.generation ? number(row.check.verdict.traced_cu) : nullptr; });
  table.add({"busy_cus", "", keep, "the CUs that ran waves"}, [](Row row) {
    return json_list(row.check.busy_cus(), [](JsonWriter& json, unsigned cu) { json.number(cu); });
  });
  table.add({"findings", "", keep, "the trace's losses, in words"}, [](Row row) {
    return json_list(row.findings(), [](JsonWriter& json, const std::string& line) { json.text(line); });
  });
  table.add({"diagnostics", "", keep, "every note, guess and loss: its code, severity, file, byte_offset and count"},
            [](Row row) { return json_list(row.diagnostics, write_diagnostic); });
  return table;
}

}  // namespace wavescan::host
