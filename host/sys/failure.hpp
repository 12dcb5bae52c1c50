// Errors outside the core are exceptions. They name the file, the offset, the cause and what to do next.
// Messages quote the input as it is: whoever shows one makes it printable.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/base/result.hpp"

namespace wavescan::host {

/// An option that would help the reader of a message. The command words it with its flags, and C with its arguments.
enum class Advice : std::uint8_t {
  none,
  force,
  list_dispatches,
  target,
  code,
  code_with_address,
  select_kernel,
  nth,
  method,
  kernel_trace,
  source_map,
  max_size,
};

class Failure : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    no_match,     ///< What was asked for is not in the input.
    usage,        ///< The request makes no sense.
    input,        ///< It cannot be read, or is not what it should be.
    output,       ///< It cannot be written.
    reader_left,  ///< Whoever was reading our standard output has closed it.
  };

  Failure(Kind what, const std::string& message, Advice remedy = Advice::none)
      : std::runtime_error(message), kind(what), advice(remedy) {}
  /// An error of the core, met in the file `name`.
  Failure(const Error& error, std::string_view name);

  Kind kind;
  Advice advice = Advice::none;
  std::optional<Error> cause;  ///< If it came from the core.
};

/// "`name`: byte `offset`: `message`".
[[nodiscard]] std::string located(std::string_view name, ByteOffset offset, std::string_view message);

/// Throws "`name`: `action`: " and the text of errno.
[[noreturn]] void throw_errno(Failure::Kind kind, std::string_view name, std::string_view action);

/// The value of a Result from work on the file `name`.
template <class T>
T check(Result<T> result, std::string_view name) {
  if (!result) throw Failure(result.error(), name);
  return detail::take(std::move(result));
}

/// Carries an exception from a callback around the core, which is built without them.
class ExceptionBridge {
 public:
  /// For the body of a callback.
  template <class Body, class... Arguments>
  [[nodiscard]] Result<> guard(const Body& body, Arguments&&... arguments) noexcept {
    try {
      std::invoke(body, std::forward<Arguments>(arguments)...);
      return {};
    } catch (...) {
      caught_ = std::current_exception();
      return fail(Cause::stopped_by_caller);
    }
  }

  /// `body`, which must outlive the result, as a callback for the core.
  [[nodiscard]] auto guarded(const auto& body) {
    return [this, &body](const auto&... arguments) { return this->guard(body, arguments...); };
  }

  /// For the call that led to the callback.
  template <class T>
  T check(Result<T> result, std::string_view name) const {
    if (caught_) std::rethrow_exception(caught_);
    return host::check(std::move(result), name);
  }

 private:
  std::exception_ptr caught_;
};

}  // namespace wavescan::host
