#include "host/import/file_names.hpp"

#include <strings.h>

#include "core/base/text.hpp"
#include "host/import/formats.hpp"

namespace wavescan::host {
namespace {

// Names are matched from the right, since a prefix is free text, and in any letter case.

bool take_suffix(std::string_view& text, std::string_view suffix) {
  const std::string_view end = after(text, text.size() - std::min(text.size(), suffix.size()));
  if (end.size() < suffix.size() || strncasecmp(end.data(), suffix.data(), suffix.size()) != 0) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::optional<std::uint64_t> take_last_number(std::string_view& text) {
  const std::size_t other = text.find_last_not_of("0123456789");
  const std::size_t start = other == std::string_view::npos ? 0 : other + 1;
  const std::optional<std::uint64_t> number = parse_unsigned(after(text, start), 10);
  if (number) text = first_of(text, start);
  return number;
}

bool take_end_of_prefix(std::string_view& text) { return text.empty() || take_suffix(text, "_"); }

std::string with_prefix(std::string_view prefix, const std::string& rest) {
  return prefix.empty() ? rest : std::string(prefix) + '_' + rest;
}

}  // namespace

std::string_view without_compression(std::string_view name) {
  for (const std::string_view ending : {".gz", ".xz", ".zst", ".bz2", ".lz4"}) {
    if (take_suffix(name, ending)) break;
  }
  return name;
}

bool is_trace_name(std::string_view name) {
  name = without_compression(name);
  return take_suffix(name, ".att");
}

std::string listed_name(std::string_view name) {
  name = without_compression(name);
  return take_suffix(name, ".att") ? std::string(name) + ".att" : std::string(name);
}

TraceName read_trace_name(std::string_view name) {
  name = without_compression(name);
  const bool is_att = take_suffix(name, ".att");
  std::string_view rest = name;
  const std::optional<std::uint64_t> last = is_att ? take_last_number(rest) : std::nullopt;
  if (last && take_suffix(rest, "_")) {
    const std::optional<std::uint64_t> engine = take_last_number(rest);
    const std::optional<std::uint64_t> agent =
        engine && take_suffix(rest, "_shader_engine_") ? take_last_number(rest) : std::nullopt;
    const auto unless_zero = [](std::uint64_t value) { return value != 0 ? std::optional(value) : std::nullopt; };
    if (agent && take_end_of_prefix(rest))
      return {true, std::string(rest), unless_zero(*last), unless_zero(*agent), engine};
  } else if (last && take_suffix(rest, "se") && take_end_of_prefix(rest)) {
    return {.stem = std::string(rest), .shader_engine = last};
  }
  return {.stem = std::string(name)};
}

SideFileName read_side_file_name(std::string_view name) {
  using enum SideFileName::Kind;
  const auto prefixed = [&](SideFileName::Kind kind) {
    return take_end_of_prefix(name) ? SideFileName{kind, std::string(name)} : SideFileName{};
  };
  name = without_compression(name);
  for (const Format& format : formats()) {
    for (const std::string_view ending : format.endings) {
      if (ending.empty() || !take_suffix(name, ending)) continue;
      // An ending that is more than an extension follows a prefix.
      SideFileName found = ending.starts_with('.') ? SideFileName{registered, std::string(name)} : prefixed(registered);
      if (found.kind == registered) found.format = &format;
      return found;
    }
  }
  if (take_suffix(name, "kernel_trace.csv")) return prefixed(kernel_trace);
  if (take_suffix(name, "pc_sampling_host_trap.csv") || take_suffix(name, "pc_sampling_stochastic.csv"))
    return prefixed(samples);
  const bool needs_id = take_suffix(name, ".out");
  const auto take = [&](std::string_view ending) { return take_suffix(name, ending); };
  if (!needs_id && !take(".hsaco") && !take(".co") && !take(".elf") && !take(".hipfb")) return {};
  const std::optional<std::uint64_t> id = take_last_number(name);
  const bool is_profilers = id && take("_code_object_id_");
  if (is_profilers) {
    const std::string_view target = after(name, name.rfind("gfx"));
    name.remove_suffix(target.size());
    if (!target.empty() && !target.contains('_') && take_end_of_prefix(name)) {
      const Result<GpuTarget> parsed = parse_target(target);
      return {code, std::string(name), *id, parsed ? std::optional(*parsed) : std::nullopt};
    }
  }
  if (!id) return needs_id ? SideFileName{} : SideFileName{loose_code};
  if (needs_id || is_profilers || take("object_") || take("object_id_")) return {.kind = loose_code, .id = *id};
  return {.kind = loose_code, .likely_id = *id};
}

// An agent or a dispatch id of 0 stands for none.
std::string trace_file_name(const TraceName& name) {
  const auto number = [](std::optional<std::uint64_t> value) { return std::to_string(value.value_or(0)); };
  return with_prefix(name.stem, number(name.agent) + "_shader_engine_" + number(name.shader_engine) + '_' +
                                    number(name.dispatch_id) + ".att");
}

std::string code_file_name(std::string_view prefix, std::string_view target, std::uint64_t id) {
  return with_prefix(prefix, std::string(target) + "_code_object_id_" + std::to_string(id) + ".out");
}

std::string results_file_name(std::string_view prefix) { return with_prefix(prefix, std::string(results_ending)); }

}  // namespace wavescan::host
