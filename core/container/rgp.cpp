#include "core/container/rgp.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/text.hpp"
#include "core/token/header.hpp"

namespace wavescan {
namespace {

using PartKind = RgpPart::Kind;

constexpr std::uint32_t gpu_record = 464, load_record = 40, pipeline_record = 88, rdf_pipeline_record = 96,
                        pipeline_code_record = 40, cpu_record = 96, clock_record = 32, rdf_clock_record = 24;
constexpr std::uint32_t gfx9_sqtt_version = 6;

std::uint32_t u32(Bytes bytes, std::size_t at) { return load<std::uint32_t>(bytes, at); }
std::uint64_t u64(Bytes bytes, std::size_t at) { return load<std::uint64_t>(bytes, at); }
RgpHash hash_at(Bytes bytes, std::size_t at) { return {u64(bytes, at), u64(bytes, at + 8)}; }

/// Text that is padded with zeros, unless it fills its field.
std::string_view padded_text(Bytes bytes, std::size_t at, std::size_t size) {
  std::string_view text = as_text(bytes.subspan(at, size));
  return take_until(text, '\0');
}

class ContainerReader {
 public:
  ContainerReader(std::uint64_t size, const RgpVisitor& visitor) : size_(size), unclaimed_(size), visitor_(visitor) {}

  Result<> read() {
    const Block header = TRY(block_at(0));
    if (as_text(header).starts_with("B00P")) return read_classic(header);
    return foreign_format(header) == Cause::rgp_input ? read_rdf(header) : fail(Cause::rgp_bad_field);
  }

 private:
  /// As long as the longest header. Past the end of the file it is zeros.
  using Block = std::array<std::byte, 64>;
  enum class ChunkType : std::uint8_t {
    gpu = 0,
    description = 1,
    trace = 2,
    clock_pair = 6,
    cpu = 7,
    code = 9,
    loads = 10,
    pipelines = 11
  };
  static constexpr std::uint32_t chunk_header = 16, table_header = 32, index_entry = 64;

  [[nodiscard]] Result<Block> block_at(std::uint64_t offset) const {
    Block block{};
    const std::size_t count = std::min(block.size(), saturating_subtract(size_, offset));
    if (count != 0) TRY(visitor_.read(offset, MutableBytes(block).first(count)));
    return block;
  }

  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t size) const {
    return saturating_add(offset, size) <= size_;
  }
  [[nodiscard]] Result<> damage(Cause cause, std::uint64_t offset) const {
    return visitor_.on_damage({cause, {std::min(offset, size_)}});
  }

  /// `described_at` is where the file speaks of the part.
  Result<> give(RgpPart part, std::uint64_t described_at) {
    if (!holds(part.offset, part.size)) {
      TRY(damage(Cause::rgp_past_end, described_at));
      if (part.offset >= size_) return {};
      part.size = size_ - part.offset;
    }
    // Parts that share their bytes would let a small file cost any amount of work.
    if (part.size > unclaimed_) return damage(Cause::rgp_bad_field, described_at);
    unclaimed_ -= part.size;
    return visitor_.on_part(part);
  }

  Result<> give_trace(RgpPart part, std::uint32_t sqtt_version, std::uint64_t described_at) {
    if (sqtt_version != 0 && sqtt_version < gfx9_sqtt_version) return damage(Cause::rgp_gpu_too_old, described_at);
    part.is_gfx9 = sqtt_version == gfx9_sqtt_version;
    return give(part, described_at);
  }

  Result<> read_classic(Bytes header) {
    constexpr std::uint32_t header_bytes = 56;
    if (!holds(0, header_bytes)) return fail(Cause::rgp_past_end, {size_});
    if (u32(header, 4) != 1) return fail(Cause::rgp_unknown_version, {4});
    if (u32(header, 16) < header_bytes || u32(header, 16) > size_) return fail(Cause::rgp_bad_field, {16});
    // A trace goes with the description that has its index, which may come later.
    std::array<std::uint64_t, 256> descriptions{};
    std::array<std::uint64_t, 256> traces{};
    for (std::uint64_t at = u32(header, 16); at < size_;) {
      const Block chunk = TRY(block_at(at));
      const std::uint32_t size = u32(chunk, 8);
      if (size < chunk_header) {
        TRY(damage(holds(at, chunk_header) ? Cause::rgp_bad_field : Cause::rgp_past_end, at));
        break;
      }
      std::uint64_t end = at + size;
      if (end > size_) TRY(damage(Cause::rgp_past_end, at));
      const auto type = static_cast<ChunkType>(chunk[0]);
      if (type == ChunkType::description || type == ChunkType::trace) {
        std::uint64_t& place =
            (type == ChunkType::trace ? traces : descriptions)[std::to_integer<std::size_t>(chunk[1])];
        if (place != 0) TRY(damage(Cause::rgp_bad_field, at));
        if (place == 0) place = at;
      } else if (type == ChunkType::code) {
        end = TRY(read_classic_code(at, end, u32(chunk, 28)));
      } else if (type == ChunkType::loads || type == ChunkType::pipelines) {
        TRY(read_classic_table(type == ChunkType::loads, at, chunk));
      } else {
        TRY(read_classic_record(type, at, size));
      }
      at = end;
    }
    for (std::size_t index = 0; index < traces.size(); ++index) {
      if (traces[index] != 0) TRY(read_classic_trace(descriptions[index], traces[index]));
      if (traces[index] == 0 && descriptions[index] != 0) TRY(damage(Cause::rgp_unpaired_trace, descriptions[index]));
    }
    return {};
  }

