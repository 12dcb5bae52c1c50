#include "ffi/c/lib/handle.hpp"

namespace wavescan::ffi {

Result<> Handle::check(const Handle* handle) {
  TRY(require(handle));
  return handle->busy_ ? fail(Cause::called_from_callback) : Result<>{};
}

wavescan_status Handle::feed(Handle* handle, const void* data, std::size_t size, wavescan_error* error,
                             FunctionRef<Result<>(Bytes)> consume) {
  return report(error, [&]() -> Result<> {
    TRY(check(handle));
    const Bytes chunk = TRY(borrow(data, size));
    if (handle->failure) return std::unexpected(*handle->failure);
    handle->busy_ = true;
    const Result<> result = consume(chunk);
    handle->busy_ = false;
    // A chunk after the last is a wrong call, and takes nothing away from the stream that was read.
    if (!result && result.error().cause != Cause::already_finished) handle->failure = result.error();
    return result;
  });
}

}  // namespace wavescan::ffi
