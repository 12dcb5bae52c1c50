"""What the exports take from rocprofv3's ui_output folder, and the map of source paths."""

import json
import os
import shutil

import pytest
from perfetto_file import PerfettoFile
from synthetic import dispatch, page_data, token, write_capture

BUILT_AS = "corpora/sample/kernels.hip"


@pytest.fixture
def run(tmp_path):
    """As rocprofv3 lays it out by default. Returns the folder of the traces and the ui_output folder."""
    counters = [token(8, 14, at12=5, at25=6), token(8, 14, at12=7)]
    traces = write_capture(tmp_path / "run" / "host", counters + dispatch("gather"))
    viewer = tmp_path / "run" / "ui_output_agent_4711_dispatch_1"
    viewer.mkdir()
    return traces, viewer


def write_lines(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n" * 30)


def name_copy(viewer, name):
    (viewer / "snapshots.json").write_text(json.dumps({"corpora": {"sample": {"kernels.hip": name}}}))


@pytest.fixture(params=["html", "viewer"])
def source_of(request, wavescan, tmp_path):
    """The first line that the export has of the source, or None; and the messages."""

    def export(path, *flags):
        out = tmp_path / "out"
        result = wavescan(
            "export", path, "--to", request.param, "-o", out, "--force", "--sources", *flags, cwd=tmp_path
        )
        if request.param == "html":
            lines = [text for _, text in page_data(out.read_bytes())["files"][0]["lines"]]
        else:
            lines = [line for copy in out.glob("source_*") for line in copy.read_text().splitlines()]
        return next(iter(lines), None), result.message

    return export


def test_a_mapped_file_outranks_the_captures_copy_and_that_the_original(source_of, run, tmp_path):
    traces, viewer = run
    text, message = source_of(traces)
    assert text is None
    assert (
        f"{BUILT_AS}: source not found, and the capture has no copy of it; say where it is with --source-map" in message
    )
    assert "nor is it at moved/kernels.hip" in source_of(traces, "--source-map", "corpora/sample=moved")[1]

    write_lines(tmp_path / BUILT_AS, "edited since")
    assert source_of(traces)[0] == "edited since"
    write_lines(viewer / "source_0_kernels.hip", "as it ran")
    name_copy(viewer, "source_0_kernels.hip")
    for path in (traces, traces.parent, next(traces.glob("*.att"))):
        assert source_of(path)[0] == "as it ran"

    write_lines(tmp_path / "moved" / "kernels.hip", "mapped")
    write_lines(tmp_path / "wrong" / "sample" / "kernels.hip", "by a shorter prefix")
    assert source_of(traces, "--source-map", "corpora=wrong", "--source-map", "corpora/sample/=moved")[0] == "mapped"
    assert source_of(traces, "--source-map", "corpora/sam=moved")[0] == "as it ran"
    shutil.rmtree(tmp_path / "moved")
    write_lines(tmp_path / "moved" / BUILT_AS, "below")
    assert source_of(traces, "--source-map", "=moved")[0] == "below"


@pytest.mark.parametrize("form", ["gztar", "zip"])
def test_an_archive_keeps_the_captures_copies(source_of, run, tmp_path, form):
    traces, viewer = run
    write_lines(viewer / "source_0_kernels.hip", "as it ran")
    name_copy(viewer, "source_0_kernels.hip")
    for inside in ("run", "run/."):
        packed = shutil.make_archive(tmp_path / "packed", form, *os.path.split(f"{tmp_path}/{inside}"))
        assert source_of(packed)[0] == "as it ran"


def test_a_copy_lies_in_its_folder(source_of, run, tmp_path):
    traces, viewer = run
    write_lines(tmp_path / "run" / "key", "secret")
    (viewer / "source_link.hip").symlink_to(tmp_path / "run" / "key")
    (viewer / "source_folder").mkdir()
    for name in ("../key", "source_folder/../../key", "source_link.hip", "source_absent.hip"):
        name_copy(viewer, name)
        assert source_of(traces)[0] is None
    (viewer / "snapshots.json").write_text("{")
    assert "snapshots.json: not whole, valid JSON" in source_of(traces)[1]


def test_a_map_needs_its_sign_and_the_sources(wavescan, sample):
    flags = ("export", sample, "--to", "html", "-o", "-", "--source-map")
    assert "OLD=NEW" in wavescan(*flags, "old", "--sources", status=2).message
    assert "needs the option sources" in wavescan(*flags, "old=new", status=2).message


def test_counters_get_the_names_that_the_capture_has(wavescan, run, tmp_path):
    traces, viewer = run

    def names(path=traces):
        wavescan("export", path, "--to", "viewer", "-o", tmp_path / "out", "--force")
        file = PerfettoFile(wavescan("export", path, "--to", "perfetto", "-o", "-").stdout)
        tracks = [track[-1] for track in file.counters if track[-2] == "CU 0"]
        return json.loads((tmp_path / "out" / "filenames.json").read_text())["counter_names"], tracks

    assert names() == ([f"COUNTER_{number}" for number in range(4)], ["Counter 0", "Counter 1"])
    (viewer / "filenames.json").write_text('{"counter_names": ["SQ_WAVES", "SQ_INSTS_VALU:1"]}')
    packed = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "run")
    assert names() == names(packed) == (["SQ_WAVES", "SQ_INSTS_VALU:1"],) * 2
