// gfx10 and later: from a block's tokens to each slot's events. Compiled once per SIMD target, from routines.cpp alone.

/// What the low nibble says of the common tokens. It is derived from the formats, and checked for all first bytes.
struct CommonTokens {
  enum Role : std::uint8_t { passes_time, event, rare };

  NibbleTable roles{};
  NibbleTable delta_shifts{};
  NibbleTable delta_masks{};
  NibbleTable delta_biases{};
  NibbleTable delta_by_code{};  ///< gfx1250: of a VALU_INST.

  consteval explicit CommonTokens(const TokenTable& table) {
    for (unsigned low = 0; low < 16; ++low) {
      const TokenShape& first = table.shape(low);
      roles[low] = role_of(first.kind);
      for (unsigned byte = low; byte < 256; byte += 16) {
        if (role_of(table.shape(byte).kind) != roles[low]) roles[low] = rare;
      }
      if (roles[low] == rare) continue;
      const bool is_coded = table.bits(first.kind, Field::code).width != 0;
      delta_shifts[low] = first.delta_shift;
      delta_masks[low] = static_cast<std::uint8_t>(first.delta_mask);
      delta_biases[low] = is_coded ? 0 : first.delta_bias;
      for (unsigned byte = low; byte < 256; byte += 16) {
        const TokenShape& shape = table.shape(byte);
        if (is_coded) delta_by_code[byte / 16] = shape.delta_bias;
        Expects(shape.delta_shift == delta_shifts[low] && shape.delta_mask == delta_masks[low]);
        Expects(is_coded || shape.delta_bias == delta_biases[low]);
      }
    }
    Expects(roles[RdnaBlock::rare_tag] == rare);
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
// longer prefix are common too, and are found by comparing. They become NOPs that have a delta.
template <Generation G>
WAVESCAN_ROUTINE std::size_t find_deltas(RdnaBlock& block, std::size_t tokens) {
  constexpr const CommonTokens& common = common_tokens<G>;
  std::size_t rare_count = 0;
  for (std::size_t at = 0; at < tokens; at += lanes) {
    const Vector words = load(block.token_words, at);
    const Vector shifted = hn::BitCast(
        tag, hn::BitCast(unsigned_tag, words) >> hn::BitCast(unsigned_tag, look_up(common.delta_shifts, words)));
    Vector deltas = (shifted & look_up(common.delta_masks, words)) + look_up(common.delta_biases, words);
    if constexpr (traits_of(G).has_recency_codes) {
      const Vector coded = look_up(common.delta_by_code, get<G, Kind::valu_inst, Field::code>(words));
      deltas = hn::IfThenElse(is_kind<G, Kind::valu_inst>(words), coded, deltas);
    }
    const Mask is_misc = is_kind<G, Kind::misc>(words, table_of<G>.field_mask(Kind::misc));
    const Mask is_alloc = is_kind<G, Kind::wave_alloc>(words);
    deltas = hn::IfThenElse(is_misc, get<G, Kind::misc, Field::delta>(words), deltas);
    deltas = hn::IfThenElse(is_alloc, get<G, Kind::wave_alloc, Field::delta>(words), deltas);
    store(deltas, block.deltas, at);
    const Vector plain = hn::IfThenZeroElse(hn::Or(is_misc, is_alloc), words);
    store(plain, block.token_words, at);

    const Mask is_rare = hn::And(look_up(common.roles, plain) == splat(+CommonTokens::rare), before(at, tokens));
    rare_count = list_lanes(is_rare, at, block.listed, rare_count);
  }
  return rare_count;
}

// From the time 10, the tokens [INST time VALU nop] with deltas [1 4 2 0] and filler times [3 0 0 0] have the times
// [11 18 20 20], and give the events [INST VALU] at [11 20].
template <Generation G>
WAVESCAN_ROUTINE std::size_t list_events(RdnaBlock& block, std::size_t tokens, std::size_t events, std::int32_t& time,
                                         bool ready_is_late) {
  // The lanes behind the last token are NOPs.
  store(hn::Zero(tag), block.token_words, tokens);
  store(hn::Zero(tag), block.deltas, tokens);
  store(hn::Zero(tag), block.filler_times, tokens);
  const Vector lateness = splat(ready_is_late ? 1 : 0);
  Vector now = splat(time);
  for (std::size_t at = 0; at < tokens; at += lanes) {
    const Vector words = load(block.token_words, at);
    const Vector fillers = load(block.filler_times, at);
    const Vector passed = running_sum(load(block.deltas, at) + fillers);
    Vector times = now + passed - fillers;
    now = now + spread_last(passed);
    if constexpr (traits_of(G).wave_ready_is_late) {
      times = times - hn::IfThenElseZero(is_kind<G, Kind::wave_ready>(words), lateness);
    }
    const Mask is_event = look_up(common_tokens<G>.roles, words) != splat(+CommonTokens::passes_time);
    store_some(words, is_event, block.words, events);
    store_some(times, is_event, block.times, events);
    events += count_of(is_event);
  }
  time = hn::GetLane(now);
  return events;
}

// A WAVE_READY has had 1 taken from its time. It may be out of order if the event before it is later, or is another
// of its cycle.
template <Generation G>
WAVESCAN_ROUTINE std::size_t find_late(RdnaBlock& block, std::size_t first, std::size_t end) {
  std::size_t count = 0;
  for (std::size_t at = std::max<std::size_t>(first, 1); at < end; at += lanes) {
    const Vector earlier =
        load(block.times, at - 1) - hn::VecFromMask(tag, is_kind<G, Kind::wave_ready>(load(block.words, at - 1)));
    const Mask is_ready = hn::And(is_kind<G, Kind::wave_ready>(load(block.words, at)), before(at, end));
    const Mask is_late = hn::And(is_ready, earlier > load(block.times, at));
    count = list_lanes(is_late, at, block.listed, count);
  }
  return count;
}

// An INST's `op` gives its code and cycles, and `upper_half` doubles the cycles. AVX-512 looks 16 of them up at once.
// Narrower vectors would have to gather, which is slower than to list the INST tokens and take them singly.
#if HWY_TARGET == HWY_AVX3_DL
template <Generation G>
HWY_INLINE Vector inst_types(const RdnaBlock& block, Vector words) {
  constexpr std::uint64_t highest = table_of<G>.bits(Kind::inst, Field::op).max();
  const Vector op = get<G, Kind::inst, Field::op>(words);
  const auto byte = [&](std::size_t index) HWY_ATTR {
    const Bytes table = gsl::as_bytes(gsl::span(block.type_bytes[index]));
    const ByteVector ops = hn::BitCast(byte_tag, op);
    return hn::BitCast(tag, highest < 128 ? from_128(table, ops) : from_256(table, ops)) & splat(0xFF);
  };
  const Vector type = byte(0) | hn::ShiftLeft<8>(byte(1));
  const Mask is_doubled = (words & splat(table_of<G>.bits(Kind::inst, Field::upper_half).mask())) != hn::Zero(tag);
  const Vector whole = type + hn::IfThenElseZero(is_doubled, type & splat(rdna_event::cycles.mask()));
  return highest < 256 ? whole : hn::IfThenElseZero(op < splat(256), whole);
}

template <Generation G>
HWY_INLINE std::size_t type_listed(RdnaBlock& /*block*/, std::size_t count) {
  return count;
}
#else
template <Generation G>
HWY_INLINE Vector inst_types(const RdnaBlock& /*block*/, Vector /*words*/) {
  return hn::Zero(tag);
}

/// Returns how many stay in the list.
template <Generation G>
HWY_INLINE std::size_t type_listed(RdnaBlock& block, std::size_t count) {
  constexpr Prefix inst = table_of<G>.format(Kind::inst)->prefix;
  constexpr std::uint64_t upper_half = table_of<G>.bits(Kind::inst, Field::upper_half).mask();
  std::size_t left = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const auto event = wrapping_cast<std::uint32_t>(block.listed[index]);
    const auto word = wrapping_cast<std::uint32_t>(block.words[event]);
    std::int32_t type = block.types[field_of<G, Kind::inst, Field::op>(word)];
    if ((word & inst.mask) != inst.value || type == 0) {
      block.listed[left++] = block.listed[index];
      continue;
    }
    if ((word & upper_half) != 0) type += type & static_cast<std::int32_t>(rdna_event::cycles.mask());
    block.events[event] |= type;
    block.slots[event] = wrapping_cast<std::int32_t>(1U << field_of<G, Kind::inst, Field::wave>(word));
  }
  return left;
}
#endif

// The other kinds have fixed codes. What has none is listed, and names no slot.
template <Generation G>
WAVESCAN_ROUTINE std::size_t classify(RdnaBlock& block, std::size_t first, std::size_t end) {
  using enum Kind;
  constexpr auto one_cycle = static_cast<std::int32_t>(rdna_event::cycles.put(1));
  static_assert(table_of<G>.bits(immediate, Field::mask).mask() == table_of<G>.bits(wave_ready, Field::mask).mask());
  std::size_t count = 0;
  for (std::size_t at = first; at < end; at += lanes) {
    const Vector words = load(block.words, at);
    const Mask is_inst = is_kind<G, inst>(words);
    const Mask is_valu = is_kind<G, valu_inst>(words);
    const Mask is_one = is_kind<G, imm_one>(words);
    const Mask is_many = is_kind<G, immediate>(words);
    const Mask is_ready = is_kind<G, wave_ready>(words);

    const Mask is_doubled = (words & splat(table_of<G>.bits(valu_inst, Field::upper_half).mask())) != hn::Zero(tag);
    const Vector of_valu = splat(rdna_event::short_valu + one_cycle) + hn::IfThenElseZero(is_doubled, splat(one_cycle));
    Vector type = hn::IfThenElseZero(is_inst, inst_types<G>(block, words)) | hn::IfThenElseZero(is_valu, of_valu);
    type = hn::IfThenElse(hn::Or(is_one, is_many), splat(rdna_event::wait), type);
    type = hn::IfThenElse(is_ready, splat(rdna_event::ready), type);
    store(hn::ShiftLeft<rdna_event::time.low>(load(block.times, at)) | type, block.events, at);

    const Vector valu_slot =
        traits_of(G).has_recency_codes ? get<RdnaBlock::recent_slot>(words) : get<G, valu_inst, Field::wave>(words);
    const Vector slot = hn::IfThenElse(is_inst, get<G, inst, Field::wave>(words),
                                       hn::IfThenElse(is_valu, valu_slot, get<G, imm_one, Field::wave>(words)));
    const Vector slots =
        hn::IfThenElse(hn::Or(is_many, is_ready), get<G, immediate, Field::mask>(words), splat(1) << slot);
    const Mask is_scalar = type == hn::Zero(tag);
    store(hn::IfThenZeroElse(is_scalar, slots), block.slots, at);
    count = list_lanes(hn::And(is_scalar, before(at, end)), at, block.listed, count);
  }
  return type_listed<G>(block, count);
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
  const Vector own = splat(1U << slot);
  const auto take = [&](std::size_t at, Mask mask) HWY_ATTR {
    store_some(load(block.events, at), mask, to, size);
    size += count_of(mask);
  };
  std::size_t at = first;
  for (; at + lanes <= end; at += lanes) take(at, hn::TestBit(load(block.slots, at), own));
  take(at, hn::And(hn::TestBit(load(block.slots, at), own), before(at, end)));
  return size;
}
