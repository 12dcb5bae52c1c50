#include "host/import/samples/sample_json.hpp"

#include "core/base/text.hpp"
#include "core/sample/record_format.hpp"
#include "host/import/profiler_json.hpp"
#include "host/import/results_file.hpp"

namespace wavescan::host {
namespace {

using simdjson::SUCCESS;
using simdjson::dom::element;
using Member = simdjson::simdjson_result<element>;

/// simdjson makes a Member only of a temporary.
Member member(element value) { return element(value); }

/// One item of an array. Its values must fit their fields.
class JsonItem {
 public:
  JsonItem(const ProfilerJson& json, std::string_view array, std::size_t index)
      : json_(json), array_(array), index_(index) {}

  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const {
    json_.refuse(std::string(array_) + "[" + std::to_string(index_) + "]: " + std::string(key) + std::string(problem));
  }

  template <std::unsigned_integral T>
  void read(const Member& value, std::string_view key, T& field) const {
    std::uint64_t number = 0;
    if (value.get(number) != SUCCESS || number > std::numeric_limits<T>::max()) {
      refuse(key, " must be a whole number from 0 to " + std::to_string(std::uint64_t{std::numeric_limits<T>::max()}));
    }
    field = static_cast<T>(number);
  }

  template <class T>
  void require(const Member& object, std::string_view key, T& field) const {
    read(object[key], key, field);
  }

  template <class T>
  void offer(const Member& object, std::string_view key, T& field) const {
    if (const Member value = object[key]; value.error() == SUCCESS) read(value, key, field);
  }

 private:
  const ProfilerJson& json_;
  std::string_view array_;
  std::size_t index_;
};

std::string_view string_or_empty(const Member& value) {
  std::string_view text;
  return value.get(text) == SUCCESS ? text : std::string_view{};
}

class ProcessReader {
 public:
  ProcessReader(const ProfilerJson& json, element process, std::size_t index, SampleSet& set)
      : json_(json), index_(index), set_(set) {
    for_each_at(process, "/strings/pc_sample_instructions",
                [&](element text) { instructions_.push_back(set.keep(string_or_empty(member(text)))); });
    for_each_at(process, "/strings/pc_sample_comments",
                [&](element text) { comments_.push_back(set.keep(string_or_empty(member(text)))); });

    std::map<std::optional<std::uint64_t>, TextId> by_id;
    for_each_at(process, "/kernel_symbols", [&](element symbol) {
      const std::string mangled = name_at(symbol, "kernel_name");
      const std::string name = name_at(symbol, "demangled_kernel_name");
      const std::optional<std::uint64_t> id = number_at(symbol, "/kernel_id");
      if (id && !mangled.empty()) by_id[id] = set.keep(name.empty() ? mangled : name);
    });
    for_each_at(process, "/buffer_records/kernel_dispatch", [&](element dispatch) {
      const auto kernel = by_id.find(number_at(dispatch, "/dispatch_info/kernel_id"));
      const std::optional<std::uint64_t> id = number_at(dispatch, "/dispatch_info/dispatch_id");
      if (id && id != 0U && kernel != by_id.end()) by_dispatch_[*id] = kernel->second;
    });
    for (const auto& [entry, kernel] : code_tables_of(process).kernels) {
      by_entry_[{entry.code_object_id, entry.address}] = set.keep(kernel.name);
    }
  }

  /// Returns whether `holder` has an array of samples, even an empty one.
  bool read(const Member& holder) {
    bool has_array = false;
    for (const std::string_view key : {"pc_sample_host_trap", "pc_sample_stochastic"}) {
      const Member value = holder[key];
      simdjson::dom::array items;
      if (value.error() != SUCCESS || value.is_null()) continue;
      if (value.get(items) != SUCCESS) json_.refuse(std::string(key) + " must be an array");
      has_array = true;
      std::size_t count = 0;
      for (element item : items) add({json_, key, count++}, member(item), key.ends_with("stochastic"));
    }
    return has_array;
  }

 private:
  static void read_place(const JsonItem& item, const Member& record, Sample& sample) {
    item.offer(record["wrkgrp_id"], "x", sample.workgroup_x);
    item.offer(record["wrkgrp_id"], "y", sample.workgroup_y);
    item.offer(record["wrkgrp_id"], "z", sample.workgroup_z);
    item.offer(record, "wave_in_grp", sample.wave_in_group);
    const Member ids = record["hw_id"];
    item.offer(ids, "chiplet", sample.chiplet);
    for (const sample_record::IdField& field : sample_record::id_fields)
      item.offer(ids, field.key, sample.*field.member);
    item.offer(ids, "workgroup_id ", sample.workgroup_slot);  // As rocprofv3 spells it.
  }

  static void read_arbiter(const JsonItem& item, const Member& snapshot, Sample& sample) {
    item.offer(snapshot, "dual_issue_valu", sample.dual_issue);
    item.offer(snapshot, "lck_err", sample.lock_error);
    simdjson::dom::object members;
    if (snapshot.get(members) != SUCCESS) return;
    for (auto [key, value] : members) {
      std::string_view pipe = key;
      const bool has_issued = take_prefix(pipe, "arb_state_issue_");
      if (!has_issued && !take_prefix(pipe, "arb_state_stall_")) continue;
      for (unsigned index = 0; index < pipe_names.size(); ++index) {
        if (pipe != pipe_names[index]) continue;
        bool is_set = false;
        item.read(member(value), key, is_set);
        if (is_set)
          (has_issued ? sample.pipes_issued : sample.pipes_stalled) |= static_cast<std::uint16_t>(1U << index);
        break;
      }
    }
  }

