// Offload bundles, plain and compressed: all that the readers hand back lies within the bundle.
#include "core/code/bundle.hpp"

#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

bool lies_within(Bytes part, Bytes whole) {
  return part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size();
}

}  // namespace

WAVESCAN_FUZZ(input) {
  Random random = choices_for(input);
  TestMemory memory(budget_for(random, 300));
  if (const Result<Bundle> bundle = read_bundle(memory, input)) {
    const Bytes own = input.first(bundle->size);
    for (const BundleEntry& entry : bundle->entries.span()) {
      ensure(lies_within(entry.content, own) && lies_within(gsl::as_bytes(gsl::span(entry.id)), own));
    }
    TestMemory ample;
    ensure(must(read_bundle(ample, own)).entries.size() == bundle->entries.size());
    ensure(!read_bundle(ample, own.first(own.size() - 1)));
  } else {
    ensure(bundle.error().offset.value <= input.size());
    ensure((bundle.error().cause == Cause::not_a_bundle) == !is_bundle(input));
  }

  if (const Result<CompressedBundle> packed = read_compressed_bundle(input)) {
    ensure(lies_within(packed->payload, input.first(packed->size)) && packed->payload.size() + 20 <= packed->size);
  } else {
    ensure(packed.error().offset.value <= input.size());
    ensure((packed.error().cause == Cause::not_a_bundle) == !is_compressed_bundle(input));
  }
}
