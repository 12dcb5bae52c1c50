#include "host/import/rocpd/rocpd.hpp"

#include "core/base/text.hpp"
#include "core/sample/record_format.hpp"
#include "host/import/file_names.hpp"
#include "host/import/rocpd/database.hpp"
#include "host/import/samples/sample_kernels.hpp"

namespace wavescan::host {
namespace {

using Row = Database::Row;

/// The tables of one run, whose names end in the same suffix.
class RunTables {
 public:
  RunTables(Database& file, const std::set<std::string>& tables, std::string suffix)
      : database(file), tables_(tables), suffix_(std::move(suffix)) {
    std::string version = "none";
    scan("metadata", "tag, value", [&](const Row& row) {
      if (row.text(0) == "schema_version") version = first_of(row.text(1), 32);
    });
    if (version != "3" && !version.starts_with("3.")) {
      database.refuse("its schema has version " + version +
                      ", and only version 3 is known; run rocprofv3 with --output-format json");
    }
  }

  [[nodiscard]] bool has(std::string_view table) const { return tables_.contains(name_of(table)); }
  /// A table that is not there has no rows.
  void scan(std::string_view table, std::string_view columns, FunctionRef<void(const Row&)> visit) const {
    if (has(table)) database.scan(name_of(table), columns, visit);
  }

  /// Each row's `extdata` is an element of an array of results.json.
  [[nodiscard]] Results results(const std::string& name, bool with_agents) const {
    std::string json = R"({"rocprofiler-sdk-tool":[{"":0)";
    const auto add = [&](std::string_view key, std::string_view table) {
      json.append(",\"").append(key).append("\":[");
      scan(table, "extdata", [&](const Row& row) {
        if (row.text(0).empty() || row.text(0) == "{}") return;
        json.append(json.ends_with('[') ? "" : ",").append(row.text(0));
        if (json.size() > largest_results_file) database.refuse("it describes more kernels than the limit allows");
      });
      json += ']';
    };
    if (with_agents) add("agents", "info_agent");
    add("code_objects", "info_code_object");
    add("kernel_symbols", "info_kernel_symbol");
    json += "}]}";
    return parse_results(gsl::as_bytes(gsl::span(json)), name).front();
  }

  /// By kernel id.
  [[nodiscard]] std::map<std::uint64_t, KernelSymbol> kernels() const {
    std::map<std::uint64_t, KernelSymbol> found;
    scan("info_kernel_symbol", "id, kernel_name, display_name", [&](const Row& row) {
      std::string_view symbol = row.text(1);
      if (symbol.ends_with(".kd")) symbol.remove_suffix(3);
      found[row.number(0).value_or(0)] = {std::string(symbol), std::string(row.text(2).empty() ? symbol : row.text(2))};
    });
    return found;
  }

  Database& database;

 private:
  [[nodiscard]] std::string name_of(std::string_view table) const { return "rocpd_" + std::string(table) + suffix_; }

  const std::set<std::string>& tables_;
  std::string suffix_;
};

void for_each_run(const Source& file, FunctionRef<void(const RunTables&)> visit) {
  Database database(file);
  std::set<std::string> tables;
  database.scan("sqlite_master", "type, name", [&](const Row& row) {
    if (row.text(0) == "table") tables.emplace(row.text(1));
  });
  bool has_run = false;
  for (std::string_view suffix : tables) {
    if (!take_prefix(suffix, "rocpd_metadata")) continue;
    has_run = true;
    visit(RunTables(database, tables, std::string(suffix)));
  }
  if (!has_run) database.refuse("an SQLite database, but not one of rocprofv3's");
}

/// The fields of a sample that have no column. They lie in a blob, whose layout the database describes.
class SampleBlobs {
 public:
  explicit SampleBlobs(const RunTables& run) {
    std::set<std::uint64_t> big_endian;
    run.scan("info_blob_schema", "id, byte_order", [&](const Row& row) {
      if (row.text(1) == "big") big_endian.insert(row.number(0).value_or(0));
    });
    run.scan("info_blob_field", R"(schema_id, name, "offset", size)", [&](const Row& row) {
      const std::uint64_t schema = row.number(0).value_or(0);
      if (Setter set = setter_of(row.text(1)); set && row.number(3) <= sizeof(std::uint64_t)) {
        layouts_[schema][std::string(row.text(1))] = {row.number(2).value_or(0), row.number(3).value_or(0),
                                                      big_endian.contains(schema), std::move(set)};
      }
    });
    run.scan("blob_event", "event_id, schema_id, blob",
             [&](const Row& row) { blobs_[row.number(0)] = {row.number(1).value_or(0), std::string(row.text(2))}; });
  }

