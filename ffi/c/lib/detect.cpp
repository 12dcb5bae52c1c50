#include "core/token/header.hpp"
#include "ffi/c/lib/edge.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_detect(const void* data, size_t size, wavescan_header* header, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(require(header));
    const Header found = TRY(detect_header(TRY(borrow(data, size))));
    return write_sized({.generation = std::to_underlying(found.generation) + 1U,
                        .header_version = found.version(),
                        .traced_cu = found.target_cu(),
                        .traced_simd_mask = found.target_simd_mask(),
                        .double_buffered = found.double_buffered()},
                       header);
  });
}
