// --code, --listing and --objdump.
#pragma once

#include "cli/command.hpp"
#include "host/import/manifest.hpp"

namespace wavescan::cli {

class CodeFlags {
 public:
  [[nodiscard]] Flag code_flag();
  /// For the subcommands that need instructions, and not only the names of kernels.
  void declare_text_flags(std::vector<Flag>& flags);
  /// For the second run of a comparison, in place of both of the above.
  void declare_as_after(std::vector<Flag>& flags);

  [[nodiscard]] bool is_given() const { return !code_.empty() || listing_; }
  /// Opens the files. Throws if one is not there, or a flag is malformed.
  [[nodiscard]] host::GivenCode open() const;

  std::optional<std::string> objdump;

 private:
  std::vector<std::string> code_;
  std::optional<std::string> listing_;
};

}  // namespace wavescan::cli
