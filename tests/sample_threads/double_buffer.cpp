// Producers, a monitor and a flusher on real threads. `make test-threads` runs this under ThreadSanitizer.
#include <doctest/doctest.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

TEST_CASE("every stored sample is delivered once and whole, and the others are counted") {
  constexpr std::uint64_t producers = 3;
  constexpr std::uint64_t samples_each = 3000;
  for (const SignalRule rule : {SignalRule::count_equal, SignalRule::previous_equal, SignalRule::at_least}) {
    TestBlock shared({16, 10, rule});
    SampleConsumer consumer;
    std::mutex lock;
    std::vector<std::uint64_t> delivered;
    const auto step_until = [&](ConsumerStep wanted) {
      const std::scoped_lock held(lock);
      if (wanted == ConsumerStep::flushed) consumer.flush();
      const auto take = [&](Bytes records) {
        for (const std::uint64_t number : TestBlock::numbers_in(records)) delivered.push_back(number);
        return Result<>{};
      };
      while (must(consumer.step(shared.block, take)) != wanted) std::this_thread::yield();
    };

    // Only the protocol's own accesses may order the threads, so that a missing barrier shows as a race.
    std::atomic<bool> is_over = false;
    std::thread monitor([&] {
      for (; !is_over.load(std::memory_order_relaxed); std::this_thread::yield()) {
        const auto has_fired = [&](std::size_t buffer) {
          return shared.block.signal(buffer).load(std::memory_order_relaxed) < 1;
        };
        if (has_fired(0) || has_fired(1)) step_until(ConsumerStep::idle);
      }
    });
    std::array<std::vector<std::uint64_t>, producers> stored;
    std::vector<std::thread> threads;
    for (std::uint64_t producer = 0; producer < producers; ++producer) {
      threads.emplace_back([&, producer] {
        for (std::uint64_t number = producer; number < producers * samples_each; number += producers) {
          SampleProducer wave;
          for (; !wave.done(); wave.advance(shared.block, TestBlock::record(number))) {
            if (number % 64 == std::to_underlying(wave.phase)) std::this_thread::yield();
          }
          if (wave.phase == SampleProducer::Phase::stored) stored[producer].push_back(number);
        }
      });
    }
    for (int flush = 0; flush < 20; ++flush, std::this_thread::yield()) step_until(ConsumerStep::flushed);
    for (std::thread& thread : threads) thread.join();
    is_over = true;
    monitor.join();
    step_until(ConsumerStep::flushed);

    std::vector<std::uint64_t> expected;
    for (const auto& numbers : stored) expected.insert(expected.end(), numbers.begin(), numbers.end());
    std::ranges::sort(expected);
    std::ranges::sort(delivered);
    CHECK((!delivered.empty() && delivered == expected));
    CHECK(consumer.counts().delivered + consumer.counts().lost == producers * samples_each);
  }
}
