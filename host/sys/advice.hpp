#pragma once

#include <cstdint>

namespace wavescan::host {

/// An option that would help the reader of a message. The command words it with its flags, and C with its arguments.
enum class Advice : std::uint8_t {
  none,
  force,
  list_dispatches,
  target,
  code,
  code_with_address,
  select_kernel,
  nth,
  method,
  kernel_trace,
};

}  // namespace wavescan::host
