#include "core/state/code_objects.hpp"

#include "core/base/arithmetic.hpp"

namespace wavescan {
namespace {

std::uint64_t last_address(std::uint64_t address, std::uint64_t size) { return saturating_add(address, size - 1); }

}  // namespace

std::optional<CodeObject> CodeObjectMap::find_overlap(const ByAddress& map, std::uint64_t address, std::uint64_t size) {
  const auto nearest = map.at_or_before(last_address(address, size));
  if (!nearest || last_address(nearest->key, nearest->value.object.size) < address) return std::nullopt;
  return nearest->value.object;
}

Pc CodeObjectMap::translate(const ByAddress& map, std::uint64_t address) {
  const std::optional<CodeObject> object = find_overlap(map, address, 1);
  return object ? Pc{address - object->address, object->id} : Pc{address, 0};
}

// This one, `load` and `unload` stay out of StreamState::apply, which takes in all else that it calls.
[[gnu::noinline]] Pc CodeObjectMap::resolve(std::uint64_t address) const { return translate(live_, address); }

Pc CodeObjectMap::resolve_late(Pc pc) const {
  return pc.code_object_id != 0 || pc.address == 0 ? pc : translate(from_start_, pc.address);
}

[[gnu::noinline]] Result<bool> CodeObjectMap::load(const CodeObject& object, bool first_wins, std::size_t limit) {
  if (object.id == 0 || object.size == 0 || addresses_.find(object.id) != nullptr) return false;
  while (const std::optional<CodeObject> earlier = find_overlap(live_, object.address, object.size)) {
    if (first_wins) return false;
    unload(earlier->id);
  }
  if (size() >= limit) return fail(Cause::too_many_code_objects);
  if (object.from_start) TRY(remember_from_start(object, first_wins, limit));

  ++revision_;
  Result<> added = live_.insert(object.address, {object, revision_});
  if (added) added = addresses_.insert(object.id, object.address);
  if (added) added = order_.insert(revision_, object.address);
  if (added) return true;
  live_.erase(object.address);
  addresses_.erase(object.id);
  return std::unexpected(added.error());
}

Result<> CodeObjectMap::remember_from_start(const CodeObject& object, bool first_wins, std::size_t limit) {
  while (const std::optional<CodeObject> earlier = find_overlap(from_start_, object.address, object.size)) {
    if (first_wins) return {};
    from_start_.erase(earlier->address);
  }
  if (from_start_.size() >= limit) return fail(Cause::too_many_code_objects);
  return from_start_.insert(object.address, {object});
}

[[gnu::noinline]] std::optional<CodeObject> CodeObjectMap::unload(std::uint64_t id) {
  const std::uint64_t* const address = addresses_.find(id);
  if (address == nullptr) return std::nullopt;
  const Loaded loaded = *live_.find(*address);
  live_.erase(loaded.object.address);
  addresses_.erase(id);
  order_.erase(loaded.revision);
  ++revision_;
  return loaded.object;
}

Result<> CodeObjectMap::for_each(FunctionRef<Result<>(const CodeObject&)> visit) const {
  return order_.for_each(
      [&](std::uint64_t /*revision*/, std::uint64_t address) { return visit(live_.find(address)->object); });
}

Result<> CodeObjectMap::assign(const CodeObjectMap& other) {
  Result<> copied = live_.assign(other.live_);
  if (copied) copied = addresses_.assign(other.addresses_);
  if (copied) copied = order_.assign(other.order_);
  if (copied) copied = from_start_.assign(other.from_start_);
  if (!copied) clear();
  revision_ = other.revision_;
  return copied;
}

void CodeObjectMap::clear() {
  live_.clear();
  addresses_.clear();
  order_.clear();
  from_start_.clear();
  ++revision_;
}

}  // namespace wavescan
