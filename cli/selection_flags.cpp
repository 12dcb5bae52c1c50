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
    if (!value)
      reject(flag, text, takes_one ? "last, N or N:M, whole numbers below 2^64" : "A:B, whole numbers below 2^64");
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
    reject(flag, text, "an end above the start; the end itself is not included");
  return selection;
}

}  // namespace

void SelectionFlags::declare(std::vector<Flag>& flags, Use use) {
  const bool cuts = use == Use::cut;
  flags.push_back({"--dispatch", &dispatch_, "N|N:M|last",
                   std::string("Dispatch N as ls numbers it, N up to but not including M, or the last one") +
                       (cuts ? "; the cut runs until their last wave ends" : "")});
  flags.push_back({"--kernel", &kernel_, "GLOB",
                   cuts ? "The first dispatch of a kernel whose name matches this pattern"
                        : "Every dispatch of the kernels whose names match this pattern"});
  flags.push_back({"--nth", &nth_, "K", "With --kernel: only the matching dispatch K, counted from 0"});
  flags.push_back({"--time", &time_, "A:B",
                   cuts ? "The tokens from shader cycle A up to but not including B"
                        : "Every wave that runs at some time between shader cycles A and B"});
  flags.push_back({"--bytes", &bytes_, "A:B",
                   cuts ? "The tokens that start from byte A up to but not including B"
                        : "Every wave that runs at some time between bytes A and B of its trace"});
}

host::Selector SelectionFlags::selector() const {
  if (std::ranges::count(std::array{!!dispatch_, !!time_, !!bytes_, !!kernel_}, true) > 1) {
    throw host::Failure(host::Failure::Kind::usage, "give only one of --dispatch, --kernel, --time and --bytes");
  }
  host::Selector selector{.kernel = kernel_, .last_dispatch = dispatch_ == "last"};
  if (dispatch_ && !selector.last_dispatch)
    selector.range = parse_selection("--dispatch", *dispatch_, Selection::Unit::dispatches);
  if (time_) selector.range = parse_selection("--time", *time_, Selection::Unit::cycles);
  if (bytes_) selector.range = parse_selection("--bytes", *bytes_, Selection::Unit::bytes);
  if (nth_ && !kernel_) throw host::Failure(host::Failure::Kind::usage, "--nth needs --kernel");
  if (nth_) selector.nth = whole_number("--nth", *nth_);
  return selector;
}

}  // namespace wavescan::cli
