#include "ffi/c/host/edge.hpp"

#include "host/text/text.hpp"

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

std::string with_advice(const host::Message& message) {
  const auto words = [&]() -> std::string {
    using enum host::Advice;
    switch (message.advice) {
      case none:
      case list_dispatches: break;
      case force: return "; use `force` to replace it";
      case target: return "; name it with `target`, such as gfx942";
      case code: return "; give its file in `code`, with the id " + message.code_object_id;
      case code_with_address:
        return "; open the folder that holds the code, or give it in `code` with the id 0, or give a `listing`";
      case select_kernel: return "; select one of each with `dispatch` or `kernel`";
      case nth: return "; select one with `nth`";
      case method: return "; see `method`";
      case kernel_trace: return "; give `kernel_trace` for a CSV, or else `code`";
      case source_map: return "; say where it is with `source_map`";
      case max_size: return "; or raise `max_size`";
    }
    return "";
  };
  return host::printable(message.text) + words();
}

}  // namespace

void RecordCallback::say(const host::Diagnostics& found) const {
  for (const host::Message& message : host::messages_of(found.list())) {
    const std::string text = with_advice(message);
    send(WAVESCAN_MESSAGES, wavescan_message{text.c_str(), name(message.code).data(), name(message.severity).data()});
  }
}

wavescan_status report_thrown(wavescan_error* error, FunctionRef<void()> body) {
  thread_local std::string latest;
  const auto keep = [&](wavescan_status status, std::uint64_t offset, const char* message, host::Advice advice) {
    try {
      latest = with_advice({.text = message, .advice = advice});
    } catch (const std::bad_alloc&) {
      return report_core(error, {Cause::allocation_failed});
    }
    if (error != nullptr) *error = {status, 0, offset, latest.c_str()};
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
    return keep(status_of(failure), failure.cause.value_or(Error{}).offset.value, failure.what(), failure.advice);
  } catch (const std::exception& other) {
    // The standard library's: a length, or the system's resources.
    return keep(WAVESCAN_LIMIT_EXCEEDED, 0, other.what(), host::Advice::none);
  }
}

}  // namespace wavescan::ffi
