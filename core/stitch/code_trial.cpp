#include "core/stitch/code_trial.hpp"

namespace wavescan {
namespace {

TraceOptions without_quirks(TraceOptions options) {
  options.quirks = {};
  return options;
}

}  // namespace

std::optional<std::uint64_t> load_address_by_entry(const Function& kernel, std::uint64_t entry) {
  constexpr std::uint64_t page_bytes = 4096;
  // With kernel-argument preload, waves start this far into their kernel.
  constexpr std::uint64_t preload_bytes = 256;
  if (entry < kernel.address) return std::nullopt;
  const std::uint64_t skipped = (entry - kernel.address) % page_bytes;
  if (skipped != 0 && skipped != preload_bytes) return std::nullopt;
  return entry - kernel.address - skipped;
}

CodeTrial::CodeTrial(Memory& memory, TraceOptions options, const ElfFile& elf, std::uint64_t id,
                     std::optional<std::uint64_t> load_address)
    : id_(id),
      load_address_(load_address),
      load_size_(elf.load_size()),
      source_(memory),
      added_(source_.add(elf, id, load_address)),
      decoder_(memory, without_quirks(options), {.instructions = true}, *this, &source_) {}

Result<> CodeTrial::feed(Bytes chunk, bool last) {
  TRY(added_);
  return decoder_.feed(chunk, last);
}

bool CodeTrial::holds(Pc pc) const {
  if (pc.code_object_id != 0) return pc.code_object_id == id_;
  return load_address_ && pc.address >= *load_address_ && pc.address - *load_address_ < load_size_;
}

Result<> CodeTrial::on_wave(const Wave& wave) {
  const std::optional<StitchFailure>& failure = wave.stitch_failure;
  const bool lacks_code = failure && failure->problem == StitchProblem::no_code && holds(failure->pc);
  if (wave.has_wrong_code() || lacks_code) {
    ++fit_.other_waves;
  } else if (const auto found = std::count_if(wave.instructions.begin(), wave.instructions.end(),
                                              [](const Instruction& record) { return record.has_pc(); })) {
    ++fit_.fitting_waves;
    fit_.fitting_instructions += static_cast<std::uint64_t>(found);
  }
  return {};
}

}  // namespace wavescan
