"""Archives, databases and .rgp files, from Python."""

import gzip
import shutil

from containers import BASE, label, rdf, with_driver_markers, write_database

import wavescan

TRACE = "sample_4711_shader_engine_0_1.att"


def test_a_container_opens_as_a_folder(sample, tmp_path):
    expected = [row.kernel for row in wavescan.open(sample).dispatches]
    for path in (shutil.make_archive(tmp_path / "run", "zip", sample), write_database(sample / "sample_results.db")):
        folder = wavescan.open(path)
        assert isinstance(folder, wavescan.Folder) and len(folder.dispatches) == len(expected)
    tokens = with_driver_markers((sample / TRACE).read_bytes())[8:]
    (tmp_path / "frame.rgp").write_bytes(rdf({0: tokens}, {1: next(sample.glob("*.out")).read_bytes()}, [(BASE, 1)]))
    folder = wavescan.open(tmp_path / "frame.rgp")
    assert isinstance(folder, wavescan.Folder) and [row.kernel for row in folder.dispatches] == expected[:1]
    assert len(folder.trace(0).waves()) == len(wavescan.open(sample / TRACE).waves()) != 0


def test_dispatches_have_their_grids_and_labels(sample, tmp_path):
    tokens = with_driver_markers((sample / TRACE).read_bytes(), label("blur"), [12 | 1 << 7, 2, 1], [6 << 7, 0, 0])
    (tmp_path / "frame.rgp").write_bytes(
        rdf({0: tokens[8:]}, {1: next(sample.glob("*.out")).read_bytes()}, [(BASE, 1)])
    )
    (row,) = wavescan.open(tmp_path / "frame.rgp").dispatches
    assert (row.pipeline, row.labels, row.grid_x) == ("0000000100000002", "blur", None)
    assert wavescan.open(tmp_path / "frame.rgp").trace(0).info.realtime_hz == 100_000_000
    (sample / "sample_results.json").unlink(missing_ok=True)
    rows = wavescan.open(write_database(sample / "sample_results.db")).dispatches
    assert [(row.grid_x, row.grid_y, row.grid_z, row.labels) for row in rows[:3:2]] == [(4096, 2, 1, None), (None,) * 4]


def test_a_compressed_trace_opens_as_a_trace(sample, tmp_path):
    (tmp_path / "one.att.gz").write_bytes(gzip.compress((sample / TRACE).read_bytes()))
    trace = wavescan.open(tmp_path / "one.att.gz")
    assert isinstance(trace, wavescan.Trace) and len(trace.dispatches) == 1


def test_a_databases_samples_have_the_fields_of_their_blobs(sample):
    database = write_database(
        sample / "sample_results.db", "3.1.0", [(0x1E70, 1, -1, 0, 0, 3), (0x1E5C, 1, 1, 1, 1, 0)]
    )
    records = wavescan.read_samples(database).records
    assert records[["exec_mask", "timestamp", "simd", "workgroup_x"]].tolist() == [
        (2**64 - 1, 100, 2, 70000),
        (1, 101, 0, 0),
    ]
