// Traps, context switches, replays and losses, told token by token, away from the first slot, SIMD and queue.
#include <doctest/doctest.h>

#include "tests/support/wave_script.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr Queue story_queue{.me = 1, .pipe = 2};

/// A number sets the time, "/6" chooses slot 6, "array" changes the shader array, and "=2" is line 2 as a jump's
/// target. "ask" announces a save, and "short" is a VALU_INST. Waves belong to dispatch A, and after "dispatch" to B.
struct Story : WaveScript {
  Story(Generation chosen, const std::string& words)
      : WaveScript(chosen, {{Field::sa, 1}, {Field::cu, 3}, {Field::simd, 2}}), is_gfx9(chosen == Generation::gfx9) {
    dispatch(story_queue);
    for (std::size_t from = 0, to = 0; from < words.size(); from = to + 1) {
      to = std::min(words.find(' ', from), words.size());
      tell(words.substr(from, to - from));
    }
  }

  void tell(const std::string& word) {
    constexpr std::array ops{"salu", "smem",   "vmem",    "flat",    "lds",     "valu",   "call",
                             "trap", "return", "barrier", "message", "unknown", "replay", "scale"};
    constexpr std::array<std::uint8_t, 14> gfx9_ops{1, 0, 2, 14, 6, 5, 7, 29, 7, 15, 15, 25, 24};
    constexpr std::array<std::uint8_t, 14> rdna_ops{0, 1, 35, 30, 41, 10, 5, 6, 117, 19, 9, 25, 79, 183};
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (word == ops[i]) put_here(Kind::inst, {Field::op, is_gfx9 ? gfx9_ops[i] : rdna_ops[i]});
    }
    if (word[0] >= '0' && word[0] <= '9') at(std::stoul(word));
    if (word[0] == '/') place.slot = static_cast<std::uint8_t>(std::stoul(word.substr(1)));
    if (word[0] == '=') put_here(Kind::new_pc, {Field::pc, 0x400 + std::stoul(word.substr(1))});
    if (word == "blank") put_here(Kind::new_pc, {Field::pc, 0});
    if (word == "array") place.sa = place.sa == 0 ? 1 : 0;
    if (word == "dispatch") dispatch(story_queue, {.entry = 0x2000});
    if (word == "start") start_wave(place, story_queue);
    if (word == "end") end(place);
    if (word == "loss") lose_packets();
    if (word == "ask") put(Kind::misc, {is_gfx9 ? FieldValue{Field::type, 6} : FieldValue{Field::save_context, 1}});
    if (word == "save" || word == "restore") switch_context(word == "save" ? 66U : 68U);
    if (word == "short")
      put(Kind::valu_inst, {generation() == Generation::gfx1250 ? FieldValue{Field::code, 0} : slot()});
    if (word == "stall") is_gfx9 ? report(1) : stalled(place.slot);
    if (word == "issue") report(2);
    if (word == "wait") is_gfx9 ? report(3) : immediate(place.slot);
  }
  [[nodiscard]] FieldValue slot() const { return {Field::wave, place.slot}; }
  void switch_context(std::uint64_t count) {
    put(Kind::wave_start,
        {{Field::sa, place.sa}, {Field::cu, place.cu}, {Field::simd, 2}, slot(), {Field::count, count}});
  }
  void put_here(Kind kind, FieldValue what) {
    put(kind, {is_gfx9 ? FieldValue{Field::simd, 2} : slot(), slot(), what});
  }
  void report(unsigned code) { put(Kind::issue, {{Field::simd, 2}, {Field::slots, code << 2U * place.slot}}); }

  bool is_gfx9;
  WavePlace place = is_gfx9 ? WavePlace{0, 0, 2, 5} : WavePlace{1, 3, 2, 5};
};

/// "a" is dispatch A without its entry.
const char* letter_of(const WaveOrigin& origin) {
  if (origin == WaveOrigin{1, {0x1000}}) return " A";
  if (origin == WaveOrigin{2, {0x2000}}) return " B";
  return origin == WaveOrigin{1, {}} ? " a" : origin == WaveOrigin{} ? " ?" : " wrong";
}

