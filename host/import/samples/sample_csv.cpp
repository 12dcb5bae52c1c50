#include "host/import/samples/sample_csv.hpp"

#include <algorithm>
#include <bit>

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

/// Of at least 8 bytes. Its multiplications do not wait for one another, and Numbering does not mind a weak hash.
std::size_t quick_hash(std::string_view text) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  const Bytes bytes = gsl::as_bytes(gsl::span(text.data(), text.size()));
  std::uint64_t hash = load<std::uint64_t>(bytes, bytes.size() - 8);
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8)
    hash = wrapping_add(std::rotl(hash, 23), wrapping_multiply(load<std::uint64_t>(bytes, at), odd));
  return wrapping_multiply(hash ^ hash >> 32U, odd) >> 32U;
}

}  // namespace

DispatchKernels read_kernel_trace(Input& input, SampleSet& set) {
  DispatchKernels kernels;
  CsvReader reader({{"Dispatch_Id"}, {"Kernel_Name"}});
  const auto take = [&](const CsvReader::Row& row) -> CsvResult<> {
    const TextId name = set.keep(row.text(1));
    if (kernels.try_emplace(TRY(row.number(0)), name).first->second != name)
      return row.fail("an earlier row gives this Dispatch_Id to another kernel; give the kernel trace of one process");
    return {};
  };
  input.for_each_chunk([&](Bytes chunk, bool last) { check(reader.feed(chunk, last, take), input.name()); });
  return kernels;
}

SampleCsvReader::SampleCsvReader(SampleSet& set, const DispatchKernels& kernels)
    : set_(set), kernels_(kernels.begin(), kernels.end()), reader_({sample_columns.begin(), sample_columns.end()}) {}

CsvResult<> SampleCsvReader::feed(Bytes chunk, bool last) {
  CsvResult<> result = reader_.feed(chunk, last, [&](const CsvReader::Row& row) { return take(row); });
  add_held();
  if ((last || !result) && has_round_long_mask_ && !has_exact_long_mask_) set_.has_rounded_masks = true;
  return result;
}

TextId SampleCsvReader::kernel_of(std::uint64_t dispatch_id) const {
  // rocprofv3 writes 0 for a sample that it could not match with a dispatch.
  if (kernels_.empty() || dispatch_id == 0) return TextId::empty;
  // Dispatches are usually numbered without gaps.
  const std::uint64_t guess = wrapping_subtract(dispatch_id, kernels_[0].first);
  if (guess < kernels_.size() && kernels_[guess].first == dispatch_id) return kernels_[guess].second;
  const auto found = std::ranges::lower_bound(kernels_, std::pair(dispatch_id, TextId::empty));
  return found != kernels_.end() && found->first == dispatch_id ? found->second : TextId::empty;
}

std::size_t SampleCsvReader::site_of(const HeldRow& row) {
  const std::size_t number = keys_.number_of(std::string_view(row.key), row.hash);
  if (number == sites_.size()) {
    const std::string_view text = first_of(after(row.key, sizeof(std::uint64_t)), row.text_size);
    std::string_view source = after(row.key, sizeof(std::uint64_t) + row.text_size);
    SampleSite site{.instruction = set_.keep(with_plain_spaces(text)), .kernel = row.kernel};
    if (text.empty() && take_prefix(source, stray_pc)) {
      if (const std::optional<std::uint64_t> address = parse_unsigned(trimmed(source), 10)) site.pc = Pc{*address};
    } else {
      site.source = set_.keep(with_plain_spaces(source));
    }
    sites_.push_back(set_.index_of(site));
  }
  return sites_[number];
}

void SampleCsvReader::add_held() {
  const gsl::span<HeldRow> rows = gsl::span(held_).first(std::exchange(held_count_, 0));
  for (const HeldRow& row : rows) keys_.prefetch_key(row.hash);
  for (HeldRow& row : rows) {
    row.site = site_of(row);
    const SampleTotals& totals = set_.sites[row.site].totals;
    __builtin_prefetch(&totals, 1);
    if (!row.sample.stochastic) continue;
    __builtin_prefetch(row.sample.issued ? &totals.by_type[std::to_underlying(row.sample.type)]
                                         : &totals.by_reason[std::to_underlying(row.sample.reason)],
                       1);
  }
  for (HeldRow& row : rows) {
    if (set_.on_sample) row.sample.address = set_.sites[row.site].site.pc.value_or(Pc{}).address;
    set_.add(row.sample, row.site, reader_.has(exec_mask));
  }
}

/// A spreadsheet keeps 15 digits, and writes a longer number with an exponent or with zeros at its end.
std::uint64_t SampleCsvReader::mask_of(const CsvReader::Row& row) {
  constexpr std::size_t digits_kept = 15;
  const std::string_view text = row.text(exec_mask);
  if (text == mask_text_) return mask_;  // Most rows have the mask of the row before.
  mask_text_ = text;
  const CsvResult<std::uint64_t> mask = row.number(exec_mask);
  mask_ = mask.value_or(0);
  if (!mask) set_.has_rounded_masks = true;
  if (const std::string digits = std::to_string(mask_); digits.size() > digits_kept) {
    (digits.find_last_not_of('0') < digits_kept ? has_round_long_mask_ : has_exact_long_mask_) = true;
  }
  return mask_;
}

[[gnu::flatten]] CsvResult<> SampleCsvReader::take(const CsvReader::Row& row) {
  const auto number = [&](SampleColumn column, std::uint64_t most = ~std::uint64_t{0}) -> CsvResult<std::uint64_t> {
    return reader_.has(column) ? row.number(column, most) : 0;
  };
  // A line of totals, or a remark below the table, is no sample.
  const std::string_view time = row.text(timestamp);
  if (time.empty() || time[0] < '0' || time[0] > '9') TRY(number(timestamp));
  if (row.text(instruction).empty() && reader_.has(comment) && row.text(comment).empty())
    return row.fail("the row has neither an Instruction nor an Instruction_Comment; delete it if it is no sample");
  const bool is_whole = static_cast<bool>(set_.on_sample);
  HeldRow& held = held_[held_count_];
  Sample& sample = held.sample;  // It need not be cleared: every row sets all the fields that are read.
  sample.stochastic = reader_.has(issued);
  if (is_whole) {
    sample.timestamp = TRY(number(timestamp));
    sample.exec_mask = TRY(number(exec_mask));
    sample.correlation_id = TRY(number(correlation));
    sample.wave_count = static_cast<std::uint8_t>(TRY(number(waves, 255)));
  }
  if (reader_.has(exec_mask)) sample.exec_mask = mask_of(row);
  if (is_whole || !kernels_.empty()) sample.dispatch_id = TRY(number(dispatch));
  sample.issued = TRY(number(issued, 1)) != 0;

  if (sample.stochastic) {
    if (is_whole || sample.issued) sample.type = set_.type_named(row.text(type));
    if (is_whole || !sample.issued) sample.reason = set_.reason_named(row.text(reason));
  }

  // One look-up for text, source and kernel.
  held.kernel = kernel_of(sample.dispatch_id);
  held.text_size = row.text(instruction).size();
  const auto numbers = to_bytes(std::to_underlying(held.kernel) * CsvReader::longest_row * 2 + held.text_size);
  held.key.assign(as_text(numbers)).append(row.text(instruction)).append(row.text(comment));
  held.hash = quick_hash(held.key);
  keys_.prefetch_slot(held.hash);
  if (++held_count_ == held_.size()) add_held();
  return {};
}

}  // namespace wavescan::host
