// Which code object lies at which address.
#pragma once

#include <optional>

#include "core/base/function_ref.hpp"
#include "core/base/ordered_map.hpp"
#include "core/state/records.hpp"

namespace wavescan {

/// Code objects that never overlap. Every operation takes O(log n), amortised.
class CodeObjectMap {
 public:
  explicit CodeObjectMap(Memory& memory) : live_(memory), addresses_(memory), order_(memory), from_start_(memory) {}

  /// Returns whether the object was added. It is not if its id is live already, or its id or size is 0.
  /// Objects that it overlaps are removed, unless `first_wins`, when it is ignored instead.
  [[nodiscard]] Result<bool> load(const CodeObject& object, bool first_wins, std::size_t limit);

  /// Returns the object that was removed.
  std::optional<CodeObject> unload(std::uint64_t id);

  /// Through the objects that are loaded now.
  [[nodiscard]] Pc resolve(std::uint64_t address) const;

  /// A marker can follow the first use of its object. This tries a PC that has no code object again, against all that
  /// were marked as loaded before the trace began, unloaded ones included.
  [[nodiscard]] Pc resolve_late(Pc pc) const;

  [[nodiscard]] std::size_t size() const { return live_.size(); }
  /// Whether it is as good as a new map.
  [[nodiscard]] bool is_blank() const { return live_.size() == 0 && from_start_.size() == 0; }
  /// Changes whenever the map does.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  /// Visits the live objects in the order of their loading.
  [[nodiscard]] Result<> for_each(FunctionRef<Result<>(const CodeObject&)> visit) const;

  /// After a failure the map is empty.
  [[nodiscard]] Result<> assign(const CodeObjectMap& other);
  void clear();

  /// The most that a map with this limit draws from an arena.
  [[nodiscard]] static constexpr std::size_t arena_size(std::size_t limit) {
    return 2 * ByAddress::arena_to_assign(limit) + 2 * OrderedMap<std::uint64_t, std::uint64_t>::arena_to_assign(limit);
  }

 private:
  struct Loaded {
    CodeObject object;
    std::uint64_t revision = 0;
  };
  using ByAddress = OrderedMap<std::uint64_t, Loaded>;

  [[nodiscard]] static std::optional<CodeObject> find_overlap(const ByAddress& map, std::uint64_t address,
                                                              std::uint64_t size);
  [[nodiscard]] static Pc translate(const ByAddress& map, std::uint64_t address);
  [[nodiscard]] Result<> remember_from_start(const CodeObject& object, bool first_wins, std::size_t limit);

  ByAddress live_;
  OrderedMap<std::uint64_t, std::uint64_t> addresses_;  ///< By id.
  OrderedMap<std::uint64_t, std::uint64_t> order_;      ///< Addresses, by the revision that loaded them.
  ByAddress from_start_;
  std::uint64_t revision_ = 0;
};

}  // namespace wavescan
