// Writes the synthetic captures of corpora/captures into the folder given. A test checks that they are up to date.
#include <cstdio>
#include <string>

#include "host/sys/output.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/kernel_run.hpp"

int main(int argc, char** argv) {
  using namespace wavescan;
  if (argc != 2) {
    std::fputs("usage: write_captures FOLDER\n", stderr);
    return 2;
  }
  const auto write = [&](std::string_view name, std::string_view extension, Bytes bytes) {
    host::Output output(std::string(argv[1]).append("/synthetic-").append(name).append(extension), true);
    output.write(bytes);
    output.commit();
  };
  for (const Generation generation : all_generations)
    write(name(generation), ".att", support::synthetic_capture(generation, /*seed=*/7).bytes);
  const support::KernelRun kernel = support::run_kernel(Generation::gfx12, /*seed=*/7);
  write("kernel", ".att", kernel.trace);
  write("kernel", ".tsv", gsl::as_bytes(gsl::span<const char>(kernel.listing)));
}
