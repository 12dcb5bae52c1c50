#include "core/sample/record.hpp"

#include <algorithm>

#include "core/base/chips.hpp"
#include "core/base/generations.hpp"

namespace wavescan {
namespace {

namespace at = sample_record;

// By the hardware's codes.
constexpr auto gfx9_types = [] {
  using enum IssuedType;
  return std::array{valu,    matrix,           scalar,       tex,  lds,   flat,    export_, message,
                    barrier, branch_not_taken, branch_taken, jump, other, no_inst, none,    none};
}();
constexpr auto gfx12_types = [] {
  using enum IssuedType;
  return std::array{valu,         scalar, tex,   lds,     lds_direct, export_, message, barrier, branch_not_taken,
                    branch_taken, jump,   other, no_inst, dual_valu,  flat,    matrix};
}();
constexpr auto gfx9_reasons = [] {
  using enum StallReason;
  return std::array{no_instruction_available, alu_dependency,       waitcnt,   internal_instruction, barrier_wait,
                    arbiter_not_win,          arbiter_win_ex_stall, other_wait};
}();
constexpr auto gfx12_reasons = [] {
  using enum StallReason;
  return std::array{
      no_instruction_available, alu_dependency, waitcnt, arbiter_not_win, sleep_wait, barrier_wait, other_wait,
      internal_instruction};
}();

// The lowest bit first.
constexpr std::array gfx9_pipes{Pipe::misc,     Pipe::exp,    Pipe::flat,   Pipe::lds,
                                Pipe::vmem_tex, Pipe::scalar, Pipe::matrix, Pipe::valu};
constexpr std::array gfx12_pipes{Pipe::brmsg,    Pipe::exp,    Pipe::lds_direct, Pipe::lds,
                                 Pipe::vmem_tex, Pipe::scalar, Pipe::valu};

std::uint16_t pipes_of(gsl::span<const Pipe> pipes, std::uint32_t word, unsigned first_bit) {
  std::uint64_t mask = 0;
  for (const Pipe pipe : pipes) mask |= bit(std::to_underlying(pipe)).put(word >> first_bit++);
  return wrapping_cast<std::uint16_t>(mask);
}

std::uint8_t small(Bits field, std::uint32_t word) { return field.as<std::uint8_t>(word); }

struct Snapshot {
  std::uint32_t data = 0;
  std::uint32_t data1 = 0;
  std::uint32_t data2 = 0;
};

/// These return whether the snapshot is valid.
bool read_gfx9(const Snapshot& words, Sample& sample) {
  sample.dual_issue = bit(2).as<bool>(words.data);
  sample.type = gfx9_types[bits(6, 3).get(words.data)];
  sample.reason = gfx9_reasons[bits(9, 7).get(words.data)];
  sample.pipes_issued = pipes_of(gfx9_pipes, words.data, 10);
  sample.pipes_stalled = pipes_of(gfx9_pipes, words.data, 18);
  const bool has_error = bit(26).as<bool>(words.data);
  return bit(0).as<bool>(words.data) && !has_error;
}

bool read_gfx12(const Snapshot& words, bool is_gfx1250, Sample& sample) {
  sample.type = gfx12_types[bits(5, 2).get(words.data)];
  sample.reason = gfx12_reasons[bits(8, 6).get(words.data)];
  sample.pipes_issued = pipes_of(gfx12_pipes, words.data1, is_gfx1250 ? 9 : 6);
  sample.pipes_stalled = pipes_of(gfx12_pipes, words.data1, is_gfx1250 ? 17 : 14);
  sample.load_count = small(bits(5, 0), words.data2);
  sample.store_count = small(bits(11, 6), words.data2);
  sample.bvh_count = small(bits(14, 12), words.data2);
  sample.sample_count = small(bits(20, 15), words.data2);
  sample.ds_count = small(bits(26, 21), words.data2);
  sample.km_count = small(bits(31, 27), words.data2);
  if (is_gfx1250) {
    sample.lock_error = bit(14).as<bool>(words.data);
    sample.async_count = small(bits(25, 20), words.data);
    sample.tensor_count = small(bits(31, 26), words.data);
    sample.xnack_count = small(bits(31, 26), words.data1);
  }
  const bool is_own = small(bits(13, 9), words.data) == sample.wave_slot;
  return bit(0).as<bool>(words.data) && (is_own || !is_gfx1250);
}

}  // namespace

Result<RecordFormat> RecordFormat::of(GpuTarget target, SamplingMethod method) {
  const Chip* const chip = find_chip(target);
  if (chip == nullptr || !chip->has_host_trap_sampling()) return fail(Cause::target_cannot_sample);
  if (method == SamplingMethod::stochastic && !chip->has_stochastic_sampling()) return fail(Cause::no_stochastic);
  return RecordFormat(target, method);
}

std::optional<Sample> RecordFormat::decode(Bytes record) const {
  const auto word = [&](std::size_t offset) { return load<std::uint32_t>(record, offset); };
  const SampleLayout layout = traits_of(target_.generation()).samples;
  const bool is_gfx9 = layout == SampleLayout::gfx9;
  const bool is_gfx1250 = layout == SampleLayout::gfx1250;
  Sample sample{
      .address = bits(is_gfx1250 ? 56 : 47, 0).get(load<std::uint64_t>(record, at::pc)),
      .exec_mask = load<std::uint64_t>(record, at::exec_mask),
      .timestamp = load<std::uint64_t>(record, at::timestamp),
      .workgroup_x = word(at::workgroup_x),
      .workgroup_y = word(at::workgroup_y),
      .workgroup_z = word(at::workgroup_z),
      .packet_index = at::packet_index.as<std::uint32_t>(word(at::packet)),
      .doorbell = at::doorbell_index.as<std::uint16_t>(word(at::doorbell)),
      .wave_in_group = small(at::wave_in_group, word(at::place)),
      .chiplet = small(at::chiplet, word(at::place)),
  };
  for (const at::IdField& field : at::id_fields) {
    sample.*field.member = small(is_gfx9 ? field.gfx9 : field.gfx12, word(at::hardware_id));
  }
  if (method_ == SamplingMethod::host_trap) return sample;

  const Snapshot words{word(at::data), word(at::data1), word(at::data2)};
  sample.stochastic = true;
  sample.issued = bit(1).as<bool>(words.data);
  sample.wave_count = small(bits(5, 0), words.data1);
  if (!(is_gfx9 ? read_gfx9(words, sample) : read_gfx12(words, is_gfx1250, sample))) return std::nullopt;
  // gfx950 says when its snapshot has run past the instruction.
  if (is_gfx9 && target_.minor == 5 && bit(31).as<bool>(words.data1)) {
    sample.address = saturating_subtract(sample.address, 8);
  }
  return sample;
}

SamplingMethod guess_method(GpuTarget target, Bytes records) {
  if (!RecordFormat::of(target, SamplingMethod::stochastic)) return SamplingMethod::host_trap;
  for (; records.size() >= at::bytes; records = records.subspan(at::bytes)) {
    if (load<std::uint64_t>(records, at::data) != 0) return SamplingMethod::stochastic;
  }
  return SamplingMethod::host_trap;
}

Result<> RecordReader::take(Bytes record, Sink sink) {
  std::uint64_t any = 0;
  for (std::size_t offset = 0; offset < at::bytes; offset += 8) any |= load<std::uint64_t>(record, offset);
  const std::optional<Sample> sample = any != 0 ? format_.decode(record) : std::nullopt;
  ++(sample ? counts_.valid : any != 0 ? counts_.invalid : counts_.blank);
  return sample ? sink(*sample) : Result<>{};
}

Result<> RecordReader::feed(Bytes chunk, Sink sink) {
  while (!chunk.empty()) {
    const Bytes piece = chunk.first(std::min(chunk.size(), at::bytes - held_size_));
    chunk = chunk.subspan(piece.size());
    if (piece.size() == at::bytes) {
      TRY(take(piece, sink));
      continue;
    }
    for (const std::byte byte : piece) held_[held_size_++] = byte;
    if (held_size_ < at::bytes) break;
    held_size_ = 0;
    TRY(take(held_, sink));
  }
  return {};
}

std::optional<ByteOffset> find_implausible_record(Bytes start, const RecordFormat& format) {
  for (std::size_t offset = 0; offset + at::bytes <= start.size(); offset += at::bytes) {
    const Bytes record = start.subspan(offset, at::bytes);
    if (std::ranges::all_of(record, [](std::byte byte) { return byte == std::byte{0}; })) continue;
    const auto fits = [&](std::size_t word, Bits field) {
      return field.get(load<std::uint32_t>(record, word)) == load<std::uint32_t>(record, word);
    };
    // The handler stamps every record and clears the spare bits, but an invalid snapshot may hold any PC.
    const std::optional<Sample> sample = format.decode(record);
    if (!fits(at::packet, at::packet_index) || !fits(at::doorbell, at::doorbell_index) ||
        load<std::uint64_t>(record, at::timestamp) == 0 || (sample && sample->address % 4 != 0))
      return ByteOffset{offset};
  }
  return std::nullopt;
}

}  // namespace wavescan
