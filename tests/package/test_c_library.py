"""libwavescan as its users get it: installed, found by CMake and pkg-config, and with the ABI of its baseline."""

import os
import re
import signal
import struct
import subprocess
import sys

import pytest

PARTS = [f"wavescan_{subject}.h" for subject in ["common", "traces", "waves", "packets", "samples"]]


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """Moved after installing, so that nothing can depend on where it was put."""
    folder = tmp_path_factory.mktemp("installed")
    for component in ["library", "host"]:
        run("cmake", "--install", build, "--component", component, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libwavescan.so")).parent


@pytest.fixture(scope="module")
def header(root):
    """The text of all parts of wavescan.h."""
    return "".join((root / "ffi/c/include" / name).read_text() for name in PARTS)


@pytest.fixture(scope="module")
def environment(libdir):
    return os.environ | {"PKG_CONFIG_PATH": str(libdir / "pkgconfig"), "LD_LIBRARY_PATH": str(libdir)}


def needed(binary):
    return re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", binary))


def test_it_exports_the_headers_functions_and_needs_only_libc(libdir, header):
    library = libdir / "libwavescan.so"
    declared = set(re.findall(r"^\w[\w *]* (wavescan_\w+)\(", header, flags=re.MULTILINE))
    symbols = [line.split() for line in run("nm", "--dynamic", "--defined-only", library).splitlines()]
    exported = [name.partition("@@") for _, kind, name in symbols if kind != "A"]
    assert {name for name, _, _ in exported} == declared
    assert all(version.startswith("WAVESCAN_") for _, _, version in exported)
    assert [name for name in needed(library) if not name.startswith("ld-linux")] == ["libc.so.6"]


@pytest.mark.parametrize("part", PARTS)
def test_each_part_of_the_header_compiles_alone(prefix, part):
    run("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", prefix / "include" / part)


def test_the_abi_is_the_baselines(root, libdir, prefix):
    run(sys.executable, root / "scripts/abi.py", libdir, "--headers", prefix / "include")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  uint32_t rsrc1;\n  uint32_t rsrc2;", "  uint32_t rsrc2;\n  uint32_t rsrc1;"),
        ("WAVESCAN_CATEGORY_BVH = 12", "WAVESCAN_CATEGORY_BVH = 13"),
        ("wavescan_category_name(uint32_t", "wavescan_category_name(uint64_t"),
    ],
)
def test_the_abi_check_sees_a_break(root, libdir, tmp_path, old, new):
    for path in (root / "ffi/c/include").iterdir():
        (tmp_path / path.name).write_text(path.read_text().replace(old, new))
    command = [sys.executable, root / "scripts/abi.py", libdir, "--headers", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "wavescan.h differs" in result.stdout


def test_every_limit_of_the_core_is_an_option(root, header):
    limits = re.findall(r"^  [\w:]+ (\w+) = ", (root / "core/base/limits.hpp").read_text(), flags=re.MULTILINE)
    settings = (root / "ffi/c/lib/settings.cpp").read_text()
    assert "code_objects" in limits
    assert sorted(re.findall(r"uint64_t max_(\w+);", header)) == sorted(limits)
    assert [name for name in limits if f"(limits.{name}, options.max_{name})" not in settings] == []


def test_the_example_builds_with_cmake_and_cuts_as_the_command_does(root, prefix, wavescan, captures, tmp_path):
    flags = "-DCMAKE_C_FLAGS=-std=c99 -pedantic -Wall -Wextra -Wconversion -Wcast-align=strict -Werror"
    run("cmake", "-G", "Ninja", "-S", root / "examples/c", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", flags)
    run("cmake", "--build", tmp_path)
    assert "libwavescan.so.1" in needed(tmp_path / "cut_dispatch")
    assert "libwavescan.so.1" not in needed(tmp_path / "cut_dispatch_static")
    assert "libwavescan-host.so.1" in needed(tmp_path / "hotspots")

    for name, capture in captures.items():
        several_chunks = tmp_path / f"{name}.att"
        several_chunks.write_bytes(capture.read_bytes() + capture.read_bytes()[8:] * 60)
        # Where gfx9's copies meet, its timestamps go back, so the time between them is not known.
        rows = wavescan.json("ls", several_chunks, status=1 if name == "gfx9" else 0)
        lines = [f"dispatch {row['index']} at byte {row['byte_offset']}, cycle {row['time']}" for row in rows]
        expected = wavescan("cut", several_chunks, "--dispatch", 300, "-o", "-").stdout
        for program in ["cut_dispatch", "cut_dispatch_static"]:
            out = tmp_path / f"{program}-{name}.att"
            assert run(tmp_path / program, several_chunks, 300, out).splitlines() == lines
            assert out.read_bytes() == expected

    refused = subprocess.run([tmp_path / "cut_dispatch", root / "LICENSE", "0", tmp_path / "none"], capture_output=True)
    assert refused.returncode == 1
    assert b"byte 0: not a thread trace but text" in refused.stderr


def test_pkg_config_gives_enough_for_a_static_program(root, environment, captures, tmp_path):
    flags = run("pkg-config", "--static", "--cflags", "--libs", "wavescan", env=environment).split()
    run("cc", "-static", root / "examples/c/cut_dispatch.c", *flags, "-o", tmp_path / "example")
    assert run(tmp_path / "example", captures["gfx11"], 0, tmp_path / "out.att").count("\n") == 6


@pytest.mark.parametrize(("options", "libraries"), [([], ["libwavescan.so.1"]), (["--static"], [])])
def test_pkg_config_links_the_kind_of_library_asked_for(root, environment, tmp_path, options, libraries):
    flags = run("pkg-config", *options, "--cflags", "--libs", "wavescan", env=environment).split()
    run("cc", root / "examples/c/cut_dispatch.c", *flags, "-o", tmp_path / "example")
    assert needed(tmp_path / "example") == [*libraries, "libc.so.6"]


@pytest.mark.parametrize("options", [[], ["--static"]])
def test_a_failed_check_calls_the_handler_and_then_stops(root, environment, tmp_path, options):
    """No input fails a check, so this program damages a handle: it zeroes a cutter's count of 19 cuts."""
    (tmp_path / "fail.c").write_text("""
        #include <stdio.h>
        #include <stdlib.h>
        #include <wavescan_traces.h>
        static size_t handle_words;
        static void* allocate(void* context, size_t size) {
          if (handle_words == 0) handle_words = size / sizeof(size_t);
          return calloc(1, size);
        }
        static void release(void* context, void* block, size_t size) {}
        static int discard(void* context, size_t cut, const void* data, size_t size, bool last) { return 0; }
        static void handle(const char* file, int line) { fprintf(stderr, "handled %s:%d\\n", file, line); }
        int main(int argc, char** argv) {
          const wavescan_options options = {sizeof options, allocate, release};
          wavescan_cutter* cutter;
          if (argc == 2) wavescan_set_check_handler(handle);
          if (wavescan_cutter_create(&options, discard, NULL, &cutter, NULL)) return 1;
          for (int cut = 0; cut < 19; ++cut) wavescan_cutter_add(cutter, 8, 9, NULL);
          for (size_t* word = (size_t*)cutter; handle_words-- != 0; ++word) *word = *word == 19 ? 0 : *word;
          static const unsigned char gfx9_trace[16] = {0x11, 0xa0, 0x0f};
          return wavescan_cutter_feed(cutter, gfx9_trace, sizeof gfx9_trace, true, NULL);
        }""")
    flags = run("pkg-config", *options, "--cflags", "--libs", "wavescan", env=environment).split()
    run("cc", tmp_path / "fail.c", *flags, "-o", tmp_path / "fail")
    for arguments, message in [(["handler"], r"handled (\S+):(\d+)\n"), ([], r"wavescan: .* at (\S+):(\d+); .*\n")]:
        result = subprocess.run([tmp_path / "fail", *arguments], env=environment, capture_output=True, text=True)
        assert result.returncode == -signal.SIGABRT
        file, line = re.fullmatch(message, result.stderr).groups()
        assert file.endswith("core/base/buffer.hpp")
        assert "Expects(index < size_)" in (root / "core/base/buffer.hpp").read_text().splitlines()[int(line) - 1]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), flags=re.DOTALL)