/// "slot#number begin-end dispatch flags; ... | occupancy | waves started, without start, without end, and notices".
std::string lives_in(const Story& story) {
  const Decoded all = story.decoded();
  std::string text;
  const auto add = [&](const char* before, std::uint64_t value) { (text += before) += std::to_string(value); };
  for (const KeptWave& kept : all.waves) {
    const Wave& wave = kept.wave;
    add(text.empty() ? "" : "; ", wave.slot), add("#", wave.number);
    add(" ", wave.begin_time.value), add("-", wave.end_time.value);
    text.append(letter_of({wave.dispatch, wave.entry})).append(wave.has_start ? "" : " no_start");
    text.append(wave.has_end ? "" : " no_end").append(wave.lost_tokens ? " lost" : "");
    if (wave.contexts != 0) add(" x", wave.contexts);
  }
  text += " |";
  for (const Occupancy& record : all.occupancy) {
    add(record.start ? " +" : " -", record.time.value);
    text += letter_of({record.dispatch, record.entry});
    text += std::array{"", " switch", " lost"}.at(static_cast<std::size_t>(record.cause));
  }
  add(" | ", all.verdict.waves_started), add(" ", all.verdict.waves_without_start),
      add(" ", all.verdict.waves_without_end);
  for (const Notice notice : all.notices)
    text += std::array{"", " data_lost", " stitch_incomplete", " wave_incomplete"}.at(static_cast<std::size_t>(notice));
  return text;
}

/// These two describe the wave that is delivered last.
std::string times_in(const Story& story) {
  const Decoded all = story.decoded();
  return all.waves.empty() ? "" : instructions_of(all.waves.back()) + " | " + timeline_of(all.waves.back());
}
std::string lines_in(const Story& story) {
  std::vector<std::string> code(8, "s_add_u32 s0, 1");
  code[2] = code[4] = "s_setpc_b64 s[0:1]";
  const Decoded all = story.decoded({}, code);
  return all.waves.empty() ? "" : lines_of(all.waves.back());
}

struct Telling {
  const char* words;
  const char* outcome;
};

void check_stories(std::string (*view)(const Story&), Generation first, Generation last,
                   std::initializer_list<Telling> tellings) {
  for (const Generation generation : all_generations) {
    if (generation < first || generation > last) continue;
    for (const Telling& telling : tellings) {
      INFO(name(generation), ": ", std::string_view(telling.words));
      CHECK(view(Story(generation, telling.words)) == std::string_view(telling.outcome));
    }
  }
}

}  // namespace

