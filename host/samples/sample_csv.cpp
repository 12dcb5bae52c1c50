#include "host/samples/sample_csv.hpp"

#include "core/base/text.hpp"

namespace wavescan::host {
namespace {

enum SampleColumn : std::uint8_t {
  timestamp,
  instruction,
  comment,
  exec_mask,
  dispatch,
  correlation,
  issued,
  type,
  reason,
  waves
};

constexpr std::array sample_columns{
    CsvColumn{"Sample_Timestamp"},
    CsvColumn{"Instruction"},
    CsvColumn{"Instruction_Comment", false},
    CsvColumn{"Exec_Mask", false},
    CsvColumn{"Dispatch_Id", false},
    CsvColumn{"Correlation_Id", false},
    CsvColumn{"Wave_Issued_Instruction", false},
    CsvColumn{"Instruction_Type", false},
    CsvColumn{"Stall_Reason", false},
    CsvColumn{"Wave_Count", false},
};

/// The comment of a PC that lies in no code object. Its address follows.
constexpr std::string_view stray_pc = "Unrecognized code object id, physical virtual address of PC:";

}  // namespace

DispatchKernels read_kernel_trace(Input& input, SampleSet& set) {
  DispatchKernels kernels;
  CsvReader reader({{"Dispatch_Id"}, {"Kernel_Name"}});
  const auto take = [&](const CsvReader::Row& row) -> CsvResult<> {
    kernels[TRY(row.number(0))] = set.keep(row.text(1));
    return {};
  };
  input.for_each_chunk([&](Bytes chunk, bool last) { check(reader.feed(chunk, last, take), input.name()); });
  return kernels;
}

SampleCsvReader::SampleCsvReader(SampleSet& set, DispatchKernels kernels)
    : set_(set), kernels_(std::move(kernels)), reader_({sample_columns.begin(), sample_columns.end()}) {}

CsvResult<> SampleCsvReader::feed(Bytes chunk, bool last) {
  return reader_.feed(chunk, last, [&](const CsvReader::Row& row) { return take(row); });
}

CsvResult<> SampleCsvReader::take(const CsvReader::Row& row) {
  const auto number = [&](SampleColumn column, std::uint64_t most = ~std::uint64_t{0}) -> CsvResult<std::uint64_t> {
    return reader_.has(column) ? row.number(column, most) : 0;
  };
  // A line of totals, or a remark below the table, is no sample.
  if (const std::string_view time = row.text(timestamp); time.empty() || time[0] < '0' || time[0] > '9') {
    TRY(number(timestamp));
  }
  const bool is_whole = static_cast<bool>(set_.on_sample);
  Sample sample{.stochastic = reader_.has(issued)};
  if (is_whole) {
    sample.timestamp = TRY(number(timestamp));
    sample.exec_mask = TRY(number(exec_mask));
    sample.correlation_id = TRY(number(correlation));
    sample.wave_count = static_cast<std::uint8_t>(TRY(number(waves, 255)));
  }
  if (is_whole || !kernels_.empty()) sample.dispatch_id = TRY(number(dispatch));
  if (sample.stochastic) {
    sample.issued = TRY(number(issued, 1)) != 0;
    if (is_whole || sample.issued) sample.type = set_.type_named(row.text(type));
    if (is_whole || !sample.issued) sample.reason = set_.reason_named(row.text(reason));
  }

  SampleSite site{.instruction = set_.keep(row.text(instruction))};
  std::string_view source = row.text(comment);
  if (site.instruction == TextId::empty && take_prefix(source, stray_pc)) {
    sample.address = parse_unsigned(trimmed(source), 10).value_or(0);
    site.pc = Pc{sample.address};
  } else {
    site.source = set_.keep(source);
  }
  if (const auto found = kernels_.find(sample.dispatch_id); found != kernels_.end()) site.kernel = found->second;
  set_.add(sample, site);
  return {};
}

}  // namespace wavescan::host
