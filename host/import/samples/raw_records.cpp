#include "host/import/samples/raw_records.hpp"

#include <algorithm>

namespace wavescan::host {

std::optional<ByteOffset> find_implausible_record(Bytes start, const RecordFormat& format) {
  namespace at = sample_record;
  for (std::size_t offset = 0; offset + at::bytes <= start.size(); offset += at::bytes) {
    const Bytes record = start.subspan(offset, at::bytes);
    if (std::ranges::all_of(record, [](std::byte byte) { return byte == std::byte{0}; })) continue;
    const auto fits = [&](std::size_t word, Bits field) {
      return field.get(load<std::uint32_t>(record, word)) == load<std::uint32_t>(record, word);
    };
    // The handler stamps every record and clears the spare bits, but an invalid snapshot may hold any PC.
    const std::optional<Sample> sample = format.decode(record);
    if (!fits(at::packet, at::packet_index) || !fits(at::doorbell, at::doorbell_index) ||
        load<std::uint64_t>(record, at::timestamp) == 0 || (sample && sample->address % 4 != 0))
      return ByteOffset{offset};
  }
  return std::nullopt;
}

}  // namespace wavescan::host
