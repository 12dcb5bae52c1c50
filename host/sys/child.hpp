// Another program, run without a shell and within limits.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace wavescan::host {

struct ChildLimits {
  std::chrono::milliseconds time{};
  std::size_t output_bytes = 0;
  std::size_t memory_bytes = 0;
};

struct ChildResult {
  enum class End : std::uint8_t { exited, signalled, not_started, timed_out, printed_too_much };
  End end = End::exited;
  int code = 0;  ///< The exit status, the signal or errno.
  std::string output;
  std::string errors;  ///< Only their start.

  [[nodiscard]] bool succeeded() const { return end == End::exited && code == 0; }
  /// Follows the program's name: "ended with status 1 (no such target)".
  [[nodiscard]] std::string describe() const;
};

/// Gives it `input` as its standard input, and of our environment only the search paths. It leaves no core file, and
/// when a limit is reached it is killed with all that it started.
[[nodiscard]] ChildResult run_child(const std::string& program, std::vector<std::string> arguments, Bytes input,
                                    const ChildLimits& limits);

}  // namespace wavescan::host
