#include "cli/flag_values.hpp"

#include <fmt/format.h>

#include "cli/messages.hpp"
#include "core/base/chips.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {

std::string one_of(gsl::span<const std::string_view> words) { return fmt::format("{}", fmt::join(words, "|")); }

void reject(std::string_view flag, std::string_view value, std::string_view expected) {
  throw host::Failure(host::Failure::Kind::usage,
                      std::string(flag).append(" ").append(value).append(": expected ").append(expected));
}

std::uint64_t whole_number(std::string_view flag, std::string_view value) {
  const std::optional<std::uint64_t> number = host::parse_number(value);
  if (!number) reject(flag, value, "a whole number");
  return *number;
}

std::optional<GpuTarget> target_of(const std::optional<std::string>& value) {
  if (!value) return std::nullopt;
  const Result<GpuTarget> target = parse_known_target(*value);
  if (!target) reject("--target", *value, "a GPU such as gfx942 or gfx1201");
  return *target;
}

void RowLimit::read() {
  if (text_) most_ = whole_number("--limit", *text_);
}

std::size_t RowLimit::shown_of(std::size_t rows) const {
  return most_ == 0 ? rows : std::min<std::size_t>(most_, rows);
}

void RowLimit::explain(std::size_t rows) const {
  if (is_given() || shown_of(rows) == rows) return;
  say("these are " + std::to_string(shown_of(rows)) + " of " + host::counted(rows, "row") + "; --limit 0 shows all");
}

}  // namespace wavescan::cli
