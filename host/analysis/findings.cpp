#include "host/analysis/findings.hpp"

#include <fmt/format.h>

#include "host/analysis/wording.hpp"
#include "host/capture/ranking.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t most_findings = 5;
/// A smaller share of the time is not worth a finding. Half of this much must be exposed, if the time is waiting.
constexpr double least_share = 0.05;
/// A wait with this share gets a finding of its own.
constexpr double large_share = 0.10;
/// Arithmetic is what a kernel is for, so it takes more to make a finding of it.
constexpr double least_share_of_work = 0.25;
constexpr double least_matrix_use = 0.60;
/// One slow load can hold a CU up for this long.
constexpr std::uint64_t shortest_delay = 4000;
/// The pipes of a SIMD explain no longer stall of an ALU instruction, unless other waves are at work meanwhile.
constexpr std::uint64_t longest_alu_stall = 1000;

/// A wave that has this many loads in flight gains nothing from more.
constexpr std::uint64_t many_loads = 16;
/// From gfx10 on a barrier takes up to this long after the last wave has come.
constexpr std::uint64_t longest_release = 48;

/// For after a median, if that alone would not account for the cycles.
std::string outliers_of(const SpreadSummary& spread) {
  const bool is_skewed = spread.count != 0 && spread.sum / spread.count / 2 > spread.median;
  return is_skewed ? " in the median, and up to " + grouped(spread.most) : "";
}

/// False too if there is no disassembler.
bool moves_128_bits(const CodeLine& line) {
  const std::string mnemonic = mnemonic_of(line);
  return mnemonic.ends_with("_dwordx4") || mnemonic.ends_with("_b128");
}

std::string_view noun_for(Operation operation) {
  switch (operation) {
    case Operation::store: return "store";
    case Operation::lds:
    case Operation::gds: return "LDS access";
    case Operation::scalar_memory: return "scalar memory access";
    case Operation::async_load:
    case Operation::async_store:
    case Operation::tensor: return "copy";
    case Operation::load:
    case Operation::sample: return "load";
    default: return "instruction";
  }
}

class Examiner {
 public:
  explicit Examiner(const Explanation& explanation) : kernel_(explanation), total_(explanation.kernel->totals.cycles) {}

  std::vector<KernelFinding> run() {
    const bool is_untypical = kernel_.typicality && !is_typical(*kernel_.typicality);
    // Waves that left early say nothing about what the dispatch waits for.
    if (!is_untypical || *kernel_.typicality > 1) {
      examine_waits(TimeKind::wait_vm, "vector memory");
      examine_waits(TimeKind::wait_lgkm, "LDS or scalar memory");
      examine_barriers();
      const std::size_t waits = found_.size();
      examine_issue();
      examine_work();
      examine_pauses();
      suggest_more_waves(waits);
    }
    examine_launch();
    examine_tail();
    sort_largest_first(found_, [](const KernelFinding& finding) { return finding.share; });
    if (is_untypical) found_.insert(found_.begin(), untypical_waves());
    found_.resize(std::min(found_.size(), most_findings));
    return std::move(found_);
  }

 private:
  [[nodiscard]] double share_of(std::uint64_t cycles) const { return fraction(cycles, total_); }
  [[nodiscard]] std::string of_time(std::uint64_t cycles) const { return percent(share_of(cycles)) + " of the time"; }
  [[nodiscard]] bool is_costly(const Totals& waiting) const {
    return share_of(waiting.cycles) >= least_share && share_of(waiting.exposed) >= least_share / 2;
  }
  [[nodiscard]] static std::string hidden_part(const Totals& waiting) {
    const double hidden = 1 - fraction(waiting.exposed, waiting.cycles);
    return hidden < 0.25 ? "" : fmt::format(" (other waves work during {} of that)", percent(hidden));
  }
  void add(std::string_view kind, std::uint64_t cycles, const CodeLine* line, std::string evidence,
           std::string advice) {
    found_.push_back({kind, cycles, share_of(cycles), line, std::move(evidence), std::move(advice)});
  }
  /// Null if there is none of the kind.
  [[nodiscard]] const CodeLine* costliest(TimeKind kind, std::uint64_t Totals::* measure) const {
    const CodeLine* best = nullptr;
    for (const CodeLine* const line : kernel_.lines) {
      if (line->kind == kind && (best == nullptr || line->totals.*measure > best->totals.*measure)) best = line;
    }
    return best;
  }

