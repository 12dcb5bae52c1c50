#include "ffi/c/lib/edge.hpp"

#include <algorithm>

#include "core/base/units.hpp"

namespace wavescan::ffi {
namespace {

constexpr std::size_t tag_size = sizeof(std::size_t);
/// No release will have a larger struct, so a larger `struct_size` is a field that was never set.
constexpr std::size_t largest_struct = 4096;

wavescan_status status_of(const Error& error) {
  if (error.cause == Cause::nothing_located) return WAVESCAN_NO_MATCH;
  switch (error.kind()) {
    case ErrorKind::invalid_argument: return WAVESCAN_INVALID_ARGUMENT;
    case ErrorKind::invalid_input: return WAVESCAN_INVALID_INPUT;
    case ErrorKind::unsupported: return WAVESCAN_UNSUPPORTED;
    case ErrorKind::limit_exceeded: return WAVESCAN_LIMIT_EXCEEDED;
    case ErrorKind::out_of_memory: return WAVESCAN_OUT_OF_MEMORY;
    case ErrorKind::stopped: return WAVESCAN_STOPPED;
  }
  return WAVESCAN_INVALID_ARGUMENT;
}

Result<std::size_t> size_of(const void* theirs, std::size_t least) {
  const auto size = load<std::size_t>(TRY(borrow(theirs, tag_size)), 0);
  if (size < least || size > largest_struct || size % tag_size != 0) return fail(Cause::bad_struct_size);
  return size;
}

void copy_and_zero_the_rest(Bytes from, MutableBytes to) {
  for (std::size_t at = 0; at < to.size(); ++at) to[at] = at < from.size() ? from[at] : std::byte{};
}

}  // namespace

wavescan_status report(wavescan_error* error, FunctionRef<Result<>()> body) {
  const Result<> result = body();
  wavescan_error outcome{.status = WAVESCAN_OK, .message = ""};
  if (!result) outcome = {status_of(result.error()), 0, result.error().offset.value, result.error().message().data()};
  if (error != nullptr) *error = outcome;
  return outcome.status;
}

Result<Bytes> borrow(const void* data, std::size_t size) {
  if (size == 0) return Bytes{};
  TRY(require(data));
  if (size > max_stream_size.value) return fail(Cause::stream_too_long);
  // SAFETY: the C caller promises `size` readable bytes at `data` for as long as the call lasts.
  return Bytes(static_cast<const std::byte*>(data), size);
}

Result<MutableBytes> borrow_to_write(void* data, std::size_t size) {
  TRY(borrow(data, size));
  // SAFETY: the C caller promises `size` writable bytes at `data`; of a struct, as many as its first field says.
  return MutableBytes(static_cast<std::byte*>(data), size);
}

std::string_view name_or_empty(const char* name) {
  if (name == nullptr) return "";
  // The freestanding library has no strlen, into which a compiler would turn a plain loop.
  const volatile char* const letters = name;
  std::size_t size = 0;
  // SAFETY: the C caller promises a zero byte at the end.
  while (WAVESCAN_UNCHECKED(letters[size]) != 0) ++size;  // NOLINT(cppcoreguidelines-pro-bounds-pointer-arithmetic)
  return {name, size};
}

Result<> read_sized_bytes(const void* theirs, std::size_t least, MutableBytes ours) {
  const std::size_t size = TRY(size_of(theirs, least));
  const Bytes given = TRY(borrow(theirs, size));
  for (std::size_t at = ours.size(); at < size; ++at) {
    if (given[at] != std::byte{}) return fail(Cause::unknown_request);
  }
  copy_and_zero_the_rest(given, ours);
  return {};
}

Result<> write_sized_bytes(Bytes ours, std::size_t least, void* theirs) {
  const std::size_t size = TRY(size_of(theirs, least));
  const MutableBytes target = TRY(borrow_to_write(theirs, size));
  copy_and_zero_the_rest(ours.subspan(tag_size), target.subspan(tag_size));
  return {};
}

}  // namespace wavescan::ffi
