"""Hotspots."""

import csv
import itertools
import lzma
import shutil

import pytest
from code_objects import with_distance

CODE = "sample_gfx942_code_object_id_1.out"
MEASURES = ("hits", "latency", "stall", "idle", "cycles", "exposed")


def sums(rows):
    return [sum(row[key] for row in rows) for key in MEASURES]


def test_the_sample_stalls_where_it_waits_for_memory(wavescan, sample, root):
    rows = wavescan.json("top", sample, "--limit", 2)
    assert {row["address"] for row in rows} == {"0x1e5c", "0x1e70"}
    lines = (root / "corpora" / "sample" / "kernels.hip").read_text().splitlines()
    for row in rows:
        file, line = row["source"].split(":")
        assert (file, lines[int(line) - 1].strip()) == ("corpora/sample/kernels.hip", "sum += values[index];")
        # 36 traced waves take 8 turns, and 16 take 3.
        assert (row["instruction"], row["hits"]) == ("s_waitcnt vmcnt(0)", 36 * 8 + 16 * 3)
        assert row["exposed_share"] == row["exposed"] / row["cycles"] > 0.5


def test_every_grouping_shares_out_the_same_time(wavescan, sample):
    by = {
        by: wavescan.json("top", sample, "--by", by, "--limit", 0)
        for by in ("instruction", "source", "kernel", "category")
    }
    assert all(sums(rows) == sums(by["instruction"]) for rows in by.values())
    gather, iterate = by["kernel"]
    assert (gather["waves"], iterate["waves"], gather["vgprs"]) == (52, 32, 8)
    assert iterate["exposed_share"] < gather["exposed_share"]
    assert by["category"][0]["category"] == "immediate"
    assert wavescan.json("top", sample, "--limit", 0, "--threads", 1) == by["instruction"]


@pytest.mark.parametrize("measure", ["stall", "idle", "exposed", "hits"])
def test_rows_are_ranked(wavescan, sample, measure):
    values = [row[measure] for row in wavescan.json("top", sample, "--sort", measure)]
    assert len(values) == 20
    assert values == sorted(values, reverse=True)


def test_kernels_and_dispatches_are_chosen(wavescan, sample):
    def top(*choice):
        return sums(wavescan.json("top", sample, "--limit", 0, *choice))

    first, last = top("--dispatch", 0), top("--dispatch", 2)
    assert top("--kernel", "gather", "--nth", 1) == last != first
    for pattern in ("gather", "sample::gather", "gather<float>", "sample::gather<f*>", "*<float>*", "_ZN6sample6*"):
        assert top("--kernel", pattern) == [a + b for a, b in zip(first, last, strict=True)]
    assert "no kernel matches gath;" in wavescan("top", sample, "--kernel", "gath", status=1).message
    wavescan("top", sample, "--kernel", "gather<int>", status=1)
    assert "no dispatch 1" in wavescan("top", next(sample.glob("*.att")), "--dispatch", 1, status=1).message


def test_dispatches_of_one_trace_are_told_apart(wavescan, capture):
    def top(*choice):
        return sums(wavescan.json("top", capture, "--by", "category", *choice))

    assert [a + b for a, b in zip(top("--dispatch", ":2"), top("--dispatch", "2:"), strict=True)] == top()


@pytest.mark.parametrize(
    "flags",
    [
        ("--by", "x"),
        ("--sort", "x"),
        ("--limit", "-1"),
        ("--nth", 1),
        ("--kernel", "a", "--dispatch", 0),
        ("--code", "1@:y"),
        ("--code", "1:"),
    ],
)
def test_bad_usage(wavescan, sample, flags):
    assert flags[0] in wavescan("top", sample, *flags, status=2).message


def test_a_pipe_takes_its_code_from_flags(wavescan, sample, tmp_path):
    data = (sample / "sample_4711_shader_engine_0_2.att").read_bytes()
    rows = wavescan.json("top", "-", "--code", f"1:{sample / CODE}", "--sort", "address", "--limit", 0, stdin=data)
    addresses = [int(row["address"], 16) for row in rows]
    sizes = [b - a for a, b in itertools.pairwise(addresses)] + [8]
    lines = [f"{row['address']}\t1\t{size}\t{with_distance(row)}\r\n" for row, size in zip(rows, sizes, strict=True)]
    (tmp_path / "isa.tsv").write_bytes("".join(lines).encode("utf-8-sig"))
    listed = wavescan.json("top", "-", "--listing", tmp_path / "isa.tsv", "--sort", "address", "--limit", 0, stdin=data)
    assert listed == [
        row | dict.fromkeys(("source", "source_chain", "kernel")) | {"instruction": with_distance(row)} for row in rows
    ]
    assert "cannot open" in wavescan("top", sample, "--code", "1:absent", status=3).message


