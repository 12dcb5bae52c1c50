#include <doctest/doctest.h>

#include <algorithm>
#include <unordered_set>

#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

using Numbers = std::vector<std::uint64_t>;

struct Drainer {
  explicit Drainer(const BlockSettings& settings) : shared(settings) {}

  Result<ConsumerStep> step() {
    return consumer.step(shared.block, [&](Bytes records) {
      for (const std::uint64_t number : TestBlock::numbers_in(records)) got.push_back(number);
      return Result<>{};
    });
  }
  bool produce(std::uint64_t number) { return produce_sample(shared.block, TestBlock::record(number)); }

  TestBlock shared;
  SampleConsumer consumer;
  Numbers got;
};

/// Tries every order of the accesses of the real producer and consumer, under sequential consistency.
class Search {
 public:
  struct Model {
    BlockSettings settings;
    std::uint8_t samples = 0;
    std::size_t waves = 0;
    std::uint8_t flushes = 0;
    /// As AMD's runtime does: the monitor sleeps on the signal of the buffer that was active when it went to sleep.
    bool awaits_one_signal = false;
  };

  explicit Search(const Model& model) : model_(model), shared_(model.settings) {
    visit({.words = shared_.words, .signals = shared_.signals, .flushes_left = model.flushes});
    while (!pending_.empty()) {
      const State state = std::move(pending_.back());
      pending_.pop_back();
      expand(state);
    }
  }

  unsigned most_signals = 0;
  bool misses_wake_up = false;
  bool drains_early = false;
  bool loses_samples = false;

 private:
  struct State {
    std::vector<std::uint64_t> words;
    std::array<std::int64_t, 2> signals{};
    std::uint8_t flushes_left = 0;
    std::array<SampleProducer, 3> waves{
        {{SampleProducer::Phase::stored}, {SampleProducer::Phase::stored}, {SampleProducer::Phase::stored}}};
    SampleConsumer consumer;
    std::uint8_t started = 0;
    std::uint8_t lost = 0;
    std::array<std::uint8_t, 2> signallers{};
    bool is_stepping = false;
    bool is_monitor = false;  ///< Whose steps they are: the monitor's, or a flush's.
    std::size_t awaited = 0;
  };

  void visit(State state) {
    // Waves are alike, so their order does not matter. A slot's record is its place, counted from 1, and 0 once copied.
    for (SampleProducer& wave : state.waves) {
      if (wave.done()) wave = {SampleProducer::Phase::stored};
      if (wave.phase >= SampleProducer::Phase::commit) wave.slot = 0;
    }
    std::ranges::sort(state.waves, {},
                      [](const SampleProducer& wave) { return std::tuple(wave.phase, wave.buffer, wave.slot); });
    std::string key;
    const auto add = [&](auto... values) { ((key += static_cast<char>(values)), ...); };
    add(state.words[0], state.words[0] >> 63U, state.words[2], state.words[4], state.signals[0], state.signals[1]);
    for (std::size_t at = 8; at < state.words.size(); at += 8) add(state.words[at]);
    for (const SampleProducer& wave : state.waves) add(wave.phase, wave.buffer, wave.slot);
    const SampleConsumer& consumer = state.consumer;
    add(consumer.phase(), consumer.buffer(), consumer.expected(), consumer.is_flushing(), consumer.counts().delivered,
        consumer.counts().lost, state.flushes_left, state.started, state.lost, state.signallers[0], state.signallers[1],
        state.is_stepping, state.is_monitor, state.awaited);
    if (seen_.insert(std::move(key)).second) pending_.push_back(std::move(state));
  }

  template <class Change>
  void branch(State state, const Change& change) {
    std::ranges::copy(state.words, shared_.words.begin());
    shared_.signals = state.signals;
    change(state);
    state.words = shared_.words;
    state.signals = shared_.signals;
    visit(std::move(state));
  }

  void advance_wave(State& state, SampleProducer& wave) {
    const std::uint64_t place = 1 + std::uint64_t{wave.buffer} * model_.settings.capacity + wave.slot;
    if (wave.phase == SampleProducer::Phase::fill) ensure(shared_.words[8 * place] == 0);
    wave.advance(shared_.block, TestBlock::record(place));
    if (wave.phase == SampleProducer::Phase::lost) ++state.lost;
    if (wave.phase == SampleProducer::Phase::signal)
      most_signals = std::max<unsigned>(most_signals, ++state.signallers[wave.buffer]);
  }