TEST_CASE("waves that share a slot, are saved or lose tokens: their order, occupancy, counts and notices") {
  check_stories(
      lives_in, Generation::gfx10, Generation::gfx1250,
      {{"4 start 8 salu 10 salu loss", "5#0 4-15 A no_end lost | +4 A | 1 0 1 wave_incomplete data_lost"},
       {"4 start 8 start dispatch 12 start 20 end 30 end",
        "5#2 12-20 B; 5#1 8-30 A lost; 5#0 4-0 A no_end lost | +0 ? +4 A +8 A +12 B -20 B -30 ? | 3 1 2 "
        "wave_incomplete"},
       {"/6 4 start /5 8 start 9 start salu 30 unknown",
        "5#1 8-0 A no_end lost; 5#2 9-30 A no_end; 6#0 4-0 A no_end | +4 A +8 A +9 A | 3 0 3 wave_incomplete"},
       {"4 start dispatch loss 20 start 30 end",
        "5#0 4-0 A no_end lost; 5#1 20-30 B | +4 A -19 a lost +20 B -30 B | 2 0 1 wave_incomplete data_lost"},
       {"loss 4 start 10 save dispatch 20 start 30 end 40 restore 60 end",
        "5#1 20-30 B; 5#0 4-60 A x2 | +4 A -10 A switch +20 B -30 B +40 A switch -60 A | 2 0 0 data_lost"},
       {"4 start 10 save 12 end 40 restore 60 end",
        "5#0 4-12 A x1; 5#1 40-60 A no_start x1 | +4 A -10 A switch -12 A +40 A switch -60 A | 1 0 0"},
       {"4 start /6 start 10 save /5 save 12 end /7 save",
        "5#0 4-12 A x1; 6#1 4-15 A no_end x1 | +4 A +4 A -10 A switch -10 A switch -12 A | 2 0 2 wave_incomplete"},
       {"array 4 start 5 save dispatch 6 start 7 save 8 save 9 restore 10 end",
        " | +4 A -5 A switch +6 B -7 B switch -8 B switch +9 B switch -10 B | 2 0 1"},
       {"4 start 10 save 20 restore 30 restore 40 end",
        "5#0 4-40 A x3 | +4 A -10 A switch +20 A switch +30 ? switch -40 ? | 1 1 1"},
       {"4 start call call end loss =2 /6 start end /5 =3 /7 start end",
        "6#1 4-4 A; 5#0 4-4 A; 7#2 4-4 A | +4 A -4 A +4 A -4 A +4 A -4 A | 3 0 0 data_lost"},
       {"4 start 8 start call 12 end 20 salu",
        "5#1 8-12 A; 5#0 4-25 A no_end lost | +4 A +8 A -12 A | 2 0 1 wave_incomplete"},
       {"4 start call 8 end 20 restore 30 end",
        "5#0 4-8 A; 5#1 20-30 ? no_start x1 | +4 A -8 A +20 ? switch -30 ? | 1 1 0"}});
  check_stories(
      lives_in, Generation::gfx9, Generation::gfx9,
      {{"4 start 8 ask 12 save 16 return 20 end", "5#0 4-20 A no_end x1 | +4 A | 1 0 1"},
       {"4 start 8 issue trap loss", "5#0 4-16 A no_end lost | +4 A | 1 0 1 data_lost"},
       {"4 start issue trap return 8 end start",
        "5#0 4-8 A; 5#1 8-0 A no_end | +4 A -8 A +8 A | 2 0 1 wave_incomplete"},
       {"ask 4 start 8 save 12 end 16 save 20 end", "5#0 4-12 A | +4 A -12 A | 1 1 0"},
       {"4 start dispatch 8 start 12 end", "5#0 4-12 A lost | +4 A -12 B | 2 0 1"},
       {"array 4 start 8 end 12 start array 16 start 20 end", "5#0 16-20 A | +4 A -8 A +12 A -20 A | 3 0 1"}});
}

TEST_CASE("a barrier of gfx10 and gfx11 lasts until any token of its wave but a save or the end") {
  check_stories(
      times_in, Generation::gfx10, Generation::gfx11,
      {{"4 start 20 barrier 40 end", "immediate 20 0 1; message 21 0 19 | idle 16; wait 1; exec 19"},
       {"4 start 20 barrier 30 save 40 salu", "immediate 20 0 1; context 30 0 1 | idle 16; wait 1"},
       {"4 start 20 barrier 40 wait", "message 20 0 20; immediate 40 0 1 | idle 16; wait 21"},
       {"4 start 20 barrier 40 =2", "message 20 0 20 | idle 16; wait 21"},
       {"4 start 20 barrier 30 ask 40 short", "message 20 0 20 | idle 16; wait 21"},
       {"4 start 20 barrier 40 stall 50 salu", "message 20 0 18; salu 39 11 12 | idle 16; wait 19; stall 11"}});
}

TEST_CASE("from a trap or a save to the handler's return a wave lists nothing, not even its end, but it can stall") {
  check_stories(
      times_in, Generation::gfx10, Generation::gfx1250,
      {{"4 start 10 salu 20 trap 30 wait short 40 end", "salu 10 0 1; context 20 0 1 | idle 6; exec 30"},
       {"4 start 20 trap 30 trap 40 return 50 end", "context 20 0 1; context 30 0 11; message 41 0 9 | idle 46"},
       {"4 start 10 save 20 salu 30 restore 40 salu", "context 10 0 21 | "},
       {"4 start 10 salu ask 20 salu 30 return 40 salu", "salu 10 0 1; salu 40 0 1 | idle 6; exec 30"},
       {"4 restore 10 salu 20 return 30 salu", "salu 30 0 1 | idle 26"},
       {"4 start 10 trap 12 end 20 start 30 salu", "salu 30 0 1 | idle 10"}});
  check_stories(
      times_in, Generation::gfx12, Generation::gfx1250,
      {{"4 start 10 trap 20 stall 30 return unknown 40 salu", "context 10 0 21; salu 20 20 21 | idle 16; stall 20"}});
}

