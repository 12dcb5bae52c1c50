"""The drop-in as its clients find it: installed, loaded by name, and built against."""

import os
import re
import shutil
import subprocess
import sys

import pytest

FUNCTIONS = """parse_data get_info_string get_status_string create_handle destroy_handle codeobj_load codeobj_unload
set_isa_callback set_se_data_callback parse quick_scan build_standalone get_version set_record_filter"""

# Each struct's size, and the offsets that AMD's have. Bit-fields are checked on records, in parse.cpp.
LAYOUTS = {
    "pc_t": (16, "address 0 code_object_id 8"),
    "occupancy_t": (32, "pc 0 time 16 reserved 24 cu 25 simd 26 wave_id 27"),
    "perfevent_t": (24, "time 0 events0 8 events1 10 events2 12 events3 14 CU 16 bank 17"),
    "wave_state_t": (8, "type 0 duration 4"),
    "inst_t": (32, "duration 4 time 8 pc 16"),
    "wave_t": (
        64,
        "cu 0 simd 1 wave_id 2 contexts 3 dispatcher 4 workgroup_id 5 cluster_id 6 size 8 begin_time 16 end_time 24 "
        "timeline_size 32 instructions_size 40 timeline_array 48 instructions_array 56",
    ),
    "realtime_t": (24, "shader_clock 0 realtime_clock 8 reserved 16"),
    "shaderdata_t": (24, "time 0 value 8 cu 16 simd 17 wave_id 18 flags 19 reserved 20"),
    "inst_other_simd_t": (24, "size 0 time 8 cycles 16 wgp 18 category 19"),
    "event_t": (40, "size 0 time 8 type 16 me_id 20 pipe_id 21 flags 22 payload 24 byte_offset 32"),
    "dispatch_t": (
        80,
        "size 0 time 8 me_id 16 pipe_id 17 user_sgprs 18 flags 20 vgprs 24 sgprs 28 lds_size 32 thread_dim_x 36 "
        "thread_dim_y 40 thread_dim_z 44 dispatch_pkt_addr 48 byte_offset 56 entry_point 64",
    ),
    "record_request_t": (16, "size 0 type 8 flags 12"),
    "record_filter_t": (24, "size 0 records 8 record_count 16"),
}


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def example(root):
    """The one block of the manual's page that holds these words."""
    blocks = re.findall(r"```\w+\n(.*?)```", (root / "docs" / "drop-in.md").read_text(), re.DOTALL)

    def find(words):
        (block,) = [block for block in blocks if words in block]
        return block

    return find


