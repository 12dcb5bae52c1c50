// LLVM's tools, for what people read. They run as children, so that they never parse untrusted bytes in our process.
#pragma once

#include <chrono>
#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "host/sys/parallel.hpp"

namespace wavescan::host {

/// Any number of threads may use it at once. Nothing is looked for until it is needed.
class LlvmTools {
 public:
  /// What a tool printed, or why it failed and what to do.
  using Printed = std::expected<std::string, std::string>;

  /// `objdump` outranks $WAVESCAN_OBJDUMP. Throws if $WAVESCAN_TOOL_SECONDS is set to no positive number.
  explicit LlvmTools(std::optional<std::string> objdump = {});

  /// For Disassembly::parse.
  [[nodiscard]] Printed disassemble(Bytes elf);

  /// The addresses go on a command line, which has room for this many.
  static constexpr std::size_t most_addresses = 1U << 15U;
  /// For `read_symbolizer_output`.
  [[nodiscard]] Printed symbolize(Bytes elf, gsl::span<const std::uint64_t> addresses);

  /// One name for each; those that are not C++'s stay as they are. None if the tool is missing or failed.
  [[nodiscard]] std::optional<std::vector<std::string>> demangle(gsl::span<const std::string_view> names);

 private:
  struct Tool {
    std::string name;
    const char* variable = nullptr;
    std::optional<std::string> chosen;
    Lazy<std::vector<std::string>> programs;
  };

  [[nodiscard]] const std::vector<std::string>& programs_of(Tool& tool) const;
  [[nodiscard]] Printed run(Tool& tool, const std::vector<std::string>& arguments, Bytes input) const;

  std::chrono::seconds time_limit_{60};
  Tool objdump_{"llvm-objdump", "WAVESCAN_OBJDUMP"};
  Tool symbolizer_{"llvm-symbolizer", "WAVESCAN_SYMBOLIZER"};
  Tool cxxfilt_{"llvm-cxxfilt", "WAVESCAN_CXXFILT"};
};

}  // namespace wavescan::host