  /// The advice for a cost that does not grow with a wave's work. Longer waves save it only if there are fewer rounds.
  [[nodiscard]] std::string paid_once() const {
    const bool is_one_round = kernel_.longest_engine() != nullptr &&
                              kernel_.most_waves <= kernel_.most_resident * 4 / kernel_.engines[0].footprint.unit_simds;
    return is_one_round ? "all waves run at once, so the dispatch pays this once: give it more work, or fuse it with "
                          "the kernel before or after"
                        : "each wave pays this once, so give a wave more work";
  }

  [[nodiscard]] KernelFinding untypical_waves() const {
    const std::uint64_t traced = kernel_.kernel->traced_lives.cycles / kernel_.kernel->traced_lives.count;
    const std::uint64_t all = kernel_.kernel->lives.cycles / kernel_.kernel->lives.count;
    const auto [shorter, longer] = std::minmax(traced, all);
    return {"untypical_waves",
            longer - shorter,
            1 - fraction(shorter, longer),
            nullptr,
            fmt::format("the traced waves are not typical: they live {} cycles, and the mean wave {}, so their "
                        "instructions say little about the rest of the dispatch",
                        grouped(traced), grouped(all)),
            "trace another CU with --att-target-cu"};
  }

  // Waits.

  [[nodiscard]] static std::string blame_text(const WaitReport& wait) {
    const BlameReport& blame = wait.blames[0];
    std::string text = fmt::format("the {} at {}", noun_for(blame.line->operation), place_and_mnemonic(*blame.line));
    if (2 * blame.guessed > blame.lead.count) {
      text += fmt::format(", the newest of {} that return in any order,", grouped(blame.retired.median));
    }
    text += fmt::format(" is issued {} cycle{} before the wait", grouped(blame.lead.median),
                        blame.lead.median == 1 ? "" : "s");
    const auto other = std::ranges::find_if(wait.blames, [&](const BlameReport& next) {
      return next.counter != blame.counter && next.line != blame.line && next.shared != 0;
    });
    if (2 * blame.shared > blame.lead.count && other != wait.blames.end()) {
      return text + fmt::format(
                        ", which ends {} cycles after that issue; the wait is also for the {} at {}, and the "
                        "trace does not show which came last",
                        grouped(blame.age.median), noun_for(other->line->operation), place_of(*other->line));
    }
    if (10 * blame.age.count >= 9 * blame.lead.count)
      return text + ", and needs " + grouped(blame.age.median) + outliers_of(blame.age);
    return text + fmt::format(", which is too late {} of {} times; then it needs {}", grouped(blame.age.count),
                              grouped(blame.lead.count), grouped(blame.age.median) + outliers_of(blame.age));
  }

  [[nodiscard]] std::string wait_advice(const WaitReport& wait) const {
    const CodeLine& blamed = *wait.blames[0].line;
    if (blamed.operation == Operation::store) return "do not wait for the store, or wait for it later";
    if (blamed.totals.hits > kernel_.kernel->traced_waves || blamed.kind == TimeKind::lds) {
      return "issue it earlier, or put more work before the wait";
    }
    if (blamed.operation == Operation::scalar_memory) return paid_once();
    if (wait.blames[0].retired.median >= many_loads) {
      return fmt::format(
          "it is the last of {} that this wait is for: wait for the first ones with a higher count, and "
          "work on them meanwhile",
          grouped(wait.blames[0].retired.median));
    }
    return "issue it earlier if its address is known, or give each wave more loads to have in flight";
  }

