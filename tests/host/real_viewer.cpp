// rocprofv3's viewer folders, written again from nothing but their waves and their instructions' text.
#include <doctest/doctest.h>

#include "core/base/text.hpp"
#include "core/code/assembly_text.hpp"
#include "core/profile/profile.hpp"
#include "host/export/viewer/folder_writer.hpp"
#include "tests/host/scratch_folder.hpp"
#include "tests/support/list_maker.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::host;

namespace {

/// Enough of JSON for these files: the numbers and strings of a key's value, in order and without their brackets.
std::vector<std::string_view> values_at(std::string_view json, const std::string& key) {
  const std::size_t found = json.find('"' + key + "\":");
  REQUIRE(found != std::string_view::npos);
  json = after(json, found + key.size() + 3);
  std::vector<std::string_view> values;
  int depth = 0;
  do {
    if (take_prefix(json, "[")) {
      ++depth;
    } else if (take_prefix(json, "]")) {
      --depth;
    } else if (take_prefix(json, "\"")) {
      values.push_back(take_until(json, '"'));
    } else if (!take_prefix(json, ",")) {
      values.push_back(first_of(json, json.find_first_of(",]}")));
      json = after(json, values.back().size());
    }
  } while (depth != 0);
  return values;
}

template <class T = std::uint64_t>
T as_number(std::string_view digits) {
  return static_cast<T>(parse_unsigned(digits, 10).value());
}

/// Returns the address of each row.
std::vector<Pc> add_listing(viewer::CodeTable& table, std::string_view code) {
  std::vector<Pc> pcs;
  const std::vector<std::string_view> cells = values_at(code, "code");
  for (std::size_t row = 0; row < cells.size(); row += 10) {
    const Pc pc{as_number(cells[row + 5]), as_number(cells[row + 4])};
    pcs.push_back(pc);
    std::string_view text = cells[row];
    std::string_view source = cells[row + 3];
    if (take_prefix(text, "; ")) {
      table.add_label(pc, text, source);
    } else {
      const std::string_view file = take_until(source, ':');
      table.add_instruction(pc, text, {file, file.empty() ? 0 : as_number(source)},
                            read_assembly(text, {Generation::gfx9}).value_or(InstructionTraits{}));
    }
  }
  return pcs;
}

void add_wave(viewer::FolderWriter& writer, Profile& profile, support::ListMaker& list_of, const std::vector<Pc>& pcs,
              std::string_view json) {
  std::vector<Instruction> instructions;
  std::vector<viewer::Line> lines;
  std::vector<std::string_view> cells = values_at(json, "instructions");
  for (std::size_t row = 0; row < cells.size(); row += 5) {
    instructions.push_back(Instruction::of(as_number<Category>(cells[row + 1]), {as_number(cells[row])},
                                           as_number<int>(cells[row + 2]), as_number<int>(cells[row + 3])));
    lines.push_back(as_number<viewer::Line>(cells[row + 4]));
    instructions.back().pc = pcs.at(lines.back());
  }
  std::vector<TimelineEntry> timeline;
  cells = values_at(json, "timeline");
  for (std::size_t row = 0; row < cells.size(); row += 2) {
    timeline.push_back({as_number<WaveState>(cells[row]), as_number<int>(cells[row + 1])});
  }
  const Wave wave{.cu = as_number<std::uint8_t>(values_at(json, "cu")[0]),
                  .simd = as_number<std::uint8_t>(values_at(json, "simd")[0]),
                  .slot = as_number<std::uint8_t>(values_at(json, "slot")[0]),
                  .begin_time = {as_number(values_at(json, "begin")[0])},
                  .end_time = {as_number(values_at(json, "end")[0])},
                  .timeline = timeline,
                  .instructions = list_of(instructions)};
  REQUIRE(profile.add(wave, {}));
  writer.add(wave, [&](const Wave&) { return gsl::span<const viewer::Line>(lines); });
}

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("the counters, wave states and wait lists of rocprofv3's viewer folders come out byte for byte") {
    for (const auto& [name, engine] : {std::pair("gfx950-mqa-logits/ui_output_agent_32435_dispatch_197", 1U),
                                       std::pair("gfx950-flash-attn/ui_output_agent_32235_dispatch_44", 3U)}) {
      const std::optional real = support::real_path(std::string("rocprofv3/") + name);
      if (!real) return;
      const auto theirs = [&](const std::string& file) { return support::read_text(*real + '/' + file).value(); };
      const ScratchFolder scratch;
      const auto ours = [&](const std::string& file) { return support::read_text(scratch.path + '/' + file).value(); };

      const std::string code = theirs("code.json");
      viewer::CodeTable table;
      const std::vector<Pc> pcs = add_listing(table, code);
      Memory memory(heap, default_memory_budget);
      Profile profile(memory);
      viewer::Destination destination{scratch.path, scratch.path};
      viewer::FolderWriter writer(destination, table);
      writer.begin_engine(engine, Generation::gfx9);
      support::ListMaker list_of;
      std::vector<std::string> files{"code.json"};
      for (int index = 0; index < 4; ++index) {
        files.push_back("wstates" + std::to_string(index + 1) + ".json");
        files.push_back("se" + std::to_string(engine) + "_sm" + std::to_string(index) + "_sl0_wv0.json");
        add_wave(writer, profile, list_of, pcs, theirs(files.back()));
      }
      profile.finish();
      REQUIRE(profile.for_each_row([&](const ProfileKey& key, const Totals& totals) -> Result<> {
        table.totals[key.pc] += totals;
        return {};
      }));
      writer.finish({}, Completeness::whole);

      for (const std::string& file : files) {
        // We leave out the common root of the source files.
        std::string expected = theirs(file);
        for (std::size_t at = 0; (at = expected.find("\"/proj/", at)) != std::string::npos;) expected.erase(++at, 5);
        CHECK_MESSAGE((ours(file) == expected), file);
      }
      const std::string index = ours("filenames.json");
      CHECK(index.substr(0, index.find(",\"wavescan\"")) + '}' == theirs("filenames.json"));
    }
  }
}
