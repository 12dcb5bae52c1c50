#include "core/packet/command_buffer.hpp"

#include "ffi/c/lib/handle.hpp"

using namespace wavescan;
using namespace wavescan::ffi;

struct wavescan_command_builder final : Handle {
  wavescan_command_builder(const Settings& settings, const CommandBufferBuilder& fresh)
      : Handle(settings), builder(fresh) {}

  CommandBufferBuilder builder;
};

namespace {

wavescan_region region_for_c(Region region) { return {region.offset, region.size}; }

wavescan_command_layout layout_for_c(const CommandLayout& layout) {
  return {.size_bytes = layout.total(),
          .prefix = region_for_c(layout.prefix()),
          .read = region_for_c(layout.read()),
          .second_read = region_for_c(layout.second_read()),
          .start = region_for_c(layout.start()),
          .stop = region_for_c(layout.stop()),
          .read_fetched = layout.read2_fetched != 0};
}

wavescan_status take_step(wavescan_command_builder* handle, Result<Region> (CommandBufferBuilder::*step)(std::uint64_t),
                          std::uint64_t size, wavescan_region* region, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(handle));
    TRY(require(region));
    *region = region_for_c(TRY((handle->builder.*step)(size)));
    return {};
  });
}

}  // namespace

wavescan_status wavescan_command_builder_create(const wavescan_options* options, void* buffer, size_t size,
                                                wavescan_command_builder** builder, wavescan_error* error) {
  return report_creation(builder, error, [&]() -> Result<wavescan_command_builder*> {
    const MutableBytes bytes = TRY(borrow_to_write(buffer, size));
    return Handle::create<wavescan_command_builder>(
        options, buffer != nullptr ? CommandBufferBuilder(bytes) : CommandBufferBuilder());
  });
}

wavescan_status wavescan_command_builder_add_prefix(wavescan_command_builder* builder, uint64_t size,
                                                    wavescan_region* region, wavescan_error* error) {
  return take_step(builder, &CommandBufferBuilder::add_prefix, size, region, error);
}

wavescan_status wavescan_command_builder_set_read(wavescan_command_builder* builder, uint64_t size,
                                                  wavescan_region* region, wavescan_error* error) {
  return take_step(builder, &CommandBufferBuilder::set_read, size, region, error);
}

wavescan_status wavescan_command_builder_set_double_read(wavescan_command_builder* builder, uint64_t size,
                                                         wavescan_region* first, wavescan_region* second,
                                                         wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(builder));
    TRY(require(first));
    TRY(require(second));
    const std::array<Region, 2> copies = TRY(builder->builder.set_double_read(size));
    *first = region_for_c(copies[0]);
    *second = region_for_c(copies[1]);
    return {};
  });
}

wavescan_status wavescan_command_builder_set_start(wavescan_command_builder* builder, uint64_t size,
                                                   wavescan_region* region, wavescan_error* error) {
  return take_step(builder, &CommandBufferBuilder::set_start, size, region, error);
}

wavescan_status wavescan_command_builder_finalize(wavescan_command_builder* builder, uint64_t start_and_stop_size,
                                                  wavescan_command_layout* layout, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(Handle::check(builder));
    TRY(write_sized({}, layout));  // A bad struct must be refused before the step is taken.
    return write_sized(layout_for_c(TRY(builder->builder.finalize(start_and_stop_size))), layout);
  });
}

wavescan_status wavescan_command_builder_destroy(wavescan_command_builder* builder) { return Handle::destroy(builder); }

wavescan_status wavescan_import_command_buffer(const void* buffer, size_t size, wavescan_command_layout* layout,
                                               wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(require(layout));
    const Bytes bytes = TRY(borrow(buffer, size));
    return write_sized(layout_for_c(TRY(import_command_buffer(bytes))), layout);
  });
}

wavescan_status wavescan_fetch_double_read(void* buffer, size_t size, wavescan_region* region, wavescan_error* error) {
  return report(error, [&]() -> Result<> {
    TRY(require(region));
    const MutableBytes bytes = TRY(borrow_to_write(buffer, size));
    *region = region_for_c(TRY(fetch_read(bytes)));
    return {};
  });
}
