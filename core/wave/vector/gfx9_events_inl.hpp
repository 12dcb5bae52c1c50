// gfx9: from bytes to each slot's events. Compiled once per SIMD target, from routines.cpp alone.

constexpr Generation gfx9 = Generation::gfx9;

/// A token's length in 16-bit words, by its low nibble.
constexpr NibbleTable gfx9_words = [] {
  NibbleTable words{};
  for (std::size_t low = 0; low < words.size(); ++low) words[low] = table_of<gfx9>.shape(low).nibbles / 4;
  return words;
}();

/// Which of 64 words start a token, given the length that each would have. `skipped` is how many of them belong to a
/// token before; it becomes the same for the next 64.
///
/// Nearly all tokens have one word or two. In a run of words that each look like a token of two, every other one
/// starts a token, and one subtraction finds those in all runs at once:
///
///   word      0 1 2 3 4 5 6 7
///   two       0 1 1 1 0 0 1 0
///   starts    1 1 0 1 0 1 1 0
///
/// That holds up to the first longer token, behind which it is done again.
HWY_INLINE std::uint64_t find_starts(std::uint64_t two, std::uint64_t longer, std::uint64_t four, unsigned& skipped) {
  constexpr std::uint64_t odd = 0xAAAA'AAAA'AAAA'AAAA;
  std::uint64_t starts = 0;
  for (unsigned from = skipped;;) {
    const std::uint64_t rest = wrapping_shift_left(~std::uint64_t{0}, from);
    const std::uint64_t pairs = two & rest;
    const std::uint64_t flips = wrapping_subtract(wrapping_shift_left(pairs, 1) | odd, pairs) ^ odd;
    const std::uint64_t found = rest & ~(flips ^ pairs);
    if ((found & longer) == 0) [[likely]] {
      skipped = static_cast<unsigned>((flips & pairs) >> 63U);
      return starts | found;
    }
    const auto last = static_cast<unsigned>(std::countr_zero(found & longer));
    starts |= found & ~std::uint64_t{0} >> (63 - last);
    from = last + 3 + static_cast<unsigned>(four >> last & 1U);
    if (from >= 64) {
      skipped = from - 64;
      return starts;
    }
  }
}

/// The same, less the tokens that are all zeros. Those are MISC tokens without a delta, with which hardware pads.
HWY_INLINE std::uint64_t find_starts(Bytes group, unsigned& skipped) {
  static_assert(table_of<gfx9>.shape(0).kind == Kind::misc);
  constexpr std::size_t width = 4 * lanes;
  std::uint64_t two = 0;
  std::uint64_t three = 0;
  std::uint64_t four = 0;
  std::uint64_t zeros = 0;
  WAVESCAN_UNROLLED
  for (std::size_t word = 0; word < Gfx9Block::group; word += width) {
    const ByteVector front = load_input(byte_tag, group, 2 * word);
    const ByteVector back = load_input(byte_tag, group, 2 * word + width);
    const ByteVector low = hn::ConcatEven(byte_tag, back, front);
    const ByteVector length = hn::TableLookupBytes(repeated(gfx9_words), low & hn::Set(byte_tag, 15));
    two |= bits_of(byte_tag, length == hn::Set(byte_tag, 2)) << word;
    three |= bits_of(byte_tag, length == hn::Set(byte_tag, 3)) << word;
    four |= bits_of(byte_tag, length == hn::Set(byte_tag, 4)) << word;
    zeros |= bits_of(byte_tag, (low | hn::ConcatOdd(byte_tag, back, front)) == hn::Zero(byte_tag)) << word;
  }
  return find_starts(two, three | four, four, skipped) & ~zeros;
}

/// The 32 bits at each of the words from `word` on.
HWY_INLINE Vector words_at(Bytes group, std::size_t word) {
#if HWY_TARGET == HWY_AVX3_DL
  const hn::Rebind<std::uint16_t, Tag> narrow;
  return hn::PromoteTo(tag, load_input(narrow, group, 2 * word)) |
         hn::ShiftLeft<16>(hn::PromoteTo(tag, load_input(narrow, group, 2 * word + 2)));
#else
  static constexpr NibbleTable sources{0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7, 8, 9};
  return hn::BitCast(tag, from_one(load_overlapping(group, 2 * word), repeated(sources)));
#endif
}

