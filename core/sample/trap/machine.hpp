// One wave, running a trap handler an instruction at a time. Results come at once, but a wave that uses one before
// it has waited for it is reported. Caches and pipeline hazards are not modelled.
#pragma once

#include "core/sample/trap/breach.hpp"
#include "core/sample/trap/instruction.hpp"

namespace wavescan::trap {

struct HandlerCode {
  Bytes bytes;
  std::uint64_t address = 0;  ///< Of the first byte. Findings are in these terms.
  std::uint64_t entry = 0;
};

struct Access {
  Action action{};
  std::uint64_t address = 0;
  unsigned words = 0;
  std::array<std::uint32_t, 4> data{};
  bool system_scope = false;
};

/// All that lies outside the wave's own registers.
class Surroundings {
 public:
  /// Returns what was there before.
  virtual std::array<std::uint32_t, 4> access(const Access& request) = 0;
  /// STATE_PRIV is the wave's own, and is not asked for.
  virtual std::uint32_t read_register(unsigned id) = 0;
  virtual void write_register(unsigned id, std::uint32_t mask, std::uint32_t value) = 0;
  virtual std::uint64_t ask(unsigned message) = 0;
  virtual void send(unsigned message, std::uint32_t m0) = 0;
  /// About the instruction that is running.
  virtual void report(BreachKind kind, std::uint32_t detail) = 0;

 protected:
  ~Surroundings() = default;
};

inline constexpr unsigned state_priv_id = 4;
inline constexpr Bits state_scc = bit(9), state_halt = bit(14);

struct Registers {
  std::array<std::uint32_t, reg::scalars> scalar{};
  std::array<std::array<std::uint32_t, 64>, reg::vectors> vector{};
  std::uint32_t state_priv = 0;
  unsigned lanes = 32;

  [[nodiscard]] std::uint64_t pair(unsigned first) const {
    return std::uint64_t{scalar[first + 1]} << 32U | scalar[first];
  }
  void set_pair(unsigned first, std::uint64_t value) {
    scalar[first] = bits(31, 0).as<std::uint32_t>(value);
    scalar[first + 1] = bits(63, 32).as<std::uint32_t>(value);
  }
};

class Machine {
 public:
  enum class State : std::uint8_t { running, returned, stuck };
  /// Handlers take about 150.
  static constexpr unsigned most_steps = 2000;

  Machine() = default;
  Machine(const Registers& start, std::uint64_t entry) : registers_(start), pc_(entry) {}

  /// Does nothing unless it is running.
  void step(const HandlerCode& code, Surroundings& outside);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const Registers& registers() const { return registers_; }
  /// Of the instruction that is running, or ran last.
  [[nodiscard]] std::uint64_t pc() const { return pc_; }
  [[nodiscard]] unsigned steps() const { return steps_; }
  [[nodiscard]] std::uint64_t returned_to() const { return returned_to_; }
  /// The address of the instruction that last changed a register, or else `pc`.
  [[nodiscard]] std::uint64_t last_writer(unsigned number) const { return writers_[number].value_or(pc_); }
  /// Stores finish in order, so the first `finished` of the `issued` are known to have reached memory.
  [[nodiscard]] unsigned stores_issued() const { return stores_.issued; }
  [[nodiscard]] unsigned stores_finished() const { return stores_.finished; }

 private:
  struct Queue {
    unsigned issued = 0;
    unsigned finished = 0;
    void wait_until_at_most(unsigned left);
  };
  static constexpr unsigned register_numbers = reg::v0 + reg::vectors;

  void execute(const Instruction& instruction, Surroundings& outside);
  void run_scalar(const Instruction& instruction);
  void run_vector(const Instruction& instruction);
  void run_hardware_register(const Instruction& instruction, Surroundings& outside);
  void run_memory(const Instruction& instruction, Surroundings& outside);

  void expect_arrived(const Operand& operand, Surroundings& outside);
  void mark_awaited(const Operand& operand, Queue& queue);
  [[nodiscard]] std::uint32_t word(unsigned number, unsigned lane) const;
  [[nodiscard]] std::uint64_t read(const Operand& operand, unsigned lane = 0) const;
  void set_word(unsigned number, unsigned lane, std::uint32_t value);
  void write(const Operand& operand, std::uint64_t value, unsigned lane = 0);
  [[nodiscard]] std::uint64_t lane_mask(unsigned first) const;
  [[nodiscard]] bool scc() const { return state_scc.as<bool>(registers_.state_priv); }
  void set_state(std::uint64_t mask, std::uint64_t value);

  Registers registers_;
  State state_ = State::running;
  std::uint64_t pc_ = 0;
  std::uint64_t next_pc_ = pc_;
  std::uint64_t returned_to_ = 0;
  unsigned steps_ = 0;
  Queue loads_;
  Queue stores_;
  Queue scalar_loads_;
  /// For each register, which load of its queue fills it, from 1.
  std::array<unsigned, register_numbers> awaited_{};
  std::array<std::optional<std::uint64_t>, register_numbers> writers_{};
};

}  // namespace wavescan::trap