  /// A chunk that is one record, header and all. Other types are skipped.
  Result<> read_classic_record(ChunkType type, std::uint64_t at, std::uint32_t size) {
    const auto give_as = [&](PartKind kind, std::uint32_t record) {
      return size >= record ? give({.kind = kind, .offset = at, .size = record, .record_size = record}, at)
                            : Result<>{};
    };
    if (type == ChunkType::gpu) return give_as(PartKind::gpu, gpu_record);
    if (type == ChunkType::cpu) return give_as(PartKind::cpu, cpu_record);
    return type == ChunkType::clock_pair ? give_as(PartKind::clock_pair, clock_record) : Result<>{};
  }

  Result<> read_classic_trace(std::uint64_t description_at, std::uint64_t at) {
    if (description_at == 0) return damage(Cause::rgp_unpaired_trace, at);
    const Block description = TRY(block_at(description_at));
    const Block chunk = TRY(block_at(at));
    return give_trace({.kind = PartKind::trace,
                       .offset = u32(chunk, 16),
                       .size = u32(chunk, 20),
                       .engine = u32(description, 16),
                       .traced_cu = u32(description, 28)},
                      u32(description, 20), at);
  }

  Result<> read_classic_table(bool is_loads, std::uint64_t at, Bytes chunk) {
    const std::uint32_t record_size = u32(chunk, 24);
    const std::uint64_t size = std::uint64_t{record_size} * u32(chunk, 28);
    if (size == 0) return {};
    if (record_size < (is_loads ? load_record : pipeline_record) ||
        size > saturating_subtract(u32(chunk, 8), table_header))
      return damage(Cause::rgp_bad_field, at);
    return give({.kind = is_loads ? PartKind::loads : PartKind::pipelines,
                 .offset = at + table_header,
                 .size = size,
                 .record_size = record_size},
                at);
  }

  /// Returns where the next chunk begins. tinygrad rounds each size up to 4 without padding the file, so what follows a
  /// code object may begin up to 3 bytes early.
  Result<std::uint64_t> read_classic_code(std::uint64_t chunk_at, std::uint64_t chunk_end, std::uint32_t count) {
    std::uint64_t at = chunk_at + table_header;
    for (; count != 0; --count) {
      const std::uint32_t size = u32(TRY(block_at(at)), 0);
      const std::uint64_t start = at + 4;
      if (size < 4 || start + size > std::min(chunk_end, size_ + 3)) {
        TRY(damage(chunk_end > size_ ? Cause::rgp_past_end : Cause::rgp_bad_field, at));
        return chunk_end;
      }
      at = start + size;
      for (std::uint64_t early = at; early + 3 >= start + size; --early) {
        const Block next = TRY(block_at(early));
        const bool is_next_chunk = static_cast<ChunkType>(next[0]) == ChunkType::loads && u32(next, 16) == early;
        if (count == 1 ? !is_next_chunk : !after(as_text(next), 4).starts_with("\177ELF")) continue;
        at = early;
        if (count == 1) chunk_end = early;
        break;
      }
      TRY(give({.kind = PartKind::code, .offset = start, .size = at - start}, start));
    }
    return chunk_end;
  }

  Result<> read_rdf(Bytes header) {
    if (!holds(0, 32)) return fail(Cause::rgp_past_end, {size_});
    if (u32(header, 8) != 3) return fail(Cause::rgp_unknown_version, {8});
    const std::uint64_t start = u64(header, 16);
    if (!holds(start, index_entry)) return fail(Cause::rgp_past_end, {16});
    if (!holds(start, u64(header, 24))) TRY(damage(Cause::rgp_past_end, 16));
    const std::uint64_t end = std::min(saturating_add(start, u64(header, 24)), size_);
    for (std::uint64_t at = start; at + index_entry <= end; at += index_entry) TRY(read_rdf_entry(at));
    return {};
  }

