// The names of a profiler's files, read and written.
#pragma once

#include <optional>
#include <string>
#include <tuple>

#include "core/base/target.hpp"

namespace wavescan::host {

struct Format;

/// What the name of a trace says.
struct TraceName {
  bool is_rocprofv3 = false;
  std::string stem;
  std::optional<std::uint64_t> dispatch_id;
  std::optional<std::uint64_t> agent;
  std::optional<std::uint64_t> shader_engine;

  /// Orders the captures of one folder.
  [[nodiscard]] auto capture() const { return std::tuple(is_rocprofv3, stem, dispatch_id, agent); }
};

/// Whether it ends in .att, in any case, and with or without the ending of a compressed file after that.
[[nodiscard]] bool is_trace_name(std::string_view name);
[[nodiscard]] std::string_view without_compression(std::string_view name);
/// As a results file would list the trace: not compressed, and with .att in lower case.
[[nodiscard]] std::string listed_name(std::string_view name);

/// PREFIX_AGENT_shader_engine_SE_N.att; or, from other tools, STEMseSE.att, or a capture of one file.
[[nodiscard]] TraceName read_trace_name(std::string_view name);

/// What the name of a file beside the traces says.
struct SideFileName {
  enum class Kind : std::uint8_t {
    other,
    registered,    ///< One of the `formats()`.
    kernel_trace,  ///< PREFIX_kernel_trace.csv
    samples,       ///< PREFIX_pc_sampling_METHOD.csv
    code,          ///< PREFIX_GFX_code_object_id_ID.out
    loose_code,    ///< From other tools: any name that ends in an id or, but for .out, in none.
  };
  Kind kind = Kind::other;
  std::string prefix;
  std::uint64_t id = 0;
  std::optional<GpuTarget> target;
  std::uint64_t likely_id = 0;  ///< See CodeFile.
  const Format* format = nullptr;
};

[[nodiscard]] SideFileName read_side_file_name(std::string_view name);

/// The names that rocprofv3 would give.
[[nodiscard]] std::string trace_file_name(const TraceName& name);
[[nodiscard]] std::string code_file_name(std::string_view prefix, std::string_view target, std::uint64_t id);
[[nodiscard]] std::string results_file_name(std::string_view prefix);

}  // namespace wavescan::host
