// What a dump is, and which GPU it is for, where the caller does not say.
#include "core/packet/aql_text.hpp"
#include "core/packet/dump.hpp"
#include "core/packet/pm4_format.hpp"

namespace wavescan {
namespace {

/// So many slots, or bytes of text, are enough to tell.
constexpr std::size_t slots_sampled = 64;
constexpr std::size_t text_sampled = 256;

struct SlotCensus {
  std::size_t slots = 0;
  std::size_t plausible = 0;  ///< With a known kind and a good header.
  std::size_t flawless = 0;
};

SlotCensus count_slots(Bytes dump) {
  SlotCensus census;
  for (; census.slots < std::min(dump.size() / aql::packet_size, slots_sampled); ++census.slots) {
    const AqlPacket packet = *read_aql(dump, {census.slots * aql::packet_size});
    if (packet.kind() >= AqlKind::unknown_vendor || packet.get(aql::reserved_header) != 0) continue;
    ++census.plausible;
    if (check_aql(packet, {}, [](const Finding&) -> Result<> { return fail(Cause::stopped_by_caller); }))
      ++census.flawless;
  }
  return census;
}

/// Whether a known command comes first, or else the whole is PM4 packets, of which some are known commands.
bool opens_like_pm4(Bytes dump) {
  if (dump.size() < 4) return false;
  const Pm4Packet first{dump.first(4)};
  if (first.type() == Pm4Type::command && first.name() != "UNKNOWN") return true;
  std::size_t commands = 0;
  for (Pm4Reader reader(dump); !reader.done();) {
    const Result<Pm4Packet> packet = reader.next();
    if (!packet) return false;
    if (packet->type() == Pm4Type::command && packet->name() != "UNKNOWN") ++commands;
  }
  return commands > 0;
}

/// Narrows the generations down to those that have each thread-trace register that the dump touches.
class GenerationSieve final : public DumpListener {
 public:
  Result<> on_pm4(const Pm4Packet& packet, Pm4Context /*context*/) override {
    if (packet.is(Opcode::copy_data)) sift(packet.find(pm4::copy_from_register).value_or(0));
    return read_register_writes(packet, [&](RegisterWrite write) -> Result<> {
      sift(write.address);
      return {};
    });
  }

  [[nodiscard]] std::optional<Generation> survivor() const {
    unsigned left = candidates_;
    // gfx12 has every address of gfx11, but cannot start a trace without two of its own.
    if (left == (flag(Generation::gfx11) | flag(Generation::gfx12)) && sets_gfx11_size_) left = flag(Generation::gfx11);
    for (const Generation generation : all_generations) {
      if (left == flag(generation)) return generation;
    }
    return std::nullopt;
  }

 private:
  static unsigned flag(Generation generation) { return 1U << static_cast<unsigned>(generation); }

  void sift(std::uint64_t address) {
    unsigned users = 0;
    for (const Generation generation : all_generations) {
      for (std::size_t role = 0; role <= static_cast<std::size_t>(Role::counter); ++role) {
        const RegisterField field = RegisterMap{generation}.locate(static_cast<Role>(role));
        if (field.bits.width != 0 && field.address == address) users |= flag(generation);
      }
    }
    if (address == RegisterMap{Generation::gfx11}.locate(Role::size).address) {
      sets_gfx11_size_ = true;
      users |= flag(Generation::gfx12);  // Its second buffer.
    }
    if (users != 0) candidates_ &= users;
  }

  unsigned candidates_ = ~0U;
  bool sets_gfx11_size_ = false;
};

}  // namespace

Result<DumpKind> detect_dump(Bytes dump) {
  if (dump.empty()) return fail(Cause::empty_input);
  if (as_text(dump.first(std::min(dump.size(), text_sampled))).find('\0') == std::string_view::npos &&
      find_aql_text(as_text(dump)))
    return DumpKind::aql_log;
  const SlotCensus census = count_slots(dump);
  if (census.slots != 0 && census.flawless == census.slots) return DumpKind::aql;
  if (read_info_block(dump)) return DumpKind::command_buffer;
  if (opens_like_pm4(dump)) return DumpKind::pm4;
  if (census.plausible != 0 && 2 * census.plausible >= census.slots) return DumpKind::aql;
  return fail(Cause::not_a_packet_dump);
}

std::optional<Generation> infer_generation(Bytes dump, DumpKind kind, const DumpOptions& options, Memory& memory) {
  DumpOptions plain = options;
  plain.registers = {};
  GenerationSieve sieve;
  // What was seen before an error still counts, and explaining the dump will meet that error again.
  static_cast<void>(explain_dump(dump, kind, plain, memory, sieve));
  return sieve.survivor();
}

}  // namespace wavescan
