// llvm-objdump and llvm-cxxfilt. They run as children, so that they never parse untrusted bytes in our process.
#pragma once

#include <chrono>
#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/base/chips.hpp"
#include "host/sys/parallel.hpp"

namespace wavescan::host {

struct ToolProblem {
  std::string message;  ///< It says what to do.
  /// If not, the tool is missing or too old, whatever the file.
  bool concerns_file = false;
};

/// Any number of threads may use it at once. Nothing is looked for until it is needed.
class LlvmTools {
 public:
  /// `objdump` outranks $WAVESCAN_OBJDUMP. Throws if $WAVESCAN_TOOL_SECONDS is set to no positive number.
  explicit LlvmTools(std::optional<std::string> objdump = {});

  /// The output for the addresses from `start` up to `stop`. `chip` is the file's, or null if we do not know it.
  [[nodiscard]] std::expected<std::string, ToolProblem> disassemble(Bytes elf, const Chip* chip, std::uint64_t start,
                                                                    std::uint64_t stop);

  /// One name for each; those that are not C++'s stay as they are. None if the tool is missing or failed.
  [[nodiscard]] std::optional<std::vector<std::string>> demangle(gsl::span<const std::string_view> names);

 private:
  [[nodiscard]] const std::vector<std::string>& objdumps();
  [[nodiscard]] std::optional<std::uint64_t> version_of(const std::string& program) const;

  std::optional<std::string> objdump_setting_;
  std::chrono::seconds time_limit_{60};
  Lazy<std::vector<std::string>> objdumps_;
  Lazy<std::vector<std::string>> cxxfilts_;
};

}  // namespace wavescan::host
