// Writes the synthetic captures of corpora/captures into the folder given. A test checks that they are up to date.
#include <cstdio>
#include <string>

#include "host/output.hpp"
#include "tests/support/captures.hpp"

int main(int argc, char** argv) {
  using namespace wavescan;
  if (argc != 2) {
    std::fputs("usage: write_captures FOLDER\n", stderr);
    return 2;
  }
  for (const Generation generation : all_generations) {
    host::Output output(std::string(argv[1]).append("/synthetic-").append(name(generation)).append(".att"), true);
    output.write(support::synthetic_capture(generation, /*seed=*/7).bytes);
    output.commit();
  }
}
