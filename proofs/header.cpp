#include "proofs/harness.hpp"  // First, since it replaces load_padded.

#include "core/token/header.cpp"

#include "core/token/table.cpp"

using namespace wavescan;
using namespace wavescan::proofs;

/// All that the token reader and the instruction reader read of their input, they read with this function.
extern "C" void padded_load() {
  const Bytes input = any_input();
  const std::size_t at = any_number();
  const std::uint64_t word = (load_padded)(input, at);
  Ensures(at < input.size() || word == 0);
  assume(word != 0);  // So that the compiler keeps the reads.
}

/// Any bytes give a header that can be asked for its fields, or an error that lies within them.
extern "C" void header_detection() {
  const Bytes input = any_input();
  const Result<Header> header = detect_header(input);
  if (!header) {
    Ensures(header.error().offset.value <= input.size());
    return;
  }
  Ensures(input.size() >= header_size && header->generation <= all_generations.back());
  Ensures(header->version() != 0 && header->target_simd_mask() < 16 && header->target_cu() < 256);
}

/// The search for another format's signature, which looks further than 8 bytes.
extern "C" void foreign_formats() { assume(!foreign_format(any_input())); }
