#include <doctest/doctest.h>

#include <algorithm>
#include <map>

#include "core/sample/record.hpp"
#include "tests/sample/assembler.hpp"
#include "tests/sample/helpers.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

/// Enough of JSON for answer files, which have no white space and repeat no key within an object.
struct Answer {
  std::string_view text;

  [[nodiscard]] bool has(const std::string& key) const { return text.contains('"' + key + "\":"); }
  [[nodiscard]] Answer from(const std::string& key) const {
    ensure(has(key));
    return {after(text, text.find('"' + key + "\":") + key.size() + 3)};
  }
  [[nodiscard]] std::uint64_t operator[](const std::string& key) const {
    std::string_view rest = from(key).text;
    return *take_number(rest);
  }
  [[nodiscard]] std::vector<std::uint64_t> list(const std::string& key) const {
    std::string_view rest = from(key).text;
    std::vector<std::uint64_t> values;
    while (take_prefix(rest, "[") || take_prefix(rest, ",")) {
      if (const std::optional value = take_number(rest)) values.push_back(*value);
    }
    return values;
  }
  [[nodiscard]] std::string word(const std::string& key) const {
    std::string_view rest = after(from(key).text, 1);
    std::string lower(take_until(rest, '"'));
    for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
    return lower;
  }
};

/// Calls `check(record, answer)` for each of a raw file's.
template <class Check>
void for_each_answer(const std::string& stem, const Check& check) {
  const ByteVector records = read_file(stem + ".bin");
  const std::string answers = *read_text(stem + ".jsonl");
  std::string_view rest = answers;
  REQUIRE(records.size() == 64 * 64);
  for (std::size_t at = 0; at < records.size(); at += 64)
    check(Bytes(records).subspan(at, 64), Answer{take_until(rest, '\n')});
}