/// The tokens of a few groups, side by side.
struct alignas(cache_line) Gfx9Tokens {
  /// In words from the block's first. The tokens of a stretch are asked for in order.
  HWY_INLINE std::size_t place_of(std::size_t token) {
    for (; token >= passed + static_cast<std::size_t>(std::popcount(starts[group])); ++group)
      passed += static_cast<std::size_t>(std::popcount(starts[group]));
    for (; passed < token; ++passed) starts[group] &= starts[group] - 1;
    return first_word + group * Gfx9Block::group + static_cast<std::size_t>(std::countr_zero(starts[group]));
  }

  Column<Gfx9Block::stretch> words;
  Column<Gfx9Block::stretch> keys;
  std::array<std::uint64_t, Gfx9Block::stretch / Gfx9Block::group> starts;
  std::size_t count = 0;
  std::size_t first_word = 0;
  std::size_t next_word = 0;  ///< The first of the next group.
  unsigned skipped = 0;
  // How far `place_of` has come.
  std::size_t group = 0;
  std::size_t passed = 0;
};

HWY_INLINE bool has_group(Bytes bytes, std::size_t word) { return bytes.size() - 2 * word >= Gfx9Block::group_bytes; }

HWY_INLINE void list_gfx9_tokens(Bytes bytes, Gfx9Tokens& tokens) {
  const std::size_t first = tokens.first_word = tokens.next_word;
  const auto group_at = [&](std::size_t group) {
    return bytes.subspan(2 * (first + group * Gfx9Block::group), Gfx9Block::group_bytes);
  };
  constexpr std::size_t distance = 2048;
  if (bytes.size() >= 2 * (first + Gfx9Block::stretch) + distance) {
    WAVESCAN_UNROLLED
    for (std::size_t line = 0; line < 2 * Gfx9Block::stretch; line += 64)
      __builtin_prefetch(&bytes[2 * first + distance + line]);
  }
  std::size_t groups = 0;
  for (; groups < tokens.starts.size() && has_group(bytes, first + groups * Gfx9Block::group); ++groups)
    tokens.starts[groups] = find_starts(group_at(groups), tokens.skipped);
  std::size_t count = 0;
  WAVESCAN_NOT_UNROLLED
  for (std::size_t group = 0; group < groups; ++group) {
    const std::uint64_t all_starts = tokens.starts[group];
    count = std::min(count, Gfx9Block::stretch - Gfx9Block::group);  // It is no more, but the compiler must know that.
    WAVESCAN_UNROLLED
    for (std::size_t at = 0; at < Gfx9Block::group; at += lanes) {
      const LaneBits starts(all_starts >> at);
      store_some(words_at(group_at(group), at), starts, tokens.words, count);
      count += count_of(starts);
    }
  }
  store(hn::Zero(tag), tokens.words, count);
  tokens.count = count;
  tokens.next_word = first + groups * Gfx9Block::group;
  tokens.group = tokens.passed = 0;
}

/// Gives tokens their keys. One sum counts both the ticks and the ISSUE tokens, and the count starts anew at the first
/// tick of each vector. After the key 7.2:
///
///   token     ISSUE   INST   ISSUE   ISSUE
///   delta     0       1      0       1
///   key       7.3     8.1    8.2     9.3
///
/// `last` has the key before them in every lane, and moves on.
HWY_INLINE Vector keys_of(Vector words, Vector& last) {
  constexpr Bits delta = table_of<gfx9>.bits(Kind::inst, Field::delta);
  constexpr Bits long_delta = table_of<gfx9>.bits(Kind::misc, Field::delta);
  static_assert(delta.low == long_delta.low);
  const Vector deltas = words & choose(is_kind<gfx9, Kind::misc>(words), splat(long_delta.mask()), splat(delta.mask()));
  const Vector own = hn::IfThenElseZero(is_kind<gfx9, Kind::issue>(words), splat(gfx9_key::code_mask + 1));
  const Vector added = running_sum(hn::ShiftLeft<gfx9_key::tick_shift - delta.low>(deltas) + own);
  const Vector count_bits = splat(~gfx9_key::tick_mask);
  const Vector keys = hn::AndNot(hn::IfThenElseZero(added > count_bits, count_bits), last) + added;
  last = spread_last(keys);
  return keys;
}

/// How many tokens of each sort the block has so far.
struct Gfx9Counts {
  std::size_t issues = 0;
  std::size_t insts = 0;
  std::size_t rare = 0;
};

