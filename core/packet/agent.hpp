// A GPU in the machine, as a profiler needs to know it.
#pragma once

#include <array>
#include <optional>

#include "core/base/chips.hpp"

namespace wavescan {

/// A shader engine: its chiplet, and its number there.
struct EnginePlace {
  std::uint32_t xcc = 0;
  std::uint32_t engine = 0;
  constexpr bool operator==(const EnginePlace&) const = default;
};

/// The numbers of aqlprofile's agent info.
struct AgentShape {
  std::uint32_t xccs = 0;
  std::uint32_t shader_engines = 0;  ///< Of the whole device.
  std::uint32_t compute_units = 0;
  std::uint32_t arrays_per_engine = 0;
  std::uint32_t pci_domain = 0;
  std::uint32_t pci_location = 0;  ///< Bus [15:8], device [7:3], function [2:0].
  constexpr bool operator==(const AgentShape&) const = default;
};

/// Valid by construction. It owns its name, and all that follows from it is derived from this value alone.
class Agent {
 public:
  static constexpr std::size_t longest_name = 63;

  /// A well-formed name that we do not know makes an agent without a chip.
  [[nodiscard]] static Result<Agent> create(std::string_view name, const AgentShape& shape);

  /// As it was given, and followed by a zero byte.
  [[nodiscard]] std::string_view name() const { return name_.data(); }
  [[nodiscard]] const AgentShape& shape() const { return shape_; }
  [[nodiscard]] const Chip* chip() const { return chip_; }
  /// For TraceOptions::target, so that dispatches are counted in this chip's granules.
  [[nodiscard]] std::optional<GpuTarget> target() const {
    return chip_ != nullptr ? std::optional(chip_->target) : std::nullopt;
  }

  [[nodiscard]] std::uint32_t engines_per_xcc() const { return shape_.shader_engines / shape_.xccs; }

  bool operator==(const Agent&) const = default;

 private:
  Agent() = default;

  std::array<char, longest_name + 1> name_{};
  AgentShape shape_;
  const Chip* chip_ = nullptr;
};

}  // namespace wavescan
