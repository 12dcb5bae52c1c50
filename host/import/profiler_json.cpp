// Apart from agent_files.cpp, since simdjson is slow to compile.
#include "host/import/profiler_json.hpp"

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/token/header.hpp"
#include "host/import/agent_files.hpp"
#include "host/sys/failure.hpp"
#include "host/text/text.hpp"

namespace wavescan::host {
namespace {

using JsonValue = simdjson::simdjson_result<simdjson::dom::element>;

/// One object of "agents".
class JsonAgent {
 public:
  JsonAgent(simdjson::dom::element object, std::string place) : object_(object), place_(std::move(place)) {}

  [[nodiscard]] bool is_gpu() const { return count("type") == gpu_type; }

  [[nodiscard]] AgentEntry entry() const {
    const AgentShape shape{count("num_xcc"),   count("num_shader_banks"),
                           count("cu_count"),  count("simd_arrays_per_engine"),
                           count("domain", 0), count("location_id", 0)};
    const Result<Agent> agent = Agent::create(text("name"), shape);
    if (!agent) refuse(agent.error().message());
    AgentEntry made{*agent, std::string(text("product_name")), number("id/handle"), number("node_id")};
    if (const std::uint32_t limit = count("workgroup_max_size", 0); limit != 0) made.workgroup_limit = limit;
    return made;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Failure(Failure::Kind::input, place_ + ": " + std::string(cause));
  }

  [[nodiscard]] std::string_view text(std::string_view key) const {
    std::string_view value;
    return object_[key].get(value) == simdjson::SUCCESS ? trimmed(value) : std::string_view{};
  }

  [[nodiscard]] std::optional<std::uint64_t> number(const std::string& key) const {
    const JsonValue member = object_.at_pointer("/" + key);
    if (member.error() != simdjson::SUCCESS || member.is_null()) return std::nullopt;
    std::uint64_t value = 0;
    if (member.get(value) != simdjson::SUCCESS) refuse(key + " must be a whole number");
    return value;
  }

  [[nodiscard]] std::uint32_t count(const std::string& key, std::optional<std::uint64_t> otherwise = {}) const {
    std::optional<std::uint64_t> value = number(key);
    if (!value) value = otherwise;
    if (!value || *value > 0xFFFFFFFF) refuse(key + (value ? " is above 2^32 - 1" : " is missing"));
    return static_cast<std::uint32_t>(*value);
  }

  simdjson::dom::element object_;
  std::string place_;
};

}  // namespace

ProfilerJson::ProfilerJson(Bytes json, std::string_view name, Root expected) : name_(name) {
  if (const std::optional<Cause> format = foreign_format(json)) throw Failure(Error{*format}, name);
  const std::string_view text = without_byte_order_mark(as_text(json));
  if (first_of(text, 4).contains('\0')) refuse("the JSON is UTF-16; save it as UTF-8");
  const JsonValue document = parser_.parse(simdjson::padded_string(text));
  if (document.error() != simdjson::SUCCESS)
    refuse(std::string("not whole, valid JSON: ") + simdjson::error_message(document.error()));
  if (expected == Root::results && document["rocprofiler-sdk-tool"].get(processes_) != simdjson::SUCCESS)
    refuse("no array \"rocprofiler-sdk-tool\"; give the results.json of rocprofv3");
}

void ProfilerJson::refuse(std::string_view cause) const {
  throw Failure(Failure::Kind::input, name_ + ": " + std::string(cause));
}

std::vector<AgentEntry> ProfilerJson::agents_of(simdjson::dom::element process) const {
  simdjson::dom::array agents;
  if (process["agents"].get(agents) != simdjson::SUCCESS) refuse("a process has no array \"agents\"");
  std::vector<AgentEntry> entries;
  std::size_t index = 0;
  for (const simdjson::dom::element object : agents) {
    const JsonAgent agent(object, name_ + ": agents[" + std::to_string(index++) + "]");
    if (agent.is_gpu()) entries.push_back(agent.entry());
  }
  return entries;
}

std::optional<std::uint64_t> number_at(simdjson::dom::element object, std::string_view pointer) {
  const JsonValue member = object.at_pointer(pointer);
  std::uint64_t value = 0;
  std::int64_t negative = 0;
  if (member.get(value) == simdjson::SUCCESS) return value;
  if (member.get(negative) == simdjson::SUCCESS) return wrapping_cast<std::uint64_t>(negative);
  return std::nullopt;
}

std::string name_at(simdjson::dom::element object, std::string_view key) {
  std::string_view name;
  if (object[key].get(name) != simdjson::SUCCESS) return {};
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (name.ends_with(suffix)) return std::string(name.substr(0, name.size() - suffix.size()));
  }
  return std::string(name);
}

std::vector<AgentEntry> parse_agent_json(Bytes json, std::string_view name) {
  const ProfilerJson document(json, name);
  std::vector<AgentEntry> entries;
  for (const simdjson::dom::element process : document.processes()) {
    for (AgentEntry& entry : document.agents_of(process)) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace wavescan::host
