// Command buffers: what imports lies within the input and can be built again. Also agent names.
#include "fuzz/packet/packet_checks.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  const DumpChecker dump(input, DumpKind::command_buffer);
  const Result<Agent> agent = Agent::create(as_text(input), {1, 1, 1, 1});
  ensure(!agent || agent->name() == as_text(input));

  const Result<CommandLayout> layout = import_command_buffer(input);
  if (!layout) return;
  ensure(layout->total() <= input.size() && layout->second_read().end() <= layout->start().offset);
  ByteVector copy = copy_of(input);
  CommandBufferBuilder builder(copy);
  must(builder.add_prefix(layout->prefix().size));
  ensure(layout->read2_size != 0 ? builder.set_double_read(layout->read2_size).has_value()
                                 : builder.set_read(layout->read_size).has_value());
  must(builder.set_start(layout->start_size));
  ensure(must(builder.finalize(layout->start_size + layout->stop_size)).stop() == layout->stop());
  if (layout->read2_size != 0)
    ensure(must(fetch_read(copy)) == layout->read() && must(fetch_read(copy)) == layout->second_read());
}
