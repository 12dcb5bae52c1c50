// A synthetic trace of workgroups that run a Program, in the order and at the times that a fuzzer's input says.
#pragma once

#include "fuzz/profile/program.hpp"

namespace wavescan::support {

/// The waves of a workgroup take slots 0 and up of the traced SIMD. Workgroups follow each other.
class ProgramRun {
 public:
  /// `schedule` is read again and again. After `steps` no wave branches back, so the last workgroup comes to its end.
  ProgramRun(const Header& header, const Program& program, Bytes schedule, std::uint8_t waves, std::size_t steps)
      : trace_(header), program_(&program), schedule_(schedule), steps_left_(steps) {
    const auto lanes = static_cast<std::uint32_t>((is_gfx9() ? 64 : 32) * waves);
    omits_barrier_waits_ = header.traits().can_omit_barrier_waits && header.get(Field::exclude_barrier_wait) != 0;
    trace_.dispatch({}, {.workgroup = {lanes, 1, 1}});
    while (steps_left_ != 0) run_workgroup(waves);
    must(trace_.tokens.pad(16));
  }

  [[nodiscard]] ByteVector bytes() const { return trace_.bytes(); }

  /// The lines that each wave ran, in the order in which the waves ended.
  std::vector<std::vector<std::size_t>> paths;

 private:
  struct Runner {
    std::uint8_t slot = 0;
    std::size_t line = 0;
    bool is_released = false;  ///< From the barrier at which it stands.
    std::vector<std::size_t> returns;
    std::vector<std::size_t> path;
  };

  [[nodiscard]] bool is_gfx9() const { return trace_.generation() == Generation::gfx9; }

  unsigned next() { return schedule_.empty() ? 0 : std::to_integer<unsigned>(schedule_[read_++ % schedule_.size()]); }

  void run_workgroup(std::uint8_t waves) {
    std::vector<Runner> running;
    for (std::uint8_t slot = 0; slot < waves; ++slot) {
      trace_.wait(8);
      trace_.start_wave({.slot = slot});
      running.push_back({slot});
    }
    const auto is_held = [&](const Runner& wave) {
      return program_->lines[wave.line].step == Step::barrier && !wave.is_released;
    };
    while (!running.empty()) {
      if (std::ranges::all_of(running, is_held)) {
        for (Runner& wave : running) wave.is_released = true;
      }
      const unsigned choice = next();
      std::size_t turn = choice % 4 % running.size();
      while (is_held(running[turn])) turn = (turn + 1) % running.size();
      const unsigned pause = choice >> 4U;
      if (pause >= 12) trace_.wait(pause == 15 ? std::uint64_t{4} << next() % 16 : std::uint64_t{8} * (pause - 11));
      if (step(running[turn], (choice & 4U) != 0 && steps_left_ != 0, (choice & 8U) != 0)) continue;
      paths.push_back(std::move(running[turn].path));
      running.erase(running.begin() + static_cast<std::ptrdiff_t>(turn));
    }
  }

  void issue(std::uint8_t slot, std::uint64_t gfx9_type, std::uint64_t rdna_type) {
    if (is_gfx9()) trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 2U << 2U * slot}});
    trace_.put(Kind::inst, {{Field::delta, 1}, {Field::wave, slot}, {Field::op, is_gfx9() ? gfx9_type : rdna_type}});
  }

  void stall(std::uint8_t slot) {
    is_gfx9() ? trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 1U << 2U * slot}})
              : trace_.put(Kind::wave_ready, {{Field::delta, 2}, {Field::mask, 1U << slot}});
  }

  void immediate(std::uint8_t slot) {
    is_gfx9() ? trace_.put(Kind::issue, {{Field::delta, 1}, {Field::slots, 3U << 2U * slot}})
              : trace_.put(Kind::imm_one, {{Field::delta, 2}, {Field::wave, slot}});
  }

  void jump_indirectly(Runner& wave, const ProgramLine& line) {
    const std::size_t behind = std::exchange(wave.line, line.target);
    if (line.step == Step::call) {
      wave.returns.push_back(behind);
    } else if (!wave.returns.empty()) {
      wave.line = wave.returns.back();
      wave.returns.pop_back();
    }
    if (steps_left_ == 0) wave.line = program_->lines.size() - 1;
    issue(wave.slot, line.gfx9_type, line.rdna_type);
    trace_.put(Kind::new_pc, {{Field::wave, wave.slot}, {Field::pc, program_->lines[wave.line].address / 4}});
  }

  /// Returns whether the wave goes on.
  bool step(Runner& wave, bool branches, bool stalls) {
    steps_left_ = saturating_subtract(steps_left_, std::size_t{1});
    wave.path.push_back(wave.line);
    const ProgramLine& line = program_->lines[wave.line++];
    if (stalls && (line.step == Step::plain || line.step == Step::valu)) stall(wave.slot);
    switch (line.step) {
      case Step::silent: break;
      case Step::plain:
      case Step::message: issue(wave.slot, line.gfx9_type, line.rdna_type); break;
      case Step::valu:
        if (is_gfx9()) issue(wave.slot, line.gfx9_type, 0);
        if (!is_gfx9()) trace_.put(Kind::valu_inst, {{Field::delta, 1}, {Field::wave, wave.slot}});
        break;
      case Step::barrier:
        wave.is_released = false;
        if (!omits_barrier_waits_) immediate(wave.slot);
        break;
      case Step::immediate: immediate(wave.slot); break;
      case Step::branch:
      case Step::skip:
        branches = branches || line.step == Step::skip;
        if (branches) wave.line = line.target;
        branches ? issue(wave.slot, 12, 3) : issue(wave.slot, 13, 4);
        break;
      case Step::call:
      case Step::back: jump_indirectly(wave, line); break;
      case Step::end:
        trace_.wait(8);
        if (is_gfx9()) issue(wave.slot, line.gfx9_type, 0);
        trace_.end_wave({.slot = wave.slot});
        return false;
    }
    return true;
  }

  TraceBuilder trace_;
  const Program* program_;
  Bytes schedule_;
  std::size_t read_ = 0;
  std::size_t steps_left_;
  bool omits_barrier_waits_ = false;
};

}  // namespace wavescan::support
