"""PCs from the code's bytes, code that is found by its fit, and text for people. The traces are synthetic."""

import shutil

import pytest
from code_objects import FIRST_ENTRY, SHORT_KERNEL, SHORT_STEPS, assemble, bundle, compressed, kernel, library
from synthetic import (
    CODE,
    LOAD_ADDRESS,
    dispatch,
    execute,
    launch,
    new_pc,
    pause,
    trace_bytes,
    trace_name,
    wave_end,
    wave_start,
)

LISTED = "run_gfx942_code_object_id_1.out"
NO_LLVM = {"PATH": "/nowhere", "ROCM_PATH": "/nowhere"}
OTHER_KERNEL = "s_mov_b32 s0, 0\n" + SHORT_KERNEL
MARKERS = pytest.mark.parametrize("load_size", [0x3F19, None], ids=["markers", "no markers"])


def run(steps=SHORT_STEPS, entry=FIRST_ENTRY):
    return [*launch(entry), *wave_start(), *execute(steps, waits=400), *wave_end(), *pause(40)]


@pytest.fixture
def capture_of(tmp_path):
    def write(files, *engines, load_size=0x3F19):
        folder = tmp_path / "capture"
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        for engine, tokens in enumerate(engines or [run()]):
            (folder / trace_name(engine)).write_bytes(trace_bytes(tokens, load_size))
        return folder

    return write


def by_address(wavescan, *arguments, **options):
    return wavescan.json("top", *arguments, "--sort", "address", "--limit", 0, **options)


def texts(wavescan, *arguments, **options):
    return [row["instruction"] for row in by_address(wavescan, *arguments, **options)]


def spy(tmp_path, tool):
    """A tool that logs its arguments and its input, and the folder of those logs."""
    script = tmp_path / "spies" / tool
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\necho "$@" >> "$0.runs"; tee -a "$0.input" | {shutil.which(tool + "-22")} "$@"\n')
    script.chmod(0o755)
    return {"WAVESCAN_" + tool.removeprefix("llvm-").upper(): str(script)}


@pytest.mark.parametrize(("load_size", "base"), [(0x3F19, 0), (None, LOAD_ADDRESS)])
def test_a_branch_to_a_label_is_followed_and_shows_its_target(wavescan, capture_of, load_size, base):
    code = assemble(kernel("k", "s_mov_b32 s0, 0\nagain:\nv_mov_b32 v0, 0\ns_cbranch_scc0 again\ns_endpgm"))
    folder = capture_of({"k.co": code}, run("salu valu jump valu next end".split()), load_size=load_size)
    assert [row["hits"] for row in by_address(wavescan, folder)] == [1, 2, 2, 1]
    assert texts(wavescan, folder)[2] == f"s_cbranch_scc0 {base + 0x1904:#x}"
    words = ["salu BE800080", "valu 7E000280", f"branch BF84FFFE {base + 0x1904:#x}", "end BF810000"]
    assert texts(wavescan, folder, env=NO_LLVM) == words


def test_an_opcode_that_llvm_rejects_costs_only_its_own_text(wavescan, capture_of):
    # LLVM reads the second word as a move with a literal, which swallows the next instruction.
    folder = capture_of(
        {LISTED: assemble(kernel("k", ".long 0xd37f0000, 0x7e0002ff\n" + SHORT_KERNEL))}, run(["valu", *SHORT_STEPS])
    )
    [row] = wavescan.json("check", folder)
    assert (row["verdict"], row["instructions_without_pc"]) == ("whole", 0)
    assert texts(wavescan, folder) == [
        "valu D37F0000 7E0002FF",
        "v_mov_b32_e32 v0, 0",
        "s_waitcnt vmcnt(0)",
        "s_endpgm",
    ]


def test_a_name_cannot_forge_an_instruction(wavescan, capture_of):
    name = b"kern\n\tv_fake_op v0   // 000000001900: 7E000280\nx"
    code = assemble(kernel("K" * len(name))).replace(b"K" * len(name), name)
    assert texts(wavescan, capture_of({LISTED: code}))[0] == "v_mov_b32_e32 v0, 0"


