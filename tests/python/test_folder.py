import dataclasses
import doctest
import os
import pickle
import shutil
import subprocess
import sys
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
        assert_same(folder.check().traces, command.json("check", sample))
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
    assert b"wavescan._" not in pickle.dumps((folder, folder.top()))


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
    with pytest.raises(wavescan.InvalidInputError) as caught:
        wavescan.Folder(tmp_path / "absent")
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith(f"{tmp_path}/absent: cannot open")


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


def test_the_manual_shows_what_is_printed(root, command, monkeypatch):
    monkeypatch.chdir(root)
    manual = (root / "docs/folders.md").read_text()
    typed, *shown = manual.split("```console\n")[1].split("```")[0].splitlines()
    assert command(*typed.split()[2:]).stdout.decode().splitlines() == shown
    session = doctest.DocTestParser().get_doctest(
        manual.split("```pycon")[1].split("```")[0], {}, "folders.md", None, 0
    )
    assert tuple(doctest.DocTestRunner().run(session)) == (0, 4)
