#pragma once

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "core/sample/consumer.hpp"
#include "tests/support/must.hpp"
#include "tests/support/sample_producer.hpp"

namespace wavescan::support {

/// A control block with its memory. A record holds the number of its sample in each of its words.
class TestBlock {
 public:
  explicit TestBlock(const BlockSettings& settings)
      : words(block_layout::size(settings.capacity) / 8),
        block(must(ControlBlock::create(bytes(), settings, {&signals[0], &signals[1]}))) {}
  TestBlock(const TestBlock&) = delete;

  MutableBytes bytes() { return gsl::as_writable_bytes(gsl::span<std::uint64_t>(words)); }

  static std::array<std::byte, 64> record(std::uint64_t number) {
    std::array<std::uint64_t, 8> content{};
    content.fill(number);
    return std::bit_cast<std::array<std::byte, 64>>(content);
  }

  /// Gives up if a record is torn.
  static std::vector<std::uint64_t> numbers_in(Bytes records) {
    std::vector<std::uint64_t> numbers;
    for (std::size_t at = 0; at < records.size(); at += 64) {
      numbers.push_back(load<std::uint64_t>(records, at));
      ensure(std::memcmp(&records[at], record(numbers.back()).data(), 64) == 0);
    }
    return numbers;
  }

  std::vector<std::uint64_t> words;
  std::array<std::int64_t, 2> signals{};
  ControlBlock block;
};

}  // namespace wavescan::support
