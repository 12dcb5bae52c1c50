#include "host/sys/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

namespace wavescan::host {
namespace {

using Clock = std::chrono::steady_clock;
using End = ChildResult::End;

constexpr std::size_t kept_error_bytes = 4096;

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Without LD_PRELOAD, by which a profiler would load itself into the child, or DEBUGINFOD_URLS, by which a file's
/// build id would go to the network.
std::vector<std::string> child_environment() {
  std::vector<std::string> settings{"LLVM_DISABLE_SYMBOLIZATION=1", "LLVM_DISABLE_CRASH_REPORT=1"};
  for (const char* const name : {"PATH", "LD_LIBRARY_PATH"}) {
    if (const char* const value = std::getenv(name)) settings.push_back(std::string(name) + '=' + value);
  }
  return settings;
}

Bytes send_some(const Descriptor& stream, Bytes input) {
  const ssize_t sent = send(stream.number(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0) return input.subspan(static_cast<std::size_t>(sent));
  return errno == EAGAIN || errno == EINTR ? input : Bytes{};
}

void receive(Descriptor& stream, std::string& text, std::size_t limit) {
  std::array<char, 1U << 15U> piece;
  const ssize_t size = recv(stream.number(), piece.data(), piece.size(), MSG_DONTWAIT);
  if (size > 0 && text.size() <= limit) text.append(piece.data(), static_cast<std::size_t>(size));
  if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) stream = Descriptor();
}

}  // namespace

std::string ChildResult::describe() const {
  switch (end) {
    case End::not_started: return "could not be started (" + std::generic_category().message(code) + ")";
    case End::timed_out: return "did not finish in time";
    case End::printed_too_much: return "printed more than the limit";
    case End::exited:
    case End::signalled: break;
  }
  const std::string how = (end == End::exited ? "ended with status " : "was ended by signal ") + std::to_string(code);
  const std::string first_line = errors.substr(0, std::min<std::size_t>(errors.find('\n'), 200));
  return first_line.empty() ? how : how + " (" + first_line + ")";
}

Child::Child(const std::string& program, std::vector<std::string> arguments, std::size_t memory_bytes) {
  arguments.insert(arguments.begin(), program);
  start_error_ = start(arguments, memory_bytes);
}

Child::~Child() {
  if (id_ == 0) return;
  kill(-id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

ChildResult Child::finish(Bytes input, const ChildLimits& limits) {
  ChildResult result{.code = start_error_};
  result.end = start_error_ != 0 ? End::not_started : talk(input, limits, result);
  return result;
}

/// Returns errno. The streams are sockets, since writing to one that has been closed need raise no signal.
int Child::start(std::vector<std::string>& command, std::size_t memory_bytes) {
  std::vector<std::string> environment = child_environment();
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> settings = pointers_to(environment);
  std::array<Descriptor, 3> far_ends;
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
    std::array<int, 2> pair{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()) != 0) return errno;
    streams_[stream] = Descriptor(pair[0]);
    // Above the standard streams, any of which may be closed in our process.
    far_ends[stream] = Descriptor(fcntl(Descriptor(pair[1]).number(), F_DUPFD_CLOEXEC, 3));
    if (!far_ends[stream].is_open()) return EMFILE;
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int standard = 0;
  for (const Descriptor& end : far_ends) posix_spawn_file_actions_adddup2(&actions, end.number(), standard++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int error = posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), settings.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return error;

  // The child has had no input yet, so it is not too late to set its limits.
  id_ = id;
  const rlimit no_core{0, 0};
  const rlimit memory{memory_bytes, memory_bytes};
  prlimit(id_, RLIMIT_CORE, &no_core, nullptr);
  prlimit(id_, RLIMIT_AS, &memory, nullptr);
  return 0;
}

End Child::talk(Bytes input, const ChildLimits& limits, ChildResult& result) {
  const Clock::time_point deadline = Clock::now() + limits.time;
  while (streams_[1].is_open() || streams_[2].is_open()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return End::timed_out;
    if (input.empty()) streams_[0] = Descriptor();
    std::array<pollfd, 3> waiting{
        {{streams_[0].number(), POLLOUT, 0}, {streams_[1].number(), POLLIN, 0}, {streams_[2].number(), POLLIN, 0}}};
    if (poll(waiting.data(), waiting.size(), static_cast<int>(std::min<long>(left, 1000))) <= 0) continue;
    if (waiting[0].revents != 0) input = send_some(streams_[0], input);
    if (waiting[1].revents != 0) receive(streams_[1], result.output, limits.output_bytes);
    if (waiting[2].revents != 0) receive(streams_[2], result.errors, kept_error_bytes);
    if (result.output.size() > limits.output_bytes) return End::printed_too_much;
  }
  return wait_until(deadline, result);
}

End Child::wait_until(Clock::time_point deadline, ChildResult& result) {
  int status = 0;  // It stays 0 in a process that ignores SIGCHLD, where no status can be had.
  while (waitpid(id_, &status, WNOHANG) == 0) {
    if (Clock::now() >= deadline) return End::timed_out;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  id_ = 0;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return WIFSIGNALED(status) ? End::signalled : End::exited;
}

}  // namespace wavescan::host
