// `wavescan ls` on a file of 2 GB in the page cache, beside `cat`. Usage: bench_ls WAVESCAN SCRATCH_FILE
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "bench/decode_inputs.hpp"
#include "bench/timing.hpp"
#include "core/token/header.hpp"

using namespace wavescan;
using namespace wavescan::bench;
using namespace wavescan::support;

namespace {

constexpr std::size_t file_size = 2'000'000'000;
constexpr int timed_runs = 5;

/// Wall time. The output is thrown away.
double time_command(std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const double start = wall_seconds();
  pid_t child = 0;
  int status = -1;
  ensure(posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0);
  ensure(waitpid(child, &status, 0) == child && status == 0);
  const double seconds = wall_seconds() - start;
  posix_spawn_file_actions_destroy(&actions);
  return seconds;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fprintf(stderr, "usage: bench_ls WAVESCAN SCRATCH_FILE\n");
    return 2;
  }
  const std::string wavescan = argv[1];
  const std::string path = argv[2];
  std::printf("Listing a cached file of 2 GB, with times: wall seconds, best of %d.\n%-44s %6s %9s %9s  against cat\n",
              timed_runs, "input", "cat", "1 thread", "all CPUs");
  std::set<Generation> done;
  for (const DecodeInput& input : decode_inputs()) {
    if (!done.insert(must(detect_header(input.trace)).generation).second) continue;
    write_repeated(input.trace, file_size, path);
    std::array<double, 3> best{1e9, 1e9, 1e9};
    for (int run = 0; run < timed_runs; ++run) {
      best[0] = std::min(best[0], time_command({"cat", path}));
      best[1] = std::min(best[1], time_command({wavescan, "ls", path, "--threads", "1"}));
      best[2] = std::min(best[2], time_command({wavescan, "ls", path}));
    }
    std::printf("%-44s %6.3f %9.3f %9.3f  %.2fx\n", input.name.c_str(), best[0], best[1], best[2], best[2] / best[0]);
    std::fflush(stdout);
    std::remove(path.c_str());
  }
}