  void examine_waits(TimeKind kind, std::string_view what) {
    Totals rest;
    std::vector<const WaitReport*> small;
    bool has_large = false;
    const auto add_one = [&](const WaitReport& wait) {
      const Totals& totals = wait.line->totals;
      if (!is_costly(totals)) return;
      has_large = true;
      add("wait", totals.cycles, wait.line,
          fmt::format("the wait at {} is {}{}; {}", place_of(*wait.line), of_time(totals.cycles), hidden_part(totals),
                      blame_text(wait)),
          wait_advice(wait));
    };
    for (const WaitReport& wait : kernel_.waits) {
      if (wait.line->kind != kind || wait.blames[0].age.count == 0) continue;
      if (share_of(wait.line->totals.cycles) >= large_share) {
        add_one(wait);
      } else {
        rest += wait.line->totals;
        small.push_back(&wait);
      }
    }
    if (!is_costly(rest)) return;
    const WaitReport& first = *small[0];
    if (is_costly(first.line->totals) && share_of(rest.cycles) - share_of(first.line->totals.cycles) < least_share) {
      return add_one(first);
    }
    add("waits", rest.cycles, first.line,
        fmt::format("{} {}waits for {} are {}{}; at the largest, {} with {}, {}", small.size(),
                    has_large ? "other " : "", what, of_time(rest.cycles), hidden_part(rest), place_of(*first.line),
                    percent(share_of(first.line->totals.cycles)), blame_text(first)),
        wait_advice(first));
  }

  // Barriers.

  void examine_barriers() {
    const Totals& totals = kernel_.of(TimeKind::barrier);
    const CodeLine* line = costliest(TimeKind::barrier, &Totals::cycles);
    if (!is_costly(totals) || line == nullptr) return;
    std::string evidence = fmt::format("barriers are {}{}", of_time(totals.cycles), hidden_part(totals));
    std::string advice = "even out what the waves do before the barrier, or do more work between barriers";
    if (kernel_.barriers.empty()) {
      return add("barrier", totals.cycles, line, evidence + "; the costliest is at " + place_of(*line), advice);
    }
    const BarrierReport& barrier = kernel_.barriers[0];
    evidence += fmt::format("; at the {}{}{}, ", kernel_.barriers.size() > 1 ? "costliest, " : "one at ",
                            place_of(*barrier.line),
                            barrier.other_line != nullptr ? " and " + place_of(*barrier.other_line) : "");
    if (kernel_.barriers.size() > 1) evidence += fmt::format("which is {}, ", percent(share_of(barrier.cycles)));
    const std::uint64_t stay = barrier.cycles / std::max<std::uint64_t>(barrier.meetings * barrier.waves_seen, 1);
    if (barrier.whole_meetings == 0 && kernel_.has_wgps && stay <= longest_release) {
      evidence += fmt::format("a wave stays {} cycles, about as long as the barrier itself takes", stay);
      advice = "do more work between barriers";
    } else if (barrier.whole_meetings == 0) {
      evidence += fmt::format("{} of {} waves are seen, so the trace does not show which is late", barrier.waves_seen,
                              barrier.waves);
    } else if (barrier.early < barrier.cycles / 2) {
      evidence += "the waves arrive together";
      advice = "do more work between barriers";
    } else {
      evidence += fmt::format("the last wave comes {} cycles after the first{}", grouped(barrier.skew.median),
                              outliers_of(barrier.skew));
      const auto how_often = [&](std::uint64_t times) {
        return fmt::format("{} of {} times", grouped(times), grouped(barrier.whole_meetings));
      };
      constexpr std::uint64_t fewest_for_a_habit = 3;
      if (barrier.last_wave.times >= fewest_for_a_habit && 2 * barrier.last_wave.times > barrier.whole_meetings) {
        evidence += fmt::format("; it is wave {} of the workgroup {}", barrier.last_wave.value,
                                how_often(barrier.last_wave.times));
      }
      if (barrier.last_held_by.times >= fewest_for_a_habit && 3 * barrier.last_held_by.times > barrier.whole_meetings) {
        evidence += fmt::format("; {}, the last wave's slowest instruction on its way there is {}",
                                how_often(barrier.last_held_by.times), place_and_mnemonic(*barrier.last_held_by.value));
      }
    }
    add("barrier", totals.cycles, barrier.line, evidence, advice);
  }

  // Occupancy costs no cycles of its own: it decides how many waves can fill each other's waits.

