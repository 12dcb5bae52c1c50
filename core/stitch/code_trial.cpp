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
                     std::optional<std::uint64_t> load_address, std::size_t piece_bytes)
    : id_(id),
      load_address_(load_address),
      load_size_(elf.load_size()),
      source_(memory),
      added_(source_.add(elf, id, load_address)),
      unfinished_(memory),
      decoder_(memory, without_quirks(options), {.instructions = true, .no_timeline = true, .piece_bytes = piece_bytes},
               *this, &source_) {}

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
  const std::optional<std::uint64_t>* const earlier = unfinished_.find(wave.number);
  std::optional<std::uint64_t> found = earlier != nullptr ? *earlier : 0;
  if (found && (wave.has_wrong_code() || lacks_code)) {
    ++fit_.other_waves;
    found.reset();
  }
  if (found) {
    const auto has_pc = [](std::uint32_t each) { return site::line(each) != 0; };
    *found += static_cast<std::uint64_t>(std::ranges::count_if(wave.instructions.sites, has_pc));
  }
  // Code that differs only behind a long loop shows so in the last piece.
  if (wave.goes_on) return unfinished_.insert(wave.number, found);
  unfinished_.erase(wave.number);
  if (found.value_or(0) != 0) {
    ++fit_.fitting_waves;
    fit_.fitting_instructions += *found;
  }
  return {};
}

}  // namespace wavescan