  void advance_host(State& state) {
    SampleConsumer& consumer = state.consumer;
    if (consumer.phase() == SampleConsumer::Phase::reset) state.signallers[consumer.buffer()] = 0;
    const auto take = [&](Bytes records) {
      std::uint64_t place = consumer.buffer() * model_.settings.capacity;
      for (const std::uint64_t number : TestBlock::numbers_in(records)) {
        ensure(number == ++place);
        shared_.words[8 * place] = 0;
      }
      drains_early |= !consumer.is_flushing() && records.size() / 64 < model_.settings.trigger();
      return Result<>{};
    };
    const std::optional<ConsumerStep> said = must(consumer.advance(shared_.block, take));
    // Each holds the lock until its work is done.
    if (said == (state.is_monitor ? ConsumerStep::idle : ConsumerStep::flushed)) {
      if (state.is_monitor && model_.awaits_one_signal) state.awaited = consumer.buffer();
      state.is_stepping = state.is_monitor = false;
    }
  }

  void expand(const State& now) {
    bool is_quiet = !now.is_stepping;
    for (std::size_t index = 0; index < now.waves.size(); ++index) {
      if (now.waves[index].done()) continue;
      is_quiet = false;
      branch(now, [&](State& state) { advance_wave(state, state.waves[index]); });
    }
    if (now.started < model_.samples && now.waves[model_.waves - 1].done()) {
      branch(now, [&](State& state) {
        ++state.started;
        advance_wave(state, state.waves.back() = {});
      });
    }
    if (now.is_stepping) return branch(now, [&](State& state) { advance_host(state); });

    const bool wakes = now.signals[now.awaited] < 1 || (!model_.awaits_one_signal && now.signals[1] < 1);
    if (wakes) branch(now, [](State& state) { state.is_stepping = state.is_monitor = true; });
    if (now.flushes_left != 0) {
      branch(now, [](State& state) {
        --state.flushes_left;
        state.consumer.flush();
        state.is_stepping = true;
      });
    }
    if (!is_quiet || wakes) return;
    misses_wake_up |= (now.words[2 + 2 * now.consumer.buffer()] & 0xFFFFFFFF) >= model_.settings.trigger();
    loses_samples |= now.lost != 0;
    branch(now, [&](State& state) {
      // Shutting down here, with one last flush, must account for every sample. The state itself stays as it was.
      SampleConsumer last = state.consumer;
      last.flush();
      ensure(must(last.step(shared_.block, [](Bytes) { return Result<>{}; })) == ConsumerStep::flushed);
      ensure(last.counts().lost == state.lost && last.counts().delivered + last.counts().lost == state.started);
      std::ranges::copy(state.words, shared_.words.begin());
      shared_.signals = state.signals;
    });
  }

  Model model_;
  TestBlock shared_;
  std::unordered_set<std::string> seen_;
  std::vector<State> pending_;
};

}  // namespace

TEST_CASE("the control block has the handler's layout") {
  TestBlock shared({10, 8, SignalRule::count_equal, {0x1122334455667788, 0xA0}});
  std::ranges::fill(shared.words, UINT64_MAX);  // The memory need not be clean.
  must(ControlBlock::create(shared.bytes(), shared.block.settings(), {&shared.signals[0], &shared.signals[1]}));
  CHECK(shared.bytes().size() == 64 + 1280);
  CHECK(produce_sample(shared.block, TestBlock::record(7)));
  CHECK(copy_of(shared.bytes().first(72)) ==
        from_hex("0100000000000000 0A000000 00000000 01000000 08000000 8877665544332211"
                 "00000000 08000000 A000000000000000 0000000000000000"
                 "0000000000000000 0700000000000000"));
}

TEST_CASE("settings under which the protocol cannot work are refused") {
  TestBlock shared({4, 4});
  const auto cause = [&](const BlockSettings& settings, MutableBytes memory) {
    return ControlBlock::create(memory, settings, {&shared.signals[0], &shared.signals[1]}).error().cause;
  };
  CHECK(cause({0, 0}, shared.bytes()) == Cause::bad_block_capacity);
  CHECK(cause({(1U << 24U) + 1, 1}, shared.bytes()) == Cause::bad_block_capacity);
  CHECK(cause({1, 0}, shared.bytes()) == Cause::bad_watermark);
  CHECK(cause({4, 4, SignalRule::previous_equal}, shared.bytes()) == Cause::bad_watermark);
  CHECK(cause({5, 4}, shared.bytes()) == Cause::block_too_small);
  CHECK(cause({2, 1}, shared.bytes().subspan(4)) == Cause::block_unaligned);
}

