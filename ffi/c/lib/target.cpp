#include "core/base/chips.hpp"
#include "ffi/c/lib/edge.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_find_target(const char* name, wavescan_target* target, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    if (name == nullptr) return fail(Cause::null_argument);
    const Chip* const chip = find_chip(name_or_empty(name));
    if (chip == nullptr) return fail(Cause::unknown_target);
    return write_sized({.name = chip->name.data(),
                        .family = std::to_underlying(chip->family) + 1U,
                        .generation = std::to_underlying(chip->target.generation()) + 1U},
                       target);
  });
}
