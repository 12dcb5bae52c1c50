// The tables of GPUs, generations, errors and defaults, against the facts that they state.
#include <doctest/doctest.h>

#include <functional>
#include <set>
#include <sstream>
#include <string>

#include "core/base/chips.hpp"
#include "core/base/generations.hpp"
#include "core/base/limits.hpp"

using namespace wavescan;

TEST_CASE("each target has its ELF number, its family, and the version that its name spells") {
  std::size_t count = 0;
  for (const char* const row :
       {"GFX9 900 2c 902 2d 904 2e 906 2f 909 31 90c 32", "MI100 908 30", "MI200 90a 3f", "MI300 940 40 941 4b 942 4c",
        "MI350 950 4f", "GFX10 1010 33 1011 34 1012 35 1013 42 1030 36 1031 37 1032 38 1033 39 1034 3e 1035 3d 1036 45",
        "GFX11 1100 41 1101 46 1102 47 1103 44 1150 43 1151 4a 1152 55 1153 58", "GFX12 1200 48 1201 4e",
        "GFX1250 1250 49 1251 5a", "old 600 20 601 21 602 3a 700 22 701 23 702 24 703 25 704 26 705 3b",
        "old 801 28 802 29 803 2a 805 3c 810 2b"}) {
    std::istringstream words(row);
    std::string family, digits;
    words >> family >> std::hex;
    for (unsigned machine = 0; words >> digits >> machine; ++count) {
      CAPTURE(digits);
      const Chip* const chip = find_code_target(static_cast<std::uint8_t>(machine));
      REQUIRE(chip != nullptr);
      std::ostringstream spelled;
      spelled << +chip->target.major << std::hex << +chip->target.minor << +chip->target.stepping;
      CHECK((chip->name == "gfx" + digits && spelled.str() == digits));
      CHECK((family == "old" ? chip->kind == Chip::Kind::too_old
                             : find_chip(chip->name) == chip && name(chip->family) == family));
      const bool has_both = family == "MI300" || family == "MI350" || family.starts_with("GFX12");
      CHECK(chip->has_stochastic_sampling() == has_both);
      CHECK(chip->has_host_trap_sampling() == (has_both || family == "MI200"));
      CHECK(chip->target.has_unified_vgprs() == (family.starts_with("MI") && family != "MI100"));
    }
  }
  CHECK(count == known_chips().size() + 14);
  CHECK(GpuTarget{11, 5, 3}.version() == 110503);
}

TEST_CASE("a generic target stands for the oldest GPU that runs its code") {
  struct Row {
    std::uint8_t machine;
    std::string_view name, oldest;
  };
  for (const Row& row : {Row{0x51, "gfx9-generic", "gfx900"},
                         {0x5F, "gfx9-4-generic", "gfx942"},
                         {0x52, "gfx10-1-generic", "gfx1010"},
                         {0x53, "gfx10-3-generic", "gfx1030"},
                         {0x54, "gfx11-generic", "gfx1100"},
                         {0x59, "gfx12-generic", "gfx1200"}}) {
    const Chip* const chip = find_code_target(row.machine);
    REQUIRE(chip != nullptr);
    CHECK((chip->name == row.name && chip->kind == Chip::Kind::generic));
    CHECK((chip->target == find_chip(row.oldest)->target && chip->family == find_chip(row.oldest)->family));
  }
}

