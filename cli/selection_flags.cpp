#include "cli/selection_flags.hpp"

#include "cli/flag_values.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

Selection parse_selection(std::string_view flag, std::string_view text, Selection::Unit unit) {
  const bool takes_one = unit == Selection::Unit::dispatches;
  const auto number = [&](std::string_view digits) {
    const std::optional<std::uint64_t> value = host::parse_number(digits);
    if (!value) reject(flag, text, takes_one ? "N or N:M, whole numbers below 2^64" : "A:B, whole numbers below 2^64");
    return *value;
  };
  const std::size_t colon = text.find(':');
  Selection selection{.unit = unit};
  if (colon == std::string_view::npos) {
    if (!takes_one) reject(flag, text, "a range A:B");
    selection.begin = number(text);
    if (selection.begin != std::numeric_limits<std::uint64_t>::max()) selection.end = selection.begin + 1;
    return selection;
  }
  if (colon != 0) selection.begin = number(text.substr(0, colon));
  if (colon + 1 != text.size()) selection.end = number(text.substr(colon + 1));
  if (selection.end && *selection.end <= selection.begin)
    reject(flag, text, "an end, which is excluded, above the start");
  return selection;
}

}  // namespace

void SelectionFlags::declare(std::vector<Flag>& flags) {
  flags.push_back(
      {"--dispatch", &dispatch_, "N[:M]", "Dispatch N, or N up to but not including M, until their last wave ends"});
  flags.push_back({"--kernel", &kernel_, "GLOB", "The kernel whose name fits this pattern"});
  flags.push_back({"--nth", &nth_, "K", "With --kernel: its dispatch K, counted from 0"});
  flags.push_back({"--time", &time_, "A:B", "The tokens from shader cycle A up to but not including B"});
  flags.push_back({"--bytes", &bytes_, "A:B", "The tokens that start from byte A up to but not including B"});
}

std::optional<Selection> SelectionFlags::selection() const {
  if ((dispatch_ ? 1 : 0) + (time_ ? 1 : 0) + (bytes_ ? 1 : 0) > 1) {
    throw host::Failure(host::Failure::Kind::usage, "give only one of --dispatch, --time and --bytes");
  }
  if (dispatch_) return parse_selection("--dispatch", *dispatch_, Selection::Unit::dispatches);
  if (time_) return parse_selection("--time", *time_, Selection::Unit::cycles);
  if (bytes_) return parse_selection("--bytes", *bytes_, Selection::Unit::bytes);
  return std::nullopt;
}

host::Choice SelectionFlags::choice() const {
  host::Choice choice{selection(), kernel_};
  if (choice.range && kernel_) reject("--kernel", *kernel_, "no other selector beside it");
  if (nth_ && !kernel_) reject("--nth", *nth_, "--kernel beside it");
  if (nth_) choice.nth = whole_number("--nth", *nth_);
  return choice;
}

}  // namespace wavescan::cli
