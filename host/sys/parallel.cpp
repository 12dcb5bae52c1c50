#include "host/sys/parallel.hpp"

#include <sched.h>

#include <gsl/util>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

namespace wavescan::host {
namespace {

class Pipeline {
 public:
  Pipeline(std::size_t count, std::size_t lead, FunctionRef<void(std::size_t)> prepare)
      : prepare_(prepare), end_(count), outcomes_(lead) {}

  void serve() {
    std::unique_lock lock(mutex_);
    while (next_ < end_) {
      if (!prepare_next(lock)) changed_.wait(lock);
    }
  }

  /// Prepares later ones while it waits.
  void await(std::size_t index) {
    std::unique_lock lock(mutex_);
    consumed_ = index;
    changed_.notify_all();
    std::optional<std::exception_ptr>& outcome = outcomes_[index % outcomes_.size()];
    while (!outcome) {
      if (!prepare_next(lock)) changed_.wait(lock);
    }
    if (const std::exception_ptr failure = *std::exchange(outcome, std::nullopt)) std::rethrow_exception(failure);
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    end_ = 0;
    changed_.notify_all();
  }

 private:
  bool prepare_next(std::unique_lock<std::mutex>& lock) {
    if (next_ >= std::min(end_, consumed_ + outcomes_.size())) return false;
    const std::size_t index = next_++;
    lock.unlock();
    std::exception_ptr failure;
    try {
      prepare_(index);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    outcomes_[index % outcomes_.size()] = failure;
    if (failure) end_ = std::min(end_, next_);
    changed_.notify_all();
    return true;
  }

  FunctionRef<void(std::size_t)> prepare_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t end_;
  std::size_t next_ = 0;
  std::size_t consumed_ = 0;
  std::vector<std::optional<std::exception_ptr>> outcomes_;
};

}  // namespace

std::size_t thread_count(std::size_t threads) {
  if (threads != 0) return threads;
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return std::max(std::thread::hardware_concurrency(), 1U);
  return static_cast<std::size_t>(CPU_COUNT(&cpus));
}

void for_each_prepared(std::size_t count, std::size_t threads, std::size_t lead, FunctionRef<void(std::size_t)> prepare,
                       FunctionRef<void(std::size_t)> consume) {
  Pipeline pipeline(count, lead, prepare);
  std::vector<std::jthread> helpers;
  const auto before_joining = gsl::finally([&] { pipeline.stop(); });
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back([&] { pipeline.serve(); });
  } catch (const std::system_error&) {  // Threads that cannot be started leave the work to the rest.
  }
  for (std::size_t index = 0; index < count; ++index) {
    pipeline.await(index);
    consume(index);
  }
}

void for_each_in_parallel(std::size_t count, std::size_t threads, FunctionRef<void(std::size_t)> work) {
  if (count != 0) for_each_prepared(count, std::min(count, thread_count(threads)), count, work, [](std::size_t) {});
}

}  // namespace wavescan::host
