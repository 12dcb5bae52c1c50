"""Discovery, and info, ls, cut and check on folders."""

import json
import os
import resource
import shutil
import subprocess

import pytest

CODE = "sample_gfx942_code_object_id_1.out"
GATHER = "void sample::gather<float>(float const*, unsigned int const*, float*, unsigned int)"
GATHER_SYMBOL = "_ZN6sample6gatherIfEEvPKT_PKjPS1_j"
ITERATE = "sample::iterate(float*, unsigned int)"
LOAD_ADDRESS = 0x7F5A1C200000


def trace(engine, dispatch_id):
    return f"sample_4711_shader_engine_{engine}_{dispatch_id}.att"


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def drop_markers(*paths):
    """Spoils the word that switches markers on, so that the traces have only GPU addresses."""
    for path in paths:
        data = path.read_bytes()
        assert data.count(b"\0ROC") == 1
        path.write_bytes(data.replace(b"\0ROC", bytes(4)))


def results(target="gfx942", traces=()):
    agent = {"id": {"handle": 4711}, "type": 2, "name": target, "product_name": "Test GPU", "num_xcc": 1}
    agent |= {"num_shader_banks": 2, "cu_count": 6, "simd_arrays_per_engine": 1}
    kernel = {"code_object_id": 1, "kernel_name": GATHER_SYMBOL + ".kd", "demangled_kernel_name": "g() [clone .kd]"}
    process = {
        "metadata": {"node": {"hostname": "secret-host"}},
        "agents": [agent],
        "strings": {"att_filenames": list(traces)},
        "code_objects": [{}, {"code_object_id": 1, "load_base": LOAD_ADDRESS, "load_size": 0x5000}],
        "kernel_symbols": [{}, kernel | {"kernel_address": {"handle": LOAD_ADDRESS + 0x1E00}}],
    }
    return json.dumps({"rocprofiler-sdk-tool": [process]}, indent=1)


@pytest.mark.parametrize("name", ["capture", "after"])
def test_the_sample_is_up_to_date(root, build, name, tmp_path):
    sample = root / "corpora/sample" / name
    subprocess.run([build / "bin" / "write_sample", sample / CODE, tmp_path], check=True)
    written = {path.name: path.read_bytes() for path in tmp_path.glob("*.att")}
    assert written == {path.name: path.read_bytes() for path in sample.glob("*.att")}


def test_engines_share_an_index_and_kernels_are_named(wavescan, sample):
    assert pick(wavescan.json("ls", sample), "index", "dispatch_id", "shader_engine", "agent", "kernel") == [
        (index, dispatch_id, engine, 4711, kernel)
        for index, (dispatch_id, kernel) in enumerate([(1, GATHER), (2, ITERATE), (5, GATHER)])
        for engine in (0, 1)
    ]
    assert pick(wavescan.json("ls", sample / trace(1, 2)), "index", "kernel") == [(0, ITERATE)]


def test_nested_processes_keep_their_code_apart(wavescan, sample, captures):
    other = sample / "host" / "deep"
    other.mkdir(parents=True)
    shutil.copy(sample / trace(0, 2), other / "a_9_7_shader_engine_10_3.att")
    shutil.copy(sample / trace(0, 2), other / "a_9_7_shader_engine_9_3.att")
    shutil.copy(captures["gfx12"], other / "loose.att")
    (other / "again").symlink_to(sample)
    os.mkfifo(other / "pipe.att")
    rows = wavescan.json("ls", sample)[6:]
    assert pick(rows[:6], "index", "shader_engine") == [(index, None) for index in range(3, 9)]
    assert pick(rows[6:], "index", "process", "agent", "shader_engine", "kernel") == [
        (9, "host/deep/a_9", 7, 9, None),
        (9, "host/deep/a_9", 7, 10, None),
    ]


def test_info_describes_each_trace_and_the_folder(wavescan, sample):
    (sample / "sample_results.json").write_text(results())
    assert pick(wavescan.json("info", sample), "wave_starts") == [(60,), (60,), (48,), (48,), (24,), (24,)]
    assert b"gfx942 (Test GPU)" in wavescan("info", sample).stdout


