// Any text is safe as the name of a file or a kernel, or as an instruction; the names that we write read back.
#include "core/base/text.hpp"
#include "fuzz/support/input.hpp"
#include "host/code/kernel.hpp"
#include "host/export/viewer/waits.hpp"
#include "host/import/file_names.hpp"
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
  ensure(results.kind == SideFileName::Kind::results && results.prefix == text);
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
  try_as_kernel(text);
  const viewer::WaitRole role = viewer::wait_role(text);
  ensure(role.kind == viewer::WaitRole::Kind::wait || (!role.lgkmcnt && !role.vmcnt));
}
