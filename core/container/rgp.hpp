// Radeon GPU Profiler's two containers, the classic one and RDF. A file can be gigabytes, so only its directory is read
// here, through the caller.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/base/bytes.hpp"
#include "core/base/function_ref.hpp"
#include "core/base/result.hpp"
#include "core/base/target.hpp"

namespace wavescan {

/// Names a code object or a pipeline.
using RgpHash = std::array<std::uint64_t, 2>;

/// Something in the file. It lies wholly inside it.
struct RgpPart {
  enum class Kind : std::uint8_t { gpu, trace, code, loads, pipelines, pipeline_code, cpu, clock_pair };

  Kind kind{};
  bool is_rdf = false;  ///< Their records differ.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_compressed = false;

  std::uint32_t gpu = 0;  ///< These four are a trace's.
  std::uint32_t engine = 0;
  std::uint32_t traced_cu = 0;
  bool is_gfx9 = false;
  std::optional<RgpHash> hash;    ///< Of code, if the container has it.
  std::uint32_t record_size = 0;  ///< Of a table. It is enough for the `read_` function of its kind.
};

struct RgpVisitor {
  /// Fills the buffer from the file. It is asked for nothing past the end.
  FunctionRef<Result<>(std::uint64_t offset, MutableBytes into)> read;
  FunctionRef<Result<>(const RgpPart&)> on_part;
  /// A part is left out or cut short. The others are still given.
  FunctionRef<Result<>(const Error&)> on_damage;
};

/// Fails if the file's header is not sound, or the visitor fails. The parts, all together, are no larger than the file.
[[nodiscard]] Result<> read_rgp(std::uint64_t file_size, const RgpVisitor& visitor);

/// What a profiler puts before gfx9's tokens, and a driver does not.
[[nodiscard]] std::array<std::byte, 8> gfx9_prefix_for(const RgpPart& trace);

struct RgpGpu {
  std::uint32_t id = 0;
  std::optional<GpuTarget> target;  ///< The classic container names only the generation.
  std::string_view name;
  std::uint64_t realtime_hz = 0;
  std::uint32_t engines = 0;
  std::uint32_t cus_per_engine = 0;
};

struct RgpLoad {
  std::uint32_t gpu = 0;
  bool is_unload = false;
  std::uint64_t address = 0;
  RgpHash code{};
  std::uint64_t cpu_time = 0;  ///< 0 if the writer does not know it.
};

/// One moment on the CPU's clock and on the GPU's realtime clock.
struct RgpClockPair {
  std::uint32_t gpu = 0;
  std::uint64_t cpu_time = 0;
  std::uint64_t gpu_time = 0;
};

struct RgpPipeline {
  std::uint64_t api_hash = 0;
  RgpHash hash{};
  std::string_view name;
};

// Each takes one record of a part. Names point into it.
[[nodiscard]] RgpGpu read_rgp_gpu(Bytes record, bool is_rdf);
[[nodiscard]] RgpLoad read_rgp_load(Bytes record, bool is_rdf);
[[nodiscard]] RgpPipeline read_rgp_pipeline(Bytes record, bool is_rdf);
[[nodiscard]] RgpClockPair read_rgp_clock_pair(Bytes record, bool is_rdf);
/// The rate of the CPU's clock.
[[nodiscard]] std::uint64_t read_rgp_cpu_hz(Bytes record);
/// A pipeline's hash, and that of one of its code objects.
[[nodiscard]] std::array<RgpHash, 2> read_rgp_pipeline_code(Bytes record);

/// The hash that a driver has put into a code object's metadata.
[[nodiscard]] std::optional<RgpHash> hash_in_metadata(Bytes elf);

}  // namespace wavescan