def test_an_instruction_of_line_zero_has_no_line(wavescan, capture_of):
    body = ".loc 1 10 0\nv_mov_b32 v0, 0\n.loc 1 0 0\ns_waitcnt vmcnt(0)\n.loc 1 20 0\ns_endpgm"
    unit = """.section .debug_abbrev,"",@progbits\n.byte 1,0x11,0,0x10,0x17,0x11,1,0x12,6,0,0,0
        .section .debug_info,"",@progbits\n.long 24\n.short 4\n.long 0\n.byte 8,1\n.long 0\n.quad 0x1900\n.long 12\n"""
    folder = capture_of({LISTED: assemble('.file 1 "k.py"\n' + kernel("k", body) + unit)})
    rows = {row["source"]: row for row in wavescan.json("top", folder, "--by", "source")}
    assert rows.keys() == {None, "k.py:10", "k.py:20"}
    assert (rows["k.py:10"]["hits"], rows["k.py:10"]["stall"]) == (1, 0)
    assert rows[None]["stall"] >= 400


def test_inlined_code_has_its_chain_and_sums_by_either_end(wavescan, capture_of):
    folder = capture_of({LISTED: CODE.read_bytes()}, dispatch("iterate"))
    inner, outer = "corpora/sample/kernels.hip:7", "corpora/sample/kernels.hip:23"
    instructions = by_address(wavescan, folder)
    assert (instructions[0]["source"], instructions[0]["source_chain"]) == (inner, f"{inner} -> {outer}")
    assert b"kernels.hip:7 -> kernels.hip:23" in wavescan("top", folder, "--by", "source").stdout
    for grouping, end in (("source", 0), ("outer-source", -1)):
        expected = {}
        for row in instructions:
            line = row["source_chain"] and row["source_chain"].split(" -> ")[end]
            expected[line] = expected.get(line, 0) + row["cycles"]
        assert {row["source"]: row["cycles"] for row in by_address(wavescan, folder, "--by", grouping)} == expected
        assert (inner in expected) == (grouping == "source")


def test_a_matrix_instruction_is_work_while_it_holds_the_pipe(wavescan, capture_of):
    busy = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]\n" * 100 + "s_endpgm"
    tokens = launch(FIRST_ENTRY) + wave_start(slot=1) + execute(["valu"], slot=1) + launch(FIRST_ENTRY + 256)
    tokens += wave_start() + (pause(28) + execute(["matrix"])) * 100 + execute(["wait"], slot=1) + execute(["end"])
    tokens += wave_end() + execute(["end"], slot=1) + wave_end(slot=1)
    wait = by_address(wavescan, capture_of({LISTED: assemble(kernel("waiting") + kernel("busy", busy))}, tokens))[1]
    assert wait["cycles"] > 3200
    assert wait["exposed_share"] < 0.05


def test_of_a_large_library_only_what_is_shown_goes_to_llvm(wavescan, capture_of, tmp_path):
    names = [f"_Z100{number:k>100}v" for number in range(1000)]
    tokens = [token for number in range(0, 900, 30) for token in run(entry=FIRST_ENTRY + 1024 * number)]
    folder = capture_of({LISTED: library(names, 1024)}, tokens, load_size=1 << 30)
    env = spy(tmp_path, "llvm-objdump") | spy(tmp_path, "llvm-symbolizer") | spy(tmp_path, "llvm-cxxfilt")
    logs = tmp_path / "spies"
    assert wavescan.json("check", folder, env=env)[0]["instructions_without_pc"] == 0
    assert not list(logs.glob("*.runs"))
    assert wavescan.json("ls", folder, env=env)[1]["kernel"] == f"{30:k>100}()"
    assert [path.name for path in logs.glob("*.runs")] == ["llvm-cxxfilt.runs"]
    assert len(set((logs / "llvm-cxxfilt.input").read_text().split())) == 30
    assert (logs / "llvm-cxxfilt.runs").read_text().count("\n") == 1
    assert len(by_address(wavescan, folder, env=env)) == 90
    assert (logs / "llvm-objdump.runs").read_text().count("\n") == 1
    assert (logs / "llvm-objdump.input").stat().st_size < 1024


