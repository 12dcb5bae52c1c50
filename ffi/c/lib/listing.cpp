#include "core/code/listing.hpp"

#include "ffi/c/lib/handle.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_listing final : Handle {
  explicit wavescan_listing(const Settings& settings) : Handle(settings), listing(memory) {}

  Result<> parse(Bytes text) {
    listing = TRY(Listing::parse(memory, text));
    return {};
  }

  Listing listing;
};

wavescan_status wavescan_listing_create(const wavescan_options* options, const void* data, size_t size,
                                        wavescan_listing** listing, wavescan_error* error) {
  return report_creation(listing, error, [&]() -> Result<wavescan_listing*> {
    const Bytes text = TRY(borrow(data, size));
    wavescan_listing* const handle = TRY(Handle::create<wavescan_listing>(options));
    const Result<> parsed = handle->parse(text);
    if (parsed) return handle;
    Handle::destroy(handle);
    return std::unexpected(parsed.error());
  });
}

int wavescan_listing_find(void* listing, uint64_t code_object_id, uint64_t address, wavescan_instruction_text* found) {
  if (listing == nullptr || found == nullptr) return WAVESCAN_INVALID_ARGUMENT;
  // SAFETY: the C caller promises that this context is a live listing.
  const auto instruction = static_cast<const wavescan_listing*>(listing)->listing.find({address, code_object_id});
  *found = {};
  if (instruction) *found = {instruction->text.data(), instruction->text.size(), instruction->size};
  return 0;
}

wavescan_status wavescan_listing_destroy(wavescan_listing* listing) { return Handle::destroy(listing); }
