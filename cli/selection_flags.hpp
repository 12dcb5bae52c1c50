// --dispatch, --kernel, --time and --bytes.
#pragma once

#include "cli/command.hpp"
#include "host/capture/selector.hpp"

namespace wavescan::cli {

class SelectionFlags {
 public:
  /// A cut takes tokens, and the other subcommands take waves.
  enum class Use : std::uint8_t { cut, waves };

  void declare(std::vector<Flag>& flags, Use use = Use::waves);

  /// Empty if no selector was given. Throws if several were, or one is malformed.
  [[nodiscard]] host::Selector selector() const;

 private:
  std::optional<std::string> dispatch_;
  std::optional<std::string> kernel_;
  std::optional<std::string> nth_;
  std::optional<std::string> time_;
  std::optional<std::string> bytes_;
};

}  // namespace wavescan::cli