TEST_CASE("gfx1250: what a replay takes back, and that neither it nor a scale prefix ends with a VALU_INST") {
  check_stories(times_in, Generation::gfx1250, Generation::gfx1250,
                {{"4 start 10 salu 20 lds 30 replay 40 lds", "salu 10 0 1; lds 19 21 22 | idle 6; exec 9; stall 21"},
                 {"4 start 10 salu 20 smem 30 replay 40 smem", "salu 10 0 1; smem 19 21 22 | idle 6; exec 9; stall 21"},
                 {"4 start 10 salu 11 vmem 30 replay 40 vmem", "salu 10 0 1; vmem 10 30 31 | idle 6; exec 0; stall 30"},
                 {"4 start 20 flat 30 replay 40 flat", "flat 20 0 4; flat 19 21 25 | idle 15; stall 21"},
                 {"4 start 10 wait 20 wait 30 replay 40 vmem", "vmem 21 19 20 | idle 6; wait 11; stall 19"},
                 {"4 start vmem 10 wait 30 replay 40 vmem", "vmem 4 36 37 | stall 36"},
                 {"4 start 20 vmem 30 replay 40 vmem end start stall 50 salu", "salu 40 10 11 | stall 10"},
                 {"4 start valu 20 vmem replay 39 short 50 stall 60 salu",
                  "valu 4 0 1; valu 19 21 22; salu 60 0 1 | exec 15; stall 21; exec 20"},
                 {"4 start 10 valu scale 19 short 30 salu", "valu 10 0 1; valu 20 0 1; salu 29 0 2 | idle 6; exec 19"},
                 {"4 start 10 trap scale 20 return 30 salu", "context 10 0 10; salu 30 0 1 | idle 26"}});
}

TEST_CASE("gfx9: which stall a final message gets, and what a replay, a return or a slot's last wave changes") {
  check_stories(
      times_in, Generation::gfx9, Generation::gfx9,
      {{"4 start issue 8 stall 12 lds 40 issue message end", "lds 4 0 12; message 16 0 28 | exec 4; stall 8; wait 28"},
       {"4 start issue lds 8 stall 20 issue message end", "lds 4 0 4; message 8 12 16 | exec 4; stall 0; stall 16"},
       {"4 start issue lds 20 stall issue message end", "lds 4 0 4; message 20 0 4 | exec 16; stall 4"},
       {"4 start issue lds 20 issue message 24 stall 40 end", "lds 4 0 4; message 8 0 16 | exec 8; wait 16; idle 16"},
       {"4 start 8 issue message 20 end", " | idle 4; idle 12"},
       {"4 start 8 issue 12 issue trap 20 return", "context 8 0 8; none 12 0 0 | idle 4; exec 4"},
       {"4 start stall 16 issue flat 20 issue salu 40 issue replay", "flat 4 36 40; salu 20 0 4 | stall 12; exec 24"},
       {"4 start issue flat 8 stall 12 issue end start 16 issue salu 20 issue salu 40 issue replay",
        "salu 16 0 4; salu 20 0 4 | idle 4; exec 24"}});
}

TEST_CASE("a target goes to the oldest open jump of its own wave, and PCs stop where tokens may be missing") {
  check_stories(lines_in, Generation::gfx10, Generation::gfx1250,
                {{"start salu salu call call salu /6 =1 /5 =4 =6", "0 1 2 4 6"},
                 {"start salu salu call salu blank =5", "0 1 2 5"},
                 {"start salu salu call salu ask end =5", "0 1 2 ?"},
                 {"start save end restore return salu", "?"},
                 {"start salu loss salu loss salu", "0 ? ?"},
                 {"start salu start end salu", "0 ?"}});
  check_stories(lines_in, Generation::gfx1250, Generation::gfx1250,
                {{"start salu vmem replay salu", "0 1"}, {"start salu vmem loss replay salu", "0 ?"}});
  check_stories(lines_in, Generation::gfx9, Generation::gfx9,
                {{"start issue salu issue loss salu", "0 ?"},
                 {"start issue salu issue start salu", "0 ?"},
                 {"start issue salu start issue salu", "0 ?"},
                 {"start end salu =1 issue salu", "?"},
                 {"start issue salu issue trap =5 return issue salu", "0 ? ?"},
                 {"start issue salu issue salu issue call =5 issue trap return =6 issue salu", "0 1 2 ? 6"}});
}
