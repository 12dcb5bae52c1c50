// A study of synthetic waves that are written out line by line.
#pragma once

#include <sstream>

#include "core/code/assembly_text.hpp"
#include "core/profile/study.hpp"
#include "tests/support/list_maker.hpp"

namespace wavescan::support {

inline constexpr std::string_view vector_load = "global_load_dword v1, v0, s[0:1]";
inline constexpr std::string_view vector_store = "global_store_dword v0, v1, s[0:1]";
inline constexpr std::string_view lds_read = "ds_read_b32 v2, v0";
inline constexpr std::string_view scalar_load = "s_load_dword s0, s[4:5], 0x0";
inline constexpr std::string_view no_work = "s_nop 0";
inline constexpr std::string_view matrix_of_16_cycles = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]";

/// Each with a space before it.
inline std::string in_a_row(std::initializer_list<std::uint64_t> numbers) {
  std::string text;
  for (const std::uint64_t number : numbers) text.append(" ").append(std::to_string(number));
  return text;
}

/// A wave runs this line for so many cycles.
struct Turn {
  std::uint64_t line = 0;
  std::int64_t cycles = 4;
  std::int64_t stall = 0;
  Category category = Category::salu;
};

/// Line n of its code lies at address 4n, from 1 on. Lines past the end are `v_add_f32`.
class Rig final : KnownCode {
 public:
  explicit Rig(std::vector<std::string_view> code = {}, std::string_view chip_name = "gfx942")
      : chip_(find_chip(chip_name)), generation_(chip_->target.generation()) {
    code.resize(32, "v_add_f32 v0, v1, v2");
    for (const std::string_view text : code) lines_.push_back(*read_assembly(text, {generation_, chip_}));
    study.begin({generation_});
  }

  void launch(std::uint64_t time, std::uint32_t waves) {
    must(study.add(Dispatch{.index = dispatches_++, .time = {time}, .workgroup = {64 * waves, 1, 1}, .wave_size = 64}));
  }
  void start(std::uint64_t time, std::uint8_t simd, std::uint8_t cu = 0) { occupy(time, simd, cu, true); }
  void end(std::uint64_t time, std::uint8_t simd, std::uint8_t cu = 0) { occupy(time, simd, cu, false); }

  void run(const std::vector<Turn>& turns, std::uint64_t begin = 0, std::uint8_t simd = 0) {
    run_piece(turns, begin, simd, 0, turns.size());
  }
  /// `count` of the turns, from `first` on.
  void run_piece(const std::vector<Turn>& turns, std::uint64_t begin, std::uint8_t simd, std::size_t first,
                 std::size_t count) {
    std::vector<Instruction> instructions;
    Cycles time{begin};
    std::uint64_t without_pc = 0;
    for (std::size_t index = 0; index < std::min(first + count, turns.size()); ++index) {
      if (index >= first) {
        instructions.push_back(Instruction::of(turns[index].category, time, turns[index].stall, turns[index].cycles));
        instructions.back().pc = {4 * turns[index].line};
        if (turns[index].line == 0 && turns[index].category != Category::context) ++without_pc;
      }
      time = time + turns[index].cycles;
    }
    const bool goes_on = first + count < turns.size();
    must(study.add(Wave{.number = simd,
                        .goes_on = goes_on,
                        .instructions_before = first,
                        .simd = simd,
                        .has_start = true,
                        .has_end = !goes_on,
                        .lost_tokens = loses_tokens,
                        .begin_time = {begin},
                        .end_time = time,
                        .entry = entry,
                        .instructions_without_pc = without_pc,
                        .instructions = list_of_(instructions),
                        .stitch_failure = failure,
                        .code = this}));
  }
  void walk(const std::vector<std::uint64_t>& path) {
    std::vector<Turn> turns;
    for (const std::uint64_t line : path) turns.push_back({line});
    run(turns);
  }

  const KernelStudy& kernel() {
    must(study.finish());
    return study.kernels()[0];
  }
  std::uint64_t line_of(SiteIndex site) const { return study.kernels()[0].graph.sites()[site].pc.address / 4; }

  /// "head-latch/instructions xtrips @median period; ...", the outer loops first.
  std::string loops() {
    const FlowGraph& graph = kernel().graph;
    const LoopNest nest = must(find_loops(graph));
    std::ostringstream text;
    for (const Loop& loop : nest.loops.span()) {
      text << graph.pc_of(loop.head).address / 4 << '-' << graph.pc_of(loop.latch).address / 4 << '/'
           << loop.instructions << " x" << loop.trips << " @" << loop.period.median << "; ";
    }
    return text.str();
  }

  /// "wait<blamed retired lead age; ...", with a ? for a guess.
  std::string blames() {
    std::ostringstream text;
    for (const Blame& blame : kernel().waits.blames()) {
      text << line_of(blame.key.wait) << '<' << line_of(blame.key.blamed) << (blame.guessed != 0 ? "? " : " ")
           << blame.retired.summary().median << ' ' << blame.lead.summary().median << ' ' << blame.age.summary().median
           << "; ";
    }
    return text.str();
  }

  TestMemory memory;
  Study study{memory};
  // Of the waves that run next.
  Pc entry{4};
  bool loses_tokens = false;
  std::optional<StitchFailure> failure;

 private:
  const InstructionTraits* traits_at(Pc pc) const override { return &lines_.at(pc.address / 4 - 1); }
  void occupy(std::uint64_t time, std::uint8_t simd, std::uint8_t cu, bool is_start) {
    must(study.add(std::array{Occupancy{{4}, {time}, dispatches_ - 1, cu, simd, 0, is_start}}));
  }

  const Chip* chip_;
  Generation generation_;
  std::vector<InstructionTraits> lines_;
  ListMaker list_of_;
  std::uint64_t dispatches_ = 0;
};

}  // namespace wavescan::support
