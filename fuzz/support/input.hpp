// What every fuzz target starts from.
#pragma once

#include <algorithm>

#include "tests/support/must.hpp"
#include "tests/support/random.hpp"
#include "tests/support/synthetic_writers.hpp"

/// Defines the fuzzer's entry point. The body follows, and sees its input as `Bytes name`.
#define WAVESCAN_FUZZ(name)                                                           \
  static void fuzz_one(wavescan::Bytes name);                                         \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    fuzz_one(gsl::as_bytes(gsl::span(data, size)));                                   \
    return 0;                                                                         \
  }                                                                                   \
  static void fuzz_one(wavescan::Bytes name)

namespace wavescan::support {

/// In a target that is built once per generation.
Generation fuzzed_generation();

/// Where the trace begins in an input. A target that puts something before it defines this, for the mutator.
std::size_t start_of_trace(Bytes input);

/// Choices that follow from the input, which thus stays a plain file of the format under test.
inline Random choices_for(Bytes input) {
  std::uint64_t hash = input.size();
  for (const std::byte byte : input)
    hash = wrapping_multiply(hash ^ std::to_integer<std::uint64_t>(byte), 0x100000001B3);
  return Random(hash);
}

/// Mostly ample, and now and then below `tight`, so that allocations fail on the way.
inline std::size_t budget_for(Random& random, std::size_t tight) {
  return random.one_in(4) ? random.below(tight) : default_memory_budget;
}

/// The input, with a header of `generation` in front unless it has one.
inline ByteVector as_trace(Bytes input, Generation generation) {
  const Result<Header> header = detect_header(input);
  ByteVector trace;
  if (!header || header->generation != generation) append(trace, to_bytes(plain_header(generation).word));
  append(trace, input);
  trace.shrink_to_fit();  // So that ASan sees a read past the end.
  return trace;
}

}  // namespace wavescan::support