TEST_CASE("each rule signals at its own commits") {
  const auto signalling = [](SignalRule rule) {
    TestBlock shared({10, 8, rule});
    Numbers commits;
    for (std::uint64_t number = 1; number <= 12; ++number) {
      CHECK(produce_sample(shared.block, TestBlock::record(number)) == (number <= 10));
      if (std::exchange(shared.signals[0], signal_armed) == signal_fired) commits.push_back(number);
    }
    return commits;
  };
  CHECK(signalling(SignalRule::at_least) == Numbers{8, 9, 10});
  CHECK(signalling(SignalRule::previous_equal) == Numbers{9});
  CHECK(signalling(SignalRule::count_equal) == Numbers{8});
}

TEST_CASE("the consumer drains at the trigger or on a flush, and adds up what was lost") {
  Drainer host({3, 2});
  host.produce(1);
  host.shared.signals[1] = signal_fired;  // A stale one.
  CHECK((host.step() == ConsumerStep::idle && host.shared.signals[1] == signal_armed));
  for (const std::uint64_t number : {2U, 3U, 4U}) host.produce(number);
  CHECK(host.consumer.step(host.shared.block, [](Bytes) -> Result<> { return fail(Cause::stopped_by_caller); })
            .error()
            .cause == Cause::stopped_by_caller);
  CHECK(host.step() == ConsumerStep::drained);
  for (const std::uint64_t number : {5U, 6U, 7U, 8U, 9U}) host.produce(number);
  CHECK(host.step() == ConsumerStep::drained);
  host.produce(10);
  CHECK(host.step() == ConsumerStep::idle);
  host.consumer.flush();
  CHECK(host.step() == ConsumerStep::flushed);
  CHECK(host.got == Numbers{1, 2, 3, 5, 6, 7, 10});
  CHECK((host.consumer.counts().lost == 3 && host.consumer.counts().delivered == 7 &&
         host.consumer.counts().drains == 3));
}

TEST_CASE("a buffer waits for its last wave, or is abandoned") {
  Drainer host({4, 2});
  CHECK(host.consumer.abandon().error().cause == Cause::nothing_to_abandon);
  SampleProducer slow;
  slow.advance(host.shared.block, TestBlock::record(1));
  host.produce(2);
  host.produce(3);
  CHECK((host.step() == ConsumerStep::settling && host.step() == ConsumerStep::settling && host.got.empty()));
  host.produce(4);
  host.consumer.flush();
  const bool is_killed = [] {
    bool killed = false;
    SUBCASE("it finishes") {}
    SUBCASE("it was killed") { killed = true; }
    return killed;
  }();
  if (is_killed) must(host.consumer.abandon());
  while (!is_killed && !slow.done()) slow.advance(host.shared.block, TestBlock::record(1));
  // The flush came after this buffer's swap, so it takes another.
  CHECK((host.step() == ConsumerStep::drained && host.step() == ConsumerStep::flushed));
  CHECK(host.got == (is_killed ? Numbers{4} : Numbers{1, 2, 3, 4}));
  CHECK(host.consumer.counts().abandoned == (is_killed ? 3 : 0));
}

TEST_CASE("counts that the protocol cannot reach are errors, and steer no access") {
  Drainer host({4, 2});
  host.shared.block.written(0) = 1000;
  host.shared.block.cursor() = ~std::uint64_t{0};
  CHECK(host.step().error() == Error{Cause::corrupt_block, {0}});
  host.shared.block.cursor() = 1000;
  CHECK(host.step().error() == Error{Cause::corrupt_block, {0x10}});
  must(host.consumer.abandon());
  CHECK((host.step() == ConsumerStep::drained && host.got.empty() && host.consumer.counts().lost == 996));
}

TEST_CASE("a dumped block gives only the records that are certain") {
  Drainer host({3, 3});
  const Bytes dump = host.shared.bytes();
  host.consumer.flush();
  must(host.step());
  for (const std::uint64_t number : {1U, 2U, 3U, 4U}) host.produce(number);
  const BlockDump whole = must(read_block_dump(dump));
  CHECK((TestBlock::numbers_in(whole.records) == Numbers{1, 2, 3} && whole.lost == 1 && whole.unsettled == 0));
  host.shared.block.written(0) = 2;
  host.shared.block.written(1) = 2;
  CHECK((must(read_block_dump(dump)).records.empty() && must(read_block_dump(dump)).unsettled == 5));
  host.shared.block.written(1) = 4;
  CHECK(read_block_dump(dump).error() == Error{Cause::corrupt_block, {0x20}});
  CHECK(read_block_dump(dump.first(dump.size() - 1)).error().cause == Cause::truncated_block);
  host.shared.words[1] = 0xFFFFFFFF;
  CHECK(read_block_dump(dump).error().cause == Cause::truncated_block);
  host.shared.words[1] = 0;
  CHECK(read_block_dump(dump).error() == Error{Cause::corrupt_block, {8}});
}

