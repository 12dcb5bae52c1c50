#include <doctest/doctest.h>

#include <map>
#include <set>
#include <string>

#include "core/base/aligned_box.hpp"
#include "core/base/arithmetic.hpp"
#include "core/base/ordered_map.hpp"
#include "core/base/target.hpp"
#include "core/base/text.hpp"
#include "tests/support/failing_allocator.hpp"
#include "tests/support/random.hpp"

using namespace wavescan;
using namespace wavescan::support;

namespace {

constexpr std::uint64_t highest = ~std::uint64_t{0};

/// Counts the nodes that a search visits, which tells how deep a key lies.
struct VisitedKey {
  std::uint64_t value = 0;
  int* visits = nullptr;
  bool operator==(const VisitedKey& other) const {
    ++*visits;
    return value == other.value;
  }
  std::strong_ordering operator<=>(const VisitedKey& other) const { return value <=> other.value; }
};

/// The height of the tree whose keys, in order, lie at these depths. -1 if two siblings differ in height by over 1.
int balanced_height(const std::vector<int>& depths, std::size_t begin, std::size_t end) {
  if (begin == end) return 0;
  std::size_t root = begin;
  for (std::size_t index = begin; index < end; ++index) {
    if (depths[index] < depths[root]) root = index;
  }
  const int left = balanced_height(depths, begin, root);
  const int right = balanced_height(depths, root + 1, end);
  return left < 0 || right < 0 || std::abs(left - right) > 1 ? -1 : 1 + std::max(left, right);
}

}  // namespace