/// Returns the number of the first token that moves the clock, before which it stops; or else `tokens.count`.
HWY_INLINE std::size_t sort_tokens(Gfx9Tokens& tokens, Gfx9Block& block, Gfx9Counts& counts) {
  constexpr Bits misc_type = table_of<gfx9>.bits(Kind::misc, Field::type);
  constexpr Bits slot = table_of<gfx9>.bits(Kind::inst, Field::wave);
  std::size_t end = std::min(tokens.count, Gfx9Block::stretch);
  Vector last_key = splat(block.key);
  for (std::size_t at = 0; at < end; at += lanes) {
    const Vector words = load(tokens.words, at);
    const Vector keys = keys_of(words, last_key);
    store(keys, tokens.keys, at);
    const Mask is_issue = is_kind<gfx9, Kind::issue>(words);
    const Mask is_inst =
        hn::And(is_kind<gfx9, Kind::inst>(words), splat(slot.put(gfx9_slots_per_simd)) > (words & splat(slot.mask())));
    LaneBits issues = is_issue;
    LaneBits insts = is_inst;
    const std::uint64_t common =
        issues.bits | insts.bits | bits_of(tag, is_kind<gfx9, Kind::misc>(words, misc_type.mask()));
    for (std::uint64_t rare = common ^ all_lanes; rare != 0; rare &= rare - 1) [[unlikely]] {
      const std::size_t token = at + static_cast<std::size_t>(std::countr_zero(rare));
      const std::uint64_t earlier = ~rare & (rare - 1);
      const std::uint64_t first = wrapping_cast<std::uint16_t>(tokens.words[token]);
      if (Clock::is_moved_by({.table = &table_of<gfx9>, .word = first, .kind = table_of<gfx9>.shape(first).kind})) {
        issues.bits &= earlier;
        insts.bits &= earlier;
        end = token;
        break;
      }
      const std::size_t insts_before = counts.insts + count_of(LaneBits(insts.bits & earlier));
      block.rare[counts.rare++] = {static_cast<std::uint32_t>(tokens.place_of(token)),
                                   static_cast<std::uint32_t>(insts_before), tokens.keys[token]};
    }
    store_some(keys, issues, block.issues.keys, counts.issues);
    store_some(words, issues, block.issues.words, counts.issues);
    counts.issues += count_of(issues);
    store_some(keys | splat(gfx9_key::code_mask), insts, block.inst_keys, counts.insts);
    store_some(words, insts, block.inst_words, counts.insts);
    counts.insts += count_of(insts);
  }
  return end;
}

WAVESCAN_ROUTINE void frame_gfx9(Bytes bytes, Gfx9Block& block) {
  Gfx9Tokens tokens;  // NOLINT(*-member-init): its columns are written before they are read.
  Gfx9Counts counts;
  block.words = 0;
  while (has_group(bytes, tokens.next_word) && tokens.next_word < Gfx9Block::enough_words &&
         counts.issues < Gfx9Block::enough_issues && counts.insts < Gfx9Block::enough_insts &&
         counts.rare < Gfx9Block::enough_rare) {
    list_gfx9_tokens(bytes, tokens);
    const std::size_t taken = sort_tokens(tokens, block, counts);
    if (taken != 0) block.key = tokens.keys[taken - 1];
    block.words = taken == tokens.count ? tokens.next_word + tokens.skipped : tokens.place_of(taken);
    if (taken != tokens.count) break;
  }
  block.issues.count = counts.issues;
  block.inst_count = counts.insts;
  block.rare_count = counts.rare;
}

/// A table by the type of an INST token.
consteval std::array<NibbleTable, 2> by_gfx9_type(auto value) {
  std::array<NibbleTable, 2> table{};
  for (std::size_t op = 0; op < gfx9_types.size(); ++op)
    table[op / 16][op % 16] = static_cast<std::uint8_t>(value(gfx9_types[op]));
  return table;
}