TEST_CASE("which generations have each feature of waves and instructions") {
  using Traits = GenerationTraits;
  const auto having = [](auto has) {
    std::string text;
    for (const Generation generation : all_generations) {
      if (std::invoke(has, traits_of(generation))) text.append(text.empty() ? "" : " ").append(name(generation));
    }
    return text;
  };
  for (const auto has : {&Traits::allocates_sgprs, &Traits::reorders_records, &Traits::drops_messages,
                         &Traits::scale_load_is_untraced, &Traits::has_mask_settings})
    CHECK(having(has) == "gfx9");
  for (const auto has : {&Traits::has_shader_arrays, &Traits::has_wave32, &Traits::reports_masked_as_immediate})
    CHECK(having(has) == "gfx10 gfx11 gfx12 gfx1250");
  for (const auto has : {&Traits::repeats_realtime, &Traits::has_split_barriers, &Traits::traces_bvh_stack,
                         &Traits::wide_move_is_undertimed})
    CHECK(having(has) == "gfx12 gfx1250");
  for (const auto has : {&Traits::has_reserved_start_counts, &Traits::has_async_copies, &Traits::has_named_barriers})
    CHECK(having(has) == "gfx1250");
  CHECK(having(&Traits::flags_user_data_as_compute) == "gfx10");
  CHECK(having(&Traits::has_foreign_shader_data) == "gfx11");
  CHECK(having(&Traits::can_omit_barrier_waits) == "gfx12");
  CHECK(having(&Traits::wave_ready_is_late) == "gfx10 gfx11");
  CHECK(having(&Traits::has_late_markers) == "gfx9 gfx1250");
  CHECK(having([](const Traits& row) { return row.workgroup_size_bits == 16; }) == "gfx9 gfx10 gfx11");
  CHECK(having([](const Traits& row) { return row.workgroup_size_bits == 13; }) == "gfx12 gfx1250");
  CHECK(having([](const Traits& row) { return row.counters == CounterScheme::stores_apart; }) == "gfx10 gfx11");
  CHECK(having([](const Traits& row) { return row.counters == CounterScheme::one_per_kind; }) == "gfx12 gfx1250");
}

TEST_CASE("each cause blames the call, the data, this release or a limit") {
  using enum Cause;
  // clang-format off
  const std::set calls{number_out_of_range, already_finished, unknown_target, null_argument, bad_struct_size,
      half_an_allocator, no_allocator, unknown_compat, unknown_extension_reading, records_not_offered,
      called_from_callback, cannot_resume, options_differ, not_located_yet, token_not_in_generation, field_not_in_token,
      target_mismatch, code_without_place, bad_stream_size, empty_stop_stream, step_out_of_order,
      command_buffer_too_small, no_double_read, bad_agent_name, bad_agent_counts, unknown_agent, target_cannot_sample,
      no_stochastic, bad_block_capacity, bad_watermark, block_too_small, block_unaligned, nothing_to_abandon,
      unknown_backend, empty_range, range_past_end, range_already_passed, snapshot_not_held, stream_closed};
  const std::set release{unknown_request, unsupported_version, rgp_unknown_version, rgp_gpu_too_old,
      unknown_bundle_compression, handler_of_other_gpu};
  const std::set limits{budget_exceeded, stream_too_long, too_many_code_objects, too_many_instruction_lines,
      elf_names_too_long, too_many_traces, indirect_limit_reached, earlier_chunk_missing};
  // clang-format on
  for (std::uint8_t number = 0; static_cast<Cause>(number) <= stream_closed; ++number) {
    const Error error{static_cast<Cause>(number)};
    ErrorKind expected = ErrorKind::invalid_input;
    if (calls.contains(error.cause)) expected = ErrorKind::invalid_argument;
    if (release.contains(error.cause)) expected = ErrorKind::unsupported;
    if (limits.contains(error.cause)) expected = ErrorKind::limit_exceeded;
    if (error.cause == allocation_failed) expected = ErrorKind::out_of_memory;
    if (error.cause == stopped_by_caller) expected = ErrorKind::stopped;
    CHECK_MESSAGE(error.kind() == expected, std::string(error.message()));
  }
}

TEST_CASE("the default limits are those of the manual") {
  constexpr Limits limits;
  CHECK(default_memory_budget == 4'294'967'296);
  CHECK(max_stream_size.value == 0x4000'0000'0000'0000);
  CHECK(std::array{limits.code_objects, limits.clock_lookahead, limits.instruction_lines, limits.indirect_depth,
                   limits.indirect_dwords, limits.explained_traces} ==
        std::array<std::size_t, 6>{131'072, 16'777'216, 16'777'216, 16, 16'777'216, 65'536});
}
