// LLVM's tools, for what people read. They run as children, so that they never parse untrusted bytes in our process.
#pragma once

#include <chrono>
#include <expected>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "host/sys/child.hpp"
#include "host/sys/parallel.hpp"

namespace wavescan::host {

/// Any number of threads may use it at once. Nothing is looked for until it is needed.
class LlvmTools {
 public:
  /// What a tool printed, or why it failed and what to do.
  using Printed = std::expected<std::string, std::string>;

  /// `objdump` outranks $WAVESCAN_OBJDUMP. Throws if $WAVESCAN_TOOL_SECONDS is set to no positive number.
  explicit LlvmTools(std::optional<std::string> objdump = {});

  // A tool takes far longer to load than to work. These two let it load on another CPU, ahead of its first use. No
  // other thread may be using the tools yet.
  void expect_disassembly() { start_early(objdump_); }
  void expect_demangling() { start_early(cxxfilt_); }

  /// For Disassembly::parse.
  [[nodiscard]] Printed disassemble(Bytes elf);

  /// The addresses go on a command line, which has room for this many.
  static constexpr std::size_t most_addresses = 1U << 15U;
  /// For `read_symbolizer_output`.
  [[nodiscard]] Printed symbolize(Bytes elf, gsl::span<const std::uint64_t> addresses);

  /// One name for each; those that are not C++'s stay as they are. None if the tool is missing or failed.
  [[nodiscard]] std::optional<std::vector<std::string>> demangle(gsl::span<const std::string_view> names);

 private:
  static constexpr std::size_t megabyte = std::size_t{1} << 20U;

  struct Tool {
    std::string name;
    const char* variable = nullptr;
    std::size_t memory_bytes = 0;
    std::vector<std::string> arguments;
    std::optional<std::string> chosen;
    Lazy<std::vector<std::string>> programs;
    std::mutex early_mutex;
    std::future<std::unique_ptr<Child>> early;  ///< The first of the programs, waiting for its input.
  };

  [[nodiscard]] const std::vector<std::string>& programs_of(Tool& tool) const;
  void start_early(Tool& tool);
  [[nodiscard]] static std::unique_ptr<Child> start(Tool& tool, const std::string& program,
                                                    const std::vector<std::string>& more_arguments = {});
  [[nodiscard]] Printed run(Tool& tool, Bytes input, const std::vector<std::string>& more_arguments = {}) const;

  std::chrono::seconds time_limit_{60};
  Tool objdump_{"llvm-objdump", "WAVESCAN_OBJDUMP", 8192 * megabyte, {"--disassemble", "--disassemble-zeroes", "-"}};
  Tool symbolizer_{"llvm-symbolizer",
                   "WAVESCAN_SYMBOLIZER",
                   8192 * megabyte,
                   {"--obj=-", "--inlining", "--functions=none", "--output-style=JSON"}};
  Tool cxxfilt_{"llvm-cxxfilt", "WAVESCAN_CXXFILT", 512 * megabyte};
};

}  // namespace wavescan::host
