#include "host/code/kernel.hpp"

#include <fnmatch.h>

#include "core/base/text.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

constexpr std::size_t readable_length = 80;
constexpr std::string_view anonymous = "(anonymous namespace)";

/// Keeps `levels` of brackets whole. Those of the next level are left with "..." in them or, unless `marked`, go too.
std::string collapsed(std::string_view name, std::size_t levels, bool marked) {
  static_cast<void>(take_prefix(name, "void "));  // Every kernel returns that.
  std::string text;
  std::size_t depth = 0;
  while (!name.empty()) {
    if (take_prefix(name, anonymous)) {
      if (depth <= levels) text += anonymous;
      continue;
    }
    const char letter = name.front();
    name.remove_prefix(1);
    const bool opens = letter == '<' || letter == '(';
    const bool closes = (letter == '>' || letter == ')') && depth != 0;
    if (closes) --depth;
    const bool is_edge = (opens || closes) && depth == levels;
    if (depth <= levels && (marked || !is_edge)) text += letter;
    if (opens && is_edge && marked && !name.starts_with(')')) text += "...";
    if (opens) ++depth;
  }
  return text;
}

/// Without return type and parameters.
std::string_view with_template_arguments(std::string_view name) {
  static_cast<void>(take_prefix(name, "void "));
  std::size_t depth = 0;
  for (std::size_t end = name.ends_with(')') ? name.size() : 0; end > 0; --end) {
    if (name[end - 1] == ')') ++depth;
    if (name[end - 1] == '(' && --depth == 0) return first_of(name, end - 1);
  }
  return name;
}

}  // namespace

bool Kernel::matches(const std::string& pattern) const {
  const auto fits = [&](std::string_view text) {
    return text == pattern || fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
  };
  const std::string plain = plain_kernel_name(name());
  const std::string_view namespaces = plain.contains("::") ? first_of(plain, plain.rfind("::") + 2) : "";
  const auto fits_in_part = [&](std::string_view text) {
    return fits(text) || (take_prefix(text, namespaces) && fits(text));
  };
  return fits(name()) || fits(symbol) || fits_in_part(plain) || fits_in_part(with_template_arguments(name()));
}

std::string plain_kernel_name(std::string_view name) { return collapsed(name, 0, false); }

std::string short_kernel_name(std::string_view name) {
  std::string text(name);
  for (const std::size_t levels : {2U, 1U, 0U}) {
    if (text.size() > readable_length) text = collapsed(name, levels, true);
  }
  return shortened(printable(text), readable_length);
}

}  // namespace wavescan::host
