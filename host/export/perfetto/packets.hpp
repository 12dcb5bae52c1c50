// Perfetto's native format: a run of TracePacket messages. The field numbers are those of its perfetto_trace.proto.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "host/sys/output.hpp"

namespace wavescan::host::perfetto {

/// Of a track. 0 stands for the top level.
using TrackId = std::uint64_t;
using Nanoseconds = std::uint64_t;

/// Text that has been interned, and serves until `forget_text`.
struct Name {
  std::uint64_t id = 0;
};
struct Text {
  std::uint64_t id = 0;  ///< 0 leaves the argument out.
};
struct Pointer {
  std::uint64_t value = 0;
};

inline constexpr auto key_names = std::to_array<std::string_view>(
    {"dispatch", "kernel", "cycle", "cycles", "waves", "unfinished", "workgroup", "vgprs", "sgprs", "lds_bytes",
     "code_object_id", "address", "category", "stall", "source", "file", "clock", "findings"});

/// The name of an argument. One that is not in `key_names` does not compile.
struct Key {
  consteval Key(const char* name) {
    while (key_names.at(id++) != name) continue;
  }
  std::size_t id = 0;
};

struct Argument {
  Key key;
  std::variant<std::uint64_t, Pointer, Text> value;
};
using Arguments = std::initializer_list<Argument>;

/// Arrows, from the slice that begins one to the slice that ends it.
struct Flows {
  std::vector<std::uint64_t> begun;
  std::vector<std::uint64_t> ended;
};

/// Events may come in any order, but for those of one track that have the same time. Text must be UTF-8.
class PacketWriter {
 public:
  explicit PacketWriter(Output& output);

  /// Siblings are shown in the order of their ranks.
  [[nodiscard]] TrackId add_track(TrackId parent, std::string_view name, std::uint32_t rank, bool is_counter = false);

  [[nodiscard]] Name name(std::string_view value);
  [[nodiscard]] Text text(std::string_view value);
  /// Frees what has been interned, here and in whatever reads the file.
  void forget_text();

  /// The first of `count` new numbers for flows. It is never 0.
  [[nodiscard]] std::uint64_t reserve_flows(std::uint64_t count) {
    return std::exchange(next_flow_, next_flow_ + count);
  }

  void begin(TrackId track, Nanoseconds time, Name label, Arguments arguments = {}, const Flows* flows = nullptr);
  void end(TrackId track, Nanoseconds time, Arguments arguments = {});
  void instant(TrackId track, Nanoseconds time, Name label, Arguments arguments = {});
  void count(TrackId track, Nanoseconds time, std::uint64_t value);

  std::uint64_t moved_events = 0;  ///< Those that a Track had to show later than they happened.

 private:
  using Table = std::map<std::string, std::uint64_t, std::less<>>;

  [[nodiscard]] std::uint64_t intern(Table& table, unsigned field, std::string_view value);
  /// Writes a packet, of which `fill` writes the message `field`.
  void send(unsigned field, unsigned flags, std::optional<Nanoseconds> time, const auto& fill);
  /// Its last field is `field`, unless that is 0.
  void send_event(unsigned type, TrackId track, Nanoseconds time, Arguments arguments, unsigned field = 0,
                  std::uint64_t value = 0, const Flows* flows = nullptr);

  Output& output_;
  std::uint64_t next_flow_ = 1;
  TrackId tracks_ = 0;
  Table names_;
  Table texts_;
  std::string packet_;
};

}  // namespace wavescan::host::perfetto
