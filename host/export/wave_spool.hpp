// For formats in which a wave is one record, whose start says how the wave ends.
#pragma once

#include <map>
#include <vector>

#include "core/base/function_ref.hpp"
#include "core/wave/records.hpp"
#include "host/sys/descriptor.hpp"

namespace wavescan::host {

/// Keeps the pieces of one stream's long waves in a temporary file, until their last piece comes.
class WaveSpool {
 public:
  /// For a piece that goes on.
  void keep(const Wave& piece);
  /// Visits the pieces that were kept of this wave, and then `last`. If that has wrong code, no piece has PCs.
  void for_each_piece(const Wave& last, FunctionRef<void(const Wave&)> visit);
  void forget(const Wave& last);

 private:
  struct Kept {
    std::uint64_t offset = 0;
    std::uint64_t instructions_before = 0;
    Cycles timeline_start;
    std::size_t instructions = 0;
    std::size_t entries = 0;
  };

  Descriptor file_;
  std::uint64_t size_ = 0;
  std::map<std::uint64_t, std::vector<Kept>> waves_;  ///< By Wave::number.
};

}  // namespace wavescan::host
