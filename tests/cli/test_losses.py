"""No selector, cut or closed pipe turns lost data into a whole result."""

import json
import os
import re
import shutil

import pytest

CHOOSERS = ["top", "diff", "cut", "perfetto", "viewer", "csv", "html"]


def trace(engine, dispatch_id):
    return f"sample_4711_shader_engine_{engine}_{dispatch_id}.att"


def list_traces(folder):
    names = sorted(path.name for path in folder.glob("*.att"))
    process = {"strings": {"att_filenames": names}}
    (folder / "sample_results.json").write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))


@pytest.fixture(params=CHOOSERS)
def choose(request, wavescan, sample, tmp_path):
    """Each command that takes a selector, on the sample."""
    out = ["-o", tmp_path / "out", "--force"]
    commands = {"top": ["top", sample], "diff": ["diff", sample, sample], "cut": ["cut", sample, *out]}
    command = commands.get(request.param, ["export", sample, "--to", request.param, *out])
    return lambda *selector, status: wavescan(*command, *selector, status=status).message


def test_a_capture_that_cannot_be_counted_is_a_finding(choose, sample):
    (sample / trace(0, 2)).write_bytes(b"garbage!")
    choose("--dispatch", 2, status=0)  # The other engine tells how many there were.
    (sample / trace(1, 2)).write_bytes(b"garbage!")
    for selector in (["--dispatch", 1], ["--kernel", "gather", "--nth", 1], ["--kernel", "iterate"], ["--dispatch", 2]):
        assert re.search(f"{trace(0, 2)}: byte 0.*likewise {trace(1, 2)}", choose(*selector, status=1))
    choose("--kernel", "gather", "--nth", 0, status=0)
    for path in sample.glob("*.att"):
        path.write_bytes(b"garbage!")
    choose("--kernel", "gather", status=3)


def test_a_kernel_may_have_run_in_a_capture_that_cannot_be_read(wavescan, sample):
    for engine in (0, 1):
        (sample / trace(engine, 5)).write_bytes(b"garbage!")
    assert trace(0, 5) in wavescan("top", sample, "--kernel", "gather", status=1).message


def test_a_missing_trace_is_a_finding_where_it_bears_on_the_choice(choose, sample):
    list_traces(sample)
    (sample / trace(1, 2)).unlink()
    for selector in (["--dispatch", 1], ["--kernel", "iterate"]):
        assert f"{trace(1, 2)}: is missing" in choose(*selector, status=1)
    choose("--dispatch", 2, status=0)
    (sample / trace(0, 2)).unlink()
    assert f"{trace(0, 2)}: is missing" in choose("--dispatch", 1, status=1)
    choose("--dispatch", 0, status=0)


def test_a_cut_remembers_what_it_lacks(wavescan, sample, tmp_path):
    list_traces(sample)
    (sample / trace(1, 2)).unlink()
    assert "is missing" in wavescan("top", sample, status=1).message
    (sample / trace(1, 5)).write_bytes(b"garbage!")
    wavescan("cut", sample, "--dispatch", "1:", "-o", tmp_path / "cut", status=1)
    rows = wavescan.json("check", tmp_path / "cut", status=1)
    missing = {os.path.basename(row["file"]) for row in rows if row["verdict"] == "missing"}
    assert missing == {trace(1, 2), trace(1, 5)}


def test_a_buffer_that_filled_before_the_choice_is_a_loss(wavescan, sample, tmp_path):
    folder = tmp_path / "joined"
    folder.mkdir()
    shutil.copy(next(sample.glob("*.out")), folder)
    gather, iterate = ((sample / trace(0, number)).read_bytes() for number in (1, 2))
    (folder / trace(0, 1)).write_bytes(gather + iterate[18:])  # Without its header and the start of its clock.
    start = wavescan.json("ls", folder)[1]["time"]
    export = ["export", folder, "--to", "perfetto", "-o", "-"]
    selectors = (["--dispatch", 1], ["--kernel", "iterate"], ["--time", f"{start}:"], ["--bytes", f"{len(gather)}:"])
    for data, status in ((gather + iterate[18:], 0), (gather[:5000], 1)):
        (folder / trace(1, 1)).write_bytes(data)
        for selector in selectors:
            wavescan(*export, *selector, status=status)
        wavescan("top", folder, "--dispatch", 1, status=status)
    (folder / trace(1, 1)).write_bytes(gather + iterate[8:3000])
    wavescan("top", folder, "--dispatch", 0)
    wavescan("top", folder, "--kernel", "gather")


def test_a_folder_cut_says_that_it_runs_to_the_end(wavescan, sample, tmp_path):
    path = sample / trace(0, 1)
    path.write_bytes(path.read_bytes()[:5000])
    lines = wavescan("cut", sample, "--dispatch", 0, "-o", tmp_path / "cut", status=1).message.splitlines()
    assert lines[1:] == [f"wavescan: {path}: the trace ends before all selected waves do, so the cut runs to its end"]


@pytest.mark.parametrize(("flag", "key"), [("--time", "cycles"), ("--bytes", "size_bytes")])
def test_a_trace_that_ends_before_a_cut_is_a_finding_only_if_it_is_cut_short(wavescan, sample, tmp_path, flag, key):
    rows = sorted(wavescan.json("info", sample), key=lambda row: row[key])
    command = ("cut", sample, flag, f"{rows[0][key] + 1}:", "-o", tmp_path / "cut", "--force")
    assert "left out of the cut" in wavescan(*command).message
    os.truncate(rows[0]["file"], 1500)
    wavescan(*command, status=1)


def test_a_trace_that_ends_inside_the_bytes_gives_what_it_has(wavescan, sample, tmp_path):
    def waves(folder):
        return [row["wave_starts"] for row in wavescan.json("info", folder)]

    sizes = [path.stat().st_size for path in sample.glob("*.att")]
    assert min(sizes) < max(sizes)
    wavescan("cut", sample, "--bytes", f"0:{max(sizes)}", "-o", tmp_path / "cut")
    assert waves(tmp_path / "cut") == waves(sample)
    wavescan("cut", sample, "--bytes", f"0:{max(sizes) + 1}", "-o", tmp_path / "past", status=2)


def test_a_closed_pipe_hides_no_finding_and_spoils_an_export(wavescan, sample):
    reader, writer = os.pipe()
    os.close(reader)
    bad = sample / trace(1, 2)
    commands = [["check"], ["top"], ["ls"], ["info"], ["diff", sample]]
    for command in commands:
        wavescan(*command, sample, stdout=writer)
    for to in ("perfetto", "csv", "html"):
        assert "cannot write" in wavescan("export", sample, "--to", to, "-o", "-", stdout=writer, status=3).message
    data = bad.read_bytes()
    bad.write_bytes(data[:8] + b"\x00\x40" + data[8:])  # Reports lost packets.
    for command in commands:
        wavescan(*command, sample, stdout=writer, status=1)
    wavescan("tokens", bad, stdout=writer, status=1)
    os.close(writer)
