#include "host/export/viewer/waits.hpp"

#include <array>
#include <utility>

#include "core/base/text.hpp"

namespace wavescan::host::viewer {
namespace {

using enum WaitRole::Kind;

constexpr std::array<std::pair<std::string_view, WaitRole::Kind>, 17> roles_by_prefix{{
    {"global_", vector_memory},
    {"buffer_", vector_memory},
    {"tbuffer_", vector_memory},
    {"scratch_", vector_memory},
    {"image_", vector_memory},
    {"ds_", lds},
    {"s_sendmsg", lds},
    {"s_load", scalar_memory},
    {"s_store", scalar_memory},
    {"s_buffer_", scalar_memory},
    {"s_scratch_", scalar_memory},
    {"s_atomic_", scalar_memory},
    {"s_dcache_", scalar_memory},
    {"s_memtime", scalar_memory},
    {"s_memrealtime", scalar_memory},
    {"flat_", flat},
    {"s_waitcnt", wait},
}};

std::optional<std::uint8_t> count_after(std::string_view instruction, std::string_view opening) {
  const std::size_t found = instruction.find(opening);
  if (found == std::string_view::npos) return std::nullopt;
  std::string_view rest = after(instruction, found + opening.size());
  const std::optional<std::uint64_t> count = take_number(rest);
  if (!count || !std::in_range<std::uint8_t>(*count)) return std::nullopt;
  return static_cast<std::uint8_t>(*count);
}

}  // namespace

WaitRole wait_role(std::string_view instruction) {
  for (const auto& [prefix, kind] : roles_by_prefix) {
    if (!instruction.starts_with(prefix)) continue;
    if (kind != wait) return {kind};
    return {kind, count_after(instruction, "lgkmcnt("), count_after(instruction, "vmcnt(")};
  }
  return {};
}

void WaitTracker::execute(Line line, const WaitRole& role, Visitor visit) {
  switch (role.kind) {
    case none: break;
    case vector_memory: vm_.outstanding.push_back(line); break;
    case lds: lgkm_.outstanding.push_back(line); break;
    case scalar_memory:
      lgkm_.outstanding.push_back(line);
      lgkm_.is_ordered = false;
      break;
    case flat:
      flat_.push_back(line);
      lgkm_.is_ordered = vm_.is_ordered = false;
      break;
    case wait:
      if (role.lgkmcnt) drain(line, lgkm_, *role.lgkmcnt, visit);
      if (role.vmcnt) drain(line, vm_, *role.vmcnt, visit);
  }
}

void WaitTracker::drain(Line line, Counter& counter, std::size_t allowed, Visitor visit) {
  counter.is_ordered = counter.is_ordered || allowed == 0;
  if (!counter.is_ordered) return;
  done_.clear();
  done_.swap(flat_);
  for (; counter.outstanding.size() > allowed; counter.outstanding.pop_front()) {
    done_.push_back(counter.outstanding.front());
  }
  if (!done_.empty()) visit(line, done_);
}

}  // namespace wavescan::host::viewer
