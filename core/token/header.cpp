#include "core/token/header.hpp"

#include "core/base/chips.hpp"

#include <algorithm>
#include <string_view>

namespace wavescan {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t header_tag = 0x11;

bool has_magic(Bytes data, std::string_view magic, std::size_t at = 0) {
  return data.size() >= at + magic.size() &&
         std::ranges::equal(data.subspan(at, magic.size()), magic, {}, {},
                            [](char letter) { return static_cast<std::byte>(letter); });
}

bool is_text(Bytes data) {
  const auto printable = [](std::byte byte) {
    const auto code = std::to_integer<unsigned>(byte);
    return (code >= ' ' && code <= '~') || code == '\n' || code == '\r' || code == '\t';
  };
  return has_magic(data, "\xEF\xBB\xBF") || std::ranges::all_of(data, printable);
}

/// Why these 8 bytes are no header.
Cause diagnose(Bytes first) {
  if (const std::optional<Cause> format = foreign_format(first)) return *format;
  if (is_text(first)) return Cause::text_input;
  // What gfx9 hardware writes has no header, and begins with a TIME_RESET.
  const TokenTable& gfx9 = token_table(Generation::gfx9);
  const auto word = load<std::uint64_t>(first, 0);
  const Token token{.table = &gfx9, .word = word, .kind = gfx9.shape(word).kind};
  return token.is(Gfx9Misc::time_reset) ? Cause::missing_header : Cause::not_a_trace;
}

}  // namespace

unsigned Header::version() const {
  return static_cast<unsigned>(is_prefix() ? gfx9_prefix::chip.get(word) : get(Field::version));
}

unsigned Header::target_cu() const {
  if (is_prefix()) return gfx9_prefix::target_cu.as<unsigned>(word);
  return cu_number(get(Field::sa), get(Field::cu));
}

unsigned Header::target_simd_mask() const {
  return is_prefix() ? gfx9_prefix::simd_mask.as<unsigned>(word) : 1U << get(Field::simd);
}

bool Header::double_buffered() const {
  return (is_prefix() ? gfx9_prefix::double_buffer.get(word) : get(Field::double_buffer)) != 0;
}

Granules Header::granules() const {
  if (is_prefix()) return (version() == 6 ? GpuTarget{9, 5, 0} : GpuTarget{9, 4, 2}).granules();
  // The other generations each have one set of granules.
  const gsl::span<const Chip> chips = known_chips();
  const auto runs = [&](const Chip& chip) { return chip.runs_on(generation); };
  return std::find_if(chips.rbegin(), chips.rend(), runs)->target.granules();
}

bool Header::leaves_chip_open() const { return is_prefix() && version() == 4; }

Result<Header> Header::followed_by(const Token& token) const {
  const Header next{generation, token.word};
  if (next.version() != version()) return fail(Cause::version_changed, token.offset.byte());
  return next;
}

std::optional<Cause> foreign_format(Bytes start) {
  struct Format {
    std::string_view magic;
    Cause cause{};
    std::size_t at = 0;
  };
  using enum Cause;
  // A tar archive begins with a member's name, which can be anything, so it is tried first. POSIX's and GNU's differ.
  static constexpr std::array<Format, 14> formats{{
      {"ustar\0"sv, archive_input, 257},
      {"ustar  \0"sv, archive_input, 257},
      {"PK\x03\x04", archive_input},
      {"7z\xBC\xAF", archive_input},
      {"\x1F\x8B", compressed_input},          // gzip
      {"\xFD\x37zXZ", compressed_input},       // xz
      {"\x28\xB5\x2F\xFD", compressed_input},  // Zstandard
      {"BZh", compressed_input},               // bzip2
      {"\x04\x22\x4D\x18", compressed_input},  // LZ4
      {"\177ELF", elf_input},
      {"SQLite f", database_input},
      {"B00P", rgp_input},
      {"AMD_RDF ", rgp_input},
      {"RTA_DATA", rgp_input},
  }};
  for (const Format& format : formats) {
    if (has_magic(start, format.magic, format.at)) return format.cause;
  }
  return std::nullopt;
}

Result<Header> detect_header(Bytes data) {
  if (data.empty()) return fail(Cause::empty_input);
  if (data.size() < header_size) return fail(Cause::shorter_than_header, {data.size()});
  const auto word = load<std::uint64_t>(data, 0);

  // The usual gfx9 prefix is also a HEADER token of version 0, so it is tried first.
  const std::uint64_t tag = gfx9_prefix::tag.get(word);
  const std::uint64_t chip = gfx9_prefix::chip.get(word);
  if ((tag == 0 || tag == header_tag) && chip >= 4 && chip <= 6) return Header{Generation::gfx9, word};

  const TokenTable& rdna = token_table(Generation::gfx10);
  if (rdna.shape(word).kind == Kind::header) {
    const std::uint64_t version = rdna.bits(Kind::header, Field::version).get(word);
    // gfx10 has two versions.
    for (const GenerationTraits& row : generation_traits) {
      if (version != 0 && version <= row.header_version) return Header{row.generation, word};
    }
    if (version != 0) return fail(Cause::unsupported_version);
  }
  return fail(diagnose(data.first(header_size)));
}

}  // namespace wavescan
