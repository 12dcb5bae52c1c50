// gfx10 and later: from a block's tokens to each slot's events. Compiled once per SIMD target, from routines.cpp alone.

/// What the low nibble says of the common tokens. It is derived from the formats, and checked for all first bytes.
struct CommonTokens {
  enum Role : std::uint8_t { passes_time, event, rare, rare_with_long_delta };

  NibbleTable roles{};
  NibbleTable delta_shifts{};
  NibbleTable delta_masks{};
  NibbleTable delta_biases{};
  NibbleTable delta_by_code{};  ///< gfx1250: of a VALU_INST.
  NibbleTable types{};          ///< The event's code and cycles, but for an INST. A WAVE_READY has those of a wait.
  NibbleTable upper_halves{};   ///< The bit that doubles the cycles.
  NibbleTable slot_shifts{};

  consteval explicit CommonTokens(const TokenTable& table) {
    for (unsigned low = 0; low < 16; ++low) {
      const TokenShape& first = table.shape(low);
      roles[low] = role_of(first.kind);
      for (unsigned byte = low; byte < 256; byte += 16) {
        if (role_of(table.shape(byte).kind) != roles[low]) roles[low] = rare;
      }
      const bool is_coded = table.bits(first.kind, Field::code).width != 0;
      for (unsigned byte = low; byte < 256 && !is_coded; byte += 16) {
        const TokenShape& shape = table.shape(byte);
        if (shape.delta_shift != first.delta_shift || shape.delta_mask != first.delta_mask ||
            shape.delta_bias != first.delta_bias || shape.delta_mask > 0xFF || shape.kind == Kind::timestamp) {
          Expects(roles[low] == rare || roles[low] == rare_with_long_delta);
          roles[low] = rare_with_long_delta;
        }
      }
      if (roles[low] == rare_with_long_delta) continue;
      delta_shifts[low] = first.delta_shift;
      delta_masks[low] = static_cast<std::uint8_t>(first.delta_mask);
      delta_biases[low] = is_coded ? 0 : first.delta_bias;
      for (unsigned high = 0; high < 16 && is_coded; ++high)
        delta_by_code[high] = table.shape(16 * high + low).delta_bias;
      if (roles[low] != event) continue;
      if (first.kind == Kind::valu_inst) types[low] = rdna_event::short_valu + rdna_event::cycles.put(1);
      if (first.kind == Kind::imm_one || first.kind == Kind::immediate) types[low] = rdna_event::wait;
      upper_halves[low] = static_cast<std::uint8_t>(table.bits(first.kind, Field::upper_half).mask());
      slot_shifts[low] = (is_coded ? RdnaBlock::recent_slot : table.bits(first.kind, Field::wave)).low;
    }
    Expects(roles[RdnaBlock::rare_tag] == rare_with_long_delta);
  }

  static consteval Role role_of(Kind kind) {
    using enum Kind;
    if (kind == inst || kind == valu_inst || kind == imm_one || kind == immediate || kind == wave_ready)
      return Role::event;
    return passes_only_time(kind) ? passes_time : rare;
  }
};

template <Generation G>
constexpr CommonTokens common_tokens{table_of<G>};

