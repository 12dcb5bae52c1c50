"""Code objects beside hardware traces."""

import json
import lzma
import shutil
import subprocess

import pytest

NO_LLVM = {"PATH": "/nowhere", "ROCM_PATH": "/nowhere"}
FOR_PEOPLE = {"instruction", "source", "source_chain", "kernel"}


def numbers(rows):
    return [{key: row[key] for key in row.keys() - FOR_PEOPLE} for row in rows]


def unpacked(path):
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def gather(folder, *files):
    folder.mkdir()
    for file in files:
        shutil.copy(file, folder)
    return folder


def test_every_trace_has_the_same_numbers_without_llvm_as_with_it_or_its_listing(wavescan, real_data, tmp_path):
    traces = 0
    for case in json.loads((real_data / "traces/manifest.json").read_text())["cases"]:
        if not case["code_objects"]:
            continue
        code = case["code_objects"][0]
        source = real_data / "traces" / case["arch"] / case["case"]
        folder = gather(tmp_path / f"{case['arch']}-{case['case']}", *source.glob("*.att"))
        [listing] = source.glob("isa.tsv*")
        (tmp_path / "isa.tsv").write_bytes(unpacked(listing))
        (tmp_path / "code").write_bytes(unpacked(source / code["file"]))
        flags = ("--target", case["arch"], "--code", tmp_path / "code")
        checks = wavescan.json("check", folder, *flags, env=NO_LLVM)
        assert {row["verdict"] for row in checks} <= {"whole", "empty"}, source
        assert sum(row["instructions_without_pc"] for row in checks) == 0, source
        traces += len(checks)
        if not any(row["instructions"] for row in checks):
            continue
        top = ("top", folder, "--limit", 0)
        without = numbers(wavescan.json(*top, *flags, env=NO_LLVM))
        assert without == numbers(wavescan.json(*top, *flags)), source
        placed = f"{code['code_object_id']}@{code['load_base']}:{tmp_path}/code"
        listed = wavescan.json(*top, "--target", case["arch"], "--code", placed, "--listing", tmp_path / "isa.tsv")
        assert without == numbers(listed), source
    assert traces == 187


def test_a_label_in_a_branch_loses_no_pc(wavescan, real_data, tmp_path):
    source = real_data / "traces/gfx950/rocprofv3-torch_randn"
    folder = gather(tmp_path / "run", source / "se0.att")
    label = f"label_0017=.text:{0x1A15C - 0xC000},local"
    files = [source / "code_object_1.elf", folder / "code_object_1.elf"]
    subprocess.run(["llvm-objcopy-22", "--add-symbol", label, *files], check=True)
    rows = {row["address"]: row for row in wavescan.json("top", folder, "--limit", 0)}
    assert sum(row["hits"] for row in rows.values()) == 255_488
    assert rows["0x1a440"]["latency"] == 237_904
    assert any(row["instruction"].endswith(" 0x1a15c") for row in rows.values())


def test_opcodes_that_llvm_rejects_lose_no_pc(wavescan, real_data, tmp_path):
    source = real_data / "traces/gfx1200/discover_ops-9bb1d8"
    [row] = wavescan.json("check", gather(tmp_path / "run", source / "se1.att", source / "kernel.elf"))
    assert (row["verdict"], row["instructions"], row["instructions_without_pc"]) == ("whole", 1136, 0)


@pytest.mark.parametrize(
    ("traced", "other", "given"),
    [
        ("gfx950/r_2_8_16_4_4_16_4-6431be", "gfx950/E_3-010125", ""),
        ("gfx1100/E_32_32_4-be0ced", "gfx1100/r_32_32_16_2-7379d8", "0@0x200001005f00:"),
    ],
)
def test_another_kernels_code_gives_no_row(wavescan, real_data, tmp_path, traced, other, given):
    cases = real_data / "traces"
    folder = gather(tmp_path / "run", *(cases / traced).glob("*.att"), cases / other / "kernel.elf")
    result = wavescan("top", folder)
    assert b"CATEGORY" in result.stdout
    assert "it is not the code that the waves ran" in result.message
    flags = ("--code", f"{given}{folder}/kernel.elf")
    assert "wrong_code" in {row["verdict"] for row in wavescan.json("check", folder, *flags, status=1)}
    assert b"CATEGORY" in wavescan("top", folder, *flags, status=1).stdout


def test_a_digit_in_a_name_is_no_id(wavescan, real_data, tmp_path):
    source = real_data / "traces/gfx1100/r_32_32_16_2-7379d8"
    folder = gather(tmp_path / "run", *source.glob("*.att"))
    shutil.copy(source / "kernel.elf", folder / "gemm_bf16.co")
    rows = wavescan.json("check", folder)
    assert sum(row["instructions_without_pc"] for row in rows) == 0 < sum(row["instructions"] for row in rows)


@pytest.mark.parametrize(("run", "other"), [("before", "after"), ("after", "before")])
def test_tritons_file_is_kept_because_it_fits(wavescan, real_data, tmp_path, run, other):
    folder, rival = (real_data / "studies" / f"pingpong-{name}" for name in (run, other))
    rows = wavescan.json("check", folder)
    assert sum(row["instructions_without_pc"] for row in rows) == 0 < sum(row["instructions"] for row in rows)
    assert wavescan.json("top", folder)[0]["kernel"] == "_gemm_afp4_wfp4_kernel"
    rows = wavescan.json("check", folder, "--code", *rival.glob("*.hsaco"), status=1)
    assert "wrong_code" in {row["verdict"] for row in rows}
