"""Each trace of a folder is counted once, and what is left out is named."""

import gzip
import os
import shutil
import sqlite3
import tarfile

import pytest
from synthetic import CODE, dispatch, list_traces, trace_bytes, trace_name, write_capture

TRACE = "sample_4711_shader_engine_1_1.att"
ONCE = {"gather": 52, "iterate": 32}


def count(wavescan, folder, status=0):
    """The traced waves of the sample's kernels, and the messages."""
    rows = wavescan.json("top", folder, "--by", "kernel", status=status)
    waves = {name: sum(row["waves"] for row in rows if name in row["kernel"]) for name in ONCE}
    return waves, wavescan("check", folder, status=status).message


def codes(wavescan, folder, status=0):
    return {each["code"] for row in wavescan.json("check", folder, status=status) for each in row["diagnostics"]}


def test_what_the_results_file_does_not_list_is_left_out(wavescan, sample):
    for trace in list(sample.glob("*.att")):
        shutil.copyfile(trace, sample / trace.name.replace("4711", "5822"))
    list_traces(sample, "*5822*")
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    assert TRACE in message
    assert "sample_results.json does not list it" in message
    assert codes(wavescan, sample) == {"trace_unlisted"}


@pytest.mark.parametrize("name", [TRACE.replace(".att", " (1).att"), "backup.att", f"old/{TRACE}", "old/se1.att"])
def test_a_stray_copy_is_left_out(wavescan, sample, name):
    (sample / "old").mkdir()
    shutil.copyfile(sample / TRACE, sample / name)
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    assert f"{name}: is left out, since it is a copy" in message


def test_a_cut_inside_its_capture_is_left_out_and_so_is_a_cut_of_it(wavescan, sample):
    wavescan("cut", sample, "--dispatch", "1:3", "-o", sample / "small")
    wavescan("cut", sample / "small", "--kernel", "iterate", "-o", sample / "small/smaller")
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    assert "small/: is left out, since it is a cut" in message
    assert count(wavescan, sample / "small")[0] == {"gather": 16, "iterate": 32}
    assert count(wavescan, sample / "small/smaller") == ({"gather": 0, "iterate": 32}, "")


def test_a_plain_cut_beside_its_original_is_left_out_and_so_is_a_cut_of_it(wavescan, sample):
    wavescan("cut", sample / TRACE, "--dispatch", 0, "-o", sample / "small.att")
    wavescan("cut", sample / "small.att", "--dispatch", 0, "-o", sample / "smaller.att")
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    assert "small.att" in message
    assert "smaller.att" in message


def test_the_case_of_an_ending_does_not_matter(wavescan, sample):
    list_traces(sample)
    (sample / TRACE).rename(sample / TRACE.replace(".att", ".ATT"))
    assert count(wavescan, sample) == (ONCE, "")


def test_a_compressed_trace_counts_once(wavescan, sample):
    (sample / f"{TRACE}.gz").write_bytes(gzip.compress((sample / TRACE).read_bytes()))
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    assert "an unpacked copy lies beside it" in message
    (sample / TRACE).unlink()
    assert count(wavescan, sample) == (ONCE, "")


def test_a_linked_folder_is_followed_once(wavescan, sample, tmp_path):
    ranks = tmp_path / "ranks"
    shutil.copytree(sample, ranks / "rank0")
    for name, target in (("rank1", "../sample"), ("latest", "rank0"), ("again", "rank1"), ("up", ".."), ("here", ".")):
        (ranks / name).symlink_to(target)
    waves, message = count(wavescan, ranks)
    assert waves == {"gather": 104, "iterate": 64}
    assert "up: is left out: it is a link to a folder above it" in message


def test_a_broken_link_to_a_trace_is_a_finding(wavescan, sample):
    (sample / TRACE).unlink()
    (sample / TRACE).symlink_to("nowhere")
    assert TRACE in count(wavescan, sample, status=1)[1]


def test_what_is_hidden_is_left_out_and_named(wavescan, sample):
    write_capture(sample / ".trash", dispatch())
    (sample / ".old.att").write_bytes(trace_bytes(dispatch()))
    (sample / ".git").mkdir()
    (sample / f"._{TRACE}").write_bytes(b"a resource fork")
    waves, message = count(wavescan, sample)
    assert waves == ONCE
    (line,) = message.splitlines()
    assert ".old.att: is left out: its name is hidden (likewise .trash)" in line


def test_a_subfolder_that_cannot_be_searched_is_a_finding(wavescan, sample):
    # Permissions do not stop root, but a path longer than the system takes does.
    folder = os.open(sample, os.O_RDONLY)
    for _ in range(os.pathconf(sample, "PC_PATH_MAX") // 200 + 1):
        os.mkdir("d" * 200, dir_fd=folder)
        folder, parent = os.open("d" * 200, os.O_RDONLY, dir_fd=folder), folder
        os.close(parent)
    os.close(folder)
    waves, message = count(wavescan, sample, status=1)
    assert waves == ONCE
    assert "cannot be searched for traces: File name too long" in message
    assert codes(wavescan, sample, status=1) == {"folder_unreadable"}


def test_a_database_that_may_place_the_code_is_named(wavescan, tmp_path):
    folder = write_capture(tmp_path, dispatch())
    trace = (folder / trace_name(0)).read_bytes()
    (folder / trace_name(0)).write_bytes(trace.replace(b"\0ROC", bytes(4)))
    database = sqlite3.connect(folder / "run_results.db")
    database.execute("create table other (id)")
    database.close()
    assert "run_results.db" in wavescan("top", folder).message
    assert "not one of rocprofv3's" in wavescan("ls", folder / "run_results.db").message


def test_what_is_no_sample_file_is_not_read_as_records(wavescan, sample, tmp_path):
    with tarfile.open(tmp_path / "samples.tar", "w") as archive:
        archive.add(CODE, "code.out")
    assert "an ELF file" in wavescan("samples", tmp_path / "samples.tar", "--target", "gfx942", status=3).message
    assert "a thread trace" in wavescan("samples", sample / TRACE, "--target", "gfx942", status=3).message


def test_an_rgp_capture_of_an_unknown_version_is_refused(wavescan, tmp_path):
    (tmp_path / "frame.rgp").write_bytes(b"B00P" + bytes(60))
    for path in (tmp_path / "frame.rgp", tmp_path):
        assert "frame.rgp: byte 4: the capture or this chunk has a version" in wavescan("ls", path, status=3).message
