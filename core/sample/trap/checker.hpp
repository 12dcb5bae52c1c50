// Runs a gfx12.0 sampling handler from seeded wave states and interleavings, against the real consumer.
#pragma once

#include "core/base/buffer.hpp"
#include "core/sample/trap/machine.hpp"

namespace wavescan::trap {

struct CheckOptions {
  std::uint64_t seed = 1;
  /// Each has its own buffer size, watermark, kind of sample and pace of the host, and runs 33 waves.
  std::uint64_t rounds = 200;
};

struct Finding {
  Breach breach;
  std::uint64_t times = 0;
};

struct CheckReport {
  explicit CheckReport(Memory& memory) : findings(memory) {}

  Buffer<Finding> findings;  ///< By kind, then address.
  std::uint64_t waves = 0;
  std::uint64_t instructions = 0;
  std::uint64_t stored = 0;
  std::uint64_t lost = 0;
  std::uint64_t signals = 0;
};

/// `file` is an ELF object or code object for gfx12.0, or bare machine code. The entry is its first function, or else
/// the start of its code. The result points into it.
[[nodiscard]] Result<HandlerCode> find_handler(Memory& memory, Bytes file, std::optional<std::uint64_t> entry);

/// Only memory can fail.
[[nodiscard]] Result<CheckReport> check_handler(Memory& memory, const HandlerCode& code, const CheckOptions& options);

}  // namespace wavescan::trap
