#include "core/token/table.hpp"

namespace wavescan {

// GCC 12 silently leaves a table empty if `join` is handed a temporary.
static_assert(table_of<Generation::gfx10>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx11>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx12>.shape(0x11).kind == Kind::header &&
              table_of<Generation::gfx1250>.shape(0x11).kind == Kind::header);

const TokenTable& token_table(Generation generation) {
  return *with_generation(generation, []<Generation G> { return &table_of<G>; });
}

}  // namespace wavescan
