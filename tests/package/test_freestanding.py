"""libwavescan-freestanding.a: what it needs, its size and its stack, and the example that runs without a C library."""

import platform
import re
import runpy
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the example's runtime is for x86-64")


def output(*command, **options):
    return subprocess.check_output([str(word) for word in command], text=True, timeout=300, **options)


@pytest.fixture(scope="module")
def archive(build):
    return build / "lib/libwavescan-freestanding.a"


@pytest.fixture(scope="module")
def example(root, archive, tmp_path_factory):
    """With all of the library in it, and not only what the example calls."""
    program = tmp_path_factory.mktemp("freestanding") / "cut"
    flags = "-std=c11 -O2 -Wall -Wextra -Wconversion -Werror -ffreestanding -fno-stack-protector -nostdlib -static -s"
    sources = sorted((root / "examples/freestanding").glob("*.c"))
    library = ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
    output("cc", *flags.split(), f"-I{root}/ffi/c/include", *sources, *library, "-o", program)
    return program


@pytest.fixture(scope="module")
def stack_bound(root, build):
    return int(output(sys.executable, root / "scripts/stack_bound.py", build).splitlines()[-1].split()[0])


def cut_by(example, trace, *selection):
    with trace.open("rb") as file:
        return subprocess.run([example, *map(str, selection)], stdin=file, capture_output=True, timeout=60)


def test_it_has_its_two_headers_functions_and_needs_only_the_mem_functions(root, archive):
    symbols = [line.split()[-2:] for line in output("nm", archive).splitlines() if " " in line]
    needed = {name for kind, name in symbols if kind == "U"} - {name for kind, name in symbols if kind != "U"}
    assert needed - {"_GLOBAL_OFFSET_TABLE_"} <= {"memchr", "memcmp", "memcpy", "memmove", "memset"}
    headers = "".join((root / f"ffi/c/include/wavescan_{part}.h").read_text() for part in ["common", "traces"])
    exported = {name for kind, name in symbols if kind == "T" and name.startswith("wavescan_")}
    assert exported == set(re.findall(r"^\w[\w *]* (wavescan_\w+)\(", headers, flags=re.MULTILINE))


def test_it_uses_no_vector_register_and_runs_no_constructor(archive):
    assert not re.search(r"%[xyz]mm|\.init_array", output("objdump", "--disassemble", "--section-headers", archive))


def test_a_program_with_all_of_it_has_at_most_300_kb(example):
    assert example.stat().st_size <= 300_000


def test_the_example_cuts_as_the_command_does(example, wavescan, capture):
    middle = wavescan.json("ls", capture)[3]
    time, offset = middle["time"], middle["byte_offset"]
    for selection, selector in [
        (["dispatches", 2, 3], ["--dispatch", 2]),
        (["cycles", 0, time], ["--time", f"0:{time}"]),
        (["bytes", offset - 3, offset + 200], ["--bytes", f"{offset - 3}:{offset + 200}"]),
    ]:
        expected = subprocess.run(
            [wavescan.program, "cut", capture, *map(str, selector), "-o", "-"], capture_output=True
        )
        result = cut_by(example, capture, *selection)
        assert (result.returncode, result.stdout) == (0, expected.stdout)


def test_the_example_names_what_is_no_trace(root, example):
    result = cut_by(example, root / "LICENSE", "dispatches", 0, 1)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"not a thread trace but text" in result.stderr


def test_the_example_cuts_hardware_traces_as_the_command_does(example, wavescan, real_data):
    traces = sorted((real_data / "traces").rglob("*.att"))
    assert len(traces) == 200
    for trace in traces:
        expected = subprocess.run([wavescan.program, "cut", trace, "--dispatch", "0", "-o", "-"], capture_output=True)
        result = cut_by(example, trace, "dispatches", 0, 1)
        assert (result.returncode, result.stdout) == (0, expected.stdout), trace


def test_the_stack_bound_is_within_what_the_manual_promises(root, stack_bound):
    (promised,) = re.findall(r"^\| Stack \| At most (\d+) KiB", (root / "docs/embedding.md").read_text(), re.M)
    assert stack_bound <= int(promised) * 1024


def test_the_stack_in_use_is_within_the_bound_and_near_it(root, archive, stack_bound, captures, tmp_path):
    program = tmp_path / "stack_use"
    # Linked statically, so that no call goes through the dynamic linker, which has a large frame.
    output(
        "cc", "-O2", "-static", f"-I{root}/ffi/c/include", root / "tests/package/stack_use.c", archive, "-o", program
    )
    used = []
    for capture in captures.values():
        with capture.open("rb") as trace:
            used += map(int, output(program, stdin=trace).split())
    assert len(used) == 3 * len(captures)
    assert stack_bound / 2 < max(used) <= stack_bound


def test_recursion_and_unknown_calls_have_no_bound(root, tmp_path):
    script = runpy.run_path(str(root / "scripts/stack_bound.py"))
    graph = script["CallGraph"]({"a": 16, "b": 32, "c": 8})
    graph.calls |= {"a": {"b", "c", "memset"}, "b": {"c"}}
    assert graph.size_of(graph.deepest_path("a")) == 56
    for callee, cause in [("a", "recursion"), ("malloc", "not known")]:
        graph.deepest.clear()
        graph.calls["c"] = {callee}
        with pytest.raises(script["UnboundedError"], match=cause):
            graph.deepest_path("a")
    (tmp_path / "new.cpp").write_text("  hook(1);\n")
    with pytest.raises(script["UnboundedError"], match="POINTERS"):
        script["indirect_targets"]("a", "new.cpp:1:3", [], set(), tmp_path)
