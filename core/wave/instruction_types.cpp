#include "core/wave/instruction_types.hpp"

#include <initializer_list>

namespace wavescan {
namespace {

using Effect = InstructionType::Effect;
using enum Category;

/// Each generation writes over the table of the one before.
class TypeWriter {
 public:
  explicit TypeWriter(InstructionTypes& types) : types_(&types) {}

  /// One type for each of `cycles`.
  void list(std::size_t first, Category category, std::initializer_list<std::uint64_t> cycles,
            Effect effect = Effect::issue) const {
    for (const std::uint64_t each : cycles) (*types_)[first++] = {effect, category, static_cast<std::uint32_t>(each)};
  }

  /// Each type takes a cycle more than the one before.
  void rising(std::size_t first, std::size_t last, Category category, std::uint64_t cycles,
              Effect effect = Effect::issue) const {
    for (; first <= last; ++first) list(first, category, {cycles++}, effect);
  }

  void drop(std::size_t first, std::size_t last) const { rising(first, last, none, 0, Effect::unlisted); }

 private:
  InstructionTypes* types_;
};

void write_gfx10(const TypeWriter& types, std::uint64_t fp64) {
  types.list(0, salu, {1});
  types.list(1, smem, {1, 1});
  types.list(3, jump, {1});
  types.list(4, next, {1});
  types.list(5, salu, {1}, Effect::writes_pc);
  types.list(6, none, {0}, Effect::trap);
  types.list(7, salu, {1});     // Not executed.
  types.list(8, context, {1});  // A fatal halt.
  types.list(9, message, {1});
  types.list(10, valu, {1, 4, fp64, 2 * fp64, 4 * fp64, 16 * fp64, fp64, fp64, 1});
  types.list(19, immediate, {1}, Effect::barrier);
  types.rising(30, 34, flat, 1);
  types.list(35, vmem, {1, 1, 2, 3, 4, 5});        // Global and scratch.
  types.list(41, lds, {1, 1, 2, 3, 4, 5});         // A read, and writes.
  types.list(47, vmem, {1, 2, 1, 2, 3, 4, 5, 6});  // Buffer reads and writes.
  types.rising(55, 66, vmem, 1);                   // Image samples,
  types.rising(68, 71, vmem, 1);                   // reads
  types.rising(72, 78, vmem, 2);                   // and writes.
  types.list(103, bvh, {8, 9, 11, 12});
  types.list(110, lds, {1, 1});   // Direct and parameter loads.
  types.list(112, salu, {1, 1});  // Subvector loops.
  types.list(117, none, {0}, Effect::trap_return);
  types.list(short_valu_type, valu, {1});
}

void write_gfx11(const TypeWriter& types) {
  types.list(12, valu, {1, 2, 4, 16, 1, 1});
  types.rising(28, 32, flat, 2);
  types.list(33, vmem, {1, 2, 1, 2, 3, 4, 5, 6});  // Global and scratch reads and writes.
  types.rising(80, 84, lds, 1, Effect::other_simd);
  types.rising(85, 89, flat, 2, Effect::other_simd);
  types.rising(90, 102, vmem, 1, Effect::other_simd);
  types.list(114, salu, {1});  // These three write EXEC.
  types.list(115, valu, {1, 2});
  types.list(118, lds, {6});  // The BVH stack.
  types.list(119, lds, {6}, Effect::other_simd);
}

void write_gfx12(const TypeWriter& types, std::uint64_t fp64, std::uint64_t derate) {
  types.drop(16, 17);
  types.drop(90, 102);
  types.drop(112, 113);
  types.list(118, bvh, {6});
  types.list(120, lds, {10}, Effect::other_simd);
  types.list(121, bvh, {10});
  types.list(122, message, {1});           // A barrier signal.
  types.list(135, salu, {1, 1, 1});        // Dynamic VGPRs, try-lock, unlock.
  types.list(138, message, {1});           // A barrier join.
  types.list(140, valu, {8, 16, 32, 64});  // WMMA.
  types.list(146, valu, {fp64, fp64 * derate});
  types.list(150, smem, {1, 1});  // Prefetches.
  types.list(152, salu, {3});     // Scalar float.
  types.list(153, valu, {1});     // Scalar transcendental.
  types.list(155, salu, {2, 5});
  types.rising(188, 221, vmem, 1, Effect::other_simd);
  types.rising(222, 255, vmem, 1);  // Block stores.
}

void write_gfx1250(const TypeWriter& types, std::uint64_t transcendental) {
  types.list(8, message, {1});
  types.list(11, valu, {transcendental});
  types.list(16, valu, {32, 8});
  types.list(26, flat, {1, 2});
  types.list(79, none, {0}, Effect::replay);
  types.drop(118, 118);
  types.drop(121, 121);
  types.drop(140, 147);
  types.list(157, vmem, {1, 1, 1, 2, 2, 3, 5});  // Multicast loads, asynchronous loads and stores.
  types.list(169, valu, {1});                    // Not executed.
  types.list(170, vmem, {1, 1});                 // Prefetch, tensor DMA.
  types.list(173, lds, {1});                     // An asynchronous barrier.
  types.list(174, message, {1});                 // A cluster barrier signal.
  types.list(175, valu, {16, 32, 16, 8, 16, 1, 4, 2});
  types.list(183, none, {0}, Effect::scale);
  types.list(184, valu, {4});
  types.list(187, valu, {32});
  types.rising(256, 511, vmem, 35);
}

}  // namespace

void fill_instruction_types(InstructionTypes& types, const Header& header, const Quirks& quirks) {
  const std::uint64_t fp64 = std::max<std::uint64_t>((std::uint64_t{1} << header.get(Field::dp_rate)) / 2, 1);

  types.fill({});
  const TypeWriter writer(types);
  write_gfx10(writer, fp64);
  const std::uint64_t derate = std::uint64_t{1} << header.get(Field::dp_derate);
  switch (header.generation) {
    case Generation::gfx9:  // Its types are in gfx9_slot.hpp.
    case Generation::gfx10: break;
    case Generation::gfx11:
      write_gfx11(writer);
      if (quirks.gfx11_fp64_rate_ignored) break;
      writer.list(10, valu, {fp64});
      writer.list(15, valu, {fp64});
      break;
    case Generation::gfx12:
      write_gfx11(writer);
      write_gfx12(writer, fp64, derate);
      break;
    case Generation::gfx1250:
      write_gfx11(writer);
      write_gfx12(writer, fp64, derate);
      write_gfx1250(writer, header.get(Field::trans2) != 0 ? 2 : 4);
      break;
  }
}

}  // namespace wavescan