void compare_sample(const Sample& sample, const Answer& answer) {
  std::map<std::string, std::uint64_t> ours{{"pc", sample.address},
                                            {"exec_mask", sample.exec_mask},
                                            {"timestamp", sample.timestamp},
                                            {"x", sample.workgroup_x},
                                            {"y", sample.workgroup_y},
                                            {"z", sample.workgroup_z},
                                            {"wave_in_group", sample.wave_in_group},
                                            {"chiplet", sample.chiplet},
                                            {"packet", sample.packet_index},
                                            {"doorbell", sample.doorbell},
                                            {"issued", sample.issued},
                                            {"dual_issue_valu", sample.dual_issue},
                                            {"wave_count", sample.wave_count},
                                            {"load_cnt", sample.load_count},
                                            {"store_cnt", sample.store_count},
                                            {"bvh_cnt", sample.bvh_count},
                                            {"sample_cnt", sample.sample_count},
                                            {"ds_cnt", sample.ds_count},
                                            {"km_cnt", sample.km_count}};
  for (const sample_record::IdField& field : sample_record::id_fields)
    ours[std::string(field.key)] = sample.*field.member;
  for (unsigned pipe = 0; pipe < pipe_names.size(); ++pipe) {
    ours["issue_" + std::string(pipe_names[pipe])] = bit(pipe).get(sample.pipes_issued);
    ours["stall_" + std::string(pipe_names[pipe])] = bit(pipe).get(sample.pipes_stalled);
  }
  std::ptrdiff_t compared = 1 + (answer.has("pc_gfx950") ? 1 : 0);  // The caller checks that one, and "valid".
  for (const auto& [key, value] : ours) {
    INFO(key);
    CHECK(value == (answer.has(key) ? answer[key] : 0));
    if (answer.has(key)) ++compared;
  }
  if (sample.stochastic) {
    CHECK((name(sample.type) == answer.word("inst_type") && name(sample.reason) == answer.word("stall_reason")));
    compared += 2;
  }
  CHECK(compared == std::ranges::count(answer.text, ':'));
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("every raw record decodes to its answer") {
    const std::optional folder = real_path("driver/pc-sampling/raw");
    if (!folder) return;
    for (const auto& [file, expected_valid] : std::map<std::string, int>{{"gfx90a-host-trap", 64},
                                                                         {"gfx942-host-trap", 64},
                                                                         {"gfx942-stochastic", 52},
                                                                         {"gfx1200-host-trap", 64},
                                                                         {"gfx1200-stochastic", 59}}) {
      const SamplingMethod method = file.ends_with("trap") ? SamplingMethod::host_trap : SamplingMethod::stochastic;
      const RecordFormat format = must(RecordFormat::of(must(parse_target(first_of(file, file.find('-')))), method));
      int valid = 0;
      for_each_answer(*folder + "/" + file, [&](Bytes record, const Answer& line) {
        const Answer answer = line.from("decoded");
        const std::optional<Sample> sample = format.decode(record);
        REQUIRE(sample.has_value() == (answer["valid"] == 1));
        if (!sample) return;
        ++valid;
        compare_sample(*sample, answer);
        if (answer.has("pc_gfx950"))
          CHECK(must(RecordFormat::of({9, 5, 0}, method)).decode(record)->address == answer["pc_gfx950"]);
      });
      CHECK(valid == expected_valid);
    }
  }

  TEST_CASE("our handler writes the gfx1200 records, byte for byte, from their wave states") {
    using namespace trap;
    const std::optional folder = real_path("driver/pc-sampling/raw");
    if (!folder) return;
    const Assembled handler(our_handler());
    Dice dice(1);
    for (const TrapCause cause : {TrapCause::host_trap, TrapCause::stochastic}) {
      const bool is_stochastic = cause == TrapCause::stochastic;
      for_each_answer(*folder + (is_stochastic ? "/gfx1200-stochastic" : "/gfx1200-host-trap"),
                      [&](Bytes record, const Answer& given) {
                        const auto word = [&](const std::string& key) {
                          return static_cast<std::uint32_t>(given[key]);
                        };
                        TrappedWave wave = TrappedWave::random(cause, dice);
                        wave.registers.set_pair(reg::ttmp0, given["pc"]);
                        wave.registers.set_pair(reg::exec, given["exec"]);
                        for (const unsigned index : {7U, 8U, 9U})
                          wave.registers.scalar[reg::ttmp(index)] = word("ttmp" + std::to_string(index));
                        wave.hardware[hardware::id1] = word("hw_id1");
                        wave.hardware[hardware::id2] = word("hw_id2");
                        wave.doorbell = word("doorbell");
                        wave.time = given["time"];
                        if (is_stochastic) {
                          wave.hardware[hardware::data] = word("data");
                          wave.hardware[hardware::data1] = word("data1");
                          wave.hardware[hardware::data2] = word("data2");
                          wave.hardware[hardware::pc_low] = word("snap_pc");
                          wave.hardware[hardware::pc_high] = static_cast<std::uint32_t>(given["snap_pc"] >> 32U);
                        }
                        const SoloRun run(handler.code, wave);
                        CHECK(run.breaches.empty());
                        CHECK(run.record == copy_of(record));
                      });
    }
  }

  TEST_CASE("the logs of AMD's handlers replay step for step") {
    struct Log {
      std::string name;
      SignalRule rule;
      std::array<std::uint64_t, 4> delivered_lost_signals_drains;
    };
    const std::optional folder = real_path("driver/pc-sampling/protocol");
    if (!folder) return;
    for (const Log& log : {Log{"at-least", SignalRule::at_least, {83, 37, 24, 13}},
                           Log{"previous-equal", SignalRule::previous_equal, {64, 56, 8, 8}},
                           Log{"count-equal", SignalRule::count_equal, {72, 48, 9, 9}}}) {
      const std::string text = *read_text(*folder + "/" + log.name + ".jsonl");
      std::string_view rest = text;
      const Answer first{take_until(rest, '\n')};
      TestBlock shared(
          {static_cast<std::uint32_t>(first["capacity"]), static_cast<std::uint32_t>(first["watermark"]), log.rule});
      std::map<std::uint64_t, SampleProducer> waves;
      SampleConsumer consumer;
      std::vector<std::uint64_t> drained;
      const auto take = [&](Bytes records) {
        drained = TestBlock::numbers_in(records);
        return Result<>{};
      };
      std::uint64_t signals = 0;
      while (!rest.empty()) {
        const Answer line{take_until(rest, '\n')};
        INFO(std::string(line.text));
        const std::string step = line.word("op");
        using enum SampleProducer::Phase;
        if (line.has("wave")) {
          SampleProducer& wave = waves[line["wave"]];
          if (step == "commit") wave.advance(shared.block, TestBlock::record(line["wave"]));
          REQUIRE(wave.phase == (step == "reserve" ? reserve : step == "commit" ? commit : signal));
          wave.advance(shared.block, {});
          if (step == "signal") ++signals;
          if (step == "reserve") CHECK((wave.buffer == line["buffer"] && wave.slot == line["slot"]));
          if (step == "reserve") CHECK((wave.phase == lost) == line.from("lost").text.starts_with("true"));
        } else if (step == "rearm") {
          shared.signals[line["buffer"]] = signal_armed;
        } else if (step == "swap") {
          // The logs' host re-arms one signal, in a step of its own, and drains whether or not the trigger is reached.
          const std::array signals_before = shared.signals;
          const std::uint64_t lost_before = consumer.counts().lost;
          consumer.flush();
          while (consumer.phase() != SampleConsumer::Phase::settle) must(consumer.advance(shared.block, take));
          shared.signals = signals_before;
          CHECK((consumer.expected() == line["count"] && consumer.counts().lost - lost_before == line["lost"]));
        } else {
          drained.clear();
          REQUIRE((step == "drain" && consumer.step(shared.block, take) == ConsumerStep::flushed));
          CHECK(drained == line.list("waves"));
        }
        const Answer state = line.from("after");
        CHECK(shared.words[0] == (state["buffer"] << 63U | state["index"]));
        CHECK(std::vector<std::uint64_t>{shared.block.written(0), shared.block.written(1)} == state.list("written"));
        CHECK(std::ranges::equal(shared.signals, state.list("signal"),
                                 [](auto ours, auto theirs) { return std::cmp_equal(ours, theirs); }));
      }
      // None was told to signal without a line for it.
      CHECK(std::ranges::all_of(waves, [](const auto& entry) { return entry.second.done(); }));
      const SampleConsumer::Counts& counts = consumer.counts();
      CHECK(std::array{counts.delivered, counts.lost, signals, counts.drains} == log.delivered_lost_signals_drains);
    }
  }
}
