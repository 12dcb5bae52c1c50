// A wave in the handler, with all that it does held against the contract.
#pragma once

#include "core/base/function_ref.hpp"
#include "core/sample/trap/device.hpp"

namespace wavescan::trap {

using BreachSink = FunctionRef<void(const Breach&)>;

/// A record that was counted as finished. Whether the signals were right shows only among all those of a fill.
struct Commit {
  std::size_t buffer = 0;
  std::uint32_t fill = 0;
  std::uint64_t count = 0;  ///< With this one.
  std::uint64_t address = 0;
  std::optional<std::uint64_t> signalled_at;
};

class WatchedWave final : private Surroundings {
 public:
  /// All three outlive it.
  WatchedWave(const HandlerCode& code, Device& device, const BreachSink& sink, const TrappedWave& start);

  /// Runs one instruction and, if that was the return, makes the last checks.
  void step();

  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const std::optional<Commit>& commit() const { return commit_; }
  [[nodiscard]] bool was_lost() const { return reserved_ && !slot_; }
  /// An access went astray or did not happen. What the wave then leaves in memory follows from that, and is not judged.
  [[nodiscard]] bool is_derailed() const { return is_derailed_; }

 private:
  std::array<std::uint32_t, 4> access(const Access& request) override;
  std::uint32_t read_register(unsigned id) override;
  void write_register(unsigned id, std::uint32_t mask, std::uint32_t value) override;
  std::uint64_t ask(unsigned message) override;
  void send(unsigned message, std::uint32_t m0) override;
  void report(BreachKind kind, std::uint32_t detail) override;

  /// These return whether the write is one that the contract allows.
  bool admit_write(const Access& request, std::size_t offset, std::uint64_t before);
  bool admit_count(const Access& request, std::size_t offset, std::uint64_t before);
  bool admit_signal(const Access& request, std::size_t offset);
  void expect_stores_finished();
  void check_record();
  void check_registers();
  void check_sample();

  const HandlerCode* code_;
  Device* device_;
  const BreachSink* sink_;
  TrappedWave start_;
  Machine machine_;

  bool is_derailed_ = false;
  bool reserved_ = false;
  std::size_t buffer_ = 0;
  std::uint32_t fill_ = 0;
  std::optional<std::size_t> slot_;  ///< Its record's offset in the device.
  std::array<std::optional<std::uint64_t>, sample_record::bytes / 4> stored_at_{};
  std::optional<Commit> commit_;
  bool has_read_data_ = false;
  bool has_read_pc_high_ = false;
  bool has_mailed_ = false;
  unsigned interrupts_ = 0;
};

}  // namespace wavescan::trap
