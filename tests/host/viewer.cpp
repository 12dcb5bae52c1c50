#include <doctest/doctest.h>

#include "core/code/assembly_text.hpp"
#include "host/export/viewer/folder_writer.hpp"
#include "tests/host/scratch_folder.hpp"
#include "tests/support/random.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::host;

namespace {

/// "wait<operation,operation " for each arrow, with lines counted from 0.
std::string arrows_of(std::initializer_list<std::string_view> program) {
  std::string arrows;
  const auto note = [&](viewer::Line wait, const std::vector<viewer::Line>& operations) {
    arrows += std::to_string(wait) + '<';
    for (const viewer::Line operation : operations) arrows += std::to_string(operation) + ',';
    arrows.back() = ' ';
  };
  viewer::WaitArrows tracker;
  viewer::Line line = 0;
  for (const std::string_view text : program)
    tracker.execute(line++, read_assembly(text, {Generation::gfx9}).value_or(InstructionTraits{}), note);
  return arrows;
}

std::vector<std::string> state_files_of(const std::vector<Wave>& waves, std::size_t run_size) {
  viewer::WaveStates states(run_size);
  for (const Wave& wave : waves) states.add(wave);
  const ScratchFolder scratch;
  viewer::Destination destination{scratch.path, scratch.path};
  states.write(destination);
  std::vector<std::string> files;
  for (const char state : {'1', '2', '3', '4'}) {
    files.push_back(support::read_text(scratch.path + "/wstates" + state + ".json").value());
  }
  return files;
}

}  // namespace

TEST_CASE("a wait points at all but the newest of the operations that return in order") {
  CHECK(arrows_of({"global_load_dword", "buffer_store_dword", "ds_read_b32", "scratch_load_dword", "s_waitcnt vmcnt(3)",
                   "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)", "s_waitcnt vmcnt(0)"}) ==
        "5<0,1 6<2 6<3 ");
}

TEST_CASE("after a scalar load, only a wait for zero tells what is done") {
  CHECK(arrows_of({"ds_read_b32", "s_buffer_load_dword", "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)", "s_sendmsg",
                   "ds_read_b32", "s_waitcnt lgkmcnt(1)"}) == "3<0,1 6<4 ");
}

TEST_CASE("a flat operation unorders both counters, and goes to the first that is waited for") {
  CHECK(arrows_of({"global_load_dword", "ds_read_b32", "flat_load_dword", "ds_read_b32", "s_waitcnt vmcnt(1)",
                   "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)"}) == "5<2,0 7<1,3 ");
}

TEST_CASE("a wait whose count cannot be read points at nothing") {
  CHECK(arrows_of({"global_load_dword", "s_waitcnt", "s_waitcnt vmcnt(", "s_waitcnt vmcnt(256)"}).empty());
}

TEST_CASE("wave states list each time at which an entry begins or ends") {
  std::vector<TimelineEntry> first{{WaveState::exec, 4}, {WaveState::exec, 4}, {WaveState::wait, 2}};
  std::vector<TimelineEntry> second{{WaveState::exec, 8}};
  const std::vector files =
      state_files_of({{.begin_time = {10}, .timeline = first}, {.begin_time = {4}, .timeline = second}}, 100);
  CHECK(files[0] == R"({"name":"wstates1.json","state":[],"time":[]})");
  CHECK(files[1] == R"({"name":"wstates2.json","state":[1,2,1,1,0],"time":[4,10,12,14,18]})");
  CHECK(files[2] == R"({"name":"wstates3.json","state":[1,0],"time":[18,20]})");
}

TEST_CASE("wave states are the same when they are sorted through a file") {
  support::Random random(7);
  std::vector<std::vector<TimelineEntry>> timelines(40);
  std::vector<Wave> waves;
  for (std::vector<TimelineEntry>& timeline : timelines) {
    for (int entry = 0; entry < 49; ++entry) {
      timeline.push_back({static_cast<WaveState>(1 + random.below(4)), static_cast<int>(random.below(20))});
    }
    waves.push_back({.begin_time = {random.below(1000)}, .timeline = timeline});
  }
  const std::vector in_memory = state_files_of(waves, 2000);
  CHECK(in_memory[3].size() > 1000);
  for (const std::size_t run_size : {1U, 7U, 200U, 1999U}) CHECK(state_files_of(waves, run_size) == in_memory);
}

TEST_CASE("shader data, the other SIMD's instructions and counters get files that the index names") {
  const ScratchFolder scratch;
  viewer::Destination destination{scratch.path, scratch.path};
  viewer::CodeTable table;
  viewer::FolderWriter writer(destination, table);
  writer.begin_engine(2, Generation::gfx11);
  writer.add(std::vector<ShaderData>{{{8}, 77, 1, 2, 3, true, false}, {{9}, 78, 1, 2, 3, false, true}});
  writer.add(std::vector<ShaderData>{{{20}, 79}});
  writer.add(std::vector<OtherSimdInstruction>{{{5}, 16, 4, Category::lds}, {{6}, 2, 4, Category::vmem}});
  writer.add(std::vector<PerfSample>{{{4}, {1, 2, 3, 65535}, 7, 0}});
  writer.begin_engine(3, Generation::gfx11);
  writer.add(Wave{}, [](const Wave&) { return gsl::span<const viewer::Line>(); });
  writer.finish({}, Completeness::whole);
  REQUIRE(writer.notes.size() == 2);
  CHECK(writer.notes.begin()->contains("named COUNTER_0"));
  CHECK(writer.notes.rbegin()->contains("only in the occupancy"));

  const auto text_of = [&](const char* name) { return support::read_text(scratch.path + '/' + name).value(); };
  CHECK(text_of("shaderdata_2_0.json") ==
        R"({"begin_time":8,"end_time":9,"records":[[8,77,1,2,3,1],[9,78,1,2,3,2]],"records_count":2,)"
        R"("records_schema":["time","value","cu","simd","wave_id","flags"],"type":"shaderdata"})");
  CHECK(text_of("other_simd_se2_0.json") ==
        R"({"begin_time":5,"end_time":21,"instructions":[[5,16,5],[6,2,3]],"instructions_count":2,)"
        R"("instructions_schema":["time","duration","category"],"type":"OTHER_SIMD_INSTRUCTIONS","wgp":4})");
  CHECK(text_of("se2_perfcounter.json") == R"({"data":[[4,1,2,3,65535,7,0]]})");
  CHECK(
      text_of("filenames.json")
          .starts_with(R"({"counter_names":["COUNTER_0","COUNTER_1","COUNTER_2","COUNTER_3"],"gfxip":11,"gfxv":"navi",)"
                       R"("global_begin_time":0,"other_simd_filenames":{"2":[["other_simd_se2_0.json",5,21]]},)"
                       R"("shaderdata_filenames":{"2":[["shaderdata_2_0.json",8,9],["shaderdata_2_1.json",20,20]]},)"));
}
