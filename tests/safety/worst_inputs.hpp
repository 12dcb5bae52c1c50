// The synthetic traces, and the code, that cost scanning, decoding and stitching the most for their size.
#pragma once

#include <vector>

#include "tests/support/wave_script.hpp"

namespace wavescan::support {

struct WorstInput {
  enum class Job : std::uint8_t { scan, decode, stitch };
  std::string_view name;
  Job job{};
  Generation generation{};
  /// Writes one of many rounds; `part` runs from 0 to 1 over the trace.
  void (*write)(WaveScript& trace, std::uint64_t round, double part) = nullptr;
  /// For stitching: lines that repeat through all of memory.
  std::vector<std::string_view> code;

  /// A trace of about `size` bytes.
  [[nodiscard]] ByteVector trace(std::size_t size) const;

  /// Does the job in small chunks; a scan also locates and cuts. Returns how many lines of code were read.
  std::uint64_t run(Bytes trace, Memory& memory) const;
};

std::vector<WorstInput> worst_inputs();

}  // namespace wavescan::support
