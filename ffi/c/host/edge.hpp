// Where host/'s exceptions become statuses, and its results records.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "ffi/c/lib/edge.hpp"
#include "host/sys/diagnostic.hpp"

#pragma GCC visibility push(default)
#include "wavescan_host.h"
#pragma GCC visibility pop

namespace wavescan::host {
struct FolderOptions;
}

namespace wavescan::ffi {

/// Runs the body of a C function, and says how it went.
wavescan_status report_thrown(wavescan_error* error, FunctionRef<void()> body);

/// Throws an error that is about the call, and so has no file.
template <class T>
T argument(Result<T> result) {
  if (!result) throw result.error();
  return detail::take(std::move(result));
}

template <class T>
T& required(T* pointer) {
  argument(require(pointer));
  return *pointer;
}

/// A caller's struct. Its reserved bytes must be zero, so that later releases can give them a meaning. Null gives
/// zeros.
template <class Struct>
[[nodiscard]] Struct read_request(const Struct* given) {
  const Struct request = given != nullptr ? argument(read_sized(given)) : Struct{};
  if (std::ranges::any_of(request.reserved, std::identity())) throw Error{Cause::unknown_request};
  return request;
}

[[nodiscard]] inline std::optional<std::string> text_of(const char* text) {
  return text != nullptr && *text != '\0' ? std::optional<std::string>(text) : std::nullopt;
}

/// Either may be null.
[[nodiscard]] host::FolderOptions folder_options(const wavescan_options* options, const wavescan_folder_request* given);

/// A caller's callback. Throws if that asks to stop.
class RecordCallback {
 public:
  RecordCallback(wavescan_records_callback callback, void* context) : callback_(callback), context_(context) {
    if (callback == nullptr) throw Error{Cause::null_argument};
  }

  template <class Record>
  void send(std::uint64_t kind, const Record& first, std::size_t count = 1) const {
    const wavescan_records records{kind, &first, count, sizeof(Record)};
    argument(go_on_if_zero(callback_(context_, &records)));
  }

  /// Sends their messages.
  void say(const host::Diagnostics& found) const;

 private:
  wavescan_records_callback callback_;
  void* context_;
};

}  // namespace wavescan::ffi
