// Listings: an error lies within the file, and what was read can be found, written out and read again.
#include <cstdio>

#include "fuzz/support/input.hpp"
#include "tests/support/decoded.hpp"

using namespace wavescan;
using namespace wavescan::support;

WAVESCAN_FUZZ(input) {
  TestMemory memory;
  const Result<Listing> listing = Listing::parse(memory, input);
  if (!listing) {
    ensure(listing.error().kind() == ErrorKind::invalid_input && listing.error().offset.value <= input.size());
    return;
  }
  std::string text;
  for (std::size_t i = listing->size(); i > 0; --i) {
    const Pc pc = listing->pc(i - 1);
    const InstructionText line = listing->instruction(i - 1);
    ensure(!line.text.empty() && listing->find(pc) == line);
    std::array<char, 64> columns{};
    std::snprintf(columns.data(), columns.size(), "%lx\t%lu\t%lu\t", pc.address, pc.code_object_id, line.size);
    text.append(columns.data()).append(line.text).append("\r\n");
  }
  const Listing again = listing_of(memory, text);
  ensure(again.size() == listing->size());
  for (std::size_t i = 0; i < again.size(); ++i) {
    ensure(again.pc(i) == listing->pc(i) && again.instruction(i) == listing->instruction(i));
  }
}