def check_session(page, folder, environment):
    """Runs the commands of the page's console block, and compares what they print with the block's other lines."""
    (session,) = blocks_of(page, "console")
    lines = session.splitlines()
    commands = " && ".join(line[2:] for line in lines if line.startswith("$ "))
    printed = run("sh", "-c", commands, cwd=folder, env=environment)
    assert printed.splitlines() == [line for line in lines if not line.startswith("$ ")]


def test_the_manuals_program_prints_what_it_shows(root, environment, tmp_path):
    (program,) = blocks_of(root / "docs/c-api.md", "c")
    (tmp_path / "stalls.c").write_text(program)
    for suffix in [".att", ".tsv"]:
        (tmp_path / f"kernel{suffix}").symlink_to(root / f"corpora/captures/synthetic-kernel{suffix}")
    check_session(root / "docs/c-api.md", tmp_path, environment)


def test_the_walk_through_prints_what_it_shows(root, environment, wavescan, captures, tmp_path):
    *program, _live = blocks_of(root / "docs/embedding.md", "c")
    (tmp_path / "cut.c").write_text("".join(program))
    (tmp_path / "trace.att").symlink_to(captures["gfx12"])
    check_session(root / "docs/embedding.md", tmp_path, environment)
    assert (tmp_path / "third.att").read_bytes() == wavescan(
        "cut", captures["gfx12"], "--dispatch", 2, "-o", "-"
    ).stdout


