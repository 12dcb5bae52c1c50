#include "core/token/table.hpp"

namespace wavescan {

const TokenTable& token_table(Generation generation) {
  using enum Generation;
  static constexpr std::array tables{&table_of<gfx9>, &table_of<gfx10>, &table_of<gfx11>, &table_of<gfx12>,
                                     &table_of<gfx1250>};
  return *tables[static_cast<std::size_t>(generation)];
}

}  // namespace wavescan