  /// Empty if more waves are out of reach.
  [[nodiscard]] std::string way_to_more_waves() const {
    if (!kernel_.room || kernel_.longest_engine() == nullptr) return "";
    const Room& room = *kernel_.room;
    const Footprint& footprint = kernel_.engines[0].footprint;
    const std::uint64_t allowed = std::uint64_t{room.workgroups()} * footprint.waves;
    if (kernel_.most_waves <= allowed * 4 / footprint.unit_simds) {
      if (kernel_.most_resident >= allowed) return "";
      return fmt::format(
          "launch more waves to fill the gap, if there is work for them: {} held at most {}, and has "
          "room for {}",
          unit_of(kernel_), kernel_.most_resident, allowed);
    }
    if (kernel_.most_resident < allowed) return "";
    std::string cuts;
    for (std::uint8_t index = 0; index < occupancy_limit_count; ++index) {
      if (room.fit[index] != room.workgroups()) continue;
      const OccupancyLimit limit{index};
      const std::uint32_t target = room.for_one_more[index].value_or(0);
      if (limit == OccupancyLimit::slots || 2 * target < taken_of(limit, footprint)) return "";
      cuts += fmt::format("{}from {} to {}", cuts.empty() ? "" : " and ", grouped(taken_of(limit, footprint)),
                          amount_of(limit, target));
    }
    return fmt::format("go {}, so that {} workgroups fit {} and fill each other's waits", cuts, room.workgroups() + 1,
                       unit_of(kernel_));
  }

  /// Adds to the advice of the largest of the first findings, which are about `waits`. More waves would each pay what
  /// is paid once, and would queue behind the memory instructions that cannot issue.
  void suggest_more_waves(std::size_t waits) {
    KernelFinding* largest = nullptr;
    double gain = 0;
    for (std::size_t index = 0; index < found_.size(); ++index) {
      KernelFinding& finding = found_[index];
      if (finding.advice.starts_with(paid_once()) || finding.kind.ends_with("_issue")) {
        gain -= finding.share;
      } else if (index < waits) {
        gain += finding.share;
        if (largest == nullptr || finding.share > largest->share) largest = &finding;
      }
    }
    const std::string way = way_to_more_waves();
    if (largest != nullptr && gain > 0 && !way.empty()) largest->advice += "; or " + way;
  }

  // The rest of the instructions.

  void examine_issue() {
    const auto examine = [&](TimeKind kind, std::string_view finding, std::string_view what, std::string advice) {
      const Totals& totals = kernel_.of(kind);
      const CodeLine* const line = costliest(kind, &Totals::stall);
      const std::uint64_t stall = std::min(totals.stall, totals.cycles);
      if (line == nullptr || !is_costly({.cycles = stall, .exposed = totals.exposed})) return;
      constexpr std::uint64_t fewest_for_a_queue = 16;
      if (!kernel_.engines.empty() &&
          totals.hits * kernel_.most_resident < fewest_for_a_queue * kernel_.kernel->traced_waves) {
        advice = "trace again: the waves have too few of them to hold each other up, so the cause may be a passing one";
      }
      add(finding, stall, line,
          fmt::format("{} instructions wait to issue for {}, most of all {} with {}", what, of_time(stall),
                      place_and_mnemonic(*line), percent(share_of(line->totals.stall))),
          std::move(advice));
    };
    const std::uint64_t other_work =
        saturating_add(kernel_.of(TimeKind::valu).cycles, kernel_.of(TimeKind::matrix).cycles);
    std::string way = "spread them out among other work, or issue fewer of them";
    if (other_work < kernel_.of(TimeKind::vmem).stall / 2) {
      const CodeLine* const line = costliest(TimeKind::vmem, &Totals::stall);
      way = std::string("there is too little other work to put between them, so ") +
            (line != nullptr && moves_128_bits(*line) ? "move less data: that one is as wide as they come"
                                                      : "issue fewer: wider ones where they are narrow, or less data");
    }
    examine(TimeKind::vmem, "vmem_issue", "vector memory", way + "; a trace does not show why they were held up");
    examine(TimeKind::lds, "lds_issue", "LDS",
            "spread them out among other work. Heavy traffic or bank conflicts do this; the counter "
            "SQ_LDS_BANK_CONFLICT tells which");
  }

