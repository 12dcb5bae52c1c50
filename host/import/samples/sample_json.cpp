#include "host/import/samples/sample_json.hpp"

#include "core/base/text.hpp"
#include "core/sample/record_format.hpp"
#include "host/import/profiler_json.hpp"
#include "host/import/samples/json_outline.hpp"
#include "host/import/samples/sample_kernels.hpp"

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

/// The arrays that the outline has left in the file.
class RecordArrays {
 public:
  RecordArrays(const ByteSource& source, std::vector<std::vector<JsonOutline::Batch>> arrays)
      : source_(source), arrays_(std::move(arrays)) {}

  /// Visits the records that `[N]` stands for, once. Returns false if `value` is no such thing.
  bool take(const Member& value, FunctionRef<void(element)> visit) {
    std::uint64_t index = 0;
    if (value.at(0).get(index) != SUCCESS || index >= arrays_.size()) return false;
    for (const JsonOutline::Batch& batch : std::exchange(arrays_[index], {})) {
      text_.resize(batch.size + 2 + simdjson::SIMDJSON_PADDING);
      text_[0] = '[';
      static_cast<void>(source_.read_at(batch.offset, gsl::as_writable_bytes(gsl::span(text_).subspan(1, batch.size))));
      text_[batch.size + 1] = ']';
      simdjson::dom::array records;
      if (const simdjson::error_code error = parser_.parse(text_.data(), batch.size + 2, false).get(records)) {
        throw Failure(Failure::Kind::input,
                      located(source_.name(), {batch.offset},
                              std::string("not whole, valid JSON from here on: ") + simdjson::error_message(error)));
      }
      for (const element record : records) visit(record);
    }
    return true;
  }

 private:
  const ByteSource& source_;
  std::vector<std::vector<JsonOutline::Batch>> arrays_;
  std::vector<char> text_;
  simdjson::dom::parser parser_;
};

class ProcessReader {
 public:
  ProcessReader(const ProfilerJson& json, RecordArrays& arrays, element process, SampleSet& set)
      : json_(json), arrays_(arrays), index_(set.processes++), set_(set), kernels_(code_tables_of(process), set) {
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
    arrays.take(process.at_pointer("/buffer_records/kernel_dispatch"), [&](element dispatch) {
      const auto kernel = by_id.find(number_at(dispatch, "/dispatch_info/kernel_id"));
      const std::optional<std::uint64_t> id = number_at(dispatch, "/dispatch_info/dispatch_id");
      if (id && kernel != by_id.end()) kernels_.add_dispatch(*id, kernel->second);
    });
  }

  /// Returns whether `holder` has an array of samples, even an empty one.
  bool read(const Member& holder) {
    bool has_array = false;
    for (const std::string_view key : {"pc_sample_host_trap", "pc_sample_stochastic"}) {
      const Member value = holder[key];
      if (value.error() != SUCCESS || value.is_null()) continue;
      std::size_t count = 0;
      const auto add_record = [&](element item) {
        add({json_, key, count++}, member(item), key.ends_with("stochastic"));
      };
      if (!arrays_.take(value, add_record)) json_.refuse(std::string(key) + " must be an array");
      has_array = true;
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
    // A tool that keeps 53 bits of a number has rounded a mask, and written it as a fraction.
    const Member mask = record["exec_mask"];
    const bool has_mask = mask.get(sample.exec_mask) == SUCCESS;
    if (!has_mask && mask.error() == SUCCESS) set_.has_rounded_masks = true;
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
    set_.add(sample,
             {index_, Pc{sample.address, sample.code_object_id}, listed(instructions_), listed(comments_),
              kernels_.of(sample)},
             has_mask);
  }

  const ProfilerJson& json_;
  RecordArrays& arrays_;
  std::size_t index_;
  SampleSet& set_;
  SampleKernels kernels_;
  std::vector<TextId> instructions_;
  std::vector<TextId> comments_;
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
  const std::size_t process = set.processes++;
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
    set.sites[set.index_of({process, pc, set.keep(instruction), set.keep(string_or_empty(row.at(source))), kernel})]
        .totals += totals;
  }
}

}  // namespace

void read_sample_json(Input& input, SampleSet& set, std::size_t batch_size) {
  input.source().keep({});
  JsonOutline outline = outline_json(input, batch_size);
  RecordArrays arrays(input.source(), std::move(outline.arrays));
  const ProfilerJson document(gsl::as_bytes(gsl::span(outline.text)), input.name(), ProfilerJson::Root::any);
  element root = document.root();
  if (simdjson::dom::array rows; root["code"].get(rows) == SUCCESS) return read_viewer_rows(document, rows, set);
  bool has_array = false;
  std::size_t count = 0;
  for_each_at(root, "/rocprofiler-sdk-tool", [&](element process) {
    ++count;
    has_array |= ProcessReader(document, arrays, process, set).read(process["buffer_records"]);
  });
  if (count == 0) has_array = ProcessReader(document, arrays, root, set).read(member(root));
  if (!has_array) {
    throw NoSamples(
        input.name() +
        ": no array pc_sample_host_trap or pc_sample_stochastic; give the results.json of a rocprofv3 run with PC "
        "sampling");
  }
}

}  // namespace wavescan::host
