#include "core/token/table.hpp"

namespace wavescan {

// GCC 12 silently leaves a table empty if `join` is handed a temporary.
static_assert(table_of<Generation::gfx10>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx11>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx12>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx1250>.shape(0x11).kind == Kind::header);

const TokenTable& token_table(Generation generation) {
  using enum Generation;
  static constexpr std::array tables{&table_of<gfx9>, &table_of<gfx10>, &table_of<gfx11>, &table_of<gfx12>,
                                     &table_of<gfx1250>};
  return *tables[static_cast<std::size_t>(generation)];
}

}  // namespace wavescan
