#include "host/export/perfetto/marker_slices.hpp"

#include "host/code/kernel.hpp"
#include "host/text/text.hpp"

namespace wavescan::host::perfetto {

const MarkerSlices::Label& MarkerSlices::label_of(const MarkerMap* map, std::uint32_t id) {
  const auto [label, is_new] = labels_.try_emplace(names_.row_of(map, id));
  if (is_new) {
    const auto& [marker, sums] = names_.rows[label->first];
    label->second = {packets_.name(short_kernel_name(marker.text)), packets_.text(name(marker.kind)),
                     packets_.text(printable(brief_place(sums.place)))};
  }
  return label->second;
}

void MarkerSlices::add(const MarkerSpan& span, FunctionRef<Track&(Nanoseconds)> free_track) {
  const MarkedWave& wave = span.wave;
  const auto [found, is_new] = waves_.try_emplace({wave.cu, wave.simd, wave.slot, wave.begin_time});
  Begun& begun = found->second;
  if (is_new) begun.track = &free_track(clock_.at(span.around.empty() ? span.scope.begin : span.around[0].begin));
  Track& track = *begun.track;

  for (; begun.depth <= span.around.size(); ++begun.depth) {
    const bool is_own = begun.depth == span.around.size();
    const MarkerScope& scope = is_own ? span.scope : span.around[begun.depth];
    const Label& label = label_of(wave.map, scope.id);
    const Nanoseconds time = track.advance(clock_.at(scope.begin));
    const Arguments arguments{{"cycle", scope.begin.value}, {"category", label.kind}, {"source", label.source}};
    is_own&& span.ending == MarkerSpan::Ending::point ? packets_.instant(track.id, time, label.name, arguments)
                                                      : packets_.begin(track.id, time, label.name, arguments);
  }
  if (span.ending != MarkerSpan::Ending::point) {
    packets_.end(track.id, track.advance(clock_.at(span.end)),
                 {{"cycles", cycles_or_zero(span.end - span.scope.begin)},
                  span.ending == MarkerSpan::Ending::none ? Argument{"unfinished", std::uint64_t{1}}
                                                          : Argument{"unfinished", Text{}}});
  }
  begun.depth = span.around.size();
  if (begun.depth == 0) waves_.erase(found);
}

}  // namespace wavescan::host::perfetto
