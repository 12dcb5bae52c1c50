// rocprofv3's results.json, parsed. Only source files include this: simdjson is slow to compile, and private to host/.
#pragma once

#include <simdjson.h>

#include "core/base/bytes.hpp"
#include "host/import/agent_entry.hpp"

namespace wavescan::host {

/// The "type" of an agent that is a GPU.
inline constexpr std::uint64_t gpu_type = 2;

/// All of these throw a Failure that names the file.
class ProfilerJson {
 public:
  /// With `any`, it need not have the array of processes, and then only `root` may be read.
  enum class Root : std::uint8_t { results, any };

  ProfilerJson(Bytes json, std::string_view name, Root expected = Root::results);
  ProfilerJson(const ProfilerJson&) = delete;
  ProfilerJson& operator=(const ProfilerJson&) = delete;

  [[nodiscard]] simdjson::dom::element root() const { return parser_.doc.root(); }
  [[nodiscard]] simdjson::dom::array processes() const { return processes_; }
  /// Its GPUs.
  [[nodiscard]] std::vector<AgentEntry> agents_of(simdjson::dom::element process) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string name_;
  simdjson::dom::parser parser_;
  simdjson::dom::array processes_;
};

/// A negative number is taken modulo 2^64.
[[nodiscard]] std::optional<std::uint64_t> number_at(simdjson::dom::element object, std::string_view pointer);
/// A kernel's name, without the mark of its descriptor.
[[nodiscard]] std::string name_at(simdjson::dom::element object, std::string_view key);

template <class Visit>
void for_each_at(simdjson::dom::element object, std::string_view pointer, const Visit& visit) {
  simdjson::dom::array items;
  if (object.at_pointer(pointer).get(items) != simdjson::SUCCESS) return;
  for (const simdjson::dom::element item : items) visit(item);
}

struct Results;
/// Only the code objects and the kernels.
[[nodiscard]] Results code_tables_of(simdjson::dom::element process);

}  // namespace wavescan::host
