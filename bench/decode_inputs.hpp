// Long traces for the decoder's benchmark, made by repeating the waves of a short one.
#pragma once

#include <string>
#include <vector>

#include "core/base/function_ref.hpp"
#include "tests/support/must.hpp"

namespace wavescan::bench {

struct DecodeInput {
  std::string name;
  support::ByteVector trace;
  std::string listing;
};

/// Seven hardware traces or, where there are none, a synthetic one for each generation that AMD's 0.1.6 reads.
std::vector<DecodeInput> decode_inputs();

/// Gives `take` what precedes the first wave, then copies of the stretch from there to the last wave's end, until they
/// make `size` bytes.
void repeat_waves(Bytes trace, std::size_t size, FunctionRef<void(Bytes)> take);
void write_repeated(Bytes trace, std::size_t size, const std::string& path);

}  // namespace wavescan::bench
