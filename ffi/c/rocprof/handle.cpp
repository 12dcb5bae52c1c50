#include "ffi/c/rocprof/handle.hpp"

namespace wavescan::rocprof {
namespace {

struct Table {
  std::mutex mutex;
  std::uint64_t latest = 0;
  std::map<std::uint64_t, std::shared_ptr<Handle>> handles;
};

/// Made on first use and never destroyed: profilers call before main, and from destructors that run at exit.
Table& table() {
  static Table* const only = new Table;
  return *only;
}

}  // namespace

Settings Handle::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

void Handle::change(FunctionRef<void(Settings&)> edit) {
  const std::lock_guard lock(mutex_);
  edit(settings_);
}

LoadedCode Handle::code() const {
  const std::lock_guard lock(mutex_);
  return code_;
}

void Handle::load(std::uint64_t id, std::shared_ptr<const LoadedObject> object) {
  const std::lock_guard lock(mutex_);
  code_.insert_or_assign(id, std::move(object));
}

bool Handle::unload(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  return code_.erase(id) != 0;
}

rocprof_trace_decoder_handle_t add_handle(std::shared_ptr<Handle> handle) {
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  all.handles.emplace(all.latest + 1, std::move(handle));
  return {++all.latest};
}

std::shared_ptr<Handle> find_handle(rocprof_trace_decoder_handle_t handle) {
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  const auto found = all.handles.find(handle.handle);
  return found == all.handles.end() ? nullptr : found->second;
}

std::shared_ptr<Handle> remove_handle(rocprof_trace_decoder_handle_t handle) {
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.handles.extract(handle.handle);
  return entry ? entry.mapped() : nullptr;
}

}  // namespace wavescan::rocprof