  /// Some of the instructions, and the costliest of them. What can be a finding of its own is left out: a
  /// large gap, and the stall of memory instructions.
  struct Part {
    Totals totals;
    const CodeLine* line = nullptr;
    std::uint64_t cycles_of_line = 0;
    bool is_starved = false;
  };
  [[nodiscard]] Part part_where(FunctionRef<bool(const CodeLine&)> belongs) const {
    Part part;
    for (const CodeLine* const line : kernel_.lines) {
      if (!belongs(*line)) continue;
      Totals totals = line->totals;
      if (has_large_gap(*line)) totals = {.hits = totals.hits, .cycles = totals.cycles - gap_of(*line)};
      if (line->kind == TimeKind::vmem || line->kind == TimeKind::lds)
        totals.cycles -= std::min(totals.stall, totals.cycles);
      part.totals += totals;
      // Older waves go first, so a young wave can stand at one instruction for as long as they work.
      const bool is_starved = totals.stall / longest_alu_stall > totals.hits && totals.exposed < totals.cycles / 2;
      if (part.line == nullptr || (totals.cycles > part.cycles_of_line && !is_starved) || part.is_starved) {
        part = {part.totals, line, totals.cycles, is_starved};
      }
    }
    return part;
  }
  [[nodiscard]] std::string costliest_of(const Part& part) const {
    return fmt::format("the costliest is {} with {}", place_and_mnemonic(*part.line),
                       percent(share_of(part.cycles_of_line)));
  }
  /// The cycles before it issued that its own work does not explain.
  [[nodiscard]] static std::uint64_t gap_of(const CodeLine& line) {
    const Totals& totals = line.totals;
    const bool is_alu = line.token == TokenClass::valu || line.token == TokenClass::salu;
    const bool is_held = is_alu && totals.stall / longest_alu_stall > totals.hits && totals.exposed > totals.cycles / 2;
    return std::min(totals.cycles, saturating_add(totals.idle, is_held ? totals.stall : 0));
  }
  /// A gap before a wait or a barrier counts with that.
  [[nodiscard]] bool has_large_gap(const CodeLine& line) const {
    return line.kind > TimeKind::barrier && share_of(gap_of(line)) >= large_share &&
           is_costly({.cycles = gap_of(line), .exposed = line.totals.exposed});
  }

  void examine_kind(TimeKind kind, std::string_view what, std::string advice) {
    const Part part = part_where([&](const CodeLine& line) {
      return line.kind == kind && line.token != TokenClass::immediate && line.operation != Operation::end;
    });
    const Totals& totals = part.totals;
    if (share_of(totals.cycles) < least_share_of_work) return;
    std::string evidence = fmt::format("{}, {} in a wave, are {}; {}", what,
                                       grouped(totals.hits / std::max<std::uint64_t>(kernel_.kernel->traced_waves, 1)),
                                       of_time(totals.cycles), costliest_of(part));
    if (kind == TimeKind::vmem || kind == TimeKind::lds) evidence += ". That leaves out their wait to issue";
    if (totals.idle > totals.cycles / 2) {
      evidence += fmt::format(
          ". Gaps before them are {} of that: a trace does not show whether the wave waited for "
          "code or for a result",
          percent(fraction(totals.idle, totals.cycles)));
      advice = "make the code shorter and its instructions independent, or give each wave more work for the same code";
    }
    if (kind == TimeKind::valu && kernel_.matrix_use().value_or(0) >= large_share) {
      evidence += ". Some of it may be waiting for the matrix pipe";
    }
    add(name(kind), totals.cycles, part.line, evidence, std::move(advice));
  }

  void examine_work() {
    const double matrix_use = kernel_.matrix_use().value_or(0);
    const bool has_loops = !kernel_.loops.empty();
    if (matrix_use >= least_matrix_use) {
      found_.push_back({"matrix", kernel_.matrix->busy, matrix_use, costliest(TimeKind::matrix, &Totals::cycles),
                        fmt::format("the matrix pipe is busy {} of the time", percent(matrix_use)),
                        "a better schedule can win only the rest; for more, use a narrower data type or skip tiles"});
    } else {
      examine_kind(TimeKind::valu, "vector ALU instructions",
                   fmt::format("do less for each element: {}use packed or cheaper instructions",
                               has_loops ? "move what does not change out of loops, and " : ""));
    }
    examine_kind(TimeKind::scalar, "scalar instructions and branches",
                 fmt::format("{}work out indices and conditions once", has_loops ? "unroll short loops, and " : ""));
    for (const auto& [kind, what] :
         {std::pair(TimeKind::vmem, "vector memory instructions"), std::pair(TimeKind::lds, "LDS instructions")}) {
      examine_kind(kind, what, "issue fewer of them: wider ones where they are narrow, or keep values in registers");
    }
  }

