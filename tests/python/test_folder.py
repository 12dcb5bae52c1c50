import dataclasses
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pandas
import pytest

import wavescan

CODE = "sample_gfx942_code_object_id_1.out"


def assert_same(rows, printed):
    """Each row has the command's value for every key that they share."""
    assert len(rows) == len(printed) > 0
    for row, line in zip(rows, printed, strict=True):
        for key, value in dataclasses.asdict(row).items():
            value = hex(value) if key.endswith("address") and value is not None else value
            assert (list(value) if isinstance(value, tuple) else value) == line.get(key), key


def test_a_folder_answers_as_the_command_does(command, sample):
    with wavescan.open(sample) as folder:
        assert [(file.capture, file.shader_engine) for file in folder.files] == [
            (c, e) for c in range(3) for e in (0, 1)
        ]
        assert_same(folder.dispatches, command.json("ls", sample))
        assert folder.check()
        assert_same(folder.check(), command.json("check", sample))
        for by in ("instruction", "source", "kernel", "category"):
            assert_same(
                folder.top(by, sort="idle"), command.json("top", sample, "--by", by, "--sort", "idle", "--limit", 0)
            )
        assert folder.top(kernel="gather", nth=1) == folder.top(dispatch=folder.dispatches[-1]) != folder.top()
        assert pandas.DataFrame(folder.top())["instruction"][0] == "s_waitcnt vmcnt(0)"


def test_results_and_the_folder_can_be_pickled(sample):
    folder = wavescan.open(sample, threads=1)
    for result in (folder.files, folder.dispatches, folder.check(), folder.top()):
        assert pickle.loads(pickle.dumps(result)) == result
    assert pickle.loads(pickle.dumps(folder)).top() == folder.top()


def test_threads_share_a_folder(sample):
    folder = wavescan.open(sample)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: folder.top(), range(8))) == {wavescan.open(sample).top()}


def test_a_cut_is_a_folder(sample, tmp_path):
    folder = wavescan.open(sample)
    assert folder.cut(tmp_path / "cut", kernel="iterate").top() == folder.top(dispatch=1)
    with pytest.raises(wavescan.OutputError, match="already exists"):
        folder.cut(tmp_path / "cut", dispatch=0)
    assert len(folder.cut(tmp_path / "cut", dispatch=(0, 2), force=True).files) == 4


def test_a_trace_of_a_folder_has_addresses(sample):
    folder = wavescan.open(sample)
    addresses = {int(address) for address in folder.trace(folder.files[2]).instructions()["address"]}
    assert addresses == {row.address for row in folder.top(dispatch=1)}


def test_missing_code_warns_and_can_be_given(sample, tmp_path):
    expected = wavescan.open(sample).top()
    moved = (sample / CODE).rename(tmp_path / "kernels")
    with pytest.warns(wavescan.FolderWarning):
        assert wavescan.open(sample).top().by == "category"
    assert wavescan.open(sample, code={1: moved}).top() == expected
    assert (
        wavescan.open(sample / "sample_4711_shader_engine_0_2.att", code={(1, 0x1000): moved}).top().by == "instruction"
    )


def test_loss_and_errors_are_reported(sample, tmp_path):
    bad = sample / "sample_4711_shader_engine_0_2.att"
    bad.write_bytes(b"garbage!")
    folder = wavescan.open(sample)
    check = folder.check()
    assert not check
    assert f"{bad}: byte 0" in check.messages[0]
    with pytest.warns(wavescan.FolderWarning, match="byte 0"):
        assert not folder.top().complete
    with pytest.raises(wavescan.NoMatchError, match="sample::gather"):
        folder.top(kernel="absent")
    for arguments in ({"by": "x"}, {"nth": 0}, {"dispatch": (2, 1)}, {"dispatch": 0, "kernel": "*"}, {"kernel": "\0"}):
        with pytest.raises(wavescan.InvalidArgumentError):
            folder.top(**arguments)
    for path, listing in ((tmp_path / "absent", None), (sample, tmp_path / "absent")):
        with pytest.raises(FileNotFoundError, match="absent"):
            wavescan.Folder(path, listing=listing)
    with pytest.raises(wavescan.InvalidInputError) as caught:
        wavescan.Folder(sample, listing=bad)
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith(f"{bad}: byte 8: a listing")
    assert caught.value.path == str(bad)