// Gfx9Type::lag takes (rotation + bias) / 4 ticks from a token's time. In quarters of a tick that is the same as adding
// 3 - rotation - bias and rounding down, so all but the rotation can be done here.
WAVESCAN_ROUTINE void prepare_insts(Gfx9Block& block) {
  constexpr std::int32_t unusual = 8;
  constexpr std::int32_t message = 16;
  static constexpr auto facts = by_gfx9_type([](const Gfx9Type& type) {
    return type.bias + (type.effect != Gfx9Type::Effect::none ? unusual : 0) +
           (type.effect == Gfx9Type::Effect::message ? message : 0);
  });
  constexpr int quarter = gfx9_answer::quarters.low;
  Expects(block.inst_count <= Gfx9Block::enough_insts + Gfx9Block::stretch);
  for (std::size_t at = 0, end = block.inst_count; at < end; at += lanes) {
    const Vector words = load(block.inst_words, at);
    const Vector op = get<gfx9, Kind::inst, Field::op>(words);
    const Vector simd = get<gfx9, Kind::inst, Field::simd>(words);
    const Vector known = look_up(facts, op);
    const Vector tick = load(block.inst_keys, at) & splat(gfx9_key::tick_mask);
    const Vector lagged = tick - hn::ShiftLeft<quarter>(known & splat(unusual - 1));
    store(
        choose(hn::TestBit(known, splat(message)), splat(long_ago), lagged) + hn::ShiftLeft<gfx9_answer::type.low>(op),
        block.inst_answers, at);
    const Vector slot = hn::ShiftLeft<quarter>(simd) | hn::ShiftLeft<2>(get<gfx9, Kind::inst, Field::wave>(words));
    store(choose(hn::TestBit(known, splat(unusual)), splat(4 * Gfx9Block::no_slot), slot), block.inst_slots, at);
  }
}

WAVESCAN_ROUTINE std::optional<std::uint32_t> deal_to_simd(Gfx9Block& block, unsigned simd, std::int32_t key_before) {
  Gfx9Block::Issues& to = block.by_simd[simd];
  const std::size_t end = block.issues.count;
  Expects(end <= Gfx9Block::most_issues);
  std::size_t count = 0;
  store(splat(-1), block.issues.words, end);
  for (std::size_t at = 0; at < end; at += lanes) {
    const Vector words = load(block.issues.words, at);
    constexpr Bits place = table_of<gfx9>.bits(Kind::issue, Field::simd);
    constexpr Prefix issue = table_of<gfx9>.format(Kind::issue)->prefix;
    const Mask is_own = (words & splat(place.mask() | issue.mask)) == splat(place.put(simd) | issue.value);
    store_some(load(block.issues.keys, at), is_own, to.keys, count);
    store_some(words, is_own, to.words, count);
    count += count_of(is_own);
  }
  to.count = count;
  // The lanes behind the last token name no slot, and have ticks that rise.
  store(hn::Zero(tag), to.words, count);
  store(hn::ShiftLeft<gfx9_key::tick_shift>(count_from(0)) + splat(never), to.keys, count);

  Vector named = hn::Zero(tag);
  Vector least_step = splat(never);
  Vector earlier = splat(key_before & gfx9_key::tick_mask);
  for (std::size_t at = 0; at < count; at += lanes) {
    const Vector ticks = load(to.keys, at) & splat(gfx9_key::tick_mask);
    least_step = hn::Min(least_step, ticks - shift_on(ticks, earlier));
    named = named | load(to.words, at);
  }
  if (!hn::AllTrue(tag, least_step > hn::Zero(tag))) return std::nullopt;
  return all_bits(named);
}

// The codes [issued stalled nothing immediate] give three events, two records and one issue.
WAVESCAN_ROUTINE void deal_to_slot(const Gfx9Block::Issues& issues, unsigned slot, Gfx9SlotLists& lists) {
  const auto shift = static_cast<int>(table_of<gfx9>.bits(Kind::issue, Field::slots).low + 2 * slot);
  const std::size_t end = issues.count;
  Expects(end <= Gfx9Block::most_issues);
  std::size_t events = lists.event_count;
  std::size_t records = lists.record_count;
  std::size_t issued = lists.issue_count;
  for (std::size_t at = 0; at < end; at += lanes) {
    const Vector codes = hn::ShiftRightSame(load(issues.words, at), shift) & splat(gfx9_key::code_mask);
    const Vector own = load(issues.keys, at) | codes;
    const Mask is_event = codes > hn::Zero(tag);
    store_some(own, is_event, lists.events, events);
    events += count_of(is_event);

    const Mask is_record = codes > splat(std::to_underlying(IssueCode::stalled));
    const Vector dense = compress(own, is_record);
    store(dense, lists.records, records);
    const Mask is_issue = (dense & splat(gfx9_key::code_mask)) == splat(std::to_underlying(IssueCode::issued));
    store_some(count_from(records - 1), is_issue, lists.issues, issued);
    records += count_of(is_record);
    issued += count_of(codes == splat(std::to_underlying(IssueCode::issued)));
  }
  store(splat(never), lists.records, records);
  lists.event_count = events;
  lists.record_count = records;
  lists.issue_count = issued;
}
