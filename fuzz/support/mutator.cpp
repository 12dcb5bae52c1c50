// Mutates a trace token by token. Changing its bytes mostly shifts every later token, and so destroys what they did.
#include <cstring>

#include "fuzz/support/input.hpp"
#include "tests/support/synthetic_writers.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace wavescan::support {

[[gnu::weak]] std::size_t start_of_trace(Bytes /*input*/) { return 0; }

namespace {

class TraceMutator {
 public:
  TraceMutator(Bytes trace, const Header& header, Random& random)
      : header_(header), table_(&header.table()), random_(&random) {
    read(trace.subspan(header_size), tokens_);
  }

  void mutate() {
    const std::size_t at = random_->below(tokens_.size() + 1);
    const std::size_t run = std::min(tokens_.size() - at, random_->between(1, random_->one_in(4) ? 64 : 4));
    const std::vector<Piece> chosen(place(at), place(at + run));
    if (random_->one_in(40)) change_header();
    switch (random_->below(chosen.empty() ? 3 : 10)) {
      case 0:
      case 1: insert(at, written([&](SyntheticTokens& writer) { return write_token(writer, at); })); break;
      case 2: insert(at, written([&](SyntheticTokens& writer) { return write_phrase(writer); })); break;
      case 3: insert(random_->below(tokens_.size() + 1), chosen); break;
      case 4:
        tokens_.erase(place(at), place(at + run));
        insert(random_->below(tokens_.size() + 1), chosen);
        break;
      case 5:
        for (std::size_t count = random_->between(1, random_->one_in(8) ? 300 / run : 4); count > 0; --count)
          insert(at, chosen);
        break;
      case 6: tokens_.erase(place(at), place(at + run)); break;
      default: change_field(tokens_[at]);
    }
  }

  [[nodiscard]] ByteVector bytes() {
    SyntheticTokens writer(memory_, header_.generation);
    must(writer.header(header_));
    for (const Piece& token : tokens_) {
      if (token.nibbles > 16) must(writer.raw(token.first_byte, 2));
      must(writer.raw(token.word, std::min<std::size_t>(token.nibbles, 16)));
    }
    return copy_of(writer.bytes());
  }

 private:
  /// `word` is as in Token.
  struct Piece {
    std::uint64_t word = 0;
    Kind kind{};
    std::uint8_t nibbles = 0;
    std::uint8_t first_byte = 0;
  };

  [[nodiscard]] std::vector<Piece>::iterator place(std::size_t index) {
    return tokens_.begin() + static_cast<std::ptrdiff_t>(index);
  }
  void insert(std::size_t at, const std::vector<Piece>& pieces) {
    tokens_.insert(place(at), pieces.begin(), pieces.end());
  }

  void read(Bytes data, std::vector<Piece>& pieces) const {
    Frame frame;
    for (std::size_t at = 0;; at += frame.nibbles) {
      const std::uint64_t first_bits = load_at_nibble(data, at);
      frame = frame_token(*table_, ExtensionReading::trailing_bytes, first_bits, frame.extension_open);
      if (at + frame.nibbles > 2 * data.size()) return;
      pieces.push_back({frame.nibbles > 16 ? load_at_nibble(data, at + 2) : first_bits, frame.kind, frame.nibbles,
                        wrapping_cast<std::uint8_t>(first_bits)});
    }
  }

  /// The tokens that `write` writes, up to any that this generation lacks.
  std::vector<Piece> written(FunctionRef<Result<>(SyntheticTokens&)> write) {
    SyntheticTokens writer(memory_, header_.generation);
    static_cast<void>(write(writer));
    std::vector<Piece> pieces;
    read(writer.bytes(), pieces);
    if (writer.position().is_high()) pieces.pop_back();
    return pieces;
  }

  /// Mostly small, so that tokens meet in one slot, or at an edge.
  std::uint64_t number(std::uint64_t max) {
    switch (random_->below(6)) {
      case 0: return random_->next() & max;
      case 1: return max - (random_->below(3) & max);
      case 2: return (std::uint64_t{1} << random_->below(64)) & max;
      case 3: return random_->below(256) & max;
      default: return random_->below(4) & max;
    }
  }

  /// What the nearest token before `at` that has this field holds there.
  [[nodiscard]] std::uint64_t last_value(Field field, std::size_t at) const {
    for (; at > 0; --at) {
      const Piece& token = tokens_[at - 1];
      if (const Bits bits = table_->bits(token.kind, field); bits.width != 0) return bits.get(token.word);
    }
    return 0;
  }

