"""Exports and comparisons from Python, against the decoder's own records."""

import dataclasses
import pickle
from collections import defaultdict

import pytest
from marked import write_marked
from perfetto_file import PerfettoFile, pair_up

import wavescan

pytestmark = pytest.mark.filterwarnings("ignore::wavescan.FolderWarning")


def lives(trace):
    return pair_up(trace.occupancy()[["time", "cu", "simd", "slot", "start"]].tolist())


def test_perfettos_waves_and_instructions_are_the_decoders(capture, tmp_path):
    trace = wavescan.open(capture)
    assert wavescan.Folder(capture).export(tmp_path / "out", to="perfetto", dispatch=(0, None))
    file = PerfettoFile((tmp_path / "out").read_bytes())
    assert file.waves() == lives(trace)
    assert sorted((wave.begin, wave.end) for wave in file.on("Slot")) == sorted(life[4:] for life in lives(trace))
    traced = file.on("Instructions")
    assert sorted((wave.begin, wave.end, wave.args["dispatch"]) for wave in traced) == sorted(
        trace.waves()[["begin_time", "end_time", "dispatch"]].tolist()
    )
    assert sorted(
        (each.begin, each.args["cycles"], each.args["stall"]) for wave in traced for each in wave.children
    ) == sorted(trace.instructions()[["time", "duration", "stall"]].tolist())


def test_perfettos_counters_are_the_decoders(root, tmp_path):
    path = root / "corpora/fuzz/decode_gfx9/busy"
    with pytest.warns(wavescan.FolderWarning, match="lost packets"):
        assert not wavescan.Folder(path).export(tmp_path / "out", to="perfetto")
    shown = PerfettoFile((tmp_path / "out").read_bytes()).counters["GPU", "SE ?", "CU 0", "Counter 1"]
    samples = wavescan.open(path).decode("perf_samples")["perf_samples"]
    assert shown[:-1] == [(sample["time"], sample["counter1"]) for sample in samples]
    assert shown[-1][1] == 0


@pytest.mark.parametrize("to", ["perfetto", "viewer", "csv"])
def test_an_export_is_the_commands(command, sample, tmp_path, to):
    def read(path):
        return {p.name: p.read_bytes() for p in path.rglob("*.json")} if path.is_dir() else path.read_bytes()

    folder = wavescan.open(sample)
    assert folder.export(tmp_path / "ours", to=to, bytes=(1000, 1500), cycles=to == "perfetto")
    flags = ["--cycles"] if to == "perfetto" else []
    command("export", sample, "--to", to, "--bytes", "1000:1500", *flags, "-o", tmp_path / "theirs")
    assert read(tmp_path / "ours") == read(tmp_path / "theirs")
    with pytest.raises(wavescan.OutputError):
        folder.export(tmp_path / "ours", to=to)
    assert folder.export(tmp_path / "ours", to=to, kernel="iterate", force=True)
    assert read(tmp_path / "ours") != read(tmp_path / "theirs")


def test_bad_requests(sample, tmp_path):
    folder = wavescan.open(sample)
    for request in ({"to": "pdf"}, {"to": "csv", "time": (0, 9), "bytes": (0, 9)}):
        with pytest.raises(wavescan.InvalidArgumentError):
            folder.export(tmp_path / "out", **request)
    with pytest.raises(wavescan.NoMatchError):
        folder.diff(folder, kernel="absent")


def test_a_diff_is_the_commands(command, sample):
    after = sample / "sample_4711_shader_engine_0_5.att"
    changes = wavescan.open(sample).diff(after)
    assert changes.complete
    assert [dataclasses.asdict(row) for row in changes] == command.json("diff", sample, after, "--limit", 0)
    assert pickle.loads(pickle.dumps(changes)) == changes


def test_wave_cycles_and_occupancy_follow_from_the_waves(sample):
    path = sample / "sample_4711_shader_engine_0_1.att"
    waves = lives(wavescan.open(path))
    busy = defaultdict(set)
    for _, cu, simd, _, begin, end in waves:
        busy[cu, simd].update(range(begin, end))
    cycles = sum(end - begin for *_, begin, end in waves)
    found = {row.measure: row.after for row in wavescan.Folder(path).diff(path)}
    assert found["wave_cycles"] == cycles / len(waves)
    assert found["occupancy"] == cycles / sum(map(len, busy.values())) > 1


def test_sources_can_be_mapped_and_a_size_limited(sample, tmp_path):
    folder = wavescan.open(sample)
    (tmp_path / "kernels.hip").write_text("moved\n")
    folder.export(tmp_path / "out", to="viewer", dispatch=0, sources=True, source_map={"corpora/sample": tmp_path})
    assert (tmp_path / "out" / "source_0_kernels.hip").read_text() == "moved\n"
    with pytest.raises(wavescan.Error, match="select less, such as .*; or raise `max_size`"):
        folder.export(tmp_path / "large", to="perfetto", max_size=20_000)
    assert not (tmp_path / "large").exists()


def test_top_sums_by_marker(tmp_path):
    rows = wavescan.open(write_marked(tmp_path)).top(by="marker")
    assert (rows.by, rows[0].marker, rows[0].marker_kind, rows[0].spans) == ("marker", "load_tile(int)", "function", 2)
    assert sum(row.time_percent for row in rows) == pytest.approx(100)
