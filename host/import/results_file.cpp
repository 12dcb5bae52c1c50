#include "host/import/results_file.hpp"

#include "core/base/arithmetic.hpp"
#include "host/import/profiler_json.hpp"
#include "host/sys/input.hpp"
#include "host/text/json_writer.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using simdjson::SUCCESS;
using simdjson::dom::element;

void add_code_object(Results& results, element item) {
  const std::optional<std::uint64_t> id = number_at(item, "/code_object_id");
  const std::optional<std::uint64_t> base = number_at(item, "/load_base");
  const std::uint64_t size = number_at(item, "/load_size").value_or(0);
  if (!id || !base || size == 0) return;  // The first is a placeholder of zeros.
  // ELF address 0 lies at the delta. What is loaded starts at the base, which is the same or later.
  const std::uint64_t delta = number_at(item, "/load_delta").value_or(*base);
  results.code_objects[*id] = {*id, delta, saturating_add(size, saturating_subtract(*base, delta))};
}

void add_kernel(Results& results, element item) {
  const auto object = results.code_objects.find(number_at(item, "/code_object_id").value_or(0));
  std::optional<std::uint64_t> entry = number_at(item, "/kernel_address/handle");
  if (const std::optional<std::uint64_t> offset = number_at(item, "/kernel_code_entry_byte_offset"); offset && !entry) {
    entry = wrapping_add(number_at(item, "/kernel_object").value_or(0), *offset);
  }
  KernelSymbol kernel{name_at(item, "kernel_name"), name_at(item, "demangled_kernel_name")};
  if (object == results.code_objects.end() || !entry || kernel.symbol.empty()) return;
  if (kernel.name.empty()) kernel.name = kernel.symbol;
  results.kernels[{wrapping_subtract(*entry, object->second.address), object->first}] = std::move(kernel);
}

void write_agent(JsonWriter& json, const AgentEntry& entry) {
  const AgentShape& shape = entry.agent.shape();
  json.open('{').key("type").number(gpu_type).key("name").text(entry.agent.name());
  json.key("product_name").text(entry.product_name);
  if (entry.profiler_id) json.key("id").open('{').key("handle").number(*entry.profiler_id).close('}');
  if (entry.node_id) json.key("node_id").number(*entry.node_id);
  json.key("num_xcc").number(shape.xccs).key("num_shader_banks").number(shape.shader_engines);
  json.key("cu_count").number(shape.compute_units).key("simd_arrays_per_engine").number(shape.arrays_per_engine);
  json.key("workgroup_max_size").number(entry.workgroup_limit).close('}');
}

std::string text_at(element object, std::string_view key) {
  std::string_view text;
  return std::string(object[key].get(text) == SUCCESS ? text : "");
}

void read_notes(Results& results, element process) {
  DispatchNotes distinct{nullptr};
  for_each_at(process, "/wavescan_notes", [&](element item) {
    DispatchNote note{text_at(item, "symbol"), {}, text_at(item, "pipeline"), text_at(item, "labels")};
    const std::array grid{number_at(item, "/grid/0"), number_at(item, "/grid/1"), number_at(item, "/grid/2")};
    if (grid[0] && grid[1] && grid[2]) note.grid = {*grid[0], *grid[1], *grid[2]};
    distinct.push_back(std::make_shared<const DispatchNote>(std::move(note)));
  });
  for_each_at(process, "/wavescan_noted_traces", [&](element trace) {
    DispatchNotes& notes = results.notes[text_at(trace, "name")];
    for_each_at(trace, "/notes", [&](element item) {
      std::uint64_t number = 0;
      notes.push_back(item.get(number) == SUCCESS && number < distinct.size() ? distinct[number] : nullptr);
    });
  });
}

