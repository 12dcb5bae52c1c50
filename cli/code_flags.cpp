#include "cli/code_flags.hpp"

#include "cli/flag_values.hpp"
#include "core/base/text.hpp"
#include "host/import/import.hpp"
#include "host/text/text.hpp"

namespace wavescan::cli {

Flag CodeFlags::code_flag() {
  return {"--code", &code_, "[ID[@ADDRESS]:]FILE",
          "The code that ran, if the capture lacks it: a code object or an offload bundle. May be repeated"};
}

void CodeFlags::declare_text_flags(std::vector<Flag>& flags) {
  flags.push_back(
      {"--listing", &listing_, "FILE", "The code as text: lines of address, code object id, size and instruction"});
  flags.push_back(
      {"--objdump", &objdump, "PROGRAM", "The llvm-objdump to run (default: ROCm's, or the newest on PATH)"});
}

void CodeFlags::declare_as_after(std::vector<Flag>& flags) {
  flags.push_back({"--after-code", &code_, "[ID[@ADDRESS]:]FILE",
                   "As --code, for AFTER. --code and --listing then apply only to BEFORE"});
  flags.push_back({"--after-listing", &listing_, "FILE", "As --listing, for AFTER"});
}

host::GivenCode CodeFlags::open() const {
  host::GivenCode given{.listing = listing_ ? host::import_given_file(*listing_) : nullptr};
  for (const std::string& text : code_) {
    std::string_view file = text;
    std::string_view address = take_until(file, ':');
    const bool has_address = address.contains('@');
    const std::optional<std::uint64_t> id = host::parse_number(take_until(address, '@'));
    if (!id || !text.contains(':')) {
      given.files.push_back({0, host::import_given_file(text)});
      continue;
    }
    if (file.empty() || (has_address && !host::parse_number(address))) {
      reject("--code", text, "FILE, ID:FILE or ID@ADDRESS:FILE, such as 3@0x7f081dc6a000:kernel.hsaco");
    }
    given.files.push_back({*id, host::import_given_file(std::string(file)), host::parse_number(address)});
  }
  return given;
}

}  // namespace wavescan::cli