  Result<> read_rdf_entry(std::uint64_t at) {
    struct Known {
      std::string_view name;
      PartKind kind{};
      std::uint32_t oldest = 0, newest = 0, header_size = 0, record_size = 0;
    };
    static constexpr std::array<Known, 7> all{{
        {"SqttData", PartKind::trace, 4, 5, 24},
        {"CodeObject", PartKind::code, 2, 2, 24},
        {"COLoadEvent", PartKind::loads, 3, 3, 0, load_record},
        {"PsoCorrelation", PartKind::pipelines, 3, 3, 0, rdf_pipeline_record},
        {"COCorrelation", PartKind::pipeline_code, 4, 4, 0, pipeline_code_record},
        {"AsicInfo", PartKind::gpu, 3, 3, 0, gpu_record},
        {"ClockCalibration", PartKind::clock_pair, 2, 2, 0, rdf_clock_record},
    }};
    const Block entry = TRY(block_at(at));
    const std::string_view name = padded_text(entry, 0, 16);
    if (name == "TraceError") return damage(Cause::rgp_driver_error, at);
    const auto* const known = std::ranges::find(all, name, &Known::name);
    if (known == all.end()) return {};
    const auto compression = std::to_integer<unsigned>(entry[16]);
    // Without the clocks an address may name no kernel, but nothing is lost.
    if (u32(entry, 20) < known->oldest || u32(entry, 20) > known->newest || compression > 1)
      return known->kind == PartKind::clock_pair ? Result<>{} : damage(Cause::rgp_unknown_version, at);
    if (u64(entry, 32) < known->header_size) return damage(Cause::rgp_bad_field, at);
    if (known->header_size != 0 && !holds(u64(entry, 24), known->header_size)) return damage(Cause::rgp_past_end, at);
    const Block header = TRY(block_at(u64(entry, 24)));
    RgpPart part{known->kind, true, u64(entry, 40), u64(entry, 48), compression == 1};
    part.record_size = known->record_size;
    if (part.kind == PartKind::code) part.hash = hash_at(header, 8);
    if (part.kind != PartKind::trace) return give(part, at);
    part.gpu = u32(header, 0);
    part.engine = u32(header, 4);
    part.traced_cu = u32(header, 20);
    return give_trace(part, u32(header, 8), at);
  }

  std::uint64_t size_;
  std::uint64_t unclaimed_;
  const RgpVisitor& visitor_;
};

/// Takes an unsigned integer of MessagePack from the front.
std::optional<std::uint64_t> take_packed_number(Bytes& rest) {
  constexpr unsigned first_tagged = 0x80, uint8_tag = 0xCC, uint64_tag = 0xCF;
  if (rest.empty()) return std::nullopt;
  const auto tag = std::to_integer<unsigned>(rest[0]);
  rest = rest.subspan(1);
  if (tag < first_tagged) return tag;
  if (tag < uint8_tag || tag > uint64_tag || rest.size() < 1U << (tag - uint8_tag)) return std::nullopt;
  const Bytes digits = rest.first(1U << (tag - uint8_tag));
  rest = rest.subspan(digits.size());
  return std::byteswap(load_padded(digits, 0)) >> (64 - 8 * digits.size());
}

}  // namespace

Result<> read_rgp(std::uint64_t file_size, const RgpVisitor& visitor) {
  return ContainerReader(file_size, visitor).read();
}

std::array<std::byte, 8> gfx9_prefix_for(const RgpPart& trace) {
  using namespace gfx9_prefix;
  return to_bytes(tag.put(0x11) | chip.put(4) | simd_mask.put(0xF) | target_cu.put(trace.traced_cu));
}

RgpGpu read_rgp_gpu(Bytes record, bool is_rdf) {
  if (!is_rdf)
    return {0, std::nullopt, padded_text(record, 152, 256), u64(record, 424), u32(record, 56), u32(record, 60)};
  const auto part = [&](std::size_t at) { return saturating_cast<std::uint8_t>(load<std::uint16_t>(record, at)); };
  return {u32(record, 0),
          GpuTarget{part(104), part(106), part(108)},
          padded_text(record, 160, 256),
          u64(record, 24),
          u32(record, 64),
          u32(record, 68)};
}

RgpLoad read_rgp_load(Bytes record, bool is_rdf) {
  return {is_rdf ? u32(record, 0) : 0, u32(record, is_rdf ? 4 : 0) != 0, u64(record, 8), hash_at(record, 16),
          u64(record, 32)};
}

RgpClockPair read_rgp_clock_pair(Bytes record, bool is_rdf) {
  return is_rdf ? RgpClockPair{u32(record, 0), u64(record, 8), u64(record, 16)}
                : RgpClockPair{0, u64(record, 16), u64(record, 24)};
}

std::uint64_t read_rgp_cpu_hz(Bytes record) { return u64(record, 88); }

RgpPipeline read_rgp_pipeline(Bytes record, bool is_rdf) {
  if (is_rdf) record = record.subspan(8);
  return {u64(record, 0), hash_at(record, 8), padded_text(record, 24, 64)};
}

std::array<RgpHash, 2> read_rgp_pipeline_code(Bytes record) { return {hash_at(record, 0), hash_at(record, 16)}; }

std::optional<RgpHash> hash_in_metadata(Bytes elf) {
  // In MessagePack: the key, as a string of 23 letters, and the start of an array of two.
  constexpr std::string_view key = "\xB7.internal_pipeline_hash\x92";
  const std::size_t at = as_text(elf).find(key);
  if (at == std::string_view::npos) return std::nullopt;
  Bytes rest = elf.subspan(at + key.size());
  const std::optional<std::uint64_t> low = take_packed_number(rest);
  const std::optional<std::uint64_t> high = take_packed_number(rest);
  return low && high ? std::optional(RgpHash{*low, *high}) : std::nullopt;
}

}  // namespace wavescan