/// A frame has many dispatches and few different notes, so a dispatch has its note's number, from 1, or 0 for none.
void write_notes(JsonWriter& json, const Results& results) {
  std::map<const DispatchNote*, std::size_t> numbers{{nullptr, 0}};
  json.key("wavescan_notes").open('[');
  for (const auto& [trace, notes] : results.notes) {
    for (const std::shared_ptr<const DispatchNote>& note : notes) {
      if (!numbers.emplace(note.get(), numbers.size()).second) continue;
      json.open('{').key("symbol").text(note->symbol);
      if (const auto& grid = note->grid) json.key("grid").row((*grid)[0], (*grid)[1], (*grid)[2]);
      json.key("pipeline").text(note->pipeline).key("labels").text(note->labels).close('}');
    }
  }
  json.close(']').key("wavescan_noted_traces").open('[');
  for (const auto& [trace, notes] : results.notes) {
    json.open('{').key("name").text(trace).key("notes").open('[');
    for (const std::shared_ptr<const DispatchNote>& note : notes) json.number(numbers[note.get()]);
    json.close(']').close('}');
  }
  json.close(']');
}

}  // namespace

Results code_tables_of(element process) {
  Results results;
  for_each_at(process, "/code_objects", [&](element item) { add_code_object(results, item); });
  for_each_at(process, "/kernel_symbols", [&](element item) { add_kernel(results, item); });
  return results;
}

std::vector<Results> parse_results(Bytes json, std::string_view name) {
  const ProfilerJson document(json, name);
  std::vector<Results> all;
  for (const element process : document.processes()) {
    Results& results = all.emplace_back(code_tables_of(process));
    if (process["agents"].error() != simdjson::NO_SUCH_FIELD) results.agents = document.agents_of(process);
    results.realtime_hz = number_at(process, "/wavescan_realtime_hz").value_or(0);
    for_each_at(process, "/strings/att_filenames", [&](element item) {
      std::string_view file;
      if (item.get(file) == SUCCESS && file.ends_with(".att") && !file.contains('/') && !file.contains('\0')) {
        results.trace_names.emplace_back(file);
      }
    });
    for_each_at(process, "/wavescan_cut_files", [&](element item) {
      std::string_view file;
      if (item.get(file) == SUCCESS) results.cut_files.emplace_back(file);
    });
    for_each_at(process, "/wavescan_short_traces", [&](element item) {
      std::string_view file;
      if (item.get(file) == SUCCESS) results.short_traces.emplace(file);
    });
    read_notes(results, process);
  }
  if (all.empty()) document.refuse("the array \"rocprofiler-sdk-tool\" holds no process");
  return all;
}

std::vector<Results> describe_by_results(const Source& file, const std::set<std::string>& /*traces*/) {
  return parse_results(Input(file).read_all(largest_results_file), file->name());
}

std::string write_results(const Results& results) {
  JsonWriter json;
  json.open('{').key("rocprofiler-sdk-tool").open('[').open('{').key("agents").open('[');
  for (const AgentEntry& entry : results.agents) write_agent(json, entry);
  json.close(']').key("strings").open('{').key("att_filenames").open('[');
  for (const std::string& name : results.trace_names) json.text(name);
  json.close(']').close('}').key("code_objects").open('[');
  for (const auto& [id, object] : results.code_objects) {
    json.open('{').key("code_object_id").number(id).key("load_base").number(object.address);
    json.key("load_size").number(object.size).key("load_delta").number(object.address).close('}');
  }
  json.close(']').key("kernel_symbols").open('[');
  for (const auto& [entry, kernel] : results.kernels) {
    const std::uint64_t base = results.code_objects.at(entry.code_object_id).address;
    json.open('{').key("code_object_id").number(entry.code_object_id).key("kernel_name").text(kernel.symbol + ".kd");
    json.key("demangled_kernel_name").text(kernel.name + ".kd").key("kernel_address").open('{');
    json.key("handle").number(wrapping_add(base, entry.address)).close('}').close('}');
  }
  json.close(']').key("wavescan_cut_files").open('[');
  for (const std::string& name : results.cut_files) json.text(name);
  json.close(']').key("wavescan_short_traces").open('[');
  for (const std::string& name : results.short_traces) json.text(name);
  json.close(']');
  if (results.realtime_hz != 0) json.key("wavescan_realtime_hz").number(results.realtime_hz);
  if (!results.notes.empty()) write_notes(json, results);
  return json.close('}').close(']').close('}').take() + '\n';
}

}  // namespace wavescan::host
