// The mirror of StreamState: register writes and markers, as tokens that take no time.
#pragma once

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

 protected:
  [[nodiscard]] TokenWriter& tokens() const { return *tokens_; }
  [[nodiscard]] bool has_word_tokens() const { return tokens_->table().traits().has_word_tokens; }
  [[nodiscard]] Result<> gfx9_compute_write(Kind kind, Queue queue, std::uint32_t address, std::uint32_t word);
  [[nodiscard]] Result<> marker_pair(Queue queue, MarkerType low, MarkerType high, std::uint64_t value);

 private:
  TokenWriter* tokens_;
};

}  // namespace wavescan
