// wstates1.json to wstates4.json: how many waves are in each state, over time.
#pragma once

#include <vector>

#include "core/base/function_ref.hpp"
#include "core/wave/records.hpp"
#include "host/export/viewer/json_file.hpp"

namespace wavescan::host::viewer {

/// Waves come in any order, so their changes of state are sorted: in memory up to `run_size`, and in a temporary file
/// beyond.
class WaveStates {
 public:
  explicit WaveStates(std::size_t run_size = std::size_t{1} << 19U) : run_size_(run_size) {}

  /// For a later piece, `state` is what the call for the piece before returned.
  WaveState add(const Wave& wave, WaveState state = WaveState::empty);
  /// Once, after the last wave.
  void write(Destination& folder);

 private:
  struct Change {
    std::int64_t time = 0;
    WaveState from{};
    WaveState to{};
  };

  void add(Change change);
  void spill();
  void for_each_in_order(FunctionRef<void(const Change&)> visit) const;

  std::size_t run_size_;
  std::vector<Change> changes_;
  Descriptor runs_;  ///< Sorted runs of `run_size_` changes. The last may be shorter.
  std::size_t spilled_ = 0;
};

}  // namespace wavescan::host::viewer
