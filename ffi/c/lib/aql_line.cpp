#include "core/packet/aql_text.hpp"
#include "ffi/c/lib/edge.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

wavescan_status wavescan_format_aql(const void* data, size_t size, wavescan_aql_line* line, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(require(line));
    const AqlPacket packet = TRY(read_aql(TRY(borrow(data, size)), {0}));
    // The budget lets this block be handed out only once, and the text never outgrows it.
    alignas(std::max_align_t) std::array<char, sizeof line->text> block{};
    Memory memory({[](void* context, std::size_t) { return context; }, [](void*, void*, std::size_t) {}, block.data()},
                  block.size());
    Buffer<char> text(memory);
    TRY(text.reserve_more(block.size()));
    TRY(write_aql_text(packet, text));
    TRY(text.push('\0'));
    const gsl::span<char> out(line->text);
    for (std::size_t at = 0; at < text.size(); ++at) out[at] = text[at];
    return {};
  });
}