def test_a_folder_without_traces_says_why(wavescan, tmp_path):
    assert "no .att file" in wavescan("ls", tmp_path, status=3).message
    (tmp_path / "ui_output_agent_1_dispatch_1").mkdir()
    assert "only the decoded" in wavescan("top", tmp_path, status=3).message


def test_load_addresses_come_from_any_source(wavescan, sample, tmp_path):
    def top(*arguments):
        rows = wavescan.json("top", *arguments, "--dispatch", 0, "--limit", 0)
        return [
            (row["instruction"].replace(f"{LOAD_ADDRESS >> 16:#x}", "0x"), row["hits"], row["stall"]) for row in rows
        ]

    expected = top(sample)
    drop_markers(sample / trace(0, 1))
    assert top(sample) == expected
    drop_markers(sample / trace(1, 1))
    assert "--code FILE" in wavescan("top", sample, "--dispatch", 0).message
    message = wavescan("top", shutil.copy(sample / trace(0, 1), tmp_path / "se0.att")).message
    assert "the folder that holds both, or with --code FILE" in message
    for given in (f"1@{LOAD_ADDRESS:#x}:{sample / CODE}", f"0@{LOAD_ADDRESS}:{sample / CODE}"):
        assert top(sample, "--code", given) == expected
        wavescan("cut", sample, "--code", given, "--dispatch", 0, "-o", tmp_path / "cut", "--force")
        assert top(tmp_path / "cut") == expected
    (sample / "sample_results.json").write_text(results())
    assert top(sample) == expected


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_results_file_names_kernels_without_their_code(wavescan, sample, encode):
    (sample / CODE).unlink()
    (sample / "sample_results.json").write_bytes(encode(results()))
    assert [row["kernel"] for row in wavescan.json("ls", sample)][::2] == ["g()", None, "g()"]


@pytest.mark.parametrize("name", [CODE, "sample_results.json"])
@pytest.mark.parametrize("content", [b"", b"{", b"\x7fELF" + bytes(20), b'{"rocprofiler-sdk-tool": []}'])
def test_a_bad_code_object_or_results_file_costs_a_warning(wavescan, sample, name, content):
    (sample / name).write_bytes(content)
    for command in ("ls", "check", "top"):
        result = wavescan(command, sample)
        assert result.stdout
        assert len([line for line in result.message.splitlines() if name in line and "left out" in line]) == 1


def test_unused_code_objects_are_not_opened(wavescan, sample):
    (sample / "sample_gfx942_code_object_id_2.out").write_text("not an ELF file")
    assert wavescan("top", sample, "--limit", 0).message == ""


def test_names_stay_text(wavescan, sample):
    prefix, symbol = "a b'\"\n\x1b[31m", '\x1b[2J"\n'.ljust(len(GATHER_SYMBOL), "x")
    (sample / CODE).write_bytes((sample / CODE).read_bytes().replace(GATHER_SYMBOL.encode(), symbol.encode()))
    for path in list(sample.iterdir()):
        path.rename(sample / path.name.replace("sample", prefix))
    assert pick(wavescan.json("top", sample, "--limit", 1), "process", "kernel") == [(prefix, symbol)]
    for command, lines in [("ls", 7), ("check", 7), ("top", 21), ("info", 14)]:
        result = wavescan(command, sample)
        assert b"\x1b" not in result.stdout + result.stderr
        assert len(result.stdout.splitlines()) == lines


def test_long_names_are_short_in_tables_and_whole_in_json(wavescan, sample):
    name = f"void at::native::vectorized<4, ns::Functor<{'Inner<int, long>, ' * 300}int>>(int, float*)"
    (sample / "sample_results.json").write_text(results().replace("g()", name))
    assert wavescan.json("ls", sample)[0]["kernel"] == name
    assert b" at::native::vectorized<4, ns::Functor<...>>(int, float*)\n" in wavescan("ls", sample).stdout


