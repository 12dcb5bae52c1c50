// Walks the code beside a wave's records, and writes a line into each. docs/decoding.md has the rules.
#pragma once

#include "core/stitch/barrier_waits.hpp"
#include "core/stitch/code_graph.hpp"
#include "core/stitch/record_edits.hpp"

namespace wavescan {

/// It learns which barrier waits leave a token, so it sees a stream's waves in the order of their delivery.
class Stitcher final : public WaveStitcher {
 public:
  Stitcher(Memory& memory, const TraceOptions& options, InstructionSource* source)
      : graph_(memory, options, source), barrier_waits_(memory), edits_(memory) {}

  [[nodiscard]] Result<StitchOutcome> stitch(OpenWave& wave, const Header& header, std::size_t settled) override;

 private:
  class Walk;

  /// Steps through the code that match no record. A stream has this many, and each record brings a few more, so that no
  /// source can make the time grow faster than the trace.
  static constexpr std::uint64_t first_allowance = std::uint64_t{1} << 17U;
  static constexpr std::uint64_t allowance_per_record = 64;

  CodeGraph graph_;
  BarrierWaits barrier_waits_;
  RecordEdits edits_;
  std::uint64_t search_allowance_ = first_allowance;
  std::uint64_t lookahead_allowance_ = first_allowance;
};

}  // namespace wavescan
