#include "host/export/html/findings_part.hpp"

#include "host/analysis/findings.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::html {
namespace {

/// Its process, code object and address; or null.
JsonWriter& add_place(JsonWriter& json, const CodeLine* line) {
  if (line == nullptr) return json.null();
  json.open('[').number(line->folder->manifest().captures[line->capture].process).number(line->pc.code_object_id);
  return json.text(hexadecimal(line->pc.address)).close(']');
}

void add_findings(const Explanation& kernel, JsonList& list) {
  JsonWriter json;
  json.open('[').text(fitted(short_kernel_name(kernel.kernel->name()), 80)).open('[');
  for (const KernelFinding& finding : findings_of(kernel)) {
    json.open('[').text(fitted(finding.evidence, 1000)).text(fitted(finding.advice, 1000));
    add_place(json, finding.line).close(']');
  }
  json.close(']').open('[');
  for (const std::string& remark : kernel.remarks()) json.text(remark);
  list.add(json.close(']').close(']'));
}

}  // namespace

void write_findings(const std::vector<Explanation>& kernels, PageData& page) {
  JsonList findings(budget::findings);
  JsonList waits(budget::waits);
  JsonList loops(budget::loops);
  JsonList matrix(budget::matrix_instructions);
  for (const Explanation& kernel : kernels) {
    if (!findings.is_full()) add_findings(kernel, findings);
    for (const WaitReport& wait : kernel.waits) {
      const BlameReport& blame = wait.blames[0];
      JsonWriter json;
      add_place(add_place(json.open('['), wait.line), blame.line).number(blame.lead.median);
      waits.add(json.number(blame.age.count != 0 ? std::optional(blame.age.median) : std::nullopt).close(']'));
    }
    for (const LoopReport& loop : kernel.loops) {
      JsonWriter json;
      add_place(add_place(json.open('['), loop.head_line), loop.latch_line);
      loops.add(json.number(loop.trips).number(loop.period.median).close(']'));
    }
    for (const CodeLine* const line : kernel.lines) {
      if (line->kind != TimeKind::matrix) continue;
      JsonWriter json;
      matrix.add(add_place(json, line));
    }
  }
  if (findings.is_full()) page.omitted.push_back("Only " + counted(findings.size, "kernel") + " have their findings.");
  if (waits.is_full() || loops.is_full() || matrix.is_full()) {
    page.omitted.emplace_back("Some loops, waits and matrix instructions are not marked.");
  }
  page.json.key("findings").raw(findings.finish()).key("waits").raw(waits.finish());
  page.json.key("loops").raw(loops.finish()).key("matrix").raw(matrix.finish());
}

}  // namespace wavescan::host::html
