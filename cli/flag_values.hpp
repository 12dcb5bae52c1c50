// Flags that several subcommands have, and reading their values.
#pragma once

#include "cli/command.hpp"
#include "core/base/target.hpp"

namespace wavescan::cli {

[[nodiscard]] inline Flag json_flag(bool& json) { return {"--json", &json, "", "Print JSON, one object on each line"}; }

/// "a|b|c", for --help.
[[nodiscard]] std::string one_of(gsl::span<const std::string_view> words);

/// Throws a usage error about a flag's value.
[[noreturn]] void reject(std::string_view flag, std::string_view value, std::string_view expected);

/// The value of a flag, or a usage error.
[[nodiscard]] std::uint64_t whole_number(std::string_view flag, std::string_view value);

/// The value of --target, if it was given, or a usage error.
[[nodiscard]] std::optional<GpuTarget> target_of(const std::optional<std::string>& value);

/// --limit, for a ranked table.
class RowLimit {
 public:
  [[nodiscard]] Flag flag(const std::string& what = "rows") {
    return {"--limit", &text_, "N", "Show this many " + what + " (default: 20); 0 shows all"};
  }
  /// Throws if the value is no number.
  void read();

  [[nodiscard]] std::size_t shown_of(std::size_t rows) const;
  [[nodiscard]] bool is_given() const { return text_.has_value(); }
  /// Says that rows are left out, unless the user asked for that.
  void explain(std::size_t rows) const;

 private:
  std::optional<std::string> text_;
  std::uint64_t most_ = 20;
};

}  // namespace wavescan::cli
