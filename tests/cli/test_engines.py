"""The engines of a capture, its code and its dispatches are held against each other."""

import shutil

import pytest
from synthetic import (
    CODE,
    PACKET_LOSS,
    dispatch,
    launch,
    list_traces,
    pause,
    steps,
    trace_bytes,
    trace_name,
    wave,
    write_capture,
)

THREE = [dispatch(turns=turns) for turns in (1, 10, 100)]


def verdicts(wavescan, path, status):
    return [row["verdict"] for row in wavescan.json("check", path, status=status)]


def codes(row):
    return {each["code"]: each["severity"] for each in row["diagnostics"]}


def hits(wavescan, folder, *selector, status):
    return sum(row["hits"] for row in wavescan.json("top", folder, "--by", "kernel", *selector, status=status))


@pytest.mark.parametrize("gap", [PACKET_LOSS, b""], ids=["loss token", "nothing"])
def test_two_dispatches_never_share_a_number(wavescan, tmp_path, gap):
    folder = write_capture(tmp_path / "run", THREE[0] + THREE[1] + THREE[2], [*THREE[0], gap, *THREE[2]])
    if gap:
        assert [row["index"] for row in wavescan.json("ls", folder, status=1)] == [0, 1, 2, 0, None]
        assert hits(wavescan, folder, "--dispatch", 1, status=1) == len(steps(turns=10))
    wavescan("top", folder, "--dispatch", 1, status=1)
    wavescan("cut", folder, "--dispatch", 1, "-o", tmp_path / "cut", status=1)
    assert verdicts(wavescan, tmp_path / "cut", 1)[1] != "whole"
    wavescan("top", tmp_path / "cut", "--dispatch", 0, status=1)
    wavescan("cut", tmp_path / "cut", "--dispatch", 0, "-o", tmp_path / "again", status=1)
    wavescan("check", tmp_path / "again", status=1)


def test_an_engine_that_ends_early_is_cut_short(wavescan, tmp_path):
    kinds = [dispatch(workgroup=size) for size in (64, 128, 256)]
    folder = write_capture(tmp_path / "run", kinds[0] + kinds[1] + kinds[2], kinds[0] + kinds[1])
    whole, short = wavescan.json("check", folder, status=1)
    assert (whole["verdict"], codes(whole)) == ("whole", {})
    assert (short["verdict"], codes(short)) == ("cut_short", {"dispatches_missing": "loss"})
    assert hits(wavescan, folder, "--dispatch", 0, status=0) == 2 * len(steps())
    # Dispatch 1 may have had more waves after the engine stopped.
    for number in (1, 2):
        assert "lacks 1 dispatch" in wavescan("top", folder, "--dispatch", number, status=1).message
        wavescan("cut", folder, "--dispatch", number, "-o", tmp_path / f"cut{number}", status=1)
        wavescan("check", tmp_path / f"cut{number}", status=1)


@pytest.mark.parametrize("selector", [("--dispatch", 0), ("--time", "0:400")])
def test_a_lost_launch_spoils_what_comes_before_it(wavescan, tmp_path, selector):
    first, last = dispatch("gather"), dispatch(workgroup=64) + pause(800) + dispatch(workgroup=128)
    folder = write_capture(tmp_path / "run", first + dispatch() + last, first + wave() + last)
    wavescan("top", folder, *selector, status=1)
    wavescan("cut", folder, *selector, "-o", tmp_path / "cut", status=1)


@pytest.mark.parametrize(("queue", "status", "numbers"), [(1, 0, [0, 1, 1, 0]), (0, 1, [0, 1, None, None])])
def test_only_different_queues_may_change_places(wavescan, tmp_path, queue, status, numbers):
    one, other = dispatch("gather"), launch(queue=queue) + wave(queue=queue)
    folder = write_capture(tmp_path / "run", one + other, other + one)
    assert [row["index"] for row in wavescan.json("ls", folder, status=status)] == numbers


def test_a_zeroed_engine_is_a_finding(wavescan, tmp_path):
    folder = write_capture(tmp_path / "run", *THREE)
    wavescan("cut", folder, "--dispatch", 0, "-o", tmp_path / "cut")
    for each in (folder, tmp_path / "cut"):
        (each / trace_name(0)).write_bytes(trace_bytes([])[:8] + bytes(4096))
        assert verdicts(wavescan, each, 1) == ["cut_short", "whole", "whole"]
        wavescan("top", each, status=1)


