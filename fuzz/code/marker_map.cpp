// .sqtt_funcmap: any text gives a map, and under any map the spans of any words nest.
#include "core/base/text.hpp"
#include "core/profile/marker_reader.hpp"
#include "fuzz/support/input.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

class NestingCheck final : public MarkerListener {
 public:
  explicit NestingCheck(const MarkerMap& map) : map_(&map) {}

  std::uint64_t words = 0;
  std::uint64_t entries = 0;
  std::uint64_t scopes = 0;

 private:
  Result<const MarkerMap*> map_for(Pc entry) override { return entry.address != 0 ? map_ : nullptr; }
  Result<> on_word(const MarkerWord& word) override {
    ++words;
    const std::uint32_t value = word.plain.value;
    if (word.role == MarkerWord::Role::marker && value > 3 && (value & 2U) != 0) {
      ++entries;
      ensure(word.scope == value >> 2U);
    }
    ensure(word.plain.time <= word.arrival);
    return {};
  }
  Result<> on_span(const MarkerSpan& span) override {
    if (span.ending != MarkerSpan::Ending::point) ++scopes;
    ensure(span.scope.id != 0 && span.wave.begin_time <= span.scope.begin && span.scope.begin <= span.end);
    ensure(span.around.empty() || span.around.back().begin <= span.scope.begin);
    return {};
  }

  const MarkerMap* map_;
};

std::uint32_t word_for(const MarkerMap& map, Random& random) {
  auto word = static_cast<std::uint32_t>(random.below(std::uint64_t{1} << 32U));
  if (map.markers().empty() || random.one_in(4)) return random.one_in(2) ? word : word % 8;
  const std::uint64_t id = map.markers()[random.below(map.markers().size())].id;
  const std::uint64_t clock = std::uint64_t{word} >> (32U - map.clock.bits) << (32U - map.clock.bits);
  return wrapping_cast<std::uint32_t>(clock | id << 2U | random.below(4));
}

}  // namespace

WAVESCAN_FUZZ(input) {
  TestMemory memory;
  const std::string_view text = as_text(input);
  const MarkerMap map = must(MarkerMap::parse(memory, text));
  ensure(map.clock.bits < 30 && map.clock.bits + map.clock.shift <= 32);
  for (const Marker& marker : map.markers()) {
    ensure(map.find(marker.id) == &marker && map.payload_of(marker.id) <= MarkerMap::longest_payload);
    ensure((name(marker.kind) == "unknown") == (marker.kind == MarkerKind::unknown));
    ensure(!marker.name.empty() && marker.name.find_first_of(std::string_view("@\n\0", 3)) == std::string_view::npos);
  }

  Random random = choices_for(input);
  NestingCheck listener(map);
  MarkerDelays delays(memory);
  MarkerReader reader(memory, delays, listener);
  Cycles time;
  std::uint64_t words = 0;
  for (int step = 0; step < 300; ++step) {
    time.value += random.below(100);
    const auto slot = static_cast<std::uint8_t>(random.below(3));
    SlotEvent event{SlotEvent::What::word,
                    {time, word_for(map, random), 0, 0, slot, random.one_in(8), random.one_in(30)}};
    if (random.one_in(20)) event.what = static_cast<SlotEvent::What>(random.below(5));
    if (event.what == SlotEvent::What::word) ++words;
    const std::array change{
        Occupancy{.entry = {random.below(8)}, .time = time, .slot = slot, .start = random.one_in(2)}};
    must(reader.add(gsl::span<const Occupancy>(change).first(random.one_in(8) ? 1 : 0), event));
  }
  must(reader.finish(time));
  ensure(listener.words == words && listener.scopes == listener.entries);
}
