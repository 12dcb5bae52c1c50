// Any text is safe as the name of a file or a kernel; the names that we write read back.
#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"
#include "host/code/kernel.hpp"
#include "host/import/file_names.hpp"
#include "host/import/formats.hpp"
#include "host/text/text.hpp"

using namespace wavescan;
using namespace wavescan::host;
using namespace wavescan::support;

namespace {

void try_as_file(const std::string& text, Random& random) {
  const TraceName found = read_trace_name(text);
  ensure(text.starts_with(found.stem));
  ensure(text.starts_with(read_side_file_name(text).prefix));

  const TraceName made = found.is_rocprofv3 ? found : TraceName{true, text, random.next() | 1U, {}, random.next()};
  const TraceName again = read_trace_name(trace_file_name(made));
  ensure(again.capture() == made.capture() && again.shader_engine == made.shader_engine);

  const std::uint64_t id = random.next();
  const SideFileName code = read_side_file_name(code_file_name(text, "gfx942", id));
  ensure(code.kind == SideFileName::Kind::code && code.prefix == text && code.id == id &&
         code.target == GpuTarget{9, 4, 2});
  const SideFileName results = read_side_file_name(results_file_name(text));
  ensure(results.format != nullptr && results.format->lists_traces && results.prefix == text);
}

/// Neither compression nor the case of .att changes what a name says.
void try_endings(const std::string& text) {
  const std::string_view plain = without_compression(text);
  const std::string listed = listed_name(text);
  ensure(text.starts_with(plain) && listed.size() == plain.size());
  ensure(is_trace_name(text) ? listed.ends_with(".att") && listed_name(listed) == listed : listed == plain);

  const TraceName expected = read_trace_name(text + ".att");
  for (const char* const ending : {".att", ".ATT", ".att.gz", ".Att.ZST"}) {
    const std::string name = text + ending;
    const TraceName found = read_trace_name(name);
    ensure(is_trace_name(name) && listed_name(name) == text + ".att");
    ensure(without_compression(name).size() == text.size() + 4);
    ensure(found.capture() == expected.capture() && found.shader_engine == expected.shader_engine);
    ensure(read_side_file_name(name).kind == SideFileName::Kind::other);
  }
  for (const Format& format : host::formats()) {
    const std::string name = text + '_' + std::string(format.endings[0]) + ".gz";
    ensure(read_side_file_name(name).format == &format && !is_trace_name(name));
  }
}

void try_as_kernel(const std::string& text) {
  const std::string shown = short_kernel_name(text);
  ensure(columns_of(shown) <= 80 && printable(shown) == shown);
  const Kernel kernel{text};
  ensure(kernel.matches(plain_kernel_name(text)));
}

}  // namespace

WAVESCAN_FUZZ(input) {
  const std::string text(as_text(input));
  Random random = choices_for(input);
  try_as_file(text, random);
  try_endings(text);
  try_as_kernel(text);
}
