#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/progress.hpp"
#include "cli/rows.hpp"
#include "cli/trace_command.hpp"
#include "core/base/heap.hpp"
#include "core/token/stream.hpp"
#include "host/capture/scan_file.hpp"
#include "host/import/import.hpp"
#include "host/sys/failure.hpp"
#include "host/text/json_writer.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {
namespace {

bool reads_best_in_hex(Field field) {
  using enum Field;
  return field == address || field == data || field == pc || field == mask || field == slots || field == ext;
}

gsl::span<const FieldFormat> fields_of(const Token& token) {
  const TokenFormat* const format = token.table->format(token.kind);
  return format != nullptr ? format->fields.span() : gsl::span<const FieldFormat>{};
}

/// `a=1 b=0x2`.
std::string fields_as_text(const Token& token) {
  std::string text;
  for (const FieldFormat& entry : fields_of(token)) {
    const std::uint64_t value = token.get(entry.field);
    text.append(text.empty() ? "" : " ").append(name(entry.field)).append("=");
    text += reads_best_in_hex(entry.field) ? host::hexadecimal(value) : std::to_string(value);
  }
  return text;
}

std::string fields_as_json(const Token& token, host::JsonWriter& json) {
  json.open('{');
  for (const FieldFormat& entry : fields_of(token)) {
    const std::uint64_t value = token.get(entry.field);
    json.key(name(entry.field));
    reads_best_in_hex(entry.field) ? json.text(host::hexadecimal(value)) : json.number(value);
  }
  return json.close('}').take();
}

/// Prints a row for each token, but one for a whole run of padding.
class TokenPrinter {
 public:
  TokenPrinter(RowWriter& rows, bool json) : rows_(rows), json_(json) {}

  void add(const Token& token) {
    const bool is_padding = token.kind == Kind::nop || (token.kind == Kind::misc && token.own_bits() == 0);
    if (is_padding && padding_count_++ == 0) padding_ = token;
    if (is_padding) return;
    finish();
    print(token, 1);
    has_data = has_data || token.offset.value != 0;
    if (token.reports_loss()) faults.lost_packets.add({token.offset});
    if (token.kind == Kind::unknown) faults.unknown_tokens.add({token.offset});
  }

  void finish() {
    if (padding_count_ != 0) print(padding_, std::exchange(padding_count_, 0));
  }

  host::Faults faults;
  bool has_data = false;

 private:
  void print(const Token& token, std::uint64_t count) {
    const std::uint64_t byte = token.offset.byte().value;
    const std::string repeats = count > 1 ? "(" + std::to_string(count) + " times) " : "";
    rows_.add({byte, token.offset.value, json_ ? Cell() : std::to_string(byte) + (token.offset.is_high() ? ".5" : ""),
               token.time.value, std::uint64_t{4} * token.nibbles, name(token.kind), count,
               json_ ? host::RawJson{fields_as_json(token, writer_)} : Cell(),
               json_ ? Cell() : repeats + fields_as_text(token)});
  }

  RowWriter& rows_;
  bool json_;
  host::JsonWriter writer_;
  Token padding_;
  std::uint64_t padding_count_ = 0;
};

class Tokens final : public TraceCommand {
 public:
  Tokens() : TraceCommand("tokens", "Print every token") { flags.push_back(json_flag(json_)); }

  void run(host::Diagnostics& found) override {
    const TraceOptions options = trace_options();
    host::Input input(host::import_one_trace(path, found));
    const Progress progress(input);
    host::Output output;
    RowWriter rows(output, json_,
                   {{"byte_offset"},
                    {"nibble_offset"},
                    {"", "BYTE"},
                    {"time", "TIME"},
                    {"bits", "BITS"},
                    {"kind", "KIND"},
                    {"count"},
                    {"fields"},
                    {"", "FIELDS"}});
    TokenPrinter printer(rows, json_);
    Memory memory(heap, default_memory_budget);
    TokenStream stream(memory, options.extension_reading, options.limits);
    host::ExceptionBridge bridge;
    const auto visit = [&](const Token& token) { return bridge.guard([&] { printer.add(token); }); };
    rows.flush_after([&] {
      // Stop once nobody is reading, as in `wavescan tokens big.att | head`.
      for (host::Input::Chunk chunk; !chunk.last && output.has_reader();) {
        chunk = input.read();
        bridge.check(stream.feed(chunk.bytes, chunk.last, visit), path);
      }
      printer.finish();
    });

    std::vector<host::Diagnostic> faults;
    host::add_faults(printer.faults, path, faults);
    found.add(faults);
    if (!output.has_reader()) return;
    if (stream.leftover_bits() != 0)
      say(path + ": ends " + host::counted(stream.leftover_bits(), "bit") + " into a token, which is normal");
    if (stream.disputed_extensions() != 0)
      found.add({host::Code::extension_disputed, path, {}, stream.disputed_extensions()});
    if (!printer.has_data && stream.leftover_bits() == 0) found.add(host::no_dispatch_in(path, false));
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> tokens_command() { return std::make_unique<Tokens>(); }

}  // namespace wavescan::cli