TEST_CASE("arithmetic fails, saturates or wraps, as its name says") {
  CHECK(checked_add(highest - 1, 1) == highest);
  CHECK(checked_add(highest, 1) == fail(Cause::number_out_of_range));
  CHECK(checked_multiply(highest / 3, 3) == highest);
  CHECK(!checked_multiply(highest / 3 + 1, 3));
  CHECK(narrow<std::uint8_t>(255) == 255);
  CHECK(!narrow<std::uint8_t>(256));
  CHECK(!narrow<std::uint64_t>(-1));
  CHECK(saturating_add(highest - 1, 5) == highest);
  CHECK(saturating_subtract(3U, 5) == 0);
  CHECK(saturating_subtract(5U, 3) == 2);
  CHECK(wrapping_add(highest, 3) == 2);
  CHECK(wrapping_subtract(std::uint64_t{1}, 2) == highest);
  CHECK(wrapping_shift_left(highest, 60) == 0xF000'0000'0000'0000);
  CHECK(first_nibble({highest}) == first_nibble(max_stream_size));
}

TEST_CASE("numbers and bit fields are little-endian") {
  const ByteVector data = from_hex("01 23 45 67 89 ab cd ef 11");
  CHECK(load<std::uint16_t>(data, 1) == 0x4523);
  CHECK(load_padded(data, 1) == 0x11EFCDAB89674523);
  CHECK(load_padded(data, 2) == 0x11EFCDAB896745);
  CHECK(load_padded(data, 9) == 0);
  CHECK(load_padded(data, highest) == 0);
  CHECK(bits(11, 4).get(0xABCD) == 0xBC);
  CHECK(bits(63, 16).put(highest) == 0xFFFF'FFFF'FFFF'0000);
  CHECK(Bits{}.get(highest) == 0);
}

TEST_CASE("only a negative number is written with a sign") {
  TestMemory memory;
  Buffer<char> text(memory);
  TextWriter writer(text);
  for (const std::int64_t value : std::array<std::int64_t, 4>{INT64_MIN, -1, 0, 1})
    writer.signed_decimal(value).put(" ");
  CHECK(std::string(as_text(text)) == "-9223372036854775808 -1 0 1 ");
}

TEST_CASE("a number is taken from the text only if it fits 64 bits") {
  std::string_view text = "18446744073709551615)18446744073709551616)";
  CHECK((take_number(text) == ~std::uint64_t{0} && !take_number(text) && take_prefix(text, ")")));
  CHECK((!take_number(text) && text == "18446744073709551616)"));
}

TEST_CASE("each cause has a sentence of its own") {
  std::set<std::string_view> messages;
  const std::string_view unknown = Error{static_cast<Cause>(255)}.message();
  std::size_t count = 0;
  for (; Error{static_cast<Cause>(count)}.message() != unknown; ++count)
    messages.insert(Error{static_cast<Cause>(count)}.message());
  CHECK(count > static_cast<std::size_t>(Cause::range_already_passed));
  CHECK(messages.size() == count);
  CHECK(Error{Cause::allocation_failed}.kind() == ErrorKind::out_of_memory);
  CHECK(Error{Cause::not_a_trace}.kind() == ErrorKind::invalid_input);
  CHECK(at_offset(Result<>(fail(Cause::allocation_failed)), {7}).error().offset.value == 7);
  CHECK(at_offset(Result<>(fail(Cause::not_a_trace, {3})), {7}).error().offset.value == 3);
}

TEST_CASE("a budget can be used to its last byte, and no further") {
  TestMemory memory(100);
  const Result<void*> too_much = memory.allocate(101);
  REQUIRE(!too_much);
  CHECK(too_much.error().cause == Cause::budget_exceeded);
  Buffer<std::uint32_t> numbers(memory);
  CHECK(numbers.reserve_more(26) == fail(Cause::budget_exceeded));
  CHECK(numbers.reserve_more(25));
  CHECK(memory.available() == 0);
  CHECK(numbers.resize(25));  // The room is there already.
}

TEST_CASE("a box makes its object once, on a cache line, and keeps it when it is moved") {
  using Numbers = std::array<std::uint8_t, 100>;
  TestMemory memory(3 * (sizeof(Numbers) + cache_line));
  std::vector<AlignedBox<Numbers>> boxes;
  std::vector<Numbers*> made;
  for (std::uint8_t count = 1; count <= 3; ++count) {
    made.push_back(must(boxes.emplace_back(memory).make()));
    CHECK((std::bit_cast<std::uintptr_t>(made.back()) % 64 == 0 && *made.back() == Numbers{}));
    made.back()->fill(count);
  }
  for (std::size_t index = 0; index < boxes.size(); ++index)
    CHECK((must(boxes[index].make()) == made[index] && boxes[index]->back() == index + 1));
  CHECK(AlignedBox<Numbers>(memory).make() == fail(Cause::budget_exceeded));
  boxes.clear();
  CHECK(memory.used() == 0);
}

TEST_CASE("a buffer keeps its contents when it cannot grow") {
  TestMemory memory(1000);
  Buffer<std::uint32_t> numbers(memory);
  std::uint32_t count = 0;
  while (numbers.push(count)) ++count;
  CHECK(count == 128);  // The old and the new storage must fit the budget together.
  CHECK(numbers.push(0) == fail(Cause::budget_exceeded));
  CHECK(numbers.resize(highest) == fail(Cause::budget_exceeded));
  CHECK(numbers.reserve_more(highest) == fail(Cause::budget_exceeded));
  CHECK(memory.peak() <= 1000);
  REQUIRE(numbers.size() == count);
  numbers.erase(2, 3);
  CHECK(numbers[1] == 1);
  CHECK(numbers[2] == 5);
  CHECK(numbers.back() == count - 1);
  numbers.truncate(1);
  must(numbers.resize(3));
  CHECK(numbers[1] == 0);
  numbers.release();
  CHECK(memory.used() == 0);
}

TEST_CASE("what a buffer draws from an arena, however it grows") {
  using Element = std::array<std::uint8_t, 24>;
  std::size_t drawn = 0;
  Memory memory({.allocate =
                     [](void* total, std::size_t size) {
                       *static_cast<std::size_t*>(total) += arena_block(size);
                       return std::malloc(size);
                     },
                 .release = [](void* /*total*/, void* block, std::size_t /*size*/) { std::free(block); },
                 .context = &drawn},
                SIZE_MAX);
  Buffer<Element> pushed(memory);
  for (std::size_t size = 1; size <= 300; ++size) {
    must(pushed.push({}));
    REQUIRE(drawn == Buffer<Element>::arena_to_push(size));
  }
  // Every way to grow to 12 elements: bit n says that the buffer stops at n on its way.
  for (unsigned stops = 1U << 12U; stops < 2U << 12U; stops += 2) {
    drawn = 0;
    Buffer<Element> resized(memory);
    for (std::size_t size = 1; size <= 12; ++size) {
      if ((stops >> size & 1U) != 0) must(resized.resize(size));
      REQUIRE(drawn <= Buffer<Element>::arena_to_append(size));
    }
  }
}

TEST_CASE("buffers of buffers move, and leak nothing whichever allocation fails") {
  CHECK(fail_each_allocation([](Memory& memory) -> Result<> {
          Buffer<Buffer<std::size_t>> outer(memory);
          for (std::size_t index = 0; index < 20; ++index) {
            TRY(outer.push(Buffer<std::size_t>(memory)));
            TRY(outer.back().push(index));
          }
          outer.pop();
          for (std::size_t index = 0; index < outer.size(); ++index) CHECK(outer[index][0] == index);
          return {};
        }) > 20);
}

TEST_CASE("an ordered map behaves as std::map does") {
  TestMemory memory;
  OrderedMap<std::uint64_t, std::uint64_t> map(memory);
  std::map<std::uint64_t, std::uint64_t> model;
  Random random(1);
  for (std::uint64_t step = 0; step < 20'000; ++step) {
    const std::uint64_t key = random.below(300);
    if (random.one_in(2)) {
      must(map.insert(key, step));
      model[key] = step;
    } else {
      map.erase(key);
      model.erase(key);
    }
    const std::uint64_t probe = random.below(300);
    const auto after = model.upper_bound(probe);
    const auto found = map.at_or_before(probe);
    const bool agree = map.size() == model.size() && (map.find(probe) != nullptr) == model.contains(probe) &&
                       (after == model.begin() ? !found : found && found->value == std::prev(after)->second) &&
                       (model.empty() ? !map.first() : map.first()->key == model.begin()->first);
    REQUIRE(agree);
  }
  CHECK(memory.used() <= 512 * 32);  // Erased nodes are used again.

  OrderedMap<std::uint64_t, std::uint64_t> copy(memory);
  must(copy.assign(map));
  auto expected = model.begin();
  must(copy.for_each([&](std::uint64_t key, std::uint64_t value) -> Result<> {
    CHECK(*expected++ == std::pair<const std::uint64_t, std::uint64_t>(key, value));
    return {};
  }));
  CHECK(expected == model.end());
}

TEST_CASE("no order of keys unbalances the map") {
  struct CountedKey {
    int value = 0;
    int* comparisons = nullptr;
    bool operator==(const CountedKey& other) const { return value == other.value; }
    bool operator<(const CountedKey& other) const {
      ++*comparisons;
      return value < other.value;
    }
  };
  for (const int order : {0, 1, 2}) {
    TestMemory memory;
    OrderedMap<CountedKey, int> map(memory);
    int comparisons = 0;
    // Rising, falling, and closing in on the middle from both sides.
    const auto key = [&](int index) {
      return CountedKey{order == 0 || (order == 2 && index % 2 == 0) ? index : 9001 - index, &comparisons};
    };
    for (int index = 0; index < 4096; ++index) must(map.insert(key(index), index));
    for (int index = 0; index < 4096; ++index) {
      comparisons = 0;
      REQUIRE(map.find(key(index)) != nullptr);
      REQUIRE(comparisons <= 17);  // An AVL tree's height is at most 1.44 log2(n).
    }
  }
}

TEST_CASE("the map stays an AVL tree through any insertions and erasures") {
  TestMemory memory;
  OrderedMap<VisitedKey, int> map(memory);
  int visits = 0;
  Random random(2);
  for (int step = 0; step < 1500; ++step) {
    const VisitedKey changed{random.below(64), &visits};
    if (random.one_in(2)) {
      must(map.insert(changed, 0));
    } else {
      map.erase(changed);
    }
    std::vector<int> depths;
    for (std::uint64_t value = 0; value < 64; ++value) {
      visits = 0;
      if (map.find({value, &visits}) != nullptr) depths.push_back(visits);
    }
    REQUIRE(balanced_height(depths, 0, depths.size()) >= 0);
  }
}

TEST_CASE("the map rotates nothing for a lean of one level, to either side") {
  for (const std::uint64_t second : {0U, 2U}) {
    TestMemory memory;
    OrderedMap<VisitedKey, int> map(memory);
    int visits = 0;
    must(map.insert({1, &visits}, 0));
    must(map.insert({second, &visits}, 0));
    visits = 0;
    CHECK(map.find({1, &visits}) != nullptr);
    CHECK(visits == 1);
  }
}

TEST_CASE("a target's last two letters are hex digits") {
  CHECK(parse_target("gfx9f0") == GpuTarget{9, 15, 0});
  CHECK(parse_target("gfx109f") == GpuTarget{10, 9, 15});
}

TEST_CASE("RSRC1 counts VGPRs in bits 5 to 0, and gfx9's SGPRs in bits 9 to 7") {
  const auto counts = [](std::uint32_t rsrc1) {
    const RegisterCounts allocated = allocated_registers(rsrc1, Generation::gfx9, {8, 8, 512}, false);
    return std::array{allocated.vgprs, allocated.sgprs};
  };
  CHECK(counts(0x0000'03BF) == std::array{512U, 128U});
  CHECK(counts(0xFFFF'FC40) == std::array{8U, 16U});
}

TEST_CASE("GPU targets give their generation and granules") {
  const auto target = [](const char* text) { return must(parse_target(text)); };
  CHECK(target("gfx90a") == GpuTarget{9, 0, 10});
  CHECK(target("gfx942:sramecc+:xnack-") == GpuTarget{9, 4, 2});
  CHECK(target("gfx1030").generation() == Generation::gfx10);
  CHECK(target("gfx1151").generation() == Generation::gfx11);
  CHECK(target("gfx1201").generation() == Generation::gfx12);
  CHECK(target("gfx1250").generation() == Generation::gfx1250);
  CHECK(target("gfx908").granules() == Granules{4, 4, 512});
  CHECK(target("gfx90a").granules() == Granules{8, 8, 512});
  CHECK(target("gfx942").granules() == Granules{8, 8, 512});
  CHECK(target("gfx950").granules() == Granules{8, 8, 1280});
  CHECK(target("gfx1100").granules() == Granules{8, 4, 512});
  CHECK(target("gfx1250").granules() == Granules{16, 8, 1024});
  for (const char* text : {"", "gfx", "gfx9", "gfx803", "gfx1300", "gfx94g", "gfx9g2", "GFX942", "sm_90", ":gfx942"}) {
    CHECK(parse_target(text) == fail(Cause::unknown_target));
  }
}

TEST_CASE("a number has only the digits of its base") {
  CHECK(parse_unsigned("09afAF", 16) == 0x09AFAFU);
  for (const char* text : {"", "/", ":", "@", "G", "`", "g", "10000000000000000"}) CHECK(!parse_unsigned(text, 16));
  CHECK(!parse_unsigned("1a", 10));
  for (const char* text : {"gfx9/0", "gfx9`0", "gfx90A", "gfy900"}) CHECK(!parse_target(text));
  std::string_view text = "0123456789abcdef,ABCDEFg,0123456789a";
  CHECK((take_number(text, 16) == 0x0123'4567'89AB'CDEFU && take_until(text, ',').empty()));
  CHECK((take_number(text, 16) == 0xABCDEFU && !take_prefix(text, "g.") && take_until(text, ',') == "g"));
  CHECK((take_number(text) == 123'456'789U && take_until(text, ',') == "a" && text.empty()));
  CHECK((trimmed("\t a b \t") == "a b" && trimmed(" \t").empty() && trimmed("-a ", "-") == "a "));
}

TEST_CASE("a writer pads to at most 16 digits, and writes nothing after a failure") {
  TestMemory memory(64);
  Buffer<char> text(memory);
  TextWriter writer(text);
  writer.hex(0).put(" ").hex(0xAB, 3).put(" ").hex(1, 17).put(" ").hex(0xFEDC'BA98'7654'3210).put(" ").decimal(highest);
  CHECK(writer.status());
  CHECK(writer.put("12345").put("6").decimal(7).status() == fail(Cause::budget_exceeded));
  CHECK(std::string(as_text(text)) == "0 0ab 0000000000000001 fedcba9876543210 18446744073709551615");
}

TEST_CASE("a buffer begins with 64 bytes, doubles, and then takes what is left of the budget") {
  TestMemory memory(360);
  Buffer<std::uint32_t> numbers(memory);
  std::set<std::size_t> capacities;
  while (numbers.push(7)) capacities.insert(numbers.capacity());
  CHECK(capacities == std::set<std::size_t>{16, 32, (360 - 128) / 4});
  CHECK(memory.peak() == 360);
  CHECK(numbers.assign(std::vector<std::uint32_t>(59)) == fail(Cause::budget_exceeded));
  CHECK(numbers.resize_for_overwrite(59) == fail(Cause::budget_exceeded));
  CHECK((!numbers.add() && numbers.size() == 58 && numbers.back() == 7));
}
