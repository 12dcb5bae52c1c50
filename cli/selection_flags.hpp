// --dispatch, --kernel, --time and --bytes.
#pragma once

#include "cli/command.hpp"
#include "host/capture/choice.hpp"

namespace wavescan::cli {

class SelectionFlags {
 public:
  void declare(std::vector<Flag>& flags);

  /// Empty if no selector was given. Throws if several were, or one is malformed.
  [[nodiscard]] host::Choice choice() const;

 private:
  [[nodiscard]] std::optional<Selection> selection() const;

  std::optional<std::string> dispatch_;
  std::optional<std::string> kernel_;
  std::optional<std::string> nth_;
  std::optional<std::string> time_;
  std::optional<std::string> bytes_;
};

}  // namespace wavescan::cli
