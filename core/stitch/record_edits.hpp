// What the code changes in a wave's times. The changes wait until the walk has shown that the code fits.
#pragma once

#include "core/wave/open_wave.hpp"

namespace wavescan {

class RecordEdits {
 public:
  enum class Edit : std::uint8_t {
    scale_load,  ///< A scaled MFMA's scale load has no token. It gets the free cycles on either side.
    wide_move,   ///< It takes two cycles.
    swap,        ///< The record and the next were reported in reverse. The walk has swapped their sites already.
  };

  explicit RecordEdits(Memory& memory) : edits_(memory) {}

  /// Positions do not fall.
  [[nodiscard]] Result<> add(std::size_t position, Edit edit) {
    return edits_.push(position * kinds + std::to_underlying(edit));
  }

  // Each of these leaves the list empty.
  void apply(OpenWave& wave);
  void withdraw(OpenWave& wave);
  [[nodiscard]] std::size_t size() const { return edits_.size(); }

 private:
  static constexpr std::size_t kinds = 4;

  Buffer<std::size_t> edits_;
};

}  // namespace wavescan