@pytest.mark.parametrize("name", [LISTED, "k.hsaco"])
def test_waves_that_come_through_a_stub_are_their_kernels(wavescan, capture_of, name):
    stub = [*launch(0x100000), *wave_start(), *execute(["salu", "salu", "setpc"]), *new_pc(FIRST_ENTRY)]
    folder = capture_of({name: assemble(kernel("k"))}, stub + execute(SHORT_STEPS) + wave_end(), load_size=0x2000)
    assert [row["kernel"] for row in wavescan.json("ls", folder)] == ["k"]
    assert [(row["kernel"], row["hits"]) for row in wavescan.json("top", folder, "--by", "kernel")] == [("k", 6)]
    assert len(by_address(wavescan, folder, "--kernel", "k")) == 3
    message = wavescan("top", folder).message
    assert "through a stub" in message
    assert "--code" not in message
    (trace,) = folder.glob("*.att")
    piped = {"stdin": trace.read_bytes() + bytes(2_000_000)}  # More than one read.
    flags = ("-", "--code", f"1:{folder / name}")
    assert [row["kernel"] for row in wavescan.json("ls", *flags, **piped)] == ["k"]
    assert [(row["kernel"], row["hits"]) for row in wavescan.json("top", *flags, "--by", "kernel", **piped)] == [
        ("k", 6)
    ]


def test_a_kernel_without_code_is_not_taken_for_the_function_that_it_calls(wavescan, capture_of):
    tokens = [*launch(0x100000), *wave_start(), *execute(["setpc"]), *new_pc(FIRST_ENTRY), *execute(["valu", "setpc"])]
    tokens += [*new_pc(0x100004), *execute(["end"]), *wave_end()]
    folder = capture_of({LISTED: assemble(kernel("f", "v_mov_b32 v0, 0\ns_setpc_b64 s[30:31]"))}, tokens)
    assert [row["kernel"] for row in wavescan.json("ls", folder)] == [None]


@MARKERS
@pytest.mark.parametrize("name", ["k.hsaco", "gemm_bf16.co", "k_1.elf"])
def test_of_the_files_without_an_id_the_one_that_fits_is_kept(wavescan, capture_of, tmp_path, load_size, name):
    files = {"a_1.co": assemble(kernel("other", OTHER_KERNEL)), name: assemble(kernel("k"))}
    folder = capture_of(files, load_size=load_size)
    assert wavescan("check", folder).message == ""
    rows = by_address(wavescan, folder)
    assert [row["kernel"] for row in rows] == ["k"] * 3
    wavescan("cut", folder, "--kernel", "k", "-o", tmp_path / "cut")
    assert by_address(wavescan, tmp_path / "cut") == rows


def test_the_kernel_of_a_file_is_found_by_its_fit(wavescan, capture_of):
    code = assemble(kernel("other", OTHER_KERNEL + "\n.p2align 12\n.fill 576,4,0") + kernel("k"))
    assert wavescan.json("ls", capture_of({"both.co": code}, load_size=None))[0]["kernel"] == "k"


def test_two_files_that_fit_are_a_guess(wavescan, capture_of):
    folder = capture_of({"a.co": assemble(kernel("a")), "b.co": assemble(kernel("b"))})
    assert "b.co fits the waves as well" in wavescan("top", folder).message
    assert wavescan("top", folder, "--code", folder / "b.co").message == ""
    assert wavescan.json("ls", folder, "--code", folder / "b.co")[0]["kernel"] == "b"


@MARKERS
@pytest.mark.parametrize("body", [OTHER_KERNEL, "v_mov_b32 v0, 0\n.fill 64,4,0"], ids=["skipped", "padding"])
def test_code_that_does_not_fit_gives_no_row(wavescan, capture_of, load_size, body):
    folder = capture_of({"k.co": assemble(kernel("k", body), chip="gfx950")}, load_size=load_size)
    result = wavescan("top", folder)
    assert "k.co: is not used: it is not the code that the waves ran" in result.message
    assert b"CATEGORY" in result.stdout
    assert wavescan.json("ls", folder)[0]["kernel"] is None
    assert b"gfx950" not in wavescan("info", folder).stdout
    for given in ("", "0:", f"1@{LOAD_ADDRESS:#x}:"):
        flags = ("--code", f"{given}{folder}/k.co")
        assert wavescan.json("check", folder, *flags, status=1)[0]["verdict"] == "wrong_code"
        assert not any("address" in row for row in wavescan.json("top", folder, *flags, status=1))


