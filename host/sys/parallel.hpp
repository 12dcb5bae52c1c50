#pragma once

#include <cstddef>
#include <mutex>
#include <optional>

#include "core/base/function_ref.hpp"

namespace wavescan::host {

/// `threads`, or for 0 the number of CPUs that we may use.
[[nodiscard]] std::size_t thread_count(std::size_t threads);

/// Calls `work` with each number below `count`, on up to `thread_count(threads)` threads.
/// After an exception no further call begins, and that of the lowest number is thrown once all have ended.
void for_each_in_parallel(std::size_t count, std::size_t threads, FunctionRef<void(std::size_t)> work);

/// Calls `prepare` with each number below `count` on any of `threads` threads, and after it `consume`, in order and on
/// this thread. At most `lead` numbers are between the two. An exception in `prepare` is thrown in place of `consume`.
void for_each_prepared(std::size_t count, std::size_t threads, std::size_t lead, FunctionRef<void(std::size_t)> prepare,
                       FunctionRef<void(std::size_t)> consume);

/// A value that the first thread to need it makes, while the others wait.
template <class T>
class Lazy {
 public:
  template <class Make>
  T& get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<T> value_;
};

}  // namespace wavescan::host
