#include "tests/support/real_data.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace wavescan::support {
namespace {

namespace fs = std::filesystem;

bool has_missed_data = false;

std::string read_and_close(int descriptor) {
  ensure(descriptor >= 0);
  std::string text;
  std::array<char, 65536> block{};
  for (ssize_t size = 0; (size = read(descriptor, block.data(), block.size())) > 0;) {
    text.append(block.data(), static_cast<std::size_t>(size));
  }
  close(descriptor);
  return text;
}

std::string unpack(std::string path) {
  std::array<int, 2> pipe_ends{};
  ensure(pipe2(pipe_ends.data(), O_CLOEXEC) == 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_ends[1], STDOUT_FILENO);
  std::string program = "xzcat";
  const std::array<char*, 3> arguments{program.data(), path.data(), nullptr};
  pid_t child = 0;
  ensure(posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0);
  posix_spawn_file_actions_destroy(&actions);
  close(pipe_ends[1]);
  std::string text = read_and_close(pipe_ends[0]);
  int status = 0;
  ensure(waitpid(child, &status, 0) == child && status == 0);
  return text;
}

}  // namespace

std::optional<std::string> real_path(const std::string& relative) {
  const char* const root = std::getenv("WAVESCAN_REAL_DATA");
  if (root != nullptr && fs::exists(fs::path(root) / relative)) return (fs::path(root) / relative).string();
  std::fprintf(stderr, "SKIPPED: no real data (no %s in WAVESCAN_REAL_DATA)\n", relative.c_str());
  has_missed_data = true;
  return std::nullopt;
}

bool real_data_was_missing() { return has_missed_data; }

ByteVector RealTrace::bytes() const { return read_file(stem + ".att"); }

std::vector<RealTrace> real_traces() {
  std::vector<RealTrace> traces;
  const std::optional<std::string> root = real_path("traces");
  if (!root) return traces;
  for (const auto& entry : fs::recursive_directory_iterator(*root)) {
    if (entry.path().extension() != ".att") continue;
    const fs::path stem = fs::path(entry.path()).replace_extension();
    traces.push_back({stem.lexically_relative(*root).string(), stem.string()});
  }
  ensure(!traces.empty());  // Or every loop over them would pass.
  std::ranges::sort(traces, {}, &RealTrace::name);
  return traces;
}

ByteVector read_file(const std::string& path) {
  const std::string text = read_and_close(open(path.c_str(), O_RDONLY));
  return copy_of(gsl::as_bytes(gsl::span(text)));
}

std::optional<std::string> read_text(const std::string& path) {
  if (fs::exists(path)) return read_and_close(open(path.c_str(), O_RDONLY));
  if (fs::exists(path + ".xz")) return unpack(path + ".xz");
  return std::nullopt;
}

}  // namespace wavescan::support
