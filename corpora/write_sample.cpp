// Writes the synthetic traces of corpora/sample/capture, by running a gfx9 code object's kernels on a toy scheduler.
// With WORKGROUPS it writes one large trace instead, for the benchmark. A test checks that the sample is up to date.
#include <cstdio>
#include <cstdlib>

#include "core/base/heap.hpp"
#include "core/code/elf_source.hpp"
#include "core/code/machine_code.hpp"
#include "host/import/file_names.hpp"
#include "host/sys/input.hpp"
#include "host/sys/output.hpp"
#include "tests/support/trace_builder.hpp"

namespace {

using namespace wavescan;
using namespace wavescan::support;

constexpr std::uint64_t load_address = 0x7F5A'1C20'0000;
constexpr std::uint8_t cus = 3;  // The first is traced.
constexpr std::uint8_t simds = 4;
constexpr std::uint8_t slots = 4;

/// The INST token's types, and the ISSUE token's codes.
enum Type : std::uint8_t {
  smem = 0,
  salu = 1,
  store = 4,
  valu = 5,
  taken = 12,
  not_taken = 13,
  load = 14,
  message = 15
};
enum IssueCode : std::uint8_t { stalled = 1, issued = 2, finished = 3 };

struct Step {
  std::optional<Type> type;  ///< None for a wait or a nop.
  bool waits = false;
};

/// The path of a wave that takes each loop `turns` times, and no other conditional branch.
std::vector<Step> walk(const ElfFile& code, std::uint64_t address, unsigned turns) {
  std::vector<Step> steps;
  for (unsigned turn = 1;;) {
    const InstructionTraits traits = read_instruction(code_at(code, address).bytes, {Generation::gfx9}).value();
    Step& step = steps.emplace_back(std::nullopt, traits.operation == Operation::wait);
    address += traits.size;
    if (traits.operation == Operation::end) {
      step.type = message;
      return steps;
    }
    if (traits.token == TokenClass::smem) step.type = smem;
    if (traits.token == TokenClass::salu) step.type = salu;
    if (traits.token == TokenClass::valu) step.type = valu;
    if (traits.token == TokenClass::vmem) step.type = traits.operation == Operation::store ? store : load;
    if (traits.token != TokenClass::branch) continue;
    const bool jumps = traits.operation == Operation::jump || (traits.branch_words < 0 && turn++ < turns);
    step.type = jumps ? taken : not_taken;
    if (jumps) address = wrapping_add(address, wrapping_cast<std::uint64_t>(4 * std::int64_t{traits.branch_words}));
  }
}

class Scheduler {
 public:
  Scheduler(const ElfFile& code, const Function& kernel, unsigned turns, std::uint64_t seed)
      : steps_(walk(code, kernel.address, turns)), random_(seed) {
    must(trace_.state.enable_markers());
    must(trace_.state.load({1, load_address, code.load_size(), true}));
    trace_.dispatch({},
                    {load_address + kernel.address, {256, 1, 1}, kernel.descriptor->rsrc1, kernel.descriptor->rsrc2});
  }

  ByteVector run(std::uint64_t workgroups) {
    for (now_ = 200; workgroups != 0 || running_ != 0; now_ += 4) {
      if (workgroups != 0 && now_ % 32 == 0 && launch(static_cast<std::uint8_t>(now_ / 32 % cus))) --workgroups;
      for (std::uint8_t cu = 0; cu < cus; ++cu) {
        for (std::uint8_t simd = 0; simd < simds; ++simd) issue(cu, simd);
      }
    }
    must(trace_.tokens.pad(32 - trace_.tokens.bytes().size() % 32));
    return trace_.bytes();
  }

 private:
  struct Running {
    bool is_live = false;
    bool is_stalled = false;
    std::size_t step = 0;
    std::uint64_t ready = 0;
    std::uint64_t data_arrives = 0;
  };

  TraceBuilder& trace() {
    trace_.wait(now_ - trace_.tokens.time().value);
    return trace_;
  }