def lay_out(case, folder):
    """Copies a recorded case under rocprofv3's names."""
    for path in case.glob("se*.att"):
        shutil.copy(path, folder / f"run_7_shader_engine_{path.stem[2:]}_1.att")
    [code] = case.glob("code_object_*")
    data = lzma.decompress(code.read_bytes()) if code.suffix == ".xz" else code.read_bytes()
    number = code.name.split(".")[0].removeprefix("code_object_")
    (folder / f"run_{case.parent.name}_code_object_id_{number}.out").write_bytes(data)


@pytest.mark.parametrize(
    "case",
    [f"gfx942/rocprofv3-global_load_{name}" for name in ("dword", "dwordx4", "reuse_4waves")]
    + [f"gfx950/rocprofv3-{name}" for name in ("fill_buffer", "torch_copy", "torch_randn", "wave_gemm")],
)
def test_real_totals_are_rocprofv3s(wavescan, real_data, tmp_path, case):
    case = real_data / "traces" / case
    folder = tmp_path / "run"
    folder.mkdir()
    lay_out(case, folder)
    with (case / "rocprofv3_stats.csv").open() as file:
        expected = {
            (int(row["CodeObj"]), int(row["Vaddr"])): [
                row["Instruction"].strip(),
                *(int(row[key]) for key in ("Hitcount", "Latency", "Stall", "Idle")),
            ]
            for row in csv.DictReader(file)
            if row["Hitcount"] != "0"
        }
    wavescan("cut", folder, "--kernel", "*", "-o", tmp_path / "cut")
    for path in (folder, tmp_path / "cut"):
        rows = wavescan.json("top", path, "--limit", 0)
        found = {
            (r["code_object_id"], int(r["address"], 16)): [with_distance(r), *(r[key] for key in MEASURES[:4])]
            for r in rows
        }
        assert found == expected
        wavescan("check", path)


def test_real_results_file_names_its_kernel(wavescan, real_data, tmp_path):
    # No trace of that run is at hand, so another's entry point is moved to where the results file has the kernel.
    shutil.copy(real_data / "rocprofv3" / "gfx950-flash-attn" / "out_results.json", tmp_path)
    data = (real_data / "traces" / "gfx950" / "rocprofv3-wave_gemm" / "se0.att").read_bytes()
    old, new = 0x7F081DC6A000 + 0x1700, 123610977638144
    for shift in (8, 40):
        was, now = ((address >> shift & 0xFFFFFFFF).to_bytes(4, "little") for address in (old, new))
        data = data.replace(was, now)
    (tmp_path / "out_32235_shader_engine_0_44.att").write_bytes(data)
    [row] = wavescan.json("ls", tmp_path, status=1)  # The other traces that it lists are missing.
    assert (row["kernel"], row["code_object_id"], row["entry_address"]) == ("flash_attn_func_kernel_0", 4, hex(5888))


@pytest.mark.parametrize("pattern", ["gfx1100/r_*-e540ca", "gfx1200/r_*-c726b9", "gfx1201/custom_handwritten*"])
def test_real_loose_code_is_placed_by_its_entry(wavescan, real_data, pattern):
    case = sorted((real_data / "traces").glob(pattern))[0]
    flags = ("--limit", 0, "--target", case.parent.name)
    rows = wavescan.json("top", case, *flags)
    listed = wavescan.json("top", case, *flags, "--listing", case / "isa.tsv")
    assert [(row["address"], row["latency"]) for row in rows] == [(row["address"], row["latency"]) for row in listed]
    assert rows[0]["kernel"]


def test_without_source_lines_it_falls_back_to_categories(wavescan, root):
    kernel = root / "corpora/captures/synthetic-kernel"
    arguments = "top", kernel.with_suffix(".att"), "--listing", kernel.with_suffix(".tsv")
    assert wavescan.json(*arguments, "--by", "source") == wavescan.json(*arguments, "--by", "category")
    assert "no source lines, so the time is shown by category" in wavescan(*arguments, "--by", "source").message


def test_a_target_must_be_a_known_gpu(wavescan, sample):
    assert "--target gfx924: expected a GPU" in wavescan("top", sample, "--target", "gfx924", status=2).message
