#pragma once

#include <cstddef>
#include <mutex>
#include <optional>

#include "core/base/function_ref.hpp"

namespace wavescan::host {

/// Calls `work` with each number below `count`, on up to `threads` threads; 0 stands for the CPUs that we may use.
/// After an exception no further call begins, and it is thrown once the others have ended.
void for_each_in_parallel(std::size_t count, std::size_t threads, FunctionRef<void(std::size_t)> work);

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