def test_a_real_zeroed_engine_is_a_finding(wavescan, real_data, tmp_path):
    folder = tmp_path / "run"
    shutil.copytree(real_data / "traces/gfx1100/r_32_32_16_2-7379d8", folder, copy_function=shutil.copyfile)
    assert verdicts(wavescan, folder, 0) == ["whole"] * 6
    (folder / "se0.att").write_bytes((folder / "se0.att").read_bytes()[:8] + bytes(65536))
    assert verdicts(wavescan, folder, 1) == ["cut_short"] + ["whole"] * 5


@pytest.mark.parametrize("is_listed", [False, True])
def test_an_engine_under_another_name_is_no_capture(wavescan, tmp_path, is_listed):
    folder = tmp_path / "run" / "host"
    for dispatch_id, turns in ((1, 1), (2, 5)):
        write_capture(folder, dispatch(turns=turns), dispatch(turns=turns + 1), dispatch_id=dispatch_id)
    if is_listed:
        list_traces(folder)
    (folder / trace_name(1, 2)).rename(folder.parent / "a.att")
    for number in range(3):
        wavescan("top", folder.parent, "--dispatch", number, status=1)
    wavescan("cut", folder.parent, "--dispatch", 1, "-o", tmp_path / "cut", status=1)
    assert {"cut_incomplete": "loss"} in map(codes, wavescan.json("check", tmp_path / "cut", status=1))


def test_a_cut_of_unfinished_waves_has_the_status_of_check(wavescan, tmp_path):
    (tmp_path / "a.att").write_bytes(trace_bytes(dispatch(turns=5)[:-20]))
    wavescan("check", tmp_path / "a.att", status=1)
    assert "ends before" in wavescan("cut", tmp_path / "a.att", "--dispatch", 0, "-o", tmp_path / "b", status=1).message
    assert verdicts(wavescan, tmp_path / "b", 1) == ["cut_short"]


def test_the_lds_that_a_dispatch_was_given_outranks_the_kernels(wavescan, tmp_path):
    folder = write_capture(tmp_path, dispatch(lds_bytes=65536))
    assert [row["lds_bytes"] for row in wavescan.json("ls", folder)] == [65536]
    assert [row["lds_bytes"] for row in wavescan.json("top", folder, "--by", "kernel")] == [65536]


def test_the_code_settles_the_size_of_an_lds_block(wavescan, tmp_path):
    header_of_several_chips = (0xF8011).to_bytes(8, "little")
    (tmp_path / "se0.att").write_bytes(header_of_several_chips + trace_bytes(dispatch(lds_bytes=29 * 512))[8:])
    assert wavescan.json("ls", tmp_path)[0]["lds_bytes"] is None
    assert "--target" in wavescan("ls", tmp_path).message
    code = bytearray(CODE.read_bytes())
    for machine, block in ((0x4C, 512), (0x4F, 1280)):  # gfx942 and gfx950, in the ELF header's flags.
        code[48] = machine
        (tmp_path / "code_object_1.elf").write_bytes(code)
        assert wavescan.json("ls", tmp_path)[0]["lds_bytes"] == 29 * block


def test_real_code_settles_the_size_of_an_lds_block(wavescan, real_data, tmp_path):
    source = real_data / "traces/gfx950/rocprofv3-wave_gemm"
    for name in ("se0.att", "se3.att", "code_object_3.elf"):
        shutil.copyfile(source / name, tmp_path / name)
    assert [row["lds_bytes"] for row in wavescan.json("ls", tmp_path)] == [37120, 37120]


def test_a_trouble_that_many_files_share_is_said_once(wavescan, tmp_path):
    folder = write_capture(tmp_path, *(dispatch(turns=2 + engine)[:-10] for engine in range(32)))
    for command in ("check", "top", "info"):
        lines = wavescan(command, folder, status=1).message.splitlines()
        (line,) = [line for line in lines if "unfinished" in line]
        assert line.endswith("and 26 more)")
        assert len(lines) < 8
    for row in wavescan.json("check", folder, status=1):
        (own,) = [each for each in row["diagnostics"] if each["code"] == "waves_unfinished"]
        place = {"file": row["file"], "byte_offset": row["size_bytes"]}
        assert own == {"code": "waves_unfinished", "severity": "loss", "count": 1, **place}


def test_ls_finds_engines_that_are_cut_short_alike(wavescan, sample):
    for trace in sample.glob("*_1.att"):
        trace.write_bytes(trace.read_bytes()[:4000])
    assert "waves unfinished" in wavescan("ls", sample, status=1).message
