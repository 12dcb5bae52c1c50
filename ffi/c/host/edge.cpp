#include "ffi/c/host/edge.hpp"

#include "host/sys/failure.hpp"

namespace wavescan::ffi {
namespace {

wavescan_status report_core(wavescan_error* error, const Error& cause) {
  return report(error, [&]() -> Result<> { return std::unexpected(cause); });
}

wavescan_status status_of(const host::Failure& failure) {
  if (failure.cause) return report_core(nullptr, *failure.cause);
  switch (failure.kind) {
    case host::Failure::Kind::no_match: return WAVESCAN_NO_MATCH;
    case host::Failure::Kind::usage: return WAVESCAN_INVALID_ARGUMENT;
    case host::Failure::Kind::input: return WAVESCAN_INVALID_INPUT;
    case host::Failure::Kind::output:
    case host::Failure::Kind::reader_left: break;
  }
  return WAVESCAN_OUTPUT_FAILED;
}

}  // namespace

wavescan_status report_thrown(wavescan_error* error, FunctionRef<void()> body) {
  thread_local std::exception_ptr latest;  // It owns the message.
  const auto keep = [&](wavescan_status status, std::uint64_t offset, const std::exception& thrown) {
    latest = std::current_exception();
    if (error != nullptr) *error = {status, 0, offset, thrown.what()};
    return status;
  };
  try {
    body();
    return report(error, []() -> Result<> { return {}; });
  } catch (const Error& cause) {
    return report_core(error, cause);
  } catch (const std::bad_alloc&) {
    return report_core(error, {Cause::allocation_failed});
  } catch (const host::Failure& failure) {
    return keep(status_of(failure), failure.cause.value_or(Error{}).offset.value, failure);
  } catch (const std::exception& other) {
    return keep(WAVESCAN_LIMIT_EXCEEDED, 0, other);  // The standard library's: a length, or the system's resources.
  }
}

}  // namespace wavescan::ffi
