#pragma once

#include <algorithm>

#include "tests/support/must.hpp"
#include "tests/support/random.hpp"

namespace wavescan::support {

/// Calls `feed(chunk, last) -> Result<>` with pieces of 0 to `longest` bytes. Each is a copy that is freed straight
/// after, so that ASan sees a read outside it, or a pointer kept into it.
template <class Feed>
Result<> feed_in_chunks(Bytes data, std::size_t longest, Random& random, const Feed& feed) {
  while (true) {
    const ByteVector chunk = copy_of(data.first(std::min(data.size(), random.between(0, longest))));
    data = data.subspan(chunk.size());
    const bool last = data.empty() && random.one_in(2);
    TRY(feed(Bytes(chunk), last));
    if (last) return {};
  }
}

}  // namespace wavescan::support