// Each token's delta is `(word >> shift & mask) + bias`, with the three looked up by its low nibble. Two kinds with a
// longer prefix are common too, and are found by comparing. All that only pass time become NOPs that have a delta.
template <Generation G>
WAVESCAN_ROUTINE std::size_t find_deltas(RdnaBlock& block, std::size_t tokens) {
  constexpr const CommonTokens& common = common_tokens<G>;
  Expects(tokens <= RdnaBlock::most_tokens);
  store(hn::Zero(tag), block.token_words, tokens);  // The lanes behind the last token are NOPs.
  std::size_t count = 0;
  for (std::size_t at = 0; at < tokens; at += lanes) {
    const Vector notes = load(block.notes, at);
    static_assert(token_mark::whole >> 4U == 4);
    const Vector words = shift_right(load(block.token_words, at), (hn::ShiftRight<4>(notes) & splat(4)) + splat(4));
    const Vector shifted = shift_right(words, look_up(common.delta_shifts, words));
    Vector deltas = (shifted & look_up(common.delta_masks, words)) + look_up(common.delta_biases, words);
    if constexpr (traits_of(G).has_recency_codes) {
      const Vector coded = look_up(common.delta_by_code, get<G, Kind::valu_inst, Field::code>(words));
      deltas = choose(is_kind<G, Kind::valu_inst>(words), coded, deltas);
    }
    const Mask is_misc = is_kind<G, Kind::misc>(words, table_of<G>.field_mask(Kind::misc));
    deltas = deltas | hn::IfThenElseZero(is_misc, get<G, Kind::misc, Field::delta>(words));
    store(deltas + (notes & splat(token_mark::full - 1)), block.deltas, at);

    // On gfx1250 a WAVE_ALLOC shares its low nibble with unassigned prefixes, and so the scalar loop times it.
    const Mask is_alloc = is_kind<G, Kind::wave_alloc>(words);
    constexpr bool times_alloc =
        common.roles[table_of<G>.format(Kind::wave_alloc)->prefix.value % 16] == CommonTokens::rare;
    const Vector roles =
        hn::IfThenZeroElse(times_alloc ? hn::Or(is_misc, is_alloc) : is_misc, look_up(common.roles, words));
    const Vector own = hn::IfThenZeroElse(roles == hn::Zero(tag), words);
    const Vector stand_in = hn::ShiftLeft<4>(notes) | splat(RdnaBlock::rare_tag);
    store(choose(roles > splat(+CommonTokens::event), stand_in, own), block.token_words, at);
    count = list_lanes(roles > splat(+CommonTokens::rare), splat(at), block.listed, count);
  }
  return count;
}

// From the time 10, the tokens [INST time VALU nop] with deltas [1 7 2 0] have the times [11 18 20 20], and give the
// events [INST VALU] at [11 20].
template <Generation G>
WAVESCAN_ROUTINE void list_events(RdnaBlock& block, EventJob& job) {
  const std::size_t tokens = job.tokens;
  Expects(tokens <= RdnaBlock::most_tokens);
  // The lanes behind the last token are NOPs.
  store(hn::Zero(tag), block.token_words, tokens);
  store(hn::Zero(tag), block.deltas, tokens);
  const Vector lateness = splat(job.ready_is_late ? 1 : 0);
  Vector now = splat(job.time);
  std::size_t events = job.events;
  std::size_t late = 0;
  for (std::size_t at = 0; at < tokens; at += lanes) {
    const Vector words = load(block.token_words, at);
    const Vector deltas = load(block.deltas, at);
    const Vector passed = running_sum(deltas);
    Vector times = now + passed;
    now = now + spread_last(passed);
    const LaneBits is_event = LaneBits(~bits_of(tag, words == hn::Zero(tag)));
    if constexpr (traits_of(G).wave_ready_is_late) {
      const Vector early_by = hn::IfThenElseZero(is_kind<G, Kind::wave_ready>(words), lateness);
      times = times - early_by;
      // Only a WAVE_READY without a delta can share its cycle with the events before it.
      const Vector is_late = compress(hn::VecFromMask(tag, early_by > deltas), is_event);
      list_lanes(hn::MaskFromVec(is_late), splat(events), block.listed, late);
      late += count_of(early_by > deltas);
    }
    store_some(words, is_event, block.words, events);
    store_some(times, is_event, block.times, events);
    events += count_of(is_event);
  }
  job.time = hn::GetLane(now);
  job.events = events;
  job.late = late;
}

/// An INST's code and cycles.
template <Generation G>
HWY_INLINE Vector type_by_op(const RdnaBlock& block, Vector words) {
  constexpr std::uint64_t highest = table_of<G>.bits(Kind::inst, Field::op).max();
  const Vector op = get<G, Kind::inst, Field::op>(words);
#if HWY_TARGET == HWY_AVX3_DL
  // Permutes take a fraction of a gather's time.
  const auto byte = [&](std::size_t index) HWY_ATTR {
    const Bytes table = gsl::as_bytes(gsl::span(block.type_bytes[index]));
    const ByteVector ops = hn::BitCast(byte_tag, op);
    return hn::BitCast(tag, highest < 128 ? from_128(table, ops) : from_256(table, ops)) & splat(0xFF);
  };
  const Vector type = byte(0) | hn::ShiftLeft<8>(byte(1));
  return highest < 256 ? type : hn::IfThenElseZero(op < splat(256), type);
#else
  // SAFETY: no `op` is above `highest`.
  return hn::GatherIndex(tag, checked<highest + 1>(block.types, 0), op);
#endif
}

