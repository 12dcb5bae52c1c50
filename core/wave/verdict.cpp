#include "core/wave/verdict.hpp"

namespace wavescan {

std::string_view name(StitchProblem problem) {
  using enum StitchProblem;
  switch (problem) {
    case no_entry: return "no_entry";
    case no_code: return "no_code";
    case mismatch: return "mismatch";
    case tokens_lost: return "tokens_lost";
    case too_much_search: return "too_much_search";
  }
  return "unknown";
}

}  // namespace wavescan