  void fill(std::optional<std::uint64_t> event, Sample& sample) {
    const auto blob = blobs_.find(event);
    if (!event || blob == blobs_.end()) return;
    for (const auto& [name, field] : layouts_[blob->second.first]) {
      std::string bytes(first_of(after(blob->second.second, field.offset), field.size));
      if (field.is_big_endian) std::ranges::reverse(bytes);
      field.set(sample, load_padded(gsl::as_bytes(gsl::span(bytes)), 0));
    }
  }

 private:
  using Setter = std::function<void(Sample&, std::uint64_t)>;
  struct BlobField {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    bool is_big_endian = false;
    Setter set;
  };

  template <class T>
  static Setter setter_of(T Sample::* member) {
    return [member](Sample& sample, std::uint64_t value) { sample.*member = static_cast<T>(value); };
  }

  static Setter setter_of(std::string_view name) {
    if (name == "hw_id_chiplet") return setter_of(&Sample::chiplet);
    if (name == "wave_in_group") return setter_of(&Sample::wave_in_group);
    if (name == "workgroup_id_x") return setter_of(&Sample::workgroup_x);
    if (name == "workgroup_id_y") return setter_of(&Sample::workgroup_y);
    if (name == "workgroup_id_z") return setter_of(&Sample::workgroup_z);
    if (name == "dual_issue_valu") return setter_of(&Sample::dual_issue);
    if (take_prefix(name, "hw_id_")) {
      const auto* const field = std::ranges::find(sample_record::id_fields, name, &sample_record::IdField::key);
      return field != sample_record::id_fields.end() ? setter_of(field->member) : nullptr;
    }
    const bool has_issued = take_prefix(name, "arb_state_issue_");
    if (!has_issued && !take_prefix(name, "arb_state_stall_")) return nullptr;
    const auto* const pipe = std::ranges::find(pipe_names, name);
    if (pipe == pipe_names.end()) return nullptr;
    return
        [=, bit = static_cast<std::uint16_t>(1U << (pipe - pipe_names.begin()))](Sample& sample, std::uint64_t is_set) {
          if (is_set != 0) (has_issued ? sample.pipes_issued : sample.pipes_stalled) |= bit;
        };
  }

