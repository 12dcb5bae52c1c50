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
  using enum Generation;
  if (interest == Interest::all_but_instructions) {
    Expects(generation != gfx9 && with_times);
    static constexpr std::array plans{decoder_plan<gfx10>, decoder_plan<gfx11>, decoder_plan<gfx12>,
                                      decoder_plan<gfx1250>};
    return *plans[static_cast<std::size_t>(generation) - static_cast<std::size_t>(gfx10)];
  }
  static constexpr std::array plans{plans_of<gfx9>, plans_of<gfx10>, plans_of<gfx11>, plans_of<gfx12>,
                                    plans_of<gfx1250>};
  return *plans[static_cast<std::size_t>(generation)][2 * static_cast<std::size_t>(interest) + (with_times ? 1 : 0)];
}

}  // namespace wavescan
