// Kernels with loops, calls, waits and barriers, and synthetic traces that fit them: each wave gets the PCs that it
// ran.
//
// The input is a byte each for the generation, the workgroup's size, the run's length and the kernel's length; then
// the kernel (see Program), and the schedule (see ProgramRun).
#include <memory>

#include "core/code/elf_writer.hpp"
#include "core/stitch/code_trial.hpp"
#include "fuzz/profile/profile_checks.hpp"
#include "fuzz/profile/program_run.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Hardware leaves out the records of some messages and barrier waits, so the comparison leaves out all of them.
void check_pcs(const Program& program, const ProgramRun& run, const std::vector<KeptWave>& waves) {
  std::map<std::uint64_t, bool> is_compared;
  for (const ProgramLine& line : program.lines) {
    is_compared[line.address] = line.step != Step::silent && line.step != Step::message && line.step != Step::barrier;
  }
  ensure(waves.size() == run.paths.size());
  for (std::size_t index = 0; index < waves.size(); ++index) {
    std::vector<std::uint64_t> ran;
    std::vector<std::uint64_t> found;
    for (const std::size_t line : run.paths[index]) ran.push_back(program.lines[line].address);
    for (const Instruction& instruction : waves[index].instructions) found.push_back(instruction.pc.address);
    ensure(!waves[index].wave.stitch_failure);
    for (auto* const pcs : {&ran, &found}) std::erase_if(*pcs, [&](std::uint64_t pc) { return !is_compared.at(pc); });
    ensure(found == ran);
  }
}

/// The kernel's machine code serves as its listing does, and a trial finds that it fits.
void check_machine_code(const Program& program, const ProgramRun& run, std::size_t piece_bytes) {
  constexpr std::uint8_t gfx942 = 0x4C;
  const std::uint64_t entry = Launch{}.entry;
  TestMemory memory;
  const std::array kernel{Function{0, program.gfx9_code.size(), "kernel"}};
  const Buffer<std::byte> file = must(write_elf(memory, gfx942, 0, program.gfx9_code, kernel));
  const ElfFile elf = must(ElfFile::parse(memory, file.span()));
  ensure(load_address_by_entry(kernel[0], entry) == entry);
  ElfSource source(memory);
  must(source.add(elf, 0, entry));
  check_pcs(program, run, check_profile(run.bytes(), source).waves);

  for (const std::uint64_t load_address : {entry, entry - 4}) {
    const auto trial = std::make_unique<CodeTrial>(memory, TraceOptions{}, elf, 0U, load_address, piece_bytes);
    must(trial->feed(run.bytes(), true));
    const CodeFit& fit = trial->fit();
    ensure(fit.fitting_waves + fit.other_waves <= run.paths.size() && (fit.other_waves == 0 || trial->is_settled()));
    ensure(load_address != entry || (fit.is_decided() && fit.fits() && fit.fitting_waves == run.paths.size()));
  }
}

}  // namespace

WAVESCAN_FUZZ(input) {
  constexpr std::size_t head = 4;
  if (input.size() < head) return;
  const auto setting = [&](std::size_t at, std::size_t choices) {
    return std::to_integer<std::size_t>(input[at]) % choices;
  };
  Header header = plain_header(all_generations[setting(0, all_generations.size())]);
  if (header.traits().can_omit_barrier_waits && setting(0, 2) != 0) {
    header.word |= header.table().bits(Kind::header, Field::exclude_barrier_wait).put(1);
  }
  const Bytes code = input.subspan(head, std::min(2 * setting(3, 64), input.size() - head));
  const Program program(header.generation, code);
  const auto waves = static_cast<std::uint8_t>(1 + setting(1, 4));
  const ProgramRun run(header, program, input.subspan(head + code.size()), waves, std::size_t{1} << setting(2, 11));

  TestMemory memory;
  Listing listing = listing_of(memory, program.listing);
  const Profiled whole = check_profile(run.bytes(), listing);
  must(whole.result);
  check_pcs(program, run, whole.waves);
  const std::size_t piece_bytes = 1 + choices_for(input).below(4000);
  ensure(profile_of(memory, run.bytes(), &listing, false, piece_bytes).rows == whole.rows);
  if (header.generation == Generation::gfx9) check_machine_code(program, run, piece_bytes);
}
