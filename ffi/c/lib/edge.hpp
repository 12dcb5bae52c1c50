// Where C's pointers become spans and structs, and a Result becomes a status.
#pragma once

#include <string_view>
#include <type_traits>

#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"
#include "core/base/result.hpp"

// Everything else is compiled hidden.
#pragma GCC visibility push(default)
#include "wavescan.h"
#pragma GCC visibility pop

namespace wavescan::ffi {

/// Runs the body of a C function, and says how it went.
wavescan_status report(wavescan_error* error, FunctionRef<Result<>()> body);

[[nodiscard]] inline Result<> require(const void* pointer) {
  return pointer != nullptr ? Result<>{} : fail(Cause::null_argument);
}

/// `data` may be null if `size` is 0.
[[nodiscard]] Result<Bytes> borrow(const void* data, std::size_t size);
[[nodiscard]] Result<MutableBytes> borrow_to_write(void* data, std::size_t size);

/// A string that ends with a zero byte. Null is empty.
[[nodiscard]] std::string_view name_or_empty(const char* name);

/// What a C callback's return value means.
[[nodiscard]] inline Result<> go_on_if_zero(int answer) {
  return answer == 0 ? Result<>{} : fail(Cause::stopped_by_caller);
}

/// The size of a struct in the first release of this soname. A smaller one is a mistake, such as the size of a pointer.
/// A struct that has grown since that release specialises this.
template <class Struct>
inline constexpr std::size_t first_size = sizeof(Struct);

[[nodiscard]] Result<> read_sized_bytes(const void* theirs, std::size_t least, MutableBytes ours);
[[nodiscard]] Result<> write_sized_bytes(Bytes ours, std::size_t least, void* theirs);

/// Copies a struct that begins with its size. What an older caller's lacks is zero; what a newer one's adds must be.
template <class Struct>
  requires std::has_unique_object_representations_v<Struct>
[[nodiscard]] Result<Struct> read_sized(const Struct* theirs) {
  std::array<Struct, 1> ours{};
  TRY(read_sized_bytes(theirs, first_size<Struct>, gsl::as_writable_bytes(gsl::span<Struct>(ours))));
  return ours[0];
}

/// Fills as much of such a struct as the caller's has, but for its size. What a newer caller's adds is zeroed.
template <class Struct>
  requires std::has_unique_object_representations_v<Struct>
[[nodiscard]] Result<> write_sized(const Struct& value, Struct* theirs) {
  const std::array ours{value};
  return write_sized_bytes(gsl::as_bytes(gsl::span<const Struct>(ours)), first_size<Struct>, theirs);
}

}  // namespace wavescan::ffi
