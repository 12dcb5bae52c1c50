// The part of a chunk's scan that can be done before the chunks in front of it are.
#pragma once

#include "core/scan/scanner.hpp"

namespace wavescan {

/// Finding matches takes nearly all the time, and needs no state but where a token starts. Even that is unknown if a
/// token straddles into the chunk, but a walk from a wrong place soon falls into step. So matches are kept from some
/// way in, and are used if the true walk arrives at the same place.
class HeadStart {
 public:
  HeadStart(Memory& memory, const ScanOptions& options)
      : options_(options), finder_(memory, options.backend), matches_(memory) {}

  /// Works through `bytes` while `is_early`, and as far as `most_matches` reach.
  [[nodiscard]] Result<> run(Generation generation, Bytes bytes, std::size_t most_matches,
                             FunctionRef<bool()> is_early);

  /// Once for each `run`: feeds `bytes` to the scanner. What was found in other bytes, or out of step, is found again.
  [[nodiscard]] Result<> finish(Scanner& scanner, Bytes bytes, bool last, ScanListener& listener);

 private:
  [[nodiscard]] Result<> catch_up(Scanner& scanner, const Window& window, NibbleOffset origin, ScanListener& listener);

  ScanOptions options_;
  MatchFinder finder_;
  const ScanPlan* plan_ = nullptr;
  std::size_t size_ = 0;  ///< Of the bytes.
  // The matches lie between these. All count from the start of the bytes.
  Cursor from_;
  Cursor to_;
  Buffer<Match> matches_;
};

}  // namespace wavescan
