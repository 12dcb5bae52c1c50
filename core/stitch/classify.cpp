#include "core/stitch/classify.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace wavescan {
namespace {

struct MnemonicGroup {
  LineClass kind{};
  std::string_view prefixes;  ///< Each followed by a comma.
};

// clang-format off
constexpr std::array mnemonic_groups = [] {
  using enum LineClass;
  return std::to_array<MnemonicGroup>({
      {silent, "s_delay,s_wait_alu,s_wait_dep,s_set_vgpr,buffer_nop,"},
      {immediate,
       "s_barrie,s_clause,s_decperflvl,s_endpgm,s_icache_inv,s_incperflvl,s_inst_prefetch,s_nop,s_sendmsg,s_set_inst,"
       "s_sethalt,s_setkill,s_setvskip,s_sleep,s_trap,s_ttrace,s_version,s_wait_bvhcnt,s_wait_dscnt,s_wait_event,"
       "s_wait_expcnt,s_wait_idle,s_wait_kmcnt,s_wait_loadcnt,s_wait_samplecnt,s_wait_storecnt,s_waitcnt,s_wakeup,"
       "s_setprio ,s_wait_xcnt,s_wait_tensor,s_wait_async,s_monitor,"},
      {smem, "s_atc,s_atomic,s_buffer,s_dcache,s_load,s_memrealtime,s_prefetch,s_scratch,s_store,"},
      {vmem,
       "global_,image_a,image_g,image_l,image_m,image_s,scratch_,tbuffer_,"
       "buffer_a,buffer_d,buffer_g,buffer_i,buffer_l,buffer_p,buffer_s,buffer_w,cluster_,tensor_,dds_,"},
      {flat, "flat_,"},
      {lds, "ds_,lds_,"},
      {bvh, "image_bvh,"},
      {salu,
       "s_abs,s_add,s_and,s_ash,s_bcnt,s_bf,s_bit,s_brev,s_call,s_cls,s_cmov,s_cmp,s_cselect,s_ctz,s_cvt,s_denorm,s_f,"
       "s_getpc,s_getreg,s_lsh,s_max,s_min,s_mov,s_mul,s_nand,s_nor,s_not,s_or,s_pack,s_quadmask,s_round,s_setpc,"
       "s_setreg,s_sext,s_sub,s_swappc,s_wqm,s_xnor,s_xor,s_setprio_inc,s_get_pc,s_set_pc,s_swap_pc,"},
  });
}();
// clang-format on

struct Mnemonic {
  std::string_view prefix;
  LineClass kind{};
};

struct Mnemonics {
  std::array<Mnemonic, 128> sorted{};
  std::size_t size = 0;
};

constexpr Mnemonics mnemonics = [] {
  Mnemonics all;
  for (const MnemonicGroup& group : mnemonic_groups) {
    for (std::string_view rest = group.prefixes; !rest.empty(); rest = after(rest, rest.find(',') + 1)) {
      const Mnemonic mnemonic{first_of(rest, rest.find(',')), group.kind};
      std::size_t place = all.size++;
      for (; place > 0 && mnemonic.prefix < all.sorted[place - 1].prefix; --place) {
        all.sorted[place] = all.sorted[place - 1];
      }
      all.sorted[place] = mnemonic;
    }
  }
  return all;
}();

/// Spells a prefix out of the text's letters, passing over those that continue none. That is AMD's rule; it lets
/// `s_incperflevel` stand for `s_incperflvl`, and overlooks leading spaces.
std::optional<LineClass> match_loosely(std::string_view text) {
  gsl::span<const Mnemonic> candidates = gsl::span(mnemonics.sorted).first(mnemonics.size);
  std::size_t spelt = 0;
  for (const char letter : text) {
    const auto count_before = [&](int bound) {
      const auto is_before = [&](const Mnemonic& mnemonic) { return mnemonic.prefix[spelt] < bound; };
      return static_cast<std::size_t>(std::partition_point(candidates.begin(), candidates.end(), is_before) -
                                      candidates.begin());
    };
    const std::size_t first = count_before(letter);
    const std::size_t end = count_before(letter + 1);
    if (first == end) continue;
    candidates = candidates.subspan(first, end - first);
    if (candidates[0].prefix.size() == ++spelt) return candidates[0].kind;
  }
  return std::nullopt;
}

/// `s_waitcnt_vmcnt s0, 0` and its kin read a register, and so are issued to the scalar unit.
bool waits_on_register(std::string_view text) {
  for (const std::string_view name : {"s_waitcnt_vmcnt", "s_waitcnt_vscnt", "s_waitcnt_expcnt", "s_waitcnt_lgkmcnt"}) {
    if (text.starts_with(name)) return !text.contains("null");
  }
  return false;
}

LineClass class_of(std::string_view text, Generation generation, const Quirks& quirks) {
  using enum LineClass;
  if (text.contains("branch")) return branch;
  if (text.starts_with("v_"))
    return generation == Generation::gfx9 && text.contains("v_mfma_scale_") ? scaled_mfma : valu;
  if (generation >= Generation::gfx12 && !quirks.bvh_stack_is_lds && text.starts_with("ds_bvh")) return bvh;
  if (waits_on_register(text)) return salu;
  return match_loosely(text).value_or(text.starts_with("s_") ? salu : unknown);
}

/// The decimal number that starts the last word. Disassemblers print the 16 bits signed or unsigned.
std::optional<std::int32_t> branch_words(std::string_view text) {
  std::string_view word = text.contains(' ') ? after(text, text.rfind(' ') + 1) : text;
  const bool is_negative = word.starts_with('-');
  if (is_negative || word.starts_with('+')) word.remove_prefix(1);
  const std::optional magnitude = parse_unsigned(first_of(word, word.find_first_not_of("0123456789")), 10);
  if (!magnitude || *magnitude > (is_negative ? 0x8000'0000U : 0x7FFF'FFFFU)) return std::nullopt;
  const auto value = static_cast<std::int64_t>(*magnitude);
  return static_cast<std::int32_t>(is_negative ? -value : value >= 0x8000 ? value - 0x10000 : value);
}

}  // namespace

