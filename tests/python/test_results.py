"""The package gives what the command gives, and what AMD's decoder gave on hardware traces."""

import dataclasses
import doctest
import json
import lzma
import re
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import wavescan
from wavescan._native import ffi, lib

# Most of these traces come without their code.
pytestmark = pytest.mark.filterwarnings("ignore:.*code object [0-9]+ was not found:wavescan.FolderWarning")


def test_header_and_info_are_the_commands(command, capture):
    trace = wavescan.open(capture)
    ours = {"file": trace.path, **dataclasses.asdict(trace.header), **dataclasses.asdict(trace.info)}
    [printed] = command.json("info", capture)
    assert {key: ours[key] for key in printed} == printed
    assert dataclasses.asdict(trace.info).keys() <= printed.keys()
    assert wavescan.detect(capture.read_bytes()[:8]) == trace.header
    assert wavescan.__version__ in command("--version").stdout.decode()


def test_records_have_the_commands_keys_and_values(command, capture):
    trace = wavescan.open(capture)
    rows = command.json("ls", capture, "--events")
    dispatches = [row for row in rows if row["kind"] == "dispatch"]
    events = [row for row in rows if row["kind"] != "dispatch"]
    assert [row["kind"] for row in events] == [wavescan.EventKind(kind).name.lower() for kind in trace.events["kind"]]
    for expected, records in [(dispatches, trace.dispatches), (events, trace.events)]:
        for row, record in zip(expected, records, strict=True):
            numbers = {key: value for key, value in row.items() if key not in ("file", "kind") and value is not None}
            numbers = {key: int(value, 16) if isinstance(value, str) else value for key, value in numbers.items()}
            assert {key: record[key] for key in numbers} == numbers


def test_cuts_are_the_commands(command, capture):
    trace = wavescan.open(capture)

    def expected(*flags):
        return command("cut", capture, *flags, "-o", "-").stdout

    assert bytes(trace.cut(trace.dispatches[3])) == bytes(trace.cut(3)) == expected("--dispatch", 3)
    assert bytes(trace.cut(trace.dispatches[1:4])) == bytes(trace.cut((1, 4))) == expected("--dispatch", "1:4")
    assert bytes(trace.cut((4, None))) == expected("--dispatch", "4:")
    assert bytes(trace.cut(time=(5000, 30000))) == expected("--time", "5000:30000")
    assert bytes(trace.cut(bytes=(701, None))) == expected("--bytes", "701:")
    assert [bytes(cut) for cut in trace.cuts(trace.dispatches[::-1])] == [bytes(trace.cut(5 - n)) for n in range(6)]
    assert trace.cuts([]) == []


@pytest.mark.filterwarnings("ignore:.*<cut>:wavescan.FolderWarning")
def test_a_cut_decodes_to_its_dispatchs_instructions(capture):
    trace = wavescan.open(capture)
    small = trace.cut(trace.dispatches[3])

    def of_dispatch(source, index):
        frame = pd.DataFrame(source.instructions()).merge(
            pd.DataFrame(source.waves()), left_on="wave", right_on="index"
        )
        frame = frame[frame["dispatch"] == index]
        return frame["category"].tolist(), (frame["time"] - source.dispatches[index]["time"]).tolist()

    assert len(of_dispatch(small, 0)[0]) >= 80
    assert of_dispatch(small, 0) == of_dispatch(trace, 3)


def test_pandas_takes_every_kind_as_it_is(captures):
    trace = wavescan.open(captures["gfx12"])
    kinds = ["waves", "instructions", "timeline", "occupancy", "realtime", "shader_data", "other_simd", "perf_samples"]
    for records in [trace.dispatches, trace.events, trace.extents, *trace.decode(*kinds).values()]:
        frame = pd.DataFrame(records)
        assert frame.shape == (len(records), len(records.dtype.names))
        assert {dtype.kind for dtype in frame.dtypes} <= set("uib")
    assert trace.occupancy()["start"].sum() == trace.info.wave_starts == trace.extents["waves"].sum()
    assert not trace.dispatches.flags.writeable
    assert trace.instructions().flags.writeable


def test_every_form_of_listing_gives_the_same_addresses(kernel, listing):
    table = {}
    for line in listing.read_text().splitlines():
        address, code_object_id, size, text = line.split("\t")
        table[int(code_object_id), int(address, 16)] = (text, int(size))
    parsed = wavescan.Listing(listing)
    assert {place: parsed(*place) for place in table} == table
    assert parsed(99, 0) is None

    expected = wavescan.open(kernel, listing=parsed).instructions()
    assert set(expected[["code_object_id", "address"]].tolist()) <= set(table)
    for form in [listing, str(listing), listing.read_bytes(), lambda *place: table.get(place)]:
        trace = wavescan.open(kernel, listing=form)
        assert np.array_equal(trace.instructions(), expected)
        assert np.array_equal(trace.cut(0).instructions()["address"], expected["address"])
        assert trace.verdict().instructions_with_pc == len(expected)


