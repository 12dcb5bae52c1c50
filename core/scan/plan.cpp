#include "core/scan/plan.hpp"

namespace wavescan {
namespace {

template <Generation G, Interest I, bool Times>
constexpr ScanPlan plan{table_of<G>, I, Times};

template <Generation G>
constexpr std::array plans_of{&plan<G, Interest::state, false>, &plan<G, Interest::state, true>,
                              &plan<G, Interest::state_and_waves, false>, &plan<G, Interest::state_and_waves, true>};

template <Generation G>
constexpr const ScanPlan* decoder_plan = &plan<G, Interest::all_but_instructions, true>;

}  // namespace

const ScanPlan& scan_plan(Generation generation, Interest interest, bool with_times) {
  const bool is_for_decoder = interest == Interest::all_but_instructions;
  Expects(!is_for_decoder || (with_times && !traits_of(generation).has_word_tokens));
  return *with_generation(generation, [&]<Generation G>() -> const ScanPlan* {
    if constexpr (!traits_of(G).has_word_tokens) {
      if (is_for_decoder) return decoder_plan<G>;
    }
    return plans_of<G>[2 * static_cast<std::size_t>(interest) + (with_times ? 1 : 0)];
  });
}

}  // namespace wavescan
