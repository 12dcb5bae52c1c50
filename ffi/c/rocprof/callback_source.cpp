#include "ffi/c/rocprof/callback_source.hpp"

#include <algorithm>

namespace wavescan::rocprof {

Result<std::optional<InstructionText>> CallbackSource::read(Pc pc) {
  if (pc.code_object_id == 0) return ask(pc);
  if (const Known* const known = known_.find(pc)) {
    const gsl::span<const char> text = known_text_.span().subspan(known->text_start, known->text_length);
    return InstructionText{{text.data(), text.size()}, known->size};
  }
  const std::optional<InstructionText> answer = TRY(ask(pc));
  if (answer) {
    const Known known{known_text_.size(), answer->text.size(), answer->size};
    TRY(known_text_.append({answer->text.data(), answer->text.size()}));
    TRY(known_.insert(pc, known));
  }
  return answer;
}

Result<std::optional<InstructionText>> CallbackSource::ask(Pc pc) {
  std::size_t capacity = first_capacity;
  for (int attempt = 0; attempt < 2; ++attempt) {
    // A Python callback that raises leaves its outputs as they were, and may seem to succeed.
    answer_.clear();
    TRY(answer_.resize(capacity));
    std::uint64_t size = 0;
    std::uint64_t length = capacity;
    Status said = status::error;
    const Status call = guarded([&] {
      said = callback_.function(answer_.span().data(), &size, &length, {pc.address, pc.code_object_id},
                                callback_.userdata);
      return status::success;
    });
    if (call != status::success) {
      return fail(call == status::out_of_resources ? Cause::allocation_failed : Cause::stopped_by_caller);
    }

    if (said == status::success) {
      std::string_view text(answer_.span().data(), std::min<std::size_t>(length, capacity));
      text = text.substr(0, text.find('\0'));
      if (!text.empty()) return InstructionText{text, size};
    }
    if (said != status::out_of_resources || length > largest_capacity) break;
    capacity = std::max<std::size_t>(length, capacity);
  }
  return std::nullopt;
}

}  // namespace wavescan::rocprof