@pytest.mark.filterwarnings("ignore:.*(waves unfinished|instructions may be missing):wavescan.FolderWarning")
def test_the_verdict_says_what_is_missing(kernel, listing):
    whole = wavescan.open(kernel, listing=listing).verdict()
    assert whole
    assert (whole.stitch_problem, whole.first_packet_loss_offset) == (None, None)
    half = wavescan.open(kernel.read_bytes()[: kernel.stat().st_size // 2]).verdict()
    assert not half
    assert half.waves_without_end > 0
    unknown = wavescan.open(kernel, listing=lambda *place: None).verdict()
    assert (unknown.complete, unknown.stitch_problem) == (True, "no_code")


def test_streams_give_the_same_records_in_any_chunks(capture):
    trace = wavescan.open(capture)
    data = capture.read_bytes()
    scanner = wavescan.Scanner("dispatches", count_waves=True)
    decoder = wavescan.Decoder("instructions", "realtime", listing=lambda *_: None)
    for stream, kind, expected in [
        (scanner, "dispatches", trace.dispatches),
        (decoder, "instructions", trace.instructions()),
    ]:
        parts = [stream.feed(data[start : start + 97])[kind] for start in range(0, len(data), 97)]
        assert sum(len(part) > 0 for part in parts) > 1
        assert np.array_equal(np.concatenate([*parts, stream.feed(last=True)[kind]]), expected)
    assert scanner.info == trace.info
    assert dataclasses.replace(decoder.verdict(), complete=True) == trace.verdict()
    assert not wavescan.Scanner("dispatches", times=False).feed(data, last=True)["dispatches"]["time"].any()


def test_no_object_is_made_for_a_row(kernel):
    data = kernel.read_bytes()
    trace = wavescan.open(data + data[8:] * 999)
    tracemalloc.start()
    try:
        instructions = trace.instructions()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(instructions) == 1000 * len(wavescan.open(data).instructions()) > 300_000
    assert peak < instructions.nbytes + 8 * len(instructions)


def test_nothing_of_the_header_is_left_out():
    def fields(struct):
        return {name for name, _ in ffi.typeof(struct).fields} - {"struct_size", "reserved"}

    for summary, struct in [(wavescan.Header, "header"), (wavescan.Info, "scan_info"), (wavescan.Verdict, "verdict")]:
        assert set(summary.__annotations__) == fields(f"wavescan_{struct}")
    assert set(wavescan.Options.__annotations__) == fields("wavescan_options") - {
        "allocate",
        "release",
        "allocator_context",
    }
    named = {wavescan.EventKind: "event_kind", wavescan.Category: "category", wavescan.WaveState: "wave_state"}
    for enum, name in named.items():
        names = {value: ffi.string(getattr(lib, f"wavescan_{name}_name")(value)).decode() for value in range(256)}
        assert {item.value: item.name.lower() for item in enum} == {v: n for v, n in names.items() if n != "unknown"}


@pytest.mark.filterwarnings("ignore:<cut>:wavescan.FolderWarning")
@pytest.mark.parametrize("page", ["python.md", "tutorial.md"])
def test_the_manuals_examples(page, root, captures, kernel, listing, tmp_path, monkeypatch):
    for source, name in [(captures["gfx12"], "big.att"), (kernel, "kernel.att"), (listing, "kernel.tsv")]:
        shutil.copy(source, tmp_path / name)
    (tmp_path / "corpora").symlink_to(root / "corpora")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs" / page).read_text(), flags=re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples)
    assert failed == 0
    assert attempted > 10


def test_the_files_of_a_wheel_work_on_their_own(build, kernel, tmp_path):
    subprocess.run(["cmake", "--install", build, "--component", "python", "--prefix", tmp_path], check=True)
    assert (tmp_path / "wavescan/py.typed").exists()
    script = "import sys, wavescan; print(wavescan.__file__, len(wavescan.open(sys.argv[1]).cut(0).waves()))"
    printed = subprocess.check_output([sys.executable, "-c", script, kernel], cwd=tmp_path, text=True)
    assert printed == f"{tmp_path}/wavescan/__init__.py 6\n"


@pytest.mark.filterwarnings("ignore:.*(PCs may be wrong|which code was loaded|made no sense):wavescan.FolderWarning")
def test_hardware_traces_give_the_recorded_instructions(real_data):
    def read(path):
        return path.read_bytes() if path.exists() else lzma.decompress(path.with_name(f"{path.name}.xz").read_bytes())

    paths = sorted(real_data.glob("traces/*/*/*.att"))
    assert paths
    for path in paths:
        lines = map(json.loads, read(path.with_suffix(".expected.jsonl")).splitlines())
        waves = [wave for line in lines if line["type"] == "wave" for wave in line["records"]]
        trace = wavescan.open(path, listing=read(path.with_name("isa.tsv")), compat="0.1.6")
        ours = trace.instructions()[["time", "category", "stall", "duration", "address", "code_object_id"]]
        assert ours.tolist() == [tuple(row) for wave in waves for row in wave["instructions"]], path