def test_the_dask_example(root, build, sample, tmp_path):
    copies = [shutil.copytree(sample, tmp_path / f"run{number}") for number in range(5)]
    (tmp_path / "empty").mkdir()
    result = subprocess.run(
        [sys.executable, root / "examples/python/many_captures.py", *copies, tmp_path / "empty"],
        env=os.environ | {"PYTHONPATH": str(build / "python")},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert result.returncode == 1
    assert "empty: no .att file" in result.stderr
    expected = [f"{5 * row.exposed:12} {row.kernel!r}" for row in wavescan.open(sample).top("kernel")]
    assert result.stdout.splitlines() == expected


def test_rows_have_all_of_the_commands_keys(command, sample):
    folder = wavescan.open(sample)
    assert set(pandas.DataFrame(folder.check())) == set(command.json("check", sample)[0])
    assert set(command.json("top", sample)[0]) <= set(pandas.DataFrame(folder.top()))
    assert repr(folder.check()) == "<wavescan.Check: 6 rows, complete, 0 messages>"
    assert len(repr(folder.top())) < 80


@pytest.mark.filterwarnings("ignore:.*is missing:wavescan.FolderWarning")
def test_a_trace_has_the_folders_gpu(sample, captures):
    shutil.copy(captures["gfx9"], sample / "sample_4711_shader_engine_0_9.att")  # It uses LDS.
    (sample / CODE).rename(sample / CODE.replace("gfx942", "gfx950"))
    folder = wavescan.open(sample)
    assert {file.target for file in folder.files} == {"gfx950"}
    row = max(folder.dispatches, key=lambda row: row.lds_bytes)
    assert folder.trace(row).dispatches["lds_bytes"].max() == row.lds_bytes
    assert wavescan.open(row.file).dispatches["lds_bytes"].max() == row.lds_bytes
    assert wavescan.open(bytes(folder.trace(row))).dispatches["lds_bytes"].max() < row.lds_bytes


@pytest.mark.filterwarnings("ignore:.*nothing names the GPU:wavescan.FolderWarning")
def test_a_trace_places_gpu_addresses_as_its_folder_does(real_data):
    path = real_data / "traces/gfx950/rocprofv3-wave_gemm"
    folder = wavescan.open(path, listing=path / "isa.tsv")
    expected = {(row.code_object_id, row.address) for row in folder.top()}
    assert not wavescan.open(folder.files[0].file).dispatches["code_object_id"].any()
    trace = folder.trace(0)
    assert set(trace.instructions()[["code_object_id", "address"]].tolist()) == expected
    entry = folder.dispatches[0].code_object_id, folder.dispatches[0].entry_address
    for records in (trace.dispatches, trace.waves(), trace.cut(0).occupancy()):
        assert set(records[["code_object_id", "entry_address"]].tolist()) == {entry}


def test_ways_to_name_a_trace(sample):
    folder = wavescan.open(sample)
    path = folder.files[2].file
    for name in (2, -4, path, os.path.basename(path), os.path.relpath(path), folder.dispatches[2], folder.check()[2]):
        assert folder.trace(name).path == path
    for name in (9, "absent.att"):
        with pytest.raises(wavescan.NoMatchError, match=str(name)):
            folder.trace(name)
    with pytest.raises(wavescan.InvalidArgumentError, match=r"not \(0,\)"):
        wavescan.open(sample, code={(0,): sample / CODE})


def test_selectors(command, sample, tmp_path):
    folder = wavescan.open(sample)
    for spelling in (range(2), slice(2), (None, 2), folder.dispatches[:4], list(folder.dispatches[1:3])):
        assert folder.top(dispatch=spelling) == folder.top(dispatch=(0, 2))
    own = folder.trace(2).dispatches
    for spelling in (own[0], own, [own[0]], folder.dispatches[::5], [0, 1], "0"):
        with pytest.raises(wavescan.InvalidArgumentError):
            folder.top(dispatch=spelling)
    with pytest.raises(wavescan.InvalidArgumentError):
        folder.trace(2).cut(folder.dispatches[0])
    for unit in ("time", "bytes"):
        rows = folder.top(**{unit: (0, 600)})
        assert_same(rows, command.json("top", sample, f"--{unit}", "0:600", "--limit", 0))
        assert rows != folder.top()
    assert len(folder.cut(tmp_path / "cut", bytes=(8, None)).files) == 6


def test_a_cut_warns_of_losses_every_time(sample, tmp_path):
    (sample / "sample_4711_shader_engine_0_2.att").write_bytes(b"garbage!")
    folder = wavescan.open(sample)
    for name in ("first", "second"):
        with pytest.warns(wavescan.FolderWarning) as caught:
            folder.cut(tmp_path / name, dispatch=1)
        assert f"{name}' is not whole" in str(caught[-1].message)
        assert {warning.filename for warning in caught} == {__file__}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            with pytest.raises(wavescan.FolderWarning):
                folder.top()


@pytest.mark.parametrize("has_code", [True, False])
def test_a_cut_keeps_the_target(command, sample, captures, tmp_path, has_code):
    def lds(*arguments):
        return [row["lds_bytes"] for row in command.json("ls", *arguments)]

    for trace in sample.glob("*_shader_engine_1_*"):
        trace.unlink()
    shutil.copy(captures["gfx9"], sample / "sample_4711_shader_engine_0_9.att")  # It uses LDS.
    if not has_code:
        (sample / CODE).unlink()
    command("cut", sample, "--target", "gfx950", "--dispatch", "0:", "-o", tmp_path / "cut")
    assert lds(tmp_path / "cut") == lds(sample, "--target", "gfx950") != lds(sample)


def test_a_trace_warns_of_a_disassembler_that_fails(sample):
    trace = wavescan.open(sample, objdump="/nonexistent").trace(0)
    assert trace.instructions()["address"].all()
    with pytest.warns(wavescan.FolderWarning, match="/nonexistent"):
        trace.top()


@pytest.mark.filterwarnings("ignore:.*was not found:wavescan.FolderWarning")
def test_without_code_a_whole_trace_lacks_only_addresses(sample):
    (sample / CODE).unlink()
    folder = wavescan.open(sample)
    check, verdict = folder.check(), folder.trace(0).verdict()
    assert check
    assert (verdict.complete, verdict.stitch_problem) == (True, "no_code")
    assert "give its file in `code`, with the id 1" in check.messages[0]


def test_paths_mean_what_they_meant_when_given(sample, tmp_path, monkeypatch):
    expected = wavescan.open(sample).top()
    (sample / "inner").mkdir()
    (tmp_path / "link").symlink_to(sample / "inner")
    (tmp_path / "od").write_text('#!/bin/sh\necho I was run >&2; touch "$0.ran"; exit 1\n')
    (tmp_path / "od").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stray.att").touch()
    folder, with_tool = wavescan.open("link/.."), wavescan.open("sample", objdump="./od")
    monkeypatch.chdir("/")
    assert folder.top() == expected
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with_tool.top()
    assert (tmp_path / "od.ran").exists()


def test_a_page_does_not_say_where_the_capture_lay(sample, tmp_path):
    (sample / CODE).unlink()
    with pytest.warns(wavescan.FolderWarning):
        wavescan.open(sample).export(tmp_path / "page.html", to="html")
    page = (tmp_path / "page.html").read_text()
    assert '"path":"sample"' in page
    assert "without a PC" in page
    assert tmp_path.name not in page


def test_a_diff_gives_the_after_run_the_same_code(sample, tmp_path):
    folder = wavescan.open(sample, code={1: (sample / CODE).rename(tmp_path / "kernels")})
    assert folder.diff(sample) == folder.diff(folder)


def test_failed_output_is_an_os_error(sample, tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(OSError, match="use `force`") as caught:
        wavescan.open(sample).export(tmp_path / "out", to="csv")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (type(error), error.path, error.errno) == (wavescan.OutputError, str(tmp_path / "out"), None)


def test_a_closed_folder_leaves_its_traces_valid(sample):
    with wavescan.open(sample) as folder:
        trace = folder.trace(0)
    with pytest.raises(wavescan.InvalidArgumentError, match="closed"):
        folder.top()
    assert trace.instructions()["address"].all()


@pytest.mark.parametrize("wrap", [str, lambda path: path, lambda path: [path], lambda path: {0: path}])
def test_code_needs_no_id(sample, tmp_path, wrap):
    expected = wavescan.open(sample).top()
    rows = wavescan.open(sample, code=wrap((sample / CODE).rename(tmp_path / "kernels"))).top()
    assert rows == expected
    assert any(" -> " in (row.source_chain or "") for row in rows)


def test_a_limit_of_ours_is_no_verdict_on_the_trace(sample):
    # One trace must be readable, and one without tokens fits the budget.
    first, *others = sorted(sample.glob("*.att"))
    for other in others:
        other.unlink()
    (sample / "other.att").write_bytes(first.read_bytes()[:8] + bytes(64))
    check = wavescan.Folder(sample, memory_budget=100_000).check()
    assert "not_checked" in [row.verdict for row in check]
    assert "damaged" not in [row.verdict for row in check]
    assert "limit_reached" in [message.code for message in check.messages]
    assert not check
