// Checks that work without a test framework: a failure prints its place and aborts.
#pragma once

#include <source_location>
#include <string_view>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/heap.hpp"
#include "core/base/limits.hpp"

namespace wavescan::support {

using ByteVector = std::vector<std::byte>;

[[noreturn]] void give_up(std::string_view why, const std::source_location& where = std::source_location::current());

inline void ensure(bool holds, const std::source_location& where = std::source_location::current()) {
  if (!holds) give_up("a property does not hold", where);
}

/// The value of a Result that cannot hold an error.
template <class T>
T must(Result<T> result, const std::source_location& where = std::source_location::current()) {
  if (!result) give_up(result.error().message(), where);
  return detail::take(std::move(result));
}

/// Memory from the heap that, when it goes, makes sure that everything has been given back.
struct TestMemory : Memory {
  explicit TestMemory(std::size_t budget = default_memory_budget, Allocator allocator = heap)
      : Memory(allocator, budget) {}
  ~TestMemory() { ensure(used() == 0); }
};

/// From pairs of hex digits; spaces are ignored.
ByteVector from_hex(std::string_view digits);

inline ByteVector copy_of(Bytes bytes) { return {bytes.data(), bytes.data() + bytes.size()}; }

inline void append(ByteVector& to, Bytes bytes) { to.insert(to.end(), bytes.data(), bytes.data() + bytes.size()); }

}  // namespace wavescan::support