std::optional<LineTraits> classify(std::string_view text, Generation generation, const Quirks& quirks) {
  if (text.empty()) return std::nullopt;
  LineTraits traits{.kind = class_of(text, generation, quirks)};
  traits.is_counter_wait = text.starts_with("s_waitcnt");
  traits.is_never_dropped = (traits.is_counter_wait || text.contains("_load_")) && !text.contains("scratch_");
  traits.is_barrier_wait =
      generation == Generation::gfx12 && traits.kind == LineClass::immediate && text.starts_with("s_barrier_wait");
  traits.is_wide_move = generation >= Generation::gfx12 && text.starts_with("v_mov_b64");
  if (traits.kind != LineClass::branch) return traits;
  const std::optional<std::int32_t> words = branch_words(text);
  if (!words) return std::nullopt;
  traits.branch_words = *words;
  return traits;
}

Categories namesake(LineClass kind) {
  switch (kind) {
    case LineClass::smem: return only(Category::smem);
    case LineClass::salu: return only(Category::salu);
    case LineClass::vmem: return only(Category::vmem);
    case LineClass::flat: return only(Category::flat);
    case LineClass::lds: return only(Category::lds);
    case LineClass::valu: return only(Category::valu);
    case LineClass::immediate: return only(Category::immediate);
    case LineClass::bvh: return only(Category::bvh);
    default: return 0;
  }
}

Categories agreeing(LineClass kind) {
  const auto also = [&](Category category) { return static_cast<Categories>(namesake(kind) | only(category)); };
  switch (kind) {
    case LineClass::branch: return only(Category::jump) | only(Category::next);
    case LineClass::vmem: return also(Category::flat);  // gfx9 reports `global_*` and `scratch_*` so.
    case LineClass::flat: return also(Category::vmem);
    case LineClass::immediate: return also(Category::message);
    default: return namesake(kind);
  }
}

bool is_maskable(LineClass kind, const Quirks& quirks) {
  using enum LineClass;
  if (kind == smem) return !quirks.scalar_memory_never_immediate;  // As `s_prefetch_*` is.
  return kind == valu || kind == vmem || kind == flat || kind == lds || kind == immediate;
}

}  // namespace wavescan
