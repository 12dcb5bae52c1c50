#include "core/packet/command_buffer.hpp"

#include "core/packet/pm4.hpp"

namespace wavescan {
namespace {

constexpr std::uint64_t largest_total = 0xFFFFFFFF;

constexpr std::uint64_t aligned(std::uint64_t size) { return (size + 255) / 256 * 256; }

constexpr std::array info_words{&CommandLayout::prefix_size,   &CommandLayout::read_size,  &CommandLayout::read2_size,
                                &CommandLayout::read2_fetched, &CommandLayout::start_size, &CommandLayout::stop_size};

void store_info_block(const CommandLayout& layout, MutableBytes buffer) {
  for (std::size_t index = 0; index < info_words.size(); ++index) {
    const auto word = to_bytes(layout.*info_words[index]);
    for (std::size_t at = 0; at < word.size(); ++at) buffer[4 * index + at] = word[at];
  }
}

}  // namespace

Region CommandLayout::read() const { return {aligned(prefix_size), read2_size != 0 ? read2_size : read_size}; }

Region CommandLayout::second_read() const { return {read().offset + aligned(read().size), read2_size}; }

Region CommandLayout::start() const { return {read().offset + aligned(read_size), start_size}; }

Region CommandLayout::stop() const { return {aligned(start().end()), stop_size}; }

std::uint64_t CommandLayout::total() const { return aligned(stop().end()); }

Result<> CommandBufferBuilder::admit(Step step, std::uint64_t stream_size) const {
  if (step < next_) return fail(Cause::step_out_of_order);
  if (!is_stream_size(stream_size)) return fail(Cause::bad_stream_size);
  return {};
}

Result<> CommandBufferBuilder::commit(const CommandLayout& grown, Step next) {
  if (grown.total() > largest_total || (buffer_ && grown.total() > buffer_->size()))
    return fail(Cause::command_buffer_too_small);
  layout_ = grown;
  next_ = next;
  return {};
}

Result<Region> CommandBufferBuilder::add_prefix(std::uint64_t size) {
  TRY(admit(Step::prefix, 0));
  if (size > largest_total - layout_.prefix_size) return fail(Cause::command_buffer_too_small);
  const Region area{layout_.prefix_size, size};
  CommandLayout grown = layout_;
  grown.prefix_size = static_cast<std::uint32_t>(area.end());
  TRY(commit(grown, Step::prefix));
  return area;
}

Result<Region> CommandBufferBuilder::set_read(std::uint64_t size) {
  TRY(admit(Step::read, size));
  CommandLayout grown = layout_;
  grown.read_size = static_cast<std::uint32_t>(size);
  TRY(commit(grown, Step::start));
  return layout_.read();
}

Result<std::array<Region, 2>> CommandBufferBuilder::set_double_read(std::uint64_t size) {
  TRY(admit(Step::read, size));
  CommandLayout grown = layout_;
  grown.read2_size = static_cast<std::uint32_t>(size);
  grown.read_size = static_cast<std::uint32_t>(2 * aligned(size));
  TRY(commit(grown, Step::start));
  return std::array{layout_.read(), layout_.second_read()};
}

Result<Region> CommandBufferBuilder::set_start(std::uint64_t size) {
  TRY(admit(Step::start, size));
  CommandLayout grown = layout_;
  grown.start_size = static_cast<std::uint32_t>(size);
  TRY(commit(grown, Step::finalize));
  return layout_.start();
}

Result<CommandLayout> CommandBufferBuilder::finalize(std::uint64_t start_and_stop_size) {
  const std::uint64_t size = start_and_stop_size - std::min<std::uint64_t>(start_and_stop_size, layout_.start_size);
  TRY(admit(Step::finalize, size));
  if (size == 0) return fail(Cause::empty_stop_stream);
  CommandLayout grown = layout_;
  grown.stop_size = static_cast<std::uint32_t>(size);
  TRY(commit(grown, Step::finished));
  if (!buffer_) return layout_;

  store_info_block(layout_, *buffer_);
  for (const Region& used :
       {layout_.prefix(), layout_.read(), layout_.second_read(), layout_.start(), layout_.stop()}) {
    for (std::byte& padding : buffer_->subspan(used.end(), aligned(used.end()) - used.end())) padding = {};
  }
  return layout_;
}

Result<CommandLayout> read_info_block(Bytes buffer) {
  if (buffer.size() < CommandLayout::info_size) return fail(Cause::truncated_command_buffer, {buffer.size()});
  CommandLayout layout;
  for (std::size_t index = 0; index < info_words.size(); ++index)
    layout.*info_words[index] = load<std::uint32_t>(buffer, 4 * index);
  const std::array possible{
      layout.prefix_size >= CommandLayout::info_size,
      layout.read2_size == 0 ? is_stream_size(layout.read_size) : layout.read_size == 2 * aligned(layout.read2_size),
      is_stream_size(layout.read2_size),
      layout.read2_fetched <= 1,
      is_stream_size(layout.start_size),
      is_stream_size(layout.stop_size) && layout.stop_size != 0,
  };
  for (std::size_t index = 0; index < possible.size(); ++index) {
    if (!possible[index]) return fail(Cause::bad_info_block, {4 * index});
  }
  // The streams are small, so only the prefix can be to blame.
  if (layout.total() > largest_total) return fail(Cause::bad_info_block);
  return layout;
}

Result<CommandLayout> import_command_buffer(Bytes buffer) {
  const CommandLayout layout = TRY(read_info_block(buffer));
  if (layout.total() > buffer.size()) return fail(Cause::truncated_command_buffer, {buffer.size()});
  return layout;
}

Result<Region> fetch_read(MutableBytes buffer) {
  CommandLayout layout = TRY(import_command_buffer(buffer));
  if (layout.read2_size == 0) return fail(Cause::no_double_read);
  if (layout.read2_fetched != 0) return layout.second_read();
  layout.read2_fetched = 1;
  store_info_block(layout, buffer);
  return layout.read();
}

}  // namespace wavescan