  std::map<std::uint64_t, std::map<std::string, BlobField>> layouts_;
  std::map<std::optional<std::uint64_t>, std::pair<std::uint64_t, std::string>> blobs_;  ///< By event.
};

void read_samples_of(const RunTables& run, const std::string& name, SampleSet& set) {
  const std::size_t process = set.processes++;
  SampleKernels kernels(run.results(name, false), set);
  std::map<std::optional<std::uint64_t>, TextId> by_id;
  for (const auto& [id, kernel] : run.kernels()) by_id[id] = set.keep(kernel.name);
  run.scan("kernel_dispatch", "dispatch_id, kernel_id", [&](const Row& row) {
    const auto kernel = by_id.find(row.number(1));
    if (kernel != by_id.end()) kernels.add_dispatch(row.number(0).value_or(0), kernel->second);
  });
  std::map<Pc, std::pair<TextId, TextId>> texts;
  run.scan("disassembly_data", "code_object_offset, code_object_id, instruction, comment", [&](const Row& row) {
    texts[{row.number(0).value_or(0), row.number(1).value_or(0)}] = {set.keep(row.text(2)), set.keep(row.text(3))};
  });
  std::optional<SampleBlobs> blobs;
  if (set.on_sample) blobs.emplace(run);

  enum Column : std::uint8_t { object, offset, dispatch, mask, issued, type, reason, waves, time, correlation, event };
  const auto add = [&](const Row& row) {
    if (!row.number(object) || !row.number(offset)) run.database.refuse("a PC sample has no code object or no offset");
    const auto known = [&](Column column, std::size_t count) {
      const std::uint64_t value = row.number(column).value_or(count);
      if (value >= count) ++set.omissions.unknown_names;
      return value < count ? value : 0;
    };
    Sample sample{*row.number(object),
                  *row.number(offset),
                  row.number(mask).value_or(0),
                  row.number(time).value_or(0),
                  row.number(dispatch).value_or(0),
                  row.number(correlation).value_or(0)};
    sample.stochastic = row.number(issued).has_value();
    sample.issued = row.number(issued).value_or(0) != 0;
    sample.wave_count = saturating_cast<std::uint8_t>(row.number(waves).value_or(0));
    if (sample.stochastic && (blobs || sample.issued))
      sample.type = static_cast<IssuedType>(known(type, issued_type_names.size()));
    if (sample.stochastic && (blobs || !sample.issued))
      sample.reason = static_cast<StallReason>(known(reason, stall_reason_names.size()));
    if (blobs) blobs->fill(row.number(event), sample);
    SampleSite site{.process = process, .pc = Pc{sample.address, sample.code_object_id}, .kernel = kernels.of(sample)};
    if (const auto text = texts.find(*site.pc); text != texts.end())
      std::tie(site.instruction, site.source) = text->second;
    set.add(sample, site, row.number(mask).has_value());
  };
  run.scan("gpu_pc_sample",
           "code_object_id, code_object_offset, dispatch_id, exec_mask, wave_issued, inst_type, stall_reason, "
           "wave_count, timestamp, correlation_id, event_id",
           add);
}

}  // namespace

std::vector<Results> describe_by_rocpd(const Source& file, const std::set<std::string>& traces) {
  // A trace's name has the id of its first dispatch.
  std::map<std::optional<std::uint64_t>, std::shared_ptr<const DispatchNote>> notes;
  for (const std::string& trace : traces) notes[read_trace_name(trace).dispatch_id];
  std::vector<Results> found;
  for_each_run(file, [&](const RunTables& run) {
    // The ids of code objects and dispatches begin again in each.
    if (!found.empty()) run.database.refuse("it holds several runs, and does not say which of them wrote the traces");
    found.push_back(run.results(file->name(), true));
    const std::map<std::uint64_t, KernelSymbol> kernels = run.kernels();
    const auto add = [&](const Row& row) {
      const auto kernel = kernels.find(row.number(1).value_or(0));
      const auto note = notes.find(row.number(0).value_or(0));
      if (kernel == kernels.end() || note == notes.end()) return;
      const auto size = [&](int column) { return row.number(column).value_or(0); };
      note->second = std::make_shared<const DispatchNote>(
          DispatchNote{kernel->second.symbol, std::array{size(2), size(3), size(4)}});
    };
    run.scan("kernel_dispatch", "dispatch_id, kernel_id, grid_size_x, grid_size_y, grid_size_z", add);
  });
  for (const std::string& trace : traces) {
    if (const auto& note = notes[read_trace_name(trace).dispatch_id]) found[0].notes[trace] = {note};
  }
  return found;
}

void read_rocpd_samples(Input& input, SampleSet& set) {
  const Source& file = input.shared_source();
  bool has_table = false;
  for_each_run(file, [&](const RunTables& run) {
    if (!run.has("gpu_pc_sample")) return;
    has_table = true;
    read_samples_of(run, file->name(), set);
  });
  if (has_table) return;
  throw NoSamples(file->name() +
                  ": before schema 3.1 the database holds no PC samples; run rocprofv3 with --output-format json");
}

}  // namespace wavescan::host
