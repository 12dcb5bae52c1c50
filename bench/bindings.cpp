// The C half of bindings.py, which compares Python with C.
// Usage: bench_bindings write FOLDER   writes the inputs
//        bench_bindings scan TRACE     prints the CPU seconds of one scan through libwavescan for each line of input
#include <wavescan.h>

#include <cstdio>
#include <ctime>
#include <string>

#include "bench/scan_inputs.hpp"
#include "host/sys/output.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/real_data.hpp"

namespace wavescan::bench {
namespace {

using namespace support;

void write_inputs(const std::string& folder) {
  const auto write = [&](std::string_view file, Bytes bytes) {
    host::Output output(std::string(folder).append("/").append(file), true);
    output.write(bytes);
    output.commit();
  };
  write("dense-gfx9.att", build_input(Generation::gfx9, Mix::dense, std::size_t{64} << 20U));
  write("dense-gfx12.att", build_input(Generation::gfx12, Mix::dense, std::size_t{64} << 20U));
  const KernelRun run = run_kernel(Generation::gfx12, 1, {.waves = 10, .loop_length = 200, .most_turns = 100});
  write("kernel.att", run.trace);
  write("kernel.tsv", gsl::as_bytes(gsl::span<const char>(run.listing)));
}

/// Asks for what Trace.dispatches does, and drops the records.
double time_scan(Bytes trace) {
  const wavescan_scan_request request{.struct_size = sizeof request,
                                      .kinds = WAVESCAN_DISPATCHES | WAVESCAN_EVENTS,
                                      .on_records = [](void*, const wavescan_records*) { return 0; }};
  const std::clock_t start = std::clock();
  wavescan_scanner* scanner = nullptr;
  ensure(wavescan_scanner_create(nullptr, &request, &scanner, nullptr) == WAVESCAN_OK);
  ensure(wavescan_scanner_feed(scanner, trace.data(), trace.size(), true, nullptr) == WAVESCAN_OK);
  wavescan_scanner_destroy(scanner);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace
}  // namespace wavescan::bench

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  if (argv[1] == std::string_view("write")) {
    wavescan::bench::write_inputs(argv[2]);
    return 0;
  }
  const wavescan::support::ByteVector trace = wavescan::support::read_file(argv[2]);
  while (std::getchar() == '\n') {
    std::printf("%.6f\n", wavescan::bench::time_scan(trace));
    std::fflush(stdout);
  }
}
