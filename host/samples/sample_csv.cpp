#include "host/samples/sample_csv.hpp"

#include <algorithm>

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

/// A spreadsheet or a web page may have turned spaces into no-break spaces.
std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t length = text.find("\u00A0");
    plain.append(first_of(text, length)).push_back(' ');
    text = length == text.npos ? "" : after(text, length + 2);
  }
  return std::string(trimmed(plain));
}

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

SampleCsvReader::SampleCsvReader(SampleSet& set, const DispatchKernels& kernels)
    : set_(set), kernels_(kernels.begin(), kernels.end()), reader_({sample_columns.begin(), sample_columns.end()}) {}

CsvResult<> SampleCsvReader::feed(Bytes chunk, bool last) {
  return reader_.feed(chunk, last, [&](const CsvReader::Row& row) { return take(row); });
}

TextId SampleCsvReader::kernel_of(std::uint64_t dispatch_id) const {
  if (kernels_.empty()) return TextId::empty;
  // Dispatches are usually numbered without gaps.
  const std::uint64_t guess = wrapping_subtract(dispatch_id, kernels_[0].first);
  if (guess < kernels_.size() && kernels_[guess].first == dispatch_id) return kernels_[guess].second;
  const auto found = std::ranges::lower_bound(kernels_, std::pair(dispatch_id, TextId::empty));
  return found != kernels_.end() && found->first == dispatch_id ? found->second : TextId::empty;
}

std::size_t SampleCsvReader::site_of(std::string_view text, std::string_view source, TextId kernel) {
  // One look-up for all three, since waiting for memory is most of what a row costs.
  const auto numbers = to_bytes(std::to_underlying(kernel) * CsvReader::longest_row * 2 + text.size());
  key_.assign(as_text(numbers)).append(text).append(source);
  const std::size_t number = keys_.number_of(std::string_view(key_), std::hash<std::string>{}(key_));
  if (number == sites_.size()) {
    SampleSite site{.instruction = set_.keep(with_plain_spaces(text)), .kernel = kernel};
    if (text.empty() && take_prefix(source, stray_pc)) {
      site.pc = Pc{parse_unsigned(trimmed(source), 10).value_or(0)};
    } else {
      site.source = set_.keep(with_plain_spaces(source));
    }
    sites_.push_back(set_.index_of(site));
  }
  return sites_[number];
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
  sample.issued = TRY(number(issued, 1)) != 0;

  const std::size_t site = site_of(row.text(instruction), row.text(comment), kernel_of(sample.dispatch_id));
  const SampleTotals& totals = set_.sites[site].totals;
  __builtin_prefetch(&totals, 1);
  __builtin_prefetch(&totals.by_reason[std::to_underlying(StallReason::waitcnt)], 1);
  if (sample.stochastic) {
    if (is_whole || sample.issued) sample.type = set_.type_named(row.text(type));
    if (is_whole || !sample.issued) sample.reason = set_.reason_named(row.text(reason));
  }

  if (is_whole) sample.address = set_.sites[site].site.pc.value_or(Pc{}).address;
  set_.add(sample, site);
  return {};
}

}  // namespace wavescan::host