def test_a_cut_by_kernel_opens_like_any_folder(wavescan, sample, tmp_path):
    shutil.copy(sample / CODE, sample / "sample_gfx942_code_object_id_2.out")
    (sample / "sample_results.json").write_text(results())
    cut = tmp_path / "cut"
    wavescan("cut", sample, "--kernel", "*gath*", "--nth", 1, "-o", cut)
    assert {path.name for path in cut.iterdir()} == {trace(0, 5), trace(1, 5), CODE, "sample_results.json"}
    assert "secret-host" not in (cut / "sample_results.json").read_text()
    expected = wavescan.json("top", sample, "--dispatch", 2, "--limit", 0)
    shutil.rmtree(sample)
    moved = cut.rename(tmp_path / "moved")
    assert wavescan.json("top", moved, "--limit", 0) == expected
    wavescan("check", moved)


def test_a_range_of_dispatches_is_cut_across_captures(wavescan, sample, tmp_path):
    wavescan("cut", sample, "--dispatch", "1:", "-o", tmp_path / "cut")
    assert pick(wavescan.json("ls", tmp_path / "cut"), "index", "dispatch_id") == [(0, 2), (0, 2), (1, 5), (1, 5)]
    wavescan("cut", sample / trace(0, 2), "--kernel", "iterate", "-o", tmp_path / "one.att")
    assert pick(wavescan.json("info", tmp_path / "one.att"), "wave_starts") == [(48,)]


