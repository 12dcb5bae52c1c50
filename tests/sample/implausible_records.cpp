#include "core/sample/record.hpp"

#include <doctest/doctest.h>

#include "tests/support/must.hpp"

using namespace wavescan;

TEST_CASE("bytes that no trap handler writes are told from raw records") {
  using Words = std::array<std::uint64_t, 8>;
  constexpr std::uint64_t valid = std::uint64_t{1} << 32U;
  constexpr Words good{0x7F0000001904, 0, 0, 0, valid, 0, 1, 0x3FF'01FFFFFF};
  const RecordFormat format = support::must(RecordFormat::of({9, 4, 2}, SamplingMethod::stochastic));
  const auto offset_with = [&](const Words& third) {
    const std::array records{good, Words{}, third};
    const std::optional<ByteOffset> found = find_implausible_record(gsl::as_bytes(gsl::span(records)), format);
    return found ? found->value : 0;
  };
  CHECK(offset_with(good) == 0);
  CHECK(offset_with({0x1902, 0, 0, 0, 0, 0, 1, 0}) == 0);  // The PC of an invalid snapshot means nothing.
  CHECK(offset_with({0x1902, 0, 0, 0, valid, 0, 1, 0}) == 128);
  CHECK(offset_with({0x1904, 0, 0, 0, valid, 0, 1, 1U << 25U}) == 128);
  CHECK(offset_with({0x1904, 0, 0, 0, valid, 0, 1, valid << 10U}) == 128);
  CHECK(offset_with({0x7673632E74756F, 0, 0, 0, 0, 0, 0, 0}) == 128);  // A tar archive starts with a name, "out.csv".
}