@pytest.mark.parametrize("chunk_size", [8, 13, 65536])
def test_the_walk_through_cuts_files_and_live_captures_as_the_command_does(
    root, environment, wavescan, captures, tmp_path, chunk_size
):
    *blocks, from_file, live = blocks_of(root / "docs/embedding.md", "c")
    steps, replaced = re.subn(r"data\[\d+\]", f"data[{chunk_size}]", "".join(blocks))
    assert replaced == 1
    flags = run("pkg-config", "--cflags", "--libs", "wavescan", env=environment).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wno-unused-function", "-Werror"]
    for name, main in [("from_file", from_file), ("live", live)]:
        run("cc", *strict, "-xc", "-", *flags, "-o", tmp_path / name, input=steps + main)

    for name, capture in captures.items():
        out = tmp_path / f"{name}.att"
        run(tmp_path / "from_file", capture, 4, out, env=environment)
        assert out.read_bytes() == wavescan("cut", capture, "--dispatch", 4, "-o", "-").stdout
        for row in wavescan.json("ls", capture):
            command = [wavescan.program, "cut", capture, "--bytes", f"{row['byte_offset']}:", "-o", "-"]
            expected = subprocess.run(command, capture_output=True).stdout
            command = [tmp_path / "live", str(row["index"])]
            assert subprocess.check_output(command, input=capture.read_bytes(), env=environment) == expected


def test_the_host_example_shows_the_commands_hotspots(root, environment, wavescan, sample, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "wavescan-host", env=environment).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, root / "examples/c/hotspots.c", *flags, "-o", tmp_path / "hotspots")
    rows = wavescan.json("top", sample, "--sort", "stall", "--limit", 5)
    printed = run(tmp_path / "hotspots", sample, env=environment)
    assert printed.splitlines() == [f"{row['stall']} {row['instruction']}" for row in rows]


