#include "tests/support/captures.hpp"

#include <algorithm>

namespace wavescan::support {
namespace {

class CaptureWriter {
 public:
  CaptureWriter(Generation generation, std::uint64_t seed, const CaptureShape& shape)
      : trace_(generation), random_(seed), shape_(shape) {}

  Capture write() {
    must(trace_.state.enable_markers());
    must(trace_.state.agent_info(AgentInfo::realtime_khz, 100'000));
    for (const CodeObject& object : objects_) must(trace_.state.load(object));
    for (std::size_t index = 0; index < shape_.dispatches; ++index) {
      if (index == shape_.dispatches / 2) replace_code_object();
      launch(index);
      // Some waves live on into the next dispatch.
      run_until(random_.one_in(2) ? 0 : std::min<std::size_t>(running_.size() / 2, 4));
      if (shape_.events) must(trace_.state.event(capture_.dispatches.back().queue, EventId::cs_partial_flush));
      trace_.wait(4 * random_.between(100, 5000));
    }
    run_until(0);
    must(trace_.tokens.pad(32 - trace_.tokens.bytes().size() % 32));
    capture_.bytes = trace_.bytes();
    return capture_;
  }

 private:
  struct Wave {
    WavePlace place;
    std::size_t dispatch;
  };

  void replace_code_object() {
    must(trace_.state.unload(objects_[0].id));
    objects_[0] = {.id = 3, .address = objects_[0].address + 0x1000, .size = 0x9000};
    must(trace_.state.load(objects_[0]));
  }

  /// Hardware starts register and wave tokens on whole bytes.
  void align() { must(trace_.tokens.pad(0)); }

  void launch(std::size_t index) {
    const Queue queue{.me = static_cast<std::uint8_t>(trace_.generation() == Generation::gfx9 ? 0 : 1),
                      .pipe = static_cast<std::uint8_t>(index % 3 == 1 ? 1 : 0)};
    const CodeObject& object = objects_[index % 2];
    const Pc entry{0x100 * random_.between(0x10, 0x7F), object.id};
    align();
    const NibbleOffset offset = trace_.dispatch(
        queue, {.entry = object.address + entry.address,
                .workgroup = {64U << random_.below(3), 1, 1},
                .rsrc1 = static_cast<std::uint32_t>(random_.between(1, 12) | random_.between(1, 5) << 7U),
                .rsrc2 = static_cast<std::uint32_t>(4 | 4 * random_.below(5) << 15U)});
    const std::size_t waves = random_.between(2, 8);
    capture_.dispatches.push_back({offset, trace_.tokens.time(), queue, entry, {index, {offset.byte()}, waves}});
    for (std::size_t number = 0; number < waves; ++number) {
      // The first two run on the traced SIMD.
      WavePlace place{.cu = static_cast<std::uint8_t>(number < 2 ? 0 : random_.between(1, 7)),
                      .simd = static_cast<std::uint8_t>(number < 2 ? 0 : random_.below(4))};
      while (std::ranges::find(running_, place, &Wave::place) != running_.end()) ++place.slot;
      trace_.wait(4 * random_.between(1, 30));
      trace_.start_wave(place, queue);
      running_.push_back({place, index});
    }
  }

  void run_until(std::size_t left) {
    while (running_.size() > left) {
      const auto wave = running_.begin() + static_cast<std::ptrdiff_t>(random_.below(running_.size()));
      if (wave->place.cu == 0) trace_.run_instructions(shape_.instructions, wave->place.slot, random_);
      trace_.wait(4 * random_.between(1, 100));
      align();
      capture_.dispatches[wave->dispatch].extent.range.end = ByteOffset{trace_.end_wave(wave->place).byte().value + 1};
      running_.erase(wave);
    }
  }

  TraceBuilder trace_;
  Random random_;
  CaptureShape shape_;
  std::array<CodeObject, 2> objects_{{{1, 0x7F12'3400'0000, 0x8000, true}, {2, 0x7F12'3800'0000, 0x2'4000, true}}};
  std::vector<Wave> running_;
  Capture capture_;
};

}  // namespace

Capture synthetic_capture(Generation generation, std::uint64_t seed, const CaptureShape& shape) {
  return CaptureWriter(generation, seed, shape).write();
}

}  // namespace wavescan::support
