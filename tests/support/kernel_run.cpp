#include "tests/support/kernel_run.hpp"

#include <algorithm>
#include <cstdio>

namespace wavescan::support {
namespace {

constexpr CodeObject kernel_object{.id = 7, .address = 0x7F00'0000'0000, .size = 0x10'0000, .from_start = true};
constexpr std::uint64_t kernel_entry = 0x1000;

struct KernelOp {
  enum class Trace : std::uint8_t { inst, valu, immediate, nothing, loop, end };
  std::string text;
  Trace trace{};
  std::uint64_t gfx9_type = 0;
  std::uint64_t rdna_type = 0;
};

class KernelRunner {
 public:
  KernelRunner(Generation generation, std::uint64_t seed) : trace_(generation), random_(seed) {}

  KernelRun run(const KernelShape& shape) {
    write_code(shape.loop_length);
    must(trace_.state.enable_markers());
    must(trace_.state.load(kernel_object));
    trace_.dispatch({}, {.entry = kernel_object.address + kernel_entry});
    std::vector<Runner> running;
    for (std::size_t wave = 0; wave < shape.waves; ++wave) {
      const auto slot = static_cast<std::uint8_t>(wave);
      trace_.wait(8);
      trace_.start_wave({.slot = slot});
      running.push_back({slot, random_.between(1, shape.most_turns)});
    }
    run_.pcs.resize(shape.waves);
    for (std::size_t turn = 0; !running.empty();) {
      if (turn >= running.size() || random_.one_in(4)) turn = random_.below(running.size());
      if (!step(running[turn])) running.erase(running.begin() + static_cast<std::ptrdiff_t>(turn));
    }
    must(trace_.tokens.pad(16));
    run_.trace = trace_.bytes();
    return run_;
  }

 private:
  using Trace = KernelOp::Trace;
  struct Runner {
    std::uint8_t slot;
    std::size_t turns_left;
    std::size_t line = 0;
  };

  [[nodiscard]] bool is_gfx9() const { return trace_.generation() == Generation::gfx9; }

  void write_code(std::size_t loop_length) {
    const KernelOp valu{"v_add_f32 v0, v1, v2", Trace::valu, 5, 10};
    const std::vector<KernelOp> choices{valu,
                                        valu,
                                        valu,
                                        valu,
                                        valu,
                                        valu,
                                        {"s_add_u32 s0, s0, 1", Trace::inst, 1, 0},
                                        {"global_load_dword v1, v0, s[0:1]", Trace::inst, 14, 35},
                                        {"ds_read_b32 v2, v0", Trace::inst, 6, 41},
                                        {"s_waitcnt vmcnt(0)", Trace::immediate},
                                        {"s_delay_alu instid0(VALU_DEP_1)", Trace::nothing}};
    code_.push_back({"s_load_dwordx2 s[0:1], s[4:5], 0x0", Trace::inst, 0, 1});
    while (code_.size() <= loop_length) code_.push_back(random_.pick(choices));
    code_.push_back({"s_cbranch_scc1 -" + std::to_string(loop_length + 1), Trace::loop});
    code_.push_back({"s_endpgm", Trace::end, 15});
    for (std::size_t line = 0; line < code_.size(); ++line) {
      std::array<char, 48> columns{};
      std::snprintf(columns.data(), columns.size(), "0x%zx\t%zu\t4\t", kernel_entry + 4 * line, kernel_object.id);
      run_.listing += columns.data() + code_[line].text + '\n';
    }
  }

  void issue(std::uint8_t slot, std::uint64_t gfx9_type, std::uint64_t rdna_type) {
    if (is_gfx9()) {
      if (random_.one_in(8)) trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 1U << 2U * slot}});
      trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 2U << 2U * slot}});
      trace_.put(Kind::inst, {{Field::delta, 1}, {Field::wave, slot}, {Field::op, gfx9_type}});
      return;
    }
    if (random_.one_in(8)) trace_.put(Kind::wave_ready, {{Field::delta, 2}, {Field::mask, 1U << slot}});
    trace_.put(Kind::inst, {{Field::delta, random_.between(1, 3)}, {Field::wave, slot}, {Field::op, rdna_type}});
  }

  void issue_valu(std::uint8_t slot, const KernelOp& op) {
    if (trace_.generation() == Generation::gfx1250) {
      const auto found = std::ranges::find(recent_, slot);
      const auto position = static_cast<std::size_t>(found - recent_.begin());
      constexpr std::array<std::uint64_t, 5> codes{0, 4, 8, 12, 14};
      if (position < codes.size() && found != recent_.end()) {
        trace_.put(Kind::valu_inst, {{Field::code, codes[position] + random_.below(2)}});
      } else {
        issue(slot, op.gfx9_type, op.rdna_type);
      }
      std::erase(recent_, slot);
      recent_.insert(recent_.begin(), slot);
    } else if (is_gfx9()) {
      issue(slot, op.gfx9_type, op.rdna_type);
    } else {
      trace_.put(Kind::valu_inst, {{Field::delta, random_.between(1, 3)}, {Field::wave, slot}});
      if (trace_.tokens.position().is_high()) trace_.put(Kind::nop);
      trace_.put(Kind::alu_exec, {{Field::unit, 2}});
    }
  }

  /// Returns whether the wave goes on.
  bool step(Runner& wave) {
    const KernelOp& op = code_[wave.line];
    if (op.trace != Trace::nothing) run_.pcs[wave.slot].push_back({kernel_entry + 4 * wave.line, kernel_object.id});
    ++wave.line;
    switch (op.trace) {
      case Trace::nothing: break;
      case Trace::inst: issue(wave.slot, op.gfx9_type, op.rdna_type); break;
      case Trace::valu: issue_valu(wave.slot, op); break;
      case Trace::immediate:
        trace_.wait(4 * random_.below(30));
        is_gfx9() ? trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 3U << 2U * wave.slot}})
                  : trace_.put(Kind::imm_one, {{Field::delta, 2}, {Field::wave, wave.slot}});
        break;
      case Trace::loop:
        if (--wave.turns_left > 0) wave.line = 1;
        wave.turns_left > 0 ? issue(wave.slot, 12, 3) : issue(wave.slot, 13, 4);
        break;
      case Trace::end:
        trace_.wait(8);
        if (is_gfx9()) issue(wave.slot, op.gfx9_type, 0);
        trace_.end_wave({.slot = wave.slot});
        return false;
    }
    return true;
  }

  TraceBuilder trace_;
  Random random_;
  std::vector<KernelOp> code_;
  std::vector<std::uint8_t> recent_;
  KernelRun run_;
};

}  // namespace

KernelRun run_kernel(Generation generation, std::uint64_t seed, const KernelShape& shape) {
  return KernelRunner(generation, seed).run(shape);
}

}  // namespace wavescan::support