@pytest.fixture(scope="module")
def prefix(build, example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drop in")
    (folder / "build").mkdir()
    (folder / "build" / "release").symlink_to(build)
    run("sh", "-ec", example("cmake --install"), cwd=folder, env=os.environ | {"PREFIX": str(folder / "prefix")})
    if not (folder / "prefix" / "lib").exists():
        (folder / "prefix" / "lib").symlink_to("lib64")
    return folder / "prefix"


def test_it_is_installed_only_when_asked_for(build, tmp_path):
    run("cmake", "--install", build / "ffi" / "c" / "rocprof", "--prefix", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_it_exports_the_fourteen_functions_unversioned_and_needs_only_the_runtimes(prefix):
    library = prefix / "lib" / "librocprof-trace-decoder.so.0.2.2"
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert sorted(exported) == sorted(f"rocprof_trace_decoder_{name}" for name in FUNCTIONS.split())
    dynamic = run("readelf", "--dynamic", library)
    assert "soname: [librocprof-trace-decoder.so.0.2]" in dynamic
    needed = set(re.findall(r"Shared library: \[([\w+]+)", dynamic))
    assert needed <= {"libstdc++", "libgcc_s", "libm", "libc", "libpthread", "ld"}
    assert "simdjson" not in run("nm", "--demangle", library, cwd=prefix).lower()


@pytest.mark.parametrize(("compiler", "language", "standard"), [("cc", "c", "c99"), ("c++", "c++", "c++11")])
def test_the_headers_have_amds_layouts(prefix, compiler, language, standard):
    facts = ["sizeof(rocprof_trace_decoder_gfx9_header_t) == 8", "sizeof(rocprof_trace_decoder_packet_header_t) == 4"]
    for name, (size, fields) in LAYOUTS.items():
        struct = f"rocprofiler_thread_trace_decoder_{name}"
        facts.append(f"sizeof({struct}) == {size}")
        facts += [f"offsetof({struct}, {field}) == {at}" for field, at in re.findall(r"(\w+) (\d+)", fields)]
    source = "".join(
        f"#include <rocprof_trace_decoder/{name}.h>\n" for name in ("trace_decoder_instrument", "rocprof_trace_decoder")
    )
    source += "".join(f"typedef char fact{number}[{fact} ? 1 : -1];\n" for number, fact in enumerate(facts))
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    run(compiler, *flags, "-I", prefix / "include" / "rocprof-trace-decoder", "-x", language, "-", input=source)


def test_the_manuals_program_builds_both_ways_and_cuts_as_the_command_does(
    root, prefix, example, captures, wavescan, tmp_path
):
    (tmp_path / "CMakeLists.txt").write_text(example("find_package"))
    shutil.copy(root / "examples" / "drop-in" / "drop_in_cut.c", tmp_path)
    shutil.copy(captures["gfx9"], tmp_path / "trace.att")
    printed = run("sh", "-ec", example("out/drop_in_cut"), cwd=tmp_path, env=os.environ | {"PREFIX": str(prefix)})

    rows = wavescan.json("ls", captures["gfx9"])
    lines = [f"byte {r['byte_offset']}: code object {r['code_object_id']}, entry {r['entry_address']}" for r in rows]
    assert len(lines) > 1
    assert printed.splitlines()[-len(lines) :] == lines
    rest = f"{rows[-1]['byte_offset']}:{captures['gfx9'].stat().st_size}"
    wavescan("cut", captures["gfx9"], "--bytes", rest, "-o", tmp_path / "expected.att")
    assert (tmp_path / "last.att").read_bytes() == (tmp_path / "expected.att").read_bytes()

    assert run(tmp_path / "out" / "drop_in_cut_static", "trace.att", "again.att", cwd=tmp_path).splitlines() == lines
    assert "rocprof" not in run("readelf", "--dynamic", tmp_path / "out" / "drop_in_cut_static").replace(
        str(prefix), ""
    )


STAND_IN = """
import ctypes, os, sys
if "--att" in sys.argv:
    folder = sys.argv[sys.argv.index("--att-library-path") + 1]
    names = [f"{folder}/librocprof-trace-decoder.so{ending}" for ending in (".0", ".0.2", ".0.2.2", "")]
    names.append("librocprof-trace-decoder.so.0.2")
else:
    names = [os.environ["ROCPROF_PATH"]]
for name in names:
    print(ctypes.CDLL(name).rocprof_trace_decoder_quick_scan(0, 0, None, 0, None, None))
"""


def test_the_manuals_commands_lead_stand_ins_for_the_clients_to_the_library(prefix, example, tmp_path):
    for name in ("rocprofv3", "python3"):
        (tmp_path / name).write_text(f"#!{sys.executable}\n{STAND_IN}")
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PREFIX": str(prefix), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert run("sh", "-ec", example("rocprofv3 --att"), env=environment).split() == ["0"] * 5
    assert run("sh", "-ec", example("ROCPROF_PATH"), env=environment).split() == ["0"]


LIFETIME = r"""
#include <dlfcn.h>
#include <rocprof_trace_decoder/rocprof_trace_decoder.h>
#include <stdio.h>
#include <stdlib.h>

static const unsigned char trace[16] = {0x11, 0x80, 0x0F};
static rocprof_trace_decoder_handle_t handle;

#ifdef LOADED
#define CALL(name) ((__typeof__(&name))dlsym(library, #name))
#else
#define CALL(name) name
#endif

static void use(const char* when) {
  void* library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  if (handle.handle == 0) CALL(rocprof_trace_decoder_create_handle)(&handle);
  uint64_t size = 0;
  int scanned = CALL(rocprof_trace_decoder_quick_scan)(handle, 0, trace, 8, NULL, NULL);
  CALL(rocprof_trace_decoder_build_standalone)(handle, 1, trace + 8, 8, 0, 8, NULL, &size);
  printf("%s %d %d\n", when, scanned, (int)size);
  dlclose(library);
}

static void at_exit(void) { use("exit"); }
__attribute__((destructor(101))) static void last(void) { use("last"); }
__attribute__((constructor(101))) static void first(void) {
  atexit(at_exit);
  use("first");
}
int main(void) { use("main"); }
"""


@pytest.mark.parametrize("loaded", [True, False], ids=["dlopen", "static"])
def test_a_handle_works_before_main_after_dlclose_and_at_exit(prefix, tmp_path, loaded):
    library = prefix / "lib" / "librocprof-trace-decoder.so"
    flags = ["-I", prefix / "include" / "rocprof-trace-decoder", f'-DLIBRARY="{library}"', "-o", tmp_path / "program"]
    linking = ["-DLOADED"] if loaded else [library.with_suffix(".a"), "-lstdc++", "-pthread"]
    (tmp_path / "program.c").write_text(LIFETIME)
    run("cc", tmp_path / "program.c", *flags, *linking, "-ldl")
    assert run(tmp_path / "program").splitlines() == [f"{when} 0 16" for when in ("first", "main", "exit", "last")]