@pytest.mark.parametrize("order", [1, -1])
def test_what_fits_wrong_code_by_chance_on_another_engine_gives_no_row(wavescan, capture_of, order):
    folder = capture_of({LISTED: assemble(kernel("k"))}, *[run(), run(["salu", *SHORT_STEPS])][::order])
    rows = wavescan.json("top", folder, "--threads", 1, status=1)
    assert not any("address" in row for row in rows)
    assert sum(row["hits"] for row in rows) == 7


def test_a_given_file_need_not_fit_every_kernel(wavescan, capture_of, tmp_path):
    folder = capture_of({}, run(["salu", "end"], entry=0x100900) + run())
    (tmp_path / "3:k.co").write_bytes(assemble(kernel("k")))
    assert [row["kernel"] for row in wavescan.json("ls", folder, "--code", tmp_path / "3:k.co")] == [None, "k"]


def test_without_a_traced_wave_only_a_given_file_is_trusted(wavescan, capture_of):
    folder = capture_of({"k.co": assemble(kernel("k"))}, launch(FIRST_ENTRY) + wave_start(cu=1) + wave_end(cu=1))
    assert "no traced wave shows whether" in wavescan("ls", folder).message
    result = wavescan("ls", folder, "--code", folder / "k.co", "--json")
    assert b'"kernel":"k"' in result.stdout
    assert "no traced wave ran there to confirm it" in result.message


def test_a_file_is_tried_on_a_trace_from_a_pipe(wavescan, tmp_path):
    (tmp_path / "k.co").write_bytes(assemble(kernel("k")))
    assert len(by_address(wavescan, "-", "--code", tmp_path / "k.co", stdin=trace_bytes(run()))) == 3


@pytest.mark.parametrize("given", [None, "", "1:", f"0@{LOAD_ADDRESS:#x}:"])
@pytest.mark.parametrize("method", [None, "zlib", "zstd"])
def test_offload_bundles_are_opened(wavescan, capture_of, tmp_path, method, given):
    other = assemble(kernel("other", OTHER_KERNEL))
    rdna = assemble(kernel("rdna"), chip="gfx1100")
    bundles = [bundle(gfx942=other), bundle(gfx1100=rdna, gfx950=assemble(kernel("k"), chip="gfx950"))]
    fat = bytes(100).join(compressed(each, method) if method else each for each in bundles)
    (tmp_path / "fat").write_bytes(fat)
    folder = capture_of({} if given is not None else {"k.hipfb": fat}, load_size=0x3F19 if given == "1:" else None)
    flags = () if given is None else ("--code", f"{given}{tmp_path}/fat")
    assert [row["kernel"] for row in by_address(wavescan, folder, *flags)] == ["k"] * 3
    assert b"gfx950" in wavescan("info", folder, *flags).stdout


def test_the_target_picks_among_the_builds_of_a_bundle(wavescan, capture_of):
    folder = capture_of({"k.co": bundle(**{chip: assemble(kernel(chip), chip=chip) for chip in ("gfx942", "gfx950")})})
    assert "k.co[gfx950] fits the waves as well" in wavescan("ls", folder).message
    assert wavescan.json("ls", folder, "--target", "gfx950")[0]["kernel"] == "gfx950"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda good: good[:30] + bytes(len(good) - 30), "is damaged"),
        (lambda good: good[:12] + b"\xff" * 4 + good[16:], "more than the limit"),
        (lambda good: bundle(), "no code for an AMD GPU"),
    ],
)
@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_a_bad_bundle_costs_a_message(wavescan, capture_of, method, damage, words):
    folder = capture_of({"k.co": damage(compressed(bundle(gfx942=assemble(kernel("k"))), method))})
    assert words in wavescan("top", folder).message