  void examine_gap(const CodeLine& line) {
    const std::uint64_t idle = gap_of(line);
    if (line.pc == kernel_.kernel->entry && line.totals.hits <= kernel_.kernel->traced_waves) {
      return add("start", idle, &line,
                 fmt::format("waves spend {} between their launch and their first instruction, {} cycles each",
                             of_time(idle), grouped(idle / line.totals.hits)),
                 paid_once());
    }
    const bool is_rare = line.executions.median < line.executions.sum / line.executions.count / 4;
    const bool is_once = is_rare || line.totals.hits <= kernel_.kernel->traced_waves;
    add("gap", idle, &line,
        fmt::format("waves issue nothing for {} before {}, for up to {} cycles at a time; a trace does not show what "
                    "they waited for",
                    of_time(idle), place_and_mnemonic(line), grouped(line.executions.most)),
        is_once ? "trace a later dispatch: if the gap goes, it had a passing cause, such as the first fetch of the code"
                : "put independent instructions before it");
  }

  void examine_pauses() {
    for (const CodeLine* const line : kernel_.lines) {
      if (has_large_gap(*line)) examine_gap(*line);
    }
    const auto is_large = [&](const Part& part) {
      return share_of(part.totals.cycles) >= large_share && is_costly(part.totals);
    };
    const Part ends = part_where([](const CodeLine& line) { return line.operation == Operation::end; });
    if (is_large(ends)) {
      const bool has_stores = std::ranges::count(kernel_.lines, Operation::store, &CodeLine::operation) != 0;
      add("end", ends.totals.cycles, ends.line,
          fmt::format("the end of the program at {} is {}; a wave stays there until what it has issued is done",
                      place_of(*ends.line), of_time(ends.totals.cycles)),
          paid_once() + (has_stores ? "; or issue the stores earlier" : ""));
    }
    const Part pauses = part_where([](const CodeLine& line) {
      return line.kind == TimeKind::scalar && line.token == TokenClass::immediate && line.operation != Operation::end;
    });
    if (is_large(pauses)) {
      add("pause", pauses.totals.cycles, pauses.line,
          fmt::format("instructions that only hold the wave are {}; {}", of_time(pauses.totals.cycles),
                      costliest_of(pauses)),
          "remove those that were written by hand and are not needed; the compiler's go when independent work fills "
          "their place");
    }
  }

  // The dispatch.

  void examine_launch() {
    const EngineReport* const engine = kernel_.longest_engine();
    if (engine == nullptr || engine->delay < shortest_delay) return;
    const double share = fraction(engine->delay, engine->duration);
    if (share < large_share) return;
    found_.push_back({"launch", engine->delay, share, nullptr,
                      fmt::format("no wave runs for {} of the duration: the first starts {} cycles after the dispatch",
                                  percent(share), grouped(engine->delay)),
                      "look at what else the GPU ran then, and trace again: the kernel's code has no part in this"});
  }

  void examine_tail() {
    const EngineReport* const engine = kernel_.longest_engine();
    if (engine == nullptr || engine->tail < shortest_delay) return;
    const double idle = fraction(engine->idle_in_tail, engine->duration) / engine->cus;
    if (idle < least_share) return;
    const std::string_view cu = kernel_.has_wgps ? "WGP" : "CU";
    std::string evidence = fmt::format(
        "the tail leaves the {0}s idle for {1} of their time: the first {0} is done {2} cycles before the "
        "last, in a dispatch of {3}; ",
        cu, percent(idle), grouped(engine->tail), grouped(engine->duration));
    const bool is_even = engine->fewest_waves == engine->most_waves;
    evidence += is_even ? fmt::format("each of the {} ran {}", engine->cus, counted(engine->most_waves, "wave"))
                        : fmt::format("{} of the {} ran {} waves, and others as few as {}", engine->cus_with_most,
                                      engine->cus, grouped(engine->most_waves), grouped(engine->fewest_waves));
    found_.push_back({"tail", engine->tail, idle, nullptr, evidence,
                      is_even ? "share the work more evenly among the workgroups, or split the long ones"
                              : fmt::format("choose a grid that gives each {} the same number of workgroups, or make "
                                            "the workgroups shorter",
                                            cu)});
  }

  const Explanation& kernel_;
  std::uint64_t total_;
  std::vector<KernelFinding> found_;
};

}  // namespace

std::vector<KernelFinding> findings_of(const Explanation& explanation) { return Examiner(explanation).run(); }

}  // namespace wavescan::host
