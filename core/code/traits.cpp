#include "core/code/traits.hpp"

#include "core/base/arithmetic.hpp"
#include "core/base/generations.hpp"

namespace wavescan {
namespace {

/// The counter that each sort of operation raises.
struct CounterUse {
  Counter load, store, sample, bvh, lds, scalar;
};

CounterUse counter_use(CounterScheme scheme) {
  using enum Counter;
  switch (scheme) {
    case CounterScheme::shared: return {vm, vm, vm, vm, lgkm, lgkm};
    case CounterScheme::stores_apart: return {vm, vs, vm, vm, lgkm, lgkm};
    case CounterScheme::one_per_kind: return {load, store, sample, bvh, ds, km};
  }
  return {};
}

}  // namespace

std::string_view name(Counter counter) {
  static constexpr std::array<std::string_view, counter_count> names{
      "vmcnt",  "vscnt", "lgkmcnt", "expcnt", "loadcnt",  "storecnt", "samplecnt",
      "bvhcnt", "dscnt", "kmcnt",   "xcnt",   "asynccnt", "tensorcnt"};
  return names[std::to_underlying(counter)];
}

InstructionTraits InstructionTraits::of(TokenClass token, Operation operation, Generation generation) {
  InstructionTraits traits{.token = token, .operation = operation};
  const CounterUse use = counter_use(traits_of(generation).counters);
  CounterSet& raised = traits.raises;
  switch (operation) {
    case Operation::load: raised.add(use.load); break;
    case Operation::store: raised.add(use.store); break;
    case Operation::sample: raised.add(use.sample); break;
    case Operation::bvh: raised.add(use.bvh); break;
    case Operation::gds: raised.add(Counter::exp); [[fallthrough]];
    case Operation::lds: raised.add(use.lds); break;
    case Operation::scalar_memory:
    case Operation::scalar_cache:
    case Operation::message: raised.add(use.scalar); break;
    case Operation::export_data:
    case Operation::parameter_load: raised.add(Counter::exp); break;
    case Operation::async_load:
    case Operation::async_store: raised.add(Counter::async); break;
    case Operation::tensor: raised.add(Counter::tensor); break;
    default: break;
  }
  // A flat address may lie in LDS, so the access has two halves.
  if (token == TokenClass::flat && !raised.empty()) raised.add(use.lds);
  return traits;
}

std::uint64_t InstructionTraits::branch_target(std::uint64_t address) const {
  return wrapping_add(address, wrapping_cast<std::uint64_t>(4 + 4 * std::int64_t{branch_words}));
}

}  // namespace wavescan
