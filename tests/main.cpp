#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "tests/support/real_data.hpp"

int main(int argc, char** argv) {
  doctest::Context context(argc, argv);
  if (const int failed = context.run()) return failed;
  // ctest shows this status as a skip. So it is given only if nothing failed, and only for a run of the suite "real".
  constexpr int skipped = 77;
  const bool only_real = argc == 2 && std::string_view(argv[1]) == "--test-suite=real";
  return only_real && wavescan::support::real_data_was_missing() ? skipped : 0;
}
