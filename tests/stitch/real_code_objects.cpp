// PCs of hardware traces from the bytes of their code objects, and from those of other kernels.
#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <memory>

#include "core/code/machine_code.hpp"
#include "core/stitch/code_trial.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/profiled.hpp"
#include "tests/support/real_data.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

struct RealKernel {
  explicit RealKernel(const std::string& path) : file(*read_text(path)) {}

  std::string file;
  TestMemory memory;
  ElfFile elf = must(ElfFile::parse(memory, gsl::as_bytes(gsl::span(file))));
  std::uint64_t id = 0;
  std::uint64_t load_address = 0;
};

/// By the folder of their traces.
std::map<std::string, RealKernel> real_kernels(const std::vector<RealTrace>& traces) {
  std::map<std::string, RealKernel> kernels;
  if (traces.empty()) return kernels;
  const std::string manifest = *read_text(*real_path("traces/manifest.json"));
  for (const RealTrace& trace : traces) {
    const std::string arch = trace.name.substr(0, trace.name.find('/'));
    const std::string name = std::filesystem::path(trace.folder()).filename();
    std::size_t at = manifest.find('"' + name + '"', manifest.find("\"arch\": \"" + arch + '"'));
    const auto value_of = [&](const std::string& key) {
      at = manifest.find_first_not_of(" \n\"", manifest.find('"' + key + "\":", at) + key.size() + 3);
      return manifest.substr(at, manifest.find_first_of("\",\n", at) - at);
    };
    if (kernels.contains(trace.folder()) || value_of("code_objects") == "[]") continue;
    const std::string file = value_of("file");
    RealKernel& kernel =
        kernels.try_emplace(trace.folder(), trace.folder() + "/" + file.substr(0, file.find(".xz"))).first->second;
    kernel.id = std::stoull(value_of("code_object_id"));
    kernel.load_address = std::stoull(value_of("load_base"), nullptr, 16);
  }
  return kernels;
}

CodeFit try_code(Bytes trace, const ElfFile& elf, std::uint64_t id, std::uint64_t load_address) {
  TestMemory memory;
  const auto trial = std::make_unique<CodeTrial>(memory, TraceOptions{}, elf, id, load_address);
  must(trial->feed(trace, true));
  return trial->fit();
}

/// Serves the code of a kernel from the place where the waves began.
struct MovedKernel final : InstructionSource {
  Result<MachineCode> code_at(Pc pc) override {
    return wavescan::code_at(*elf, wrapping_add(wrapping_subtract(pc.address, entry), start));
  }
  const ElfFile* elf = nullptr;
  std::uint64_t start = 0;
  std::uint64_t entry = 0;
};

}  // namespace

TEST_SUITE("real") {
  TEST_CASE("the bytes of its code object give each trace the records and the profile that its listing gives") {
    const std::vector<RealTrace> traces = real_traces();
    const std::map<std::string, RealKernel> kernels = real_kernels(traces);
    std::size_t compared = 0;
    std::uint64_t with_pc = 0;
    for (const RealTrace& trace : traces) {
      if (!kernels.contains(trace.folder())) continue;
      CAPTURE(trace.name);
      const RealKernel& kernel = kernels.at(trace.folder());
      const ByteVector bytes = trace.bytes();
      TestMemory memory;
      Listing listing = listing_of(memory, *read_text(trace.folder() + "/isa.tsv"));
      ElfSource code(memory);
      must(code.add(kernel.elf, kernel.id, kernel.load_address));
      for (const Quirks& quirks : {Quirks{}, quirks_of_0_1_6}) {
        const auto decode_with = [&](InstructionSource& source) {
          return decode(bytes, {.options = {.quirks = quirks}, .wanted = {.instructions = true}, .source = &source});
        };
        const Decoded by_bytes = decode_with(code);
        CHECK(by_bytes.waves == decode_with(listing).waves);
        if (quirks.wrong_code_tolerated) continue;
        CHECK(by_bytes.verdict.is_complete());
        with_pc += by_bytes.verdict.instructions_with_pc;
        const CodeFit fit = try_code(bytes, kernel.elf, kernel.id, kernel.load_address);
        CHECK((fit.other_waves == 0 && fit.fitting_instructions == by_bytes.verdict.instructions_with_pc));
      }
      CHECK(profile_of(memory, bytes, &code, false).rows == profile_of(memory, bytes, &listing, false).rows);
      ++compared;
    }
    CHECK((traces.empty() || (compared == 187 && with_pc == 652'682)));
  }

  TEST_CASE("no trace is whole with another kernel of its GPU, unless that has the same kinds of instructions") {
    const std::vector<RealTrace> traces = real_traces();
    const std::map<std::string, RealKernel> kernels = real_kernels(traces);
    std::map<std::string, std::size_t> outcomes;
    for (const RealTrace& trace : traces) {
      const ByteVector bytes = trace.bytes();
      if (!kernels.contains(trace.folder()) || bytes.size() > 200'000) continue;
      CAPTURE(trace.name);
      const RealKernel& own = kernels.at(trace.folder());
      TestMemory memory;
      ElfSource own_code(memory);
      must(own_code.add(own.elf, own.id, own.load_address));
      const Decoded right = decode(bytes, {.wanted = {.instructions = true}, .source = &own_code});
      if (right.verdict.instructions_with_pc == 0) continue;
      const Isa isa{right.generation};

      for (const auto& [folder, other] : kernels) {
        const auto gpu_of = [](const std::string& path) { return std::filesystem::path(path).parent_path(); };
        if (gpu_of(folder) != gpu_of(trace.folder()) || other.file == own.file) continue;
        CAPTURE(folder);
        MovedKernel code;
        code.elf = &other.elf;
        code.start = other.elf.functions()[0].address;
        code.entry = right.waves[0].wave.entry.address;
        const Decoded wrong = decode(bytes, {.wanted = {.instructions = true}, .source = &code});
        const bool is_wrong = wrong.verdict.waves_with_wrong_code != 0;
        ++outcomes[is_wrong ? "wrong_code" : "whole"];
        if (is_wrong) {
          CHECK(wrong.verdict.instructions_with_pc == 0);
          continue;
        }
        // Every record really fits: the instruction that it was given leaves the same token as the one that ran.
        REQUIRE(wrong.verdict.instructions_without_pc == 0);
        bool is_alike = true;
        for (std::size_t wave = 0; wave < right.waves.size(); ++wave) {
          is_alike =
              is_alike && std::ranges::equal(right.waves[wave].instructions, wrong.waves[wave].instructions,
                                             [&](const Instruction& ran, const Instruction& given) {
                                               return read_instruction(own_code.find(ran.pc).bytes, isa)->token ==
                                                      read_instruction(code.code_at(given.pc)->bytes, isa)->token;
                                             });
        }
        CHECK(is_alike);
      }
    }
    if (traces.empty()) return;
    CHECK(outcomes == std::map<std::string, std::size_t>{{"whole", 6}, {"wrong_code", 977}});
  }
}