  /// A workgroup has a wave on each SIMD.
  bool launch(std::uint8_t cu) {
    for (std::uint8_t slot = 0; slot < slots; ++slot) {
      if (std::ranges::any_of(waves_[cu], [&](const auto& simd) { return simd[slot].is_live; })) continue;
      for (std::uint8_t simd = 0; simd < simds; ++simd, ++running_) {
        waves_[cu][simd][slot] = {.is_live = true, .ready = now_ + 24};
        trace().start_wave({0, cu, simd, slot});
      }
      return true;
    }
    return false;
  }

  /// In each turn a SIMD issues one scalar and one vector instruction, from different waves.
  void issue(std::uint8_t cu, std::uint8_t simd) {
    std::array<bool, 2> is_busy{};
    std::array<std::optional<Type>, slots> types;
    std::uint64_t codes = 0;
    for (std::size_t turn = 0; turn < slots; ++turn) {
      const std::size_t slot = (turn + now_ / 4) % slots;
      Running& wave = waves_[cu][simd][slot];
      if (!wave.is_live || wave.ready > now_) continue;
      const Step& step = steps_[wave.step];
      if (step.waits && wave.data_arrives > now_) continue;
      const bool is_vector = step.type == valu || step.type == load || step.type == store;
      if (step.type && std::exchange(is_busy[is_vector ? 1 : 0], true)) {
        if (!std::exchange(wave.is_stalled, true)) codes |= std::uint64_t{stalled} << 2 * slot;
        continue;
      }
      codes |= std::uint64_t{step.type ? issued : finished} << 2 * slot;
      types[slot] = step.type;
      wave.is_stalled = false;
      wave.ready = now_ + (step.type == taken ? 16 : 4);
      ++wave.step;
      if (step.type == smem) wave.data_arrives = std::max(wave.data_arrives, now_ + random_.between(60, 120));
      if (step.type == load) wave.data_arrives = std::max(wave.data_arrives, now_ + random_.between(150, 450));
    }

    if (cu == 0 && codes != 0) trace().put(Kind::issue, {{Field::simd, simd}, {Field::slots, codes}});
    for (std::uint8_t slot = 0; slot < slots; ++slot) {
      if (cu == 0 && types[slot])
        trace().put(Kind::inst, {{Field::simd, simd}, {Field::wave, slot}, {Field::op, *types[slot]}});
      if (types[slot] != message) continue;
      trace().end_wave({0, cu, simd, slot});
      waves_[cu][simd][slot].is_live = false;
      --running_;
    }
  }

  std::vector<Step> steps_;
  Random random_;
  TraceBuilder trace_{Generation::gfx9};
  std::array<std::array<std::array<Running, slots>, simds>, cus> waves_{};
  std::size_t running_ = 0;
  std::uint64_t now_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::fputs("usage: write_sample CODE_OBJECT FOLDER [WORKGROUPS]\n", stderr);
    return 2;
  }
  const std::vector<std::byte> bytes = host::Input(host::open_source(argv[1])).read_all(1U << 20U);
  Memory memory(heap, default_memory_budget);
  const ElfFile code = must(ElfFile::parse(memory, bytes));
  const auto write = [&](std::string_view kernel, unsigned turns, std::uint64_t id, std::uint64_t engine,
                         std::uint64_t workgroups) {
    const gsl::span<const Function> all = code.functions();
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const Function& each) { return each.name.contains(kernel); });
    host::Output output(argv[2] + ('/' + host::trace_file_name({true, "sample", id, 4711, engine})), true);
    output.write(Scheduler(code, *found, turns, 10 * id + engine).run(workgroups));
    output.commit();
  };
  if (argc == 4) {
    write("gather", 64, 1, 0, std::strtoull(argv[3], nullptr, 10));
    return 0;
  }
  for (const std::uint64_t engine : {0U, 1U}) {
    write("gather", 8, 1, engine, 15);
    write("iterate", 12, 2, engine, 12);
    write("gather", 3, 5, engine, 6);
  }
}
