#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace wavescan::host {

/// Printable lines about what went wrong without stopping the work. Any thread may add one, and each is kept once.
class Warnings {
 public:
  void add(std::string line) {
    const std::scoped_lock lock(mutex_);
    lines_.insert(std::move(line));
  }

  /// Sorted, so that their order does not depend on the threads'.
  [[nodiscard]] std::vector<std::string> lines() const {
    const std::scoped_lock lock(mutex_);
    return {lines_.begin(), lines_.end()};
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::string> lines_;
};

}  // namespace wavescan::host
