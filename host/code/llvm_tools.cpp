#include "host/code/llvm_tools.hpp"

#include <fmt/format.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "core/base/text.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

/// A short name can demangle to hundreds of megabytes. Real ones reach about 5,000 characters.
constexpr std::size_t longest_name = std::size_t{1} << 16U;

std::optional<std::string> setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

/// Adds the programs that fit `pattern` in `folder`, the last in the alphabet first.
void add_programs(std::string_view folder, const std::string& pattern, std::vector<std::string>& found) {
  // A relative folder could be the capture's own, whose files are not to be run.
  if (!folder.starts_with('/')) return;
  std::string quoted;
  for (const char letter : folder) quoted.append(letter == '/' ? "" : "\\").push_back(letter);
  glob_t matches{};
  glob((quoted + '/' + pattern).c_str(), 0, nullptr, &matches);
  for (std::size_t count = matches.gl_pathc; count > 0; --count) {
    const char* const path = gsl::span(matches.gl_pathv, matches.gl_pathc)[count - 1];
    if (access(path, X_OK) == 0) found.emplace_back(path);
  }
  globfree(&matches);
}

/// Each once, since /bin is often a link to /usr/bin, and that takes long to list.
std::vector<std::string> folders_on_path() {
  const std::string path = setting("PATH").value_or("/usr/bin");
  std::vector<std::string> folders;
  std::set<std::filesystem::path> seen;
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view folder = take_until(rest, ':');
    std::error_code missing;
    if (folder.starts_with('/') && seen.insert(std::filesystem::canonical(folder, missing)).second && !missing)
      folders.emplace_back(folder);
  }
  return folders;
}

/// ROCm's, which knows the GPUs of its release; that of pip's ROCm, in an environment that is on PATH; and PATH's own.
std::vector<std::string> find_programs(const std::string& name) {
  std::vector<std::string> found;
  const std::string rocm = setting("ROCM_PATH").value_or("/opt/rocm");
  for (const char* const below : {"lib/llvm/bin/", "llvm/bin/"}) add_programs(rocm, below + name, found);
  const std::vector<std::string> folders = folders_on_path();
  for (const std::string& pattern :
       {"../lib/python3*/*-packages/_rocm_sdk_*/lib/llvm/bin/" + name, name + "-[1-9][0-9]", name}) {
    for (const std::string& folder : folders) add_programs(folder, pattern, found);
  }
  return found;
}

/// llvm-cxxfilt splits its input at any other character.
bool is_mangled(std::string_view name) {
  const auto fits = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
           letter == '_' || letter == '.' || letter == '$';
  };
  return name.starts_with("_Z") && name.size() <= longest_name && std::ranges::all_of(name, fits);
}

}  // namespace

LlvmTools::LlvmTools(std::optional<std::string> objdump) {
  for (Tool* const tool : {&objdump_, &symbolizer_, &cxxfilt_}) tool->chosen = setting(tool->variable);
  if (objdump) objdump_.chosen = std::move(objdump);
  const std::optional<std::string> text = setting("WAVESCAN_TOOL_SECONDS");
  if (!text) return;
  const std::uint64_t seconds = parse_number(*text).value_or(0);
  if (seconds == 0) {
    throw Failure(Failure::Kind::usage, "WAVESCAN_TOOL_SECONDS=" + *text + " is not a whole number of seconds above 0");
  }
  time_limit_ = std::chrono::seconds(std::min<std::uint64_t>(seconds, 1'000'000));
}

const std::vector<std::string>& LlvmTools::programs_of(Tool& tool) const {
  return tool.programs.get([&] {
    if (tool.chosen) return std::vector{*tool.chosen};
    // Whoever names an llvm-objdump means the tools beside it too.
    std::vector<std::string> found;
    add_programs(std::filesystem::path(objdump_.chosen.value_or("")).parent_path().native(), tool.name, found);
    return found.empty() ? find_programs(tool.name) : found;
  });
}

void LlvmTools::start_early(Tool& tool) {
  tool.early = std::async([this, &tool] {
    const std::vector<std::string>& programs = programs_of(tool);
    return programs.empty() ? nullptr : std::make_unique<Child>(programs[0], tool.arguments, tool.memory_bytes);
  });
}

std::unique_ptr<Child> LlvmTools::start(Tool& tool, const std::string& program,
                                        const std::vector<std::string>& more_arguments) {
  const std::scoped_lock lock(tool.early_mutex);
  if (tool.early.valid()) return tool.early.get();
  std::vector<std::string> arguments = tool.arguments;
  arguments.insert(arguments.end(), more_arguments.begin(), more_arguments.end());
  return std::make_unique<Child>(program, std::move(arguments), tool.memory_bytes);
}

LlvmTools::Printed LlvmTools::run(Tool& tool, Bytes input, const std::vector<std::string>& more_arguments) const {
  std::string problem;
  for (const std::string& program : programs_of(tool)) {
    ChildResult result = start(tool, program, more_arguments)->finish(input, {time_limit_, 256 * megabyte});
    if (result.succeeded()) return std::move(result.output);
    const std::string failure = program + ' ' + result.describe();
    if (result.end == ChildResult::End::timed_out) {
      return std::unexpected(
          fmt::format("{}, which is {} s; raise WAVESCAN_TOOL_SECONDS", failure, time_limit_.count()));
    }
    if (result.end == ChildResult::End::printed_too_much) return std::unexpected(failure);
    // A release that is older than the GPU fails, and the next may be newer.
    if (problem.empty()) problem = failure;
  }
  if (problem.empty()) problem = tool.name + " was not found on PATH or in ROCm";
  return std::unexpected(fmt::format("{}; install llvm-22 or ROCm, or name the program in {}", problem, tool.variable));
}

LlvmTools::Printed LlvmTools::disassemble(Bytes elf) { return run(objdump_, elf); }

LlvmTools::Printed LlvmTools::symbolize(Bytes elf, gsl::span<const std::uint64_t> addresses) {
  std::vector<std::string> arguments;
  arguments.reserve(addresses.size());
  for (const std::uint64_t address : addresses) arguments.push_back(hexadecimal(address));
  return run(symbolizer_, elf, arguments);
}

std::optional<std::vector<std::string>> LlvmTools::demangle(gsl::span<const std::string_view> names) {
  std::vector<std::string> demangled(names.begin(), names.end());
  std::string input;
  for (const std::string_view name : names) {
    if (is_mangled(name)) input.append(name).append("\n");
  }
  if (input.empty()) return demangled;

  const std::vector<std::string>& programs = programs_of(cxxfilt_);
  if (programs.empty()) return std::nullopt;
  const ChildLimits limits{std::min(time_limit_, std::chrono::seconds(10)), megabyte + 32 * input.size()};
  const ChildResult result = start(cxxfilt_, programs[0])->finish(gsl::as_bytes(gsl::span(input)), limits);
  if (!result.succeeded() || std::ranges::count(result.output, '\n') != std::ranges::count(input, '\n')) {
    return std::nullopt;
  }
  std::string_view lines = result.output;
  for (std::string& name : demangled) {
    if (!is_mangled(name)) continue;
    const std::string_view line = take_until(lines, '\n');
    if (!line.empty() && line.size() <= longest_name) name = line;
  }
  return demangled;
}

}  // namespace wavescan::host
