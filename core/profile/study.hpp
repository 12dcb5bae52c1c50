// What explains a kernel's time, gathered in one pass over a stream. docs/explain.md has the definitions.
#pragma once

#include "core/profile/blame.hpp"
#include "core/profile/coverage.hpp"
#include "core/profile/engine_runs.hpp"
#include "core/profile/loops.hpp"
#include "core/profile/workgroups.hpp"

namespace wavescan {

/// What is known of a wave that is being followed, and lasts from one of its pieces to the next.
struct Follower {
  explicit Follower(Memory& memory) : trail(memory), barriers(memory) {}

  FlowGraph::Trail trail;
  PendingOperations pending;
  BarrierLog barriers;
  bool has_all_pcs = true;
};

/// The traced waves of one kernel, in one stream or merged from several.
class KernelStudy {
 public:
  KernelStudy(Memory& memory, Pc kernel_entry)
      : entry(kernel_entry), graph(memory), executions(memory), waits(memory), meetings(memory), residence_(memory) {}

  /// A wave or a piece. The pieces of a wave have one `follower`, which after the last can serve any other wave.
  [[nodiscard]] Result<> add(const Wave& wave, Follower& follower, Generation generation);
  /// After the last wave.
  void finish();
  /// Adds a finished study, whose PCs are `translate`d.
  [[nodiscard]] Result<> merge(const KernelStudy& other, FunctionRef<Result<Pc>(Pc)> translate);

  Pc entry;
  FlowGraph graph;
  Buffer<Spread> executions;  ///< For each site, the cycles of each time that it ran.
  BlameTable waits;
  MeetingTable meetings;
  MatrixUse matrix;  ///< Over the waves whose instructions all have a PC.
  bool has_barriers = false;
  /// A wave did not fit the code, so the others did by chance, and none of the above holds.
  bool has_wrong_code = false;

 private:
  [[nodiscard]] Result<> cover_sites();
  [[nodiscard]] Result<> follow(const Wave& wave, Follower& follower, Generation generation);
  /// For an instruction that is not plain.
  [[nodiscard]] Result<> note(SiteIndex site, const Instruction& instruction, Follower& follower,
                              Generation generation);

  Coverage residence_;
};

/// Takes a stream's records as a Decoder delivers them, with whole waves or pieces. After an error it is of no use.
class Study {
 public:
  explicit Study(Memory& memory)
      : kernels_(memory),
        by_entry_(memory),
        followers_(memory),
        idle_(memory),
        unfinished_(memory),
        runs_(memory),
        workgroups_(memory) {}

  void begin(const Header& header) { header_ = header; }
  [[nodiscard]] Result<> add(const Dispatch& dispatch) { return runs_.add(dispatch, header_.generation); }
  [[nodiscard]] Result<> add(gsl::span<const Occupancy> records);
  [[nodiscard]] Result<> add(const Wave& wave);
  [[nodiscard]] Result<> finish();

  [[nodiscard]] const Header& header() const { return header_; }
  /// One for each entry of a wave that has instructions.
  [[nodiscard]] gsl::span<const KernelStudy> kernels() const { return kernels_.span(); }
  [[nodiscard]] gsl::span<const EngineRun> runs() const { return runs_.runs(); }
  /// Waves that came to a barrier, but are in no meeting since their workgroup could not be found.
  [[nodiscard]] std::uint64_t unmatched_waves() const { return workgroups_.unmatched_waves(); }

 private:
  [[nodiscard]] Result<std::size_t> follower_of(const Wave& wave);

  Header header_;
  Buffer<KernelStudy> kernels_;
  OrderedMap<Pc, std::size_t> by_entry_;
  std::size_t latest_kernel_ = 0;
  Buffer<Follower> followers_;
  Buffer<std::size_t> idle_;
  OrderedMap<std::uint64_t, std::size_t> unfinished_;  ///< By Wave::number, the follower of each wave that goes on.
  EngineRuns runs_;
  Workgroups workgroups_;
};

}  // namespace wavescan