def test_the_dump_example_shows_findings_and_traces(root, environment, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "wavescan", env=environment).split()
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, root / "examples/c/check_dump.c", *flags, "-o", tmp_path / "check_dump")
    settings = [(0x19E6, 32), (0x19E7, 0x100), (0x19EC, 1)]
    (tmp_path / "start").write_bytes(b"".join(struct.pack("<3I", 0xC0017900, *setting) for setting in settings))
    with (tmp_path / "start").open("rb") as dump:
        printed = run(tmp_path / "check_dump", stdin=dump, env=environment).splitlines()
    assert printed == ["SE 0: 131072 bytes at 0x100000", "byte 24: note: trace_not_stopped", "3 packets, read as pm4"]


def test_the_host_library_needs_no_callback_to_write_and_a_unit_to_choose(environment, sample, tmp_path):
    (tmp_path / "write.c").write_text("""
        #include <wavescan_host.h>
        int main(int argc, char** argv) {
          wavescan_folder* folder;
          wavescan_choice choice = {.struct_size = sizeof choice, .begin = 1, .end = 2};
          const wavescan_output_request request = {.struct_size = sizeof request, .force = true};
          if (argc != 2 || wavescan_folder_open(argv[1], NULL, NULL, &folder, NULL) != WAVESCAN_OK) return 1;
          if (wavescan_folder_export(folder, &choice, "csv", "out.csv", NULL, NULL, NULL, NULL, NULL) !=
              WAVESCAN_INVALID_ARGUMENT) return 2;
          choice.unit = WAVESCAN_UNIT_DISPATCHES;
          return wavescan_folder_export(folder, &choice, "csv", "out.csv", &request, NULL, NULL, NULL, NULL) ||
                 wavescan_folder_cut(folder, &choice, "cut", NULL, NULL, NULL, NULL, NULL);
        }""")
    flags = run("pkg-config", "--cflags", "--libs", "wavescan-host", env=environment).split()
    run("cc", tmp_path / "write.c", *flags, "-o", tmp_path / "write")
    run(tmp_path / "write", sample, cwd=tmp_path, env=environment)
    assert (tmp_path / "out.csv").stat().st_size > 0
    assert len(list((tmp_path / "cut").glob("*.att"))) == 2


def test_the_host_library_cuts_one_trace_of_a_folder_and_refuses_the_folder(environment, wavescan, sample, tmp_path):
    (tmp_path / "cut.c").write_text("""
        #include <stdio.h>
        #include <wavescan_host.h>
        static int print(void* out, size_t cut, const void* data, size_t size, bool last) {
          return fwrite(data, 1, size, out) != size;
        }
        int main(int argc, char** argv) {
          wavescan_folder *folder, *trace;
          const wavescan_choice last = {.struct_size = sizeof last, .last_dispatch = true};
          if (argc != 2 || wavescan_folder_open(argv[1], NULL, NULL, &folder, NULL)) return 1;
          if (wavescan_trace_cut(folder, &last, print, NULL, stdout, NULL, NULL) != WAVESCAN_INVALID_ARGUMENT) return 2;
          if (wavescan_folder_open_trace(folder, 6, NULL, &trace, NULL) != WAVESCAN_INVALID_ARGUMENT) return 3;
          if (wavescan_folder_open_trace(folder, 0, NULL, &trace, NULL) || wavescan_folder_destroy(folder)) return 4;
          if (wavescan_trace_scan(trace, NULL, NULL, NULL, NULL) != WAVESCAN_INVALID_ARGUMENT) return 5;
          return wavescan_trace_cut(trace, &last, print, NULL, stdout, NULL, NULL) || wavescan_folder_destroy(trace);
        }""")
    flags = run("pkg-config", "--cflags", "--libs", "wavescan-host", env=environment).split()
    run("cc", tmp_path / "cut.c", *flags, "-o", tmp_path / "cut")
    printed = subprocess.check_output([tmp_path / "cut", sample], env=environment)
    assert printed == wavescan("cut", sample / "sample_4711_shader_engine_0_1.att", "--dispatch", 0, "-o", "-").stdout
