// The mirror of StreamState: register writes, markers, dispatches and events, as tokens that take no time.
#pragma once

#include "core/state/event_ids.hpp"
#include "core/state/markers.hpp"
#include "core/state/registers.hpp"
#include "core/token/writer.hpp"

namespace wavescan {

class StateWriter {
 public:
  explicit StateWriter(TokenWriter& tokens) : tokens_(&tokens) {}

  [[nodiscard]] Result<> write(Queue queue, Register name, std::uint32_t word);
  /// `address` is marker_register or realtime_register.
  [[nodiscard]] Result<> user_data(Queue queue, std::uint32_t address, std::uint32_t word);

  [[nodiscard]] Result<> enable_markers() { return user_data({}, marker_register, marker_enable_word); }
  [[nodiscard]] Result<> agent_info(AgentInfo type, std::uint32_t value);
  [[nodiscard]] Result<> marker_header(Queue queue, MarkerType type);
  [[nodiscard]] Result<> marker(Queue queue, MarkerType type, std::uint32_t payload);
  [[nodiscard]] Result<> load(const CodeObject& object, Queue queue = {});
  [[nodiscard]] Result<> unload(std::uint64_t id, Queue queue = {});

  /// The token that launches what the queue's registers describe.
  [[nodiscard]] Result<> launch(Queue queue, std::uint32_t initiator);
  [[nodiscard]] Result<> event(Queue queue, EventId id);

 private:
  [[nodiscard]] bool is_gfx9() const { return tokens_->table().generation() == Generation::gfx9; }
  [[nodiscard]] Result<> gfx9_compute_write(Kind kind, Queue queue, std::uint32_t address, std::uint32_t word);
  [[nodiscard]] Result<> marker_pair(Queue queue, MarkerType low, MarkerType high, std::uint64_t value);

  TokenWriter* tokens_;
};

}  // namespace wavescan