  [[nodiscard]] TextId kernel_of(const Sample& sample) {
    if (const auto found = by_dispatch_.find(sample.dispatch_id); found != by_dispatch_.end()) return found->second;
    auto before = by_entry_.upper_bound({sample.code_object_id, sample.address});
    if (before == by_entry_.begin() || (--before)->first.first != sample.code_object_id) return TextId::empty;
    // The file has no sizes, so the address may lie in a function that follows the kernel.
    ++set_.omissions.kernel_by_address;
    return before->second;
  }

  void add(const JsonItem& item, const Member& whole, bool is_stochastic) {
    const Member record = whole["record"];
    const Member snapshot = record["snapshot"];
    const bool is_whole = static_cast<bool>(set_.on_sample);
    Sample sample{.stochastic = is_stochastic};
    item.require(record["pc"], "code_object_id", sample.code_object_id);
    item.require(record["pc"], "code_object_offset", sample.address);
    item.offer(record, "dispatch_id", sample.dispatch_id);
    if (is_stochastic) {
      item.require(record, "wave_issued", sample.issued);
      if (is_whole || sample.issued) sample.type = set_.type_named(string_or_empty(record["inst_type"]));
      if (is_whole || !sample.issued) sample.reason = set_.reason_named(string_or_empty(snapshot["stall_reason"]));
    }
    if (is_whole) {
      item.offer(record, "exec_mask", sample.exec_mask);
      item.offer(record, "timestamp", sample.timestamp);
      item.offer(record["corr_id"], "internal", sample.correlation_id);
      item.offer(record, "wave_cnt", sample.wave_count);
      read_place(item, record, sample);
      read_arbiter(item, snapshot, sample);
    }
    std::uint64_t index = 0;
    const bool has_index = whole["inst_index"].get(index) == SUCCESS;
    const auto listed = [&](const std::vector<TextId>& texts) {
      return has_index && index < texts.size() ? texts[index] : TextId::empty;
    };
    set_.add(sample, {index_, Pc{sample.address, sample.code_object_id}, listed(instructions_), listed(comments_),
                      kernel_of(sample)});
  }

  const ProfilerJson& json_;
  std::size_t index_;
  SampleSet& set_;
  std::vector<TextId> instructions_;
  std::vector<TextId> comments_;
  std::map<std::uint64_t, TextId> by_dispatch_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, TextId> by_entry_;  ///< By code object, then address.
};

/// Each row is an instruction with its sums, or the name of the kernel whose instructions follow.
void read_viewer_rows(const ProfilerJson& json, simdjson::dom::array rows, SampleSet& set) {
  enum Place : std::uint8_t {
    text = 0,
    source = 3,
    object = 4,
    address = 5,
    issued_sum = 10,
    stalled_sum = 11,
    reasons = 12
  };
  TextId kernel{};
  std::size_t count = 0;
  std::uint64_t all = 0;
  for (const element row : rows) {
    const JsonItem item(json, "code", count++);
    if (row.at(reasons).error() != SUCCESS) item.refuse("the row", " has no counts of PC samples");
    const std::string_view instruction = string_or_empty(row.at(text));
    if (instruction.starts_with(';')) {
      kernel = set.keep(string_or_empty(row.at(source)));
      continue;
    }
    Pc pc;
    SampleTotals totals;
    item.read(row.at(object), "Codeobj", pc.code_object_id);
    item.read(row.at(address), "Vaddr", pc.address);
    item.read(row.at(issued_sum), "PC_Issued", totals.issued);
    item.read(row.at(stalled_sum), "PC_Stalled", totals.stalled);
    std::uint64_t unexplained = totals.stalled;
    for (std::size_t why = 0; why < totals.by_reason.size(); ++why) {
      item.read(row.at(reasons).at(why), "each of the ten Stall_Reasons", totals.by_reason[why]);
      if (totals.by_reason[why] > unexplained) item.refuse("Stall_Reasons", " add up to more than PC_Stalled");
      unexplained -= totals.by_reason[why];
    }
    if (__builtin_add_overflow(totals.issued, totals.stalled, &totals.samples) ||
        __builtin_add_overflow(all, totals.samples, &all))
      item.refuse("the samples", " add up to more than 2^64 - 1");
    // A later viewer may have more reasons than these ten.
    totals.by_reason[std::to_underlying(StallReason::none)] += unexplained;
    totals.by_type[std::to_underlying(IssuedType::none)] = totals.issued;
    set.omissions.unknown_names += unexplained;
    set.omissions.untyped += totals.issued;
    if (totals.samples == 0) continue;
    set.sites[set.index_of({0, pc, set.keep(instruction), set.keep(string_or_empty(row.at(source))), kernel})].totals +=
        totals;
  }
}

}  // namespace

void read_sample_json(Bytes json, std::string_view name, SampleSet& set) {
  const ProfilerJson document(json, name, ProfilerJson::Root::any);
  element root = document.root();
  if (simdjson::dom::array rows; root["code"].get(rows) == SUCCESS) return read_viewer_rows(document, rows, set);
  bool has_array = false;
  std::size_t count = 0;
  for_each_at(root, "/rocprofiler-sdk-tool", [&](element process) {
    has_array |= ProcessReader(document, process, count++, set).read(process["buffer_records"]);
  });
  if (count == 0) has_array = ProcessReader(document, root, 0, set).read(member(root));
  if (!has_array) {
    document.refuse(
        "no array pc_sample_host_trap or pc_sample_stochastic; give the results.json of a rocprofv3 run with PC "
        "sampling");
  }
}

}  // namespace wavescan::host
