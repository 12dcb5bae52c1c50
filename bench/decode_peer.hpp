// Any library that exports rocprof_trace_decoder_parse_data, driven as a client would.
#pragma once

#include <optional>
#include <string>

#include "core/code/listing.hpp"
#include "core/wave/listener.hpp"

namespace wavescan::bench {

class Peer {
 public:
  /// Says on stderr why it could not.
  static std::optional<Peer> load(const std::string& library);

  /// Passes the library's waves to `listener`, and ignores its other records. Returns its status. Converting the waves
  /// takes time, so give no listener while timing.
  int decode(Bytes trace, const Listing& listing, DecodeListener* listener) const;

 private:
  void* parse_data_ = nullptr;
};

}  // namespace wavescan::bench
