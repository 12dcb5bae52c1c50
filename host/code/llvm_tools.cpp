#include "host/code/llvm_tools.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/text.hpp"
#include "host/sys/child.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20U;
/// The versions that are tried as a suffix.
constexpr unsigned newest_llvm = 40;
constexpr unsigned oldest_llvm = 11;
/// A short name can demangle to hundreds of megabytes. Real ones reach about 5,000 characters.
constexpr std::size_t longest_name = std::size_t{1} << 16U;
constexpr std::string_view what_to_install = "install llvm-22 or ROCm, or name the program in WAVESCAN_OBJDUMP";

std::optional<std::string> setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

/// ROCm's, which knows the GPUs of its release; then on PATH the newest with a version suffix, and the one without.
std::vector<std::string> find_tools(const std::string& name) {
  std::vector<std::string> found;
  const auto take = [&](const std::string& path) {
    if (access(path.c_str(), X_OK) != 0) return false;
    found.push_back(path);
    return true;
  };
  const std::string folders = setting("PATH").value_or("/usr/bin");
  const auto take_from_path = [&](const std::string& file) {
    for (std::string_view rest = folders; !rest.empty();) {
      // A relative entry could name the capture's own folder, whose files are not to be run.
      const std::string_view folder = take_until(rest, ':');
      if (folder.starts_with('/') && take(std::string(folder) + '/' + file)) return true;
    }
    return false;
  };
  take(setting("ROCM_PATH").value_or("/opt/rocm") + "/llvm/bin/" + name);
  unsigned version = newest_llvm;
  while (version >= oldest_llvm && !take_from_path(name + '-' + std::to_string(version))) --version;
  take_from_path(name);
  return found;
}

/// The first release of LLVM that disassembles the chip.
std::uint64_t first_llvm_for(const Chip& chip) {
  const std::uint32_t version = chip.target.version();
  switch (chip.family) {
    case Family::mi200: return 13;
    case Family::mi300: return version == 90400 ? 15 : 17;
    case Family::mi350: return 20;
    case Family::gfx10: return version == 100306 ? 15 : 13;
    case Family::gfx11: return version < 110500 ? 15 : version < 110502 ? 17 : version == 110502 ? 19 : 20;
    case Family::gfx12: return 18;
    case Family::gfx1250: return 22;
    default: return oldest_llvm;
  }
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

LlvmTools::LlvmTools(std::optional<std::string> objdump)
    : objdump_setting_(objdump ? std::move(objdump) : setting("WAVESCAN_OBJDUMP")) {
  const std::optional<std::string> text = setting("WAVESCAN_TOOL_SECONDS");
  if (!text) return;
  const std::uint64_t seconds = parse_number(*text).value_or(0);
  if (seconds == 0) {
    throw Failure(Failure::Kind::usage, "WAVESCAN_TOOL_SECONDS=" + *text + " is not a whole number of seconds above 0");
  }
  time_limit_ = std::chrono::seconds(std::min<std::uint64_t>(seconds, 1'000'000));
}

const std::vector<std::string>& LlvmTools::objdumps() {
  return objdumps_.get([&] { return objdump_setting_ ? std::vector{*objdump_setting_} : find_tools("llvm-objdump"); });
}

std::optional<std::uint64_t> LlvmTools::version_of(const std::string& program) const {
  const std::string output = run_child(program, {"--version"}, {}, {time_limit_, megabyte, 4096 * megabyte}).output;
  constexpr std::string_view label = "LLVM version ";
  std::string_view rest = after(output, output.find(label));
  return take_prefix(rest, label) ? take_number(rest) : std::nullopt;
}

std::expected<std::string, ToolProblem> LlvmTools::disassemble(Bytes elf, const Chip* chip, std::uint64_t start,
                                                               std::uint64_t stop) {
  std::optional<ToolProblem> problem;
  for (const std::string& program : objdumps()) {
    ChildResult result =
        run_child(program,
                  {"--disassemble", "--disassemble-zeroes", "--line-numbers",
                   "--start-address=" + std::to_string(start), "--stop-address=" + std::to_string(stop), "-"},
                  elf, {time_limit_, 256 * megabyte, 8192 * megabyte});
    if (result.succeeded()) return std::move(result.output);

    const std::string failure = program + ' ' + result.describe();
    if (result.end == ChildResult::End::timed_out) {
      return std::unexpected(ToolProblem{
          failure + ", which is " + std::to_string(time_limit_.count()) + " s; raise WAVESCAN_TOOL_SECONDS", true});
    }
    if (result.end == ChildResult::End::printed_too_much) return std::unexpected(ToolProblem{failure, true});
    // The failure of a tool that should have managed says the most.
    if (problem && problem->concerns_file) continue;
    const bool started = result.end != ChildResult::End::not_started;
    const std::optional<std::uint64_t> version = started ? version_of(program) : std::nullopt;
    if (version && chip != nullptr && *version < first_llvm_for(*chip)) {
      if (problem) continue;
      problem = {program + " is LLVM " + std::to_string(*version) + ", too old for " + std::string(chip->name) +
                 ", which needs " + std::to_string(first_llvm_for(*chip)) + " or later"};
    } else {
      problem = {failure, started};
    }
  }
  if (!problem) problem = {"llvm-objdump was not found on PATH or in ROCm, so there is no instruction text"};
  problem->message.append(problem->concerns_file ? "; if the file is sound, " : "; ").append(what_to_install);
  return std::unexpected(*problem);
}

std::optional<std::vector<std::string>> LlvmTools::demangle(gsl::span<const std::string_view> names) {
  std::vector<std::string> demangled(names.begin(), names.end());
  std::string input;
  for (const std::string_view name : names) {
    if (is_mangled(name)) input.append(name).append("\n");
  }
  if (input.empty()) return demangled;

  const std::vector<std::string>& programs = cxxfilts_.get([] {
    const std::optional<std::string> chosen = setting("WAVESCAN_CXXFILT");
    return chosen ? std::vector{*chosen} : find_tools("llvm-cxxfilt");
  });
  if (programs.empty()) return std::nullopt;
  const ChildLimits limits{std::min(time_limit_, std::chrono::seconds(10)), megabyte + 32 * input.size(),
                           512 * megabyte};
  const ChildResult result = run_child(programs[0], {}, gsl::as_bytes(gsl::span(input)), limits);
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