TEST_CASE("in every interleaving a fill is signalled once, no wake-up is missed and every sample is accounted for") {
  for (const SignalRule rule : {SignalRule::count_equal, SignalRule::previous_equal, SignalRule::at_least}) {
    const Search search(
        {.settings = {3, rule == SignalRule::previous_equal ? 1U : 2U, rule}, .samples = 7, .waves = 3, .flushes = 2});
    CHECK(search.most_signals == (rule == SignalRule::at_least ? 2 : 1));
    CHECK((!search.misses_wake_up && !search.drains_early && search.loses_samples));
  }
}

TEST_CASE("the search finds the wake-up that a monitor of one signal misses after a flush") {
  const auto misses = [](std::uint8_t flushes) {
    return Search({.settings = {3, 2}, .samples = 4, .waves = 2, .flushes = flushes, .awaits_one_signal = true})
        .misses_wake_up;
  };
  CHECK((!misses(0) && misses(1)));
}

TEST_CASE("a block may have 2^24 records a buffer, and needs both signals") {
  TestBlock shared({4, 4});
  std::int64_t* const value = shared.signals.data();
  CHECK(ControlBlock::create(shared.bytes(), {1U << 24U, 1}, {value, value}).error().cause == Cause::block_too_small);
  CHECK(ControlBlock::create(shared.bytes(), {4, 4}, {value, nullptr}).error().cause == Cause::null_argument);
  CHECK(ControlBlock::create(shared.bytes(), {4, 4}, {nullptr, value}).error().cause == Cause::null_argument);
}

TEST_CASE("a dump needs its header, and each count may reach its limit but not pass it") {
  const ByteVector zeros(64);
  CHECK(read_block_dump(Bytes(zeros).first(63)).error() == Error{Cause::truncated_block, {63}});
  CHECK(read_block_dump(zeros).error() == Error{Cause::corrupt_block, {8}});

  TestBlock shared({3, 3});
  shared.block.cursor() = 0x4000'0000'0000'0003;
  shared.block.written(0) = 3;
  shared.block.written(1) = 3;
  const BlockDump full = must(read_block_dump(shared.bytes()));
  CHECK((full.records.size() == 192 && full.lost == 0x4000'0000'0000'0000 && full.unsettled == 3));
  shared.block.written(1) = 4;
  CHECK(read_block_dump(shared.bytes()).error() == Error{Cause::corrupt_block, {0x20}});
}

TEST_CASE("a new block arms both signals, and needs all of its bytes and aligned signals") {
  TestBlock shared({4, 4});
  CHECK(shared.signals == std::array<std::int64_t, 2>{1, 1});
  std::int64_t* const value = shared.signals.data();
  auto* const askew = std::bit_cast<std::int64_t*>(std::bit_cast<std::uintptr_t>(value) + 4);
  CHECK(ControlBlock::create(shared.bytes().first(575), {4, 4}, {value, value}).error().cause ==
        Cause::block_too_small);
  CHECK(ControlBlock::create(shared.bytes(), {4, 4}, {askew, value}).error().cause == Cause::block_unaligned);
  CHECK(ControlBlock::create(shared.bytes(), {4, 4}, {value, askew}).error().cause == Cause::block_unaligned);
  CHECK(read_block_dump(shared.bytes().first(575)).error() == Error{Cause::truncated_block, {575}});
}

TEST_CASE("a flush of an empty buffer delivers nothing, and one asked for during a drain needs its own") {
  Drainer host({4, 2});
  host.consumer.flush();
  CHECK(host.consumer.step(host.shared.block, [](Bytes) -> Result<> { return fail(Cause::stopped_by_caller); }) ==
        ConsumerStep::flushed);
  for (const std::size_t buffer : {1U, 0U}) {
    host.shared.block.cursor() += 2;  // Two waves that never finish.
    host.consumer.flush();
    CHECK((host.step() == ConsumerStep::settling && host.consumer.is_flushing() && host.consumer.expected() == 2));
    host.shared.block.written(buffer) = 3;
    CHECK(host.step().error() == Error{Cause::corrupt_block, {0x10 + 16 * buffer}});
    must(host.consumer.abandon());
    host.consumer.flush();
    CHECK((host.step() == ConsumerStep::drained && host.consumer.expected() == 0));
  }
  CHECK(host.consumer.counts().abandoned == 4);
}
