#include "host/analysis/wording.hpp"

#include <fmt/format.h>

#include "host/code/labels.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

std::string place_with(const CodeLine& line, std::string note) {
  const std::string source = without_folder(describe(line.source()));
  note += (note.empty() || source.empty() ? "" : ", ") + source;
  return hexadecimal(line.pc.address) + (note.empty() ? "" : " (" + note + ')');
}

}  // namespace

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

double fraction(std::uint64_t part, std::uint64_t whole) { return CycleSum{part, whole}.mean().value_or(0); }

std::string percent(double share) {
  // Only the whole is 100%.
  if (share >= 0.995 && share < 1) return fmt::format("{:.1f}%", std::min(100 * share, 99.9));
  return fmt::format("{:.{}f}%", 100 * share, share > 0 && share < 0.0995 ? 1 : 0);
}

std::string mnemonic_of(const CodeLine& line) {
  const std::string text = line.text();
  return text.substr(0, text.find(' '));
}

std::string place_of(const CodeLine& line) { return place_with(line, ""); }
std::string place_and_mnemonic(const CodeLine& line) { return place_with(line, mnemonic_of(line)); }

std::string_view unit_of(const Explanation& explanation) {
  if (!explanation.has_wgps) return "a CU";
  return explanation.engines[0].footprint.unit_simds == 2 ? "half a WGP" : "a WGP";
}

std::string amount_of(OccupancyLimit limit, std::uint32_t amount) {
  static constexpr std::array<std::string_view, occupancy_limit_count> nouns{"waves", "bytes of LDS", "VGPRs", "SGPRs",
                                                                             "named barriers"};
  return fmt::format("{} {}", grouped(amount), nouns[std::to_underlying(limit)]);
}

std::uint32_t taken_of(OccupancyLimit limit, const Footprint& footprint) {
  const std::array<std::uint32_t, occupancy_limit_count> amounts{footprint.waves, footprint.lds_bytes, footprint.vgprs,
                                                                 footprint.sgprs, footprint.named_barriers};
  return amounts[std::to_underlying(limit)];
}

}  // namespace wavescan::host