// The other kinds have fixed codes. What has none is listed, and names no slot.
template <Generation G>
WAVESCAN_ROUTINE std::size_t classify(RdnaBlock& block, std::size_t first, std::size_t end) {
  using enum Kind;
  constexpr const CommonTokens& common = common_tokens<G>;
  constexpr Bits mask = table_of<G>.bits(immediate, Field::mask);
  static_assert(mask.mask() == table_of<G>.bits(wave_ready, Field::mask).mask());
  Expects(end <= RdnaBlock::most_events);
  std::size_t count = 0;
  LaneBits scalar(0);
  for (std::size_t at = first; at < end; at += lanes) {
    const Vector words = load(block.words, at);
    const Mask is_ready = is_kind<G, wave_ready>(words);
    Vector type = choose(is_kind<G, inst>(words), type_by_op<G>(block, words), look_up(common.types, words));
    type = type + hn::IfThenElseZero(is_ready, splat(rdna_event::ready - rdna_event::wait));
    const Mask is_single = (words & look_up(common.upper_halves, words)) == hn::Zero(tag);
    type = type + hn::IfThenZeroElse(is_single, type & splat(rdna_event::cycles.mask()));
    store(hn::ShiftLeft<rdna_event::time.low>(load(block.times, at)) | type, block.events, at);

    const Vector slot = shift_right(words, look_up(common.slot_shifts, words)) & splat(31);
    const Vector slots = choose(hn::Or(is_kind<G, immediate>(words), is_ready), get<mask>(words), splat(1) << slot);
    const Mask is_scalar = type == hn::Zero(tag);
    store(hn::IfThenZeroElse(is_scalar, slots), block.slots, at);
    scalar = is_scalar;
    count = list_lanes(scalar, splat(at), block.listed, count);
  }
  return count - surplus_of(scalar, saturating_subtract(end, first));
}

WAVESCAN_ROUTINE std::uint32_t named_slots(const RdnaBlock& block, std::size_t first, std::size_t end) {
  Vector named = hn::Zero(tag);
  std::size_t at = first;
  for (; at + lanes <= end; at += lanes) named = named | load(block.slots, at);
  return all_bits(named | hn::IfThenElseZero(before(at, end), load(block.slots, at)));
}

// Of the events [a b c d] for the slots [1 2 3 2], which are masks, slot 1 gets [b c d].
WAVESCAN_ROUTINE std::size_t deal(const RdnaBlock& block, std::size_t first, std::size_t end, unsigned slot,
                                  SlotEvents& to, std::size_t size) {
  Expects(first <= end && end <= RdnaBlock::most_events);
  const Vector own = splat(1U << slot);
  const auto take = [&](std::size_t at, Mask mask) HWY_ATTR {
    store_some(load(block.events, at), mask, to, size);
    size += count_of(mask);
  };
  std::size_t at = first;
  for (; at + 4 * lanes <= end; at += 4 * lanes) {
    const auto bit = [&](std::size_t index) HWY_ATTR { return load(block.slots, at + index * lanes) & own; };
    const std::array found{bit(0), bit(1), bit(2), bit(3)};
    // A wave that waits has no event for a long time.
    if (hn::AllFalse(tag, (found[0] | found[1] | found[2] | found[3]) == own)) continue;
    Expects(size <= most_drained - 4 * lanes);
    WAVESCAN_UNROLLED
    for (std::size_t index = 0; index < found.size(); ++index) take(at + index * lanes, found[index] == own);
  }
  for (; at + lanes <= end; at += lanes) take(at, hn::TestBit(load(block.slots, at), own));
  take(at, hn::And(hn::TestBit(load(block.slots, at), own), before(at, end)));
  return size;
}