  Result<> write_token(SyntheticTokens& writer, std::size_t at) {
    const TokenFormat& format = random_->pick(table_->formats());
    if (format.kind == Kind::header) return writer.header(header_);
    std::vector<FieldValue> values;
    const FieldList fields = format.fields.with({{Field::delta, format.delta}});
    for (const auto& [field, bits] : fields.span()) {
      if (bits.width == 0) continue;
      values.push_back({field, random_->one_in(2) ? last_value(field, at) & bits.max() : number(bits.max())});
    }
    return writer.put(format.kind, values);
  }

  /// Several tokens that mean something only together.
  Result<> write_phrase(SyntheticTokens& writer) {
    SyntheticState state(writer);
    const Queue queue{static_cast<std::uint8_t>(number(1)), static_cast<std::uint8_t>(number(3))};
    const auto word = static_cast<std::uint32_t>(number(UINT32_MAX));
    switch (random_->below(11)) {
      case 0: return state.enable_markers();
      case 1:
        return state.load({.id = number(UINT64_MAX),
                           .address = wrapping_shift_left(number(UINT64_MAX), 8),
                           .size = wrapping_shift_left(number(UINT64_MAX), random_->one_in(2) ? 8 : 0),
                           .from_start = random_->one_in(2)},
                          queue);
      case 2: return state.unload(number(UINT64_MAX), queue);
      case 3: return state.marker(queue, static_cast<MarkerType>(random_->below(8)), word);
      case 4: return state.agent_info(static_cast<AgentInfo>(random_->below(2)), word >> 12U);
      case 5: return state.write(queue, static_cast<Register>(random_->below(register_count)), word);
      case 6: return state.launch(queue, word | 1U);
      case 7: return state.event(queue, static_cast<EventId>(random_->below(64)));
      case 8:
        TRY(state.user_data(queue, realtime_register,
                            std::to_underlying(MarkerOpcode::realtime) | wrapping_shift_left(word, 12)));
        for (std::size_t count = random_->below(4); count > 0; --count)
          TRY(state.user_data(queue, realtime_register, static_cast<std::uint32_t>(number(UINT32_MAX))));
        return {};
      case 9:
        if (header_.generation == Generation::gfx9) return writer.start_clock(number(bits(47, 0).max()));
        return writer.wait(word);
      default: return writer.pad(2 * random_->between(1, 16));
    }
  }

  void change_field(Piece& token) {
    const TokenFormat* const format = table_->format(token.kind);
    if (format == nullptr) return;
    const FieldList fields = format->fields.with({{Field::delta, format->delta}});
    const Field field = random_->pick(fields.span()).field;
    const Bits bits = table_->bits(token.kind, field);
    if (bits.width == 0) return;
    const std::uint64_t value = random_->one_in(3) ? last_value(field, random_->below(tokens_.size() + 1))
                                : random_->one_in(3)
                                    ? wrapping_subtract(bits.get(token.word), wrapping_subtract(random_->below(9), 4))
                                    : number(bits.max());
    token.word = (token.word & ~bits.mask()) | bits.put(value & bits.max());
  }

  void change_header() {
    const Result<Header> changed = detect_header(to_bytes(header_.word ^ std::uint64_t{1} << random_->below(64)));
    if (changed && changed->generation == header_.generation) header_ = *changed;
  }

  TestMemory memory_;
  Header header_;
  const TokenTable* table_;
  Random* random_;
  std::vector<Piece> tokens_;
};

}  // namespace
}  // namespace wavescan::support

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  using namespace wavescan;
  using namespace wavescan::support;
  Random random(seed);
  const Bytes input = gsl::as_bytes(gsl::span(data, size));
  const std::size_t start = std::min(start_of_trace(input), size);
  const Result<Header> header = detect_header(input.subspan(start));
  // Damage that no writer would do matters too, and so does whatever comes before the trace.
  if (random.one_in(3) || (!header && !random.one_in(4))) return LLVMFuzzerMutate(data, size, max_size);

  ByteVector result = copy_of(input.first(start));
  if (header) {
    TraceMutator mutator(input.subspan(start), *header, random);
    for (std::size_t count = random.between(1, 3); count > 0; --count) mutator.mutate();
    append(result, mutator.bytes());
  } else {
    append(result, to_bytes(plain_header(random.pick(all_generations)).word));
    append(result, input.subspan(start));
  }
  const std::size_t kept = std::min(result.size(), max_size);
  std::memcpy(data, result.data(), kept);
  return kept;
}