def test_a_cut_harms_nothing(wavescan, sample, tmp_path):
    out = tmp_path / "out"
    assert "sample::iterate" in wavescan("cut", sample, "--kernel", "nothing", "-o", out, status=1).message
    assert (
        "it has 2 dispatches" in wavescan("cut", sample, "--kernel", "gather", "--nth", 2, "-o", out, status=1).message
    )
    assert "no dispatch 3" in wavescan("cut", sample, "--dispatch", "2:4", "-o", out, status=1).message
    for holder in (sample, tmp_path):
        wavescan("cut", sample, "--dispatch", 0, "-o", holder, "--force", status=2)
    wavescan("cut", tmp_path, "--dispatch", 0, "-o", sample, "--force", status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["sample"]

    wavescan("cut", sample, "--dispatch", 0, "-o", out)
    assert "--force" in wavescan("cut", sample, "--dispatch", 1, "-o", out, status=3).message
    wavescan("cut", sample, "--dispatch", 1, "-o", out, "--force")
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in wavescan("cut", sample, "--dispatch", 0, "-o", out, "--force", status=3).message
    assert {path.name for path in out.glob("*.att")} == {trace(0, 2), trace(1, 2)}
    assert {path.name for path in tmp_path.iterdir()} == {"sample", "out"}


@pytest.mark.parametrize("name", ["a.out", "slurm-123.out", "bench_results.json", "raw.att", trace(0, 9)])
def test_a_cut_replaces_only_what_a_cut_wrote(wavescan, sample, tmp_path, name):
    out = tmp_path / "out"
    wavescan("cut", sample, "--dispatch", 0, "-o", out)
    (out / name).write_text("mine")
    assert name in wavescan("cut", sample, "--dispatch", 1, "-o", out, "--force", status=3).message
    assert (out / name).read_text() == "mine"


def test_a_cut_replaces_no_other_capture(wavescan, sample, tmp_path):
    other = shutil.copytree(sample, tmp_path / "other")
    (other / "sample_results.json").write_text(results(traces=[path.name for path in other.glob("*.att")]))
    wavescan("cut", sample, "--dispatch", 0, "-o", other, "--force", status=3)
    assert len(list(other.iterdir())) == 8


def test_nothing_of_a_single_traces_capture_is_replaced(wavescan, sample):
    before = {path: path.read_bytes() for path in sample.iterdir()}
    for command in (["cut", "--dispatch", 0], ["export", "--to", "perfetto"]):
        for name in (CODE, trace(1, 1), trace(0, 5)):
            wavescan(*command, sample / trace(0, 1), "-o", sample / name, "--force", status=2)
        with (sample / trace(0, 1)).open("rb") as file:
            arguments = [wavescan.program, *map(str, command), "-", "-o", file.name, "--force"]
            assert subprocess.run(arguments, stdin=file, capture_output=True).returncode == 2
    assert {path: path.read_bytes() for path in sample.iterdir()} == before
    for _ in range(2):
        wavescan("cut", sample / trace(0, 1), "--dispatch", 0, "-o", sample / "small.att", "--force")


def test_traces_whose_names_would_collide_are_all_cut(wavescan, sample, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    for index, name in enumerate(("foo.att", "foo_se0.att", "foo_se00.att", "foo-2.att", os.fsdecode(b"z\xff.att"))):
        (folder / name).write_bytes((sample / trace(0, 1)).read_bytes() + bytes(8 * index))
    for _ in range(2):
        wavescan("cut", folder, "--dispatch", "0:", "-o", tmp_path / "cut", "--force")
    assert [row["index"] for row in wavescan.json("ls", tmp_path / "cut")] == [0, 1, 1, 2, 3]
    wavescan("check", tmp_path / "cut")


@pytest.mark.large
def test_processes_share_the_loose_code_of_their_folder(wavescan, sample):
    for number in range(1, 2001):
        (sample / f"p{number}_results.json").touch()
        (sample / f"slurm-{number + 1}.out").touch()

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (100_000_000, 100_000_000))

    assert b" 2001\n" in wavescan("info", sample, preexec_fn=limit_memory).stdout


def test_binaries_that_share_a_symbol_are_kept_apart(wavescan, sample):
    [alone] = wavescan.json("top", sample, "--by", "kernel", "--dispatch", 0)
    code = (sample / CODE).read_bytes()
    # The descriptor begins with the LDS size, and has the distance to the kernel at byte 16.
    [at] = [at for at in range(0, len(code), 64) if at + int.from_bytes(code[at + 16 : at + 24], "little") == 0x1E00]
    (sample / CODE.replace("sample", "tuned")).write_bytes(code[:at] + (4096).to_bytes(4, "little") + code[at + 4 :])
    (sample / CODE.replace("sample", "same")).write_bytes(code)
    for prefix in ("tuned", "same"):
        for engine in (0, 1):
            shutil.copy(sample / trace(engine, 1), sample / trace(engine, 1).replace("sample", prefix))
    for path in sample.glob("*_5.att"):
        path.unlink()
    rows = wavescan.json("top", sample, "--by", "kernel", "--kernel", "gather")
    assert pick(rows, "process", "hits") == [("same", 2 * alone["hits"]), ("tuned", alone["hits"])]
    rows = wavescan.json("diff", sample, sample, "--kernel", "gather")
    assert pick([row for row in rows if row["measure"] == "dispatches"], "before", "after") == [(2, 2), (1, 1)]
    assert "share a kernel's name" in wavescan("diff", sample, sample).message


def test_a_whole_capture_passes_the_check(wavescan, sample):
    rows = wavescan.json("check", sample)
    assert pick(rows, "verdict", "instructions_without_pc", "busy_cus") == [("whole", 0, [0, 1, 2])] * 6


# A gfx9 MISC token of type 2 reports lost packets.
@pytest.mark.parametrize(
    ("damage", "verdict", "words"),
    [
        (lambda data: b"garbage!" + data[8:], "damaged", "byte 0"),
        (lambda data: data[:3000], "cut_short", "byte 3000"),
        (lambda data: data[:8] + b"\x00\x40" + data[8:], "data_lost", "byte 8"),
    ],
)
def test_one_bad_trace_is_named_and_five_are_decoded(wavescan, sample, damage, verdict, words):
    bad = sample / trace(1, 2)
    bad.write_bytes(damage(bad.read_bytes()))
    rows = wavescan.json("check", sample, status=1)
    assert [row["verdict"] for row in rows] == ["whole"] * 3 + [verdict] + ["whole"] * 2
    assert f"{bad}: {words}" in rows[3]["findings"][0]
    top = wavescan("top", sample, "--by", "kernel", "--json", status=1)
    assert f"{bad}: {words}" in top.message
    assert sum(json.loads(line)["hits"] for line in top.stdout.splitlines()) == sum(r["instructions"] for r in rows)


def test_ls_and_cut_go_on_past_an_unreadable_trace(wavescan, sample, tmp_path):
    (sample / trace(0, 2)).write_bytes(b"garbage!")
    assert [row["index"] for row in wavescan.json("ls", sample, status=1)] == [0, 0, 1, 2, 2]
    assert trace(0, 2) in wavescan("cut", sample, "--dispatch", 1, "-o", tmp_path / "cut", status=1).message
    assert [path.name for path in (tmp_path / "cut").glob("*.att")] == [trace(1, 2)]
    for path in sample.glob("*.att"):
        path.write_bytes(b"garbage!")
    for command in ("ls", "info", "check", "top"):
        wavescan(command, sample, status=3)


def test_a_trace_that_the_results_file_lists_is_missed(wavescan, sample):
    (sample / "sample_results.json").write_text(results(traces=[trace(0, 1), trace(2, 1), "../outside.att"]))
    assert pick(wavescan.json("check", sample, status=1), "file", "verdict") == [
        (str(sample / trace(0, 1)), "whole"),
        (str(sample / trace(2, 1)), "missing"),
    ]


def test_code_of_another_build_is_a_finding(wavescan, sample):
    code = (sample / CODE).read_bytes()
    compare, branch = bytes.fromhex("038006bf"), bytes.fromhex("010082bf")
    (sample / CODE).write_bytes(code.replace(compare, branch))
    assert {row["verdict"] for row in wavescan.json("check", sample, status=1)} == {"wrong_code"}


def test_an_occupancy_only_capture_says_which_cus_ran(wavescan, sample):
    for path in sample.glob("*.att"):
        data = path.read_bytes()
        header = int.from_bytes(data[:8], "little") | 7 << 20
        # Up to the first workgroup's launch, which no instruction precedes.
        path.write_bytes(header.to_bytes(8, "little") + data[8:200])
    assert "waves ran on CU 1, and CU 7 was traced" in wavescan("top", sample, status=1).message


def agent_csv(*targets):
    return "Name,Num_Xcc,Num_Shader_Banks,Cu_Count,Simd_Arrays_Per_Engine\n" + "".join(
        f"{t},1,2,6,1\n" for t in targets
    )


@pytest.mark.parametrize(
    ("trace_name", "name", "text", "granule"),
    [
        (trace(0, 1), "sample_results.json", results("gfx950"), 1280),
        ("se0.att", "sample_results.json", results("gfx950"), 1280),
        (trace(0, 1), "sample_agent_info.csv", agent_csv("gfx950", "gfx950"), 1280),
        ("se0.att", "sample_agent_info.csv", agent_csv("gfx950"), 1280),
        (trace(0, 1), "other_agent_info.csv", agent_csv("gfx950"), 512),
        (trace(0, 1), "sample_agent_info.csv", agent_csv("gfx950", "gfx942"), 512),
        (trace(0, 1), "sample_agent_info.csv", agent_csv("gfx1201"), 512),
        (trace(0, 1), "sample_agent_info.csv", "no agents", 512),
    ],
    ids=["json", "json-no-id", "csv", "csv-no-prefix", "other-process", "mixed", "other-generation", "damaged"],
)
def test_the_folders_agent_sets_the_lds_granule(wavescan, captures, tmp_path, trace_name, name, text, granule):
    blocks = [row["lds_bytes"] // 512 for row in wavescan.json("ls", captures["gfx9"])]
    assert any(blocks)
    folder = tmp_path / "folder"
    folder.mkdir()
    shutil.copy(captures["gfx9"], folder / trace_name)
    (folder / name).write_text(text)
    wavescan("cut", folder, "--dispatch", f"0:{len(blocks)}", "-o", tmp_path / "cut")
    for path in [folder, tmp_path / "cut"]:
        assert [row["lds_bytes"] for row in wavescan.json("ls", path)] == [count * granule for count in blocks]
