// Another program, run without a shell and within limits.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "host/sys/descriptor.hpp"

namespace wavescan::host {

struct ChildLimits {
  std::chrono::milliseconds time{};
  std::size_t output_bytes = 0;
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

/// Of our environment it gets only the search paths. It leaves no core file. When a limit is reached, or it is dropped
/// unfinished, it is killed with all that it started.
class Child {
 public:
  /// Starts it, so that it can load while its input is being made. A failure to start is told by `finish`.
  Child(const std::string& program, std::vector<std::string> arguments, std::size_t memory_bytes);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Gives it `input` as its standard input, and waits for its end. Once only.
  [[nodiscard]] ChildResult finish(Bytes input, const ChildLimits& limits);

 private:
  int start(std::vector<std::string>& command, std::size_t memory_bytes);
  ChildResult::End talk(Bytes input, const ChildLimits& limits, ChildResult& result);
  ChildResult::End wait_until(std::chrono::steady_clock::time_point deadline, ChildResult& result);

  pid_t id_ = 0;
  std::array<Descriptor, 3> streams_;
  int start_error_ = 0;
};

}  // namespace wavescan::host
