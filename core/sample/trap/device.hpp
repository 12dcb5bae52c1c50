// The memory that a handler is given: its argument, a control block, two signals and their mailboxes.
#pragma once

#include "core/sample/control_block.hpp"
#include "core/sample/trap/trapped_wave.hpp"

namespace wavescan::trap {

struct DeviceSettings {
  TrapCause sampling = TrapCause::host_trap;  ///< The other kind's block is not mapped.
  std::uint32_t capacity = 4;
  std::uint32_t watermark = 3;
  bool has_mailbox = true;
  bool has_event = true;
  bool has_stride = false;  ///< Newer runtimes give one even where there is a single XCC.
  std::uint64_t base = 0x7E00'0000'0000;
};

class Device {
 public:
  static constexpr std::uint32_t largest_capacity = 12;
  /// Offsets from the base. The signals are 64 bytes apart and the mailboxes 8.
  static constexpr std::size_t block = 0, argument = 0x800, signals = 0x840, mailboxes = 0x8C0, size = 0x8D0;
  static constexpr std::size_t argument_bytes = 24, signal_bytes = 64;
  static constexpr std::size_t signal_value = 8, signal_mailbox = 16, signal_event = 24;

  explicit Device(const DeviceSettings& chosen);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] bool is_readable(std::uint64_t offset) const;
  [[nodiscard]] std::uint32_t load_word(std::size_t offset) const { return load<std::uint32_t>(bytes(), offset); }
  void store(std::size_t offset, Bytes value);
  [[nodiscard]] Bytes bytes() const { return gsl::as_bytes(gsl::span<const std::int64_t>(memory_)); }

  /// The host's view.
  [[nodiscard]] const Result<ControlBlock>& control() const { return control_; }
  [[nodiscard]] bool interrupts() const { return settings.has_mailbox && settings.has_event; }
  [[nodiscard]] static constexpr std::size_t signal(std::size_t buffer) { return signals + signal_bytes * buffer; }
  [[nodiscard]] static constexpr std::size_t mailbox(std::size_t buffer) { return mailboxes + 8 * buffer; }
  [[nodiscard]] std::uint32_t event(std::size_t buffer) const { return load_word(signal(buffer) + signal_event); }

  const DeviceSettings settings;
  /// How often each buffer has become active.
  std::array<std::uint32_t, 2> fills{};

 private:
  std::array<std::int64_t, size / 8> memory_{};
  Result<ControlBlock> control_;
};

}  // namespace wavescan::trap
