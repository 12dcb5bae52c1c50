// rocprofv3's results.json, parsed. Only source files include this: simdjson is slow to compile, and private to host/.
#pragma once

#include <simdjson.h>

#include "core/base/bytes.hpp"
#include "host/agent_registry.hpp"

namespace wavescan::host {

/// All of these throw a Failure that names the file.
class ProfilerJson {
 public:
  ProfilerJson(Bytes json, std::string_view name);
  ProfilerJson(const ProfilerJson&) = delete;
  ProfilerJson& operator=(const ProfilerJson&) = delete;

  [[nodiscard]] simdjson::dom::array processes() const { return processes_; }
  /// Its GPUs.
  [[nodiscard]] std::vector<AgentEntry> agents_of(simdjson::dom::element process) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string name_;
  simdjson::dom::parser parser_;
  simdjson::dom::array processes_;
};

}  // namespace wavescan::host
