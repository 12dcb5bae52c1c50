// A results file can be gigabytes of records. One pass finds where its arrays of records lie, so that they can be
// parsed a batch at a time. Only brackets and quotes are looked at here: the parser checks the rest.
#pragma once

#include "host/sys/input.hpp"

namespace wavescan::host {

struct JsonOutline {
  /// Whole elements of an array, with the commas between them.
  struct Batch {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  /// The document, but each array of records is `[N]`, where N is its place in `arrays`.
  std::string text;
  std::vector<std::vector<Batch>> arrays;
};

/// The arrays of records are the members of "buffer_records" and "callback_records", and those of PC samples anywhere.
[[nodiscard]] JsonOutline outline_json(Input& input, std::size_t batch_size);

}  // namespace wavescan::host
