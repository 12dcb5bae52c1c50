// The one sum of a selection's waves, by kernel and by instruction. `top`, `diff` and the exports all read it.
#pragma once

#include "core/profile/kernel_tally.hpp"
#include "core/profile/profile.hpp"
#include "host/analysis/table.hpp"
#include "host/capture/selected.hpp"
#include "host/code/kernel_key.hpp"

namespace wavescan::host {

struct KernelProfile : KernelCounts {
  const Kernel* kernel = nullptr;  ///< Null if it has no name.
  /// Where it begins, in the first process that ran it.
  std::size_t process = 0;
  Pc entry;
  Totals totals;

  [[nodiscard]] std::string name() const;
  /// What its dispatches were given or, for registers, else what its descriptor asks for. A launch can add to the
  /// descriptor's LDS.
  [[nodiscard]] std::optional<std::uint32_t> given_vgprs() const;
  [[nodiscard]] std::optional<std::uint32_t> given_sgprs() const;
  [[nodiscard]] std::optional<std::uint32_t> given_lds_bytes() const { return lds_bytes; }
  [[nodiscard]] std::optional<std::uint32_t> accumulator_vgprs() const;
  [[nodiscard]] std::optional<std::uint32_t> scratch_bytes() const;
  /// The mean life of the traced waves, over that of all. Only one CU of each engine is traced, and its waves may have
  /// had other work than the rest.
  [[nodiscard]] std::optional<double> typicality() const;
};

[[nodiscard]] constexpr bool is_typical(double typicality) { return typicality >= 0.5 && typicality <= 2; }

/// What a kernel is given, as `top` and `diff` show it.
struct Resource {
  std::optional<std::uint32_t> (KernelProfile::*of)() const;
  Column column;
};

inline constexpr auto resources = std::to_array<Resource>({
    {&KernelProfile::given_vgprs,
     {"vgprs", "VGPRS", Column::Fit::drop, "the most vector registers that a dispatch was given"}},
    {&KernelProfile::accumulator_vgprs,
     {.key = "accumulator_vgprs", .help = "those that matrix instructions accumulate in"}},
    {&KernelProfile::given_sgprs, {.key = "sgprs", .help = "the most scalar registers that a dispatch was given"}},
    {&KernelProfile::given_lds_bytes,
     {"lds_bytes", "LDS", Column::Fit::drop, "the most LDS that a dispatch was given"}},
    {&KernelProfile::scratch_bytes,
     {"scratch_bytes", "SCRATCH", Column::Fit::drop, "scratch memory for each work-item"}},
});

struct InstructionProfile {
  struct Key {
    std::size_t process = 0;
    Pc pc;  ///< As it is shown; all zero for the instructions that have none.
    Category category = Category::none;
    KernelKey kernel;  ///< That the waves began in.
    auto operator<=>(const Key&) const = default;
  };

  Totals totals;
  /// The first capture that ran it, and the PC as that has it.
  std::size_t capture = 0;
  Pc own_pc;
  TimeKind kind = TimeKind::unknown;
};

/// It points into the Folder.
class FolderProfile {
 public:
  explicit FolderProfile(Folder& folder) : folder_(folder) {}

  /// Decodes a trace and adds it. `visitor` hears the dispatches, the occupancy, the waves, long ones in pieces, and
  /// what else is `wanted`. Any number of threads may add different traces at once.
  [[nodiscard]] TraceCheck add(const SelectedTrace& selected, Wanted wanted, TraceVisitor& visitor);
  /// Selects, decodes in parallel, and concludes.
  void add_all(const Selector& selector, Diagnostics& found);
  /// After the last trace: `conclude_decoding`, and what a reader of the sums should know.
  void conclude(const Selector& selector, const std::vector<TraceCheck>& checks, Diagnostics& found);

  [[nodiscard]] Folder& folder() const { return folder_; }

  std::map<KernelKey, KernelProfile> kernels;
  std::map<InstructionProfile::Key, InstructionProfile> instructions;
  Totals total;

 private:
  [[nodiscard]] std::pair<const KernelKey, KernelProfile>& kernel_at(std::size_t capture, Pc entry);
  void withdraw_pcs(std::size_t process, const KernelKey& kernel);
  void merge(const TraceFile& trace, const KernelTally& tally, const Profile& rows);

  Folder& folder_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, KernelProfile*>, std::uint64_t> dispatches_by_capture_;
  std::set<std::pair<std::size_t, KernelKey>> with_wrong_code_;  ///< By process.
  bool is_exposure_exact_ = true;
};

}  // namespace wavescan::host
