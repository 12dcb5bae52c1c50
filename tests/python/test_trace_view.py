"""A trace has the code, the warnings, the selectors and the rows of a folder."""

import dataclasses
import os
import pickle
import warnings

import numpy as np
import pandas
import pytest
from synthetic import PACKET_LOSS, dispatch, launch, steps, trace_bytes, trace_name, wave, write_capture

import wavescan
from wavescan._rows import make_row

pytestmark = pytest.mark.filterwarnings("ignore::wavescan.FolderWarning")
CODE = "run_gfx942_code_object_id_1.out"
THREE = dispatch("iterate", 1) + dispatch("gather", 2) + dispatch("iterate", 3)


@pytest.fixture
def path(tmp_path):
    return write_capture(tmp_path / "run", THREE) / trace_name(0)


def warned(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    return {(each.message.code, each.message.severity, str(each.message)) for each in caught}


def test_only_the_source_decides_what_is_opened(path):
    for options in ({}, {"code": {1: path.with_name(CODE)}}, {"objdump": "objdump"}, {"threads": 1}):
        for source in (path, path.read_bytes(), [path.read_bytes()]):
            assert type(wavescan.open(source, **options)) is wavescan.Trace
        assert type(wavescan.open(path.parent, **options)) is wavescan.Folder


def test_every_source_takes_code(path):
    folder = wavescan.open(path.parent)
    data, code = path.read_bytes(), {1: path.with_name(CODE)}
    for trace in (
        wavescan.open(path),
        folder.trace(0),
        wavescan.open(data, code=code),
        wavescan.open([data], code=code),
    ):
        assert set(trace.instructions()["address"].tolist()) == {row.address for row in folder.top()}
        assert list(trace.top("source")) == list(folder.top("source"))
        assert trace.check()
        assert warned(trace.instructions) == set()
        assert {row.change for row in trace.diff(folder)} <= {0, None}
    assert {code for code, _, _ in warned(wavescan.open(data).instructions)} == {"code_missing"}


def test_every_form_of_listing_serves_a_folder_and_top(kernel, listing):
    parsed = wavescan.Listing(listing)
    expected = wavescan.open(kernel, listing=listing).top()
    assert expected.by == "instruction"
    for form in (listing.read_bytes(), parsed, lambda *place: parsed(*place)):
        assert wavescan.open(kernel, listing=form).top() == wavescan.Folder(kernel, listing=form).top() == expected


def test_an_exception_in_a_folders_listing_reaches_the_caller(sample):
    with pytest.raises(ZeroDivisionError):
        wavescan.open(sample, listing=lambda *_: 1 / 0).top(dispatch=(0, 3), sort="hits")


@pytest.mark.parametrize(
    ("selectors", "ran"),
    [
        ({"dispatch": 1}, [("gather", 2)]),
        ({"dispatch": "last"}, [("iterate", 3)]),
        ({"dispatch": (1, None)}, [("gather", 2), ("iterate", 3)]),
        ({"kernel": "*iterate*"}, [("iterate", 1), ("iterate", 3)]),
        ({"kernel": "*iterate*", "nth": 1}, [("iterate", 3)]),
        ({"time": (0, 60)}, [("iterate", 1)]),
        ({"bytes": (0, len(trace_bytes(dispatch())) - 20)}, [("iterate", 1)]),
    ],
)
def test_selectors_mean_the_same_on_both(path, selectors, ran):
    trace, counts = wavescan.open(path), [len(steps(*each)) for each in ran]
    assert trace.waves(**selectors)["instructions"].tolist() == counts
    assert len(trace.instructions(**selectors)) == sum(row.hits for row in trace.top(**selectors)) == sum(counts)
    assert len(trace.occupancy(**selectors)) == 2 * len(ran)
    assert trace.top(**selectors) == wavescan.open(path.parent).top(**selectors)


def test_a_cut_has_the_code_and_outlives_its_trace(path):
    before = os.listdir("/proc/self/fd")
    with wavescan.open(path) as trace:
        cuts = [trace.cut("last"), trace.cut(kernel="*iterate*", nth=1), *trace.cuts([2])]
        expected = trace.instructions(dispatch=2)["address"]
    assert os.listdir("/proc/self/fd") == before
    for cut in cuts:
        assert np.array_equal(cut.instructions()["address"], expected)
        assert np.array_equal(cut.cut(0).instructions()["address"], expected)
    with pytest.raises(TypeError, match="kernal"):
        cuts[0].top(kernal="*")


def test_lost_packets_warn_as_in_a_folder(tmp_path):
    run = write_capture(tmp_path, [*dispatch(), PACKET_LOSS, *dispatch(turns=3)])
    trace = wavescan.open(run / trace_name(0))
    expected = warned(wavescan.open(run).top)
    assert ("packets_lost", "loss") in {each[:2] for each in expected}
    for action in (trace.instructions, trace.top, trace.verdict):
        assert warned(action) == expected
    for action in (lambda: trace.dispatches, lambda: trace.info, lambda: trace.cut((0, 2))):
        assert "packets_lost" in {each[0] for each in warned(action)}

    with pytest.warns(wavescan.FolderWarning) as caught:
        trace.waves()
    check = pickle.loads(pickle.dumps(trace.check()))
    for told in (pickle.loads(pickle.dumps(caught[0].message)), check.messages[0], check[0].diagnostics[0]):
        assert (told.code, told.severity) == ("packets_lost", "loss")


@pytest.mark.parametrize(
    ("engines", "truths"),
    [
        ([THREE, THREE], [True, True]),
        ([THREE, dispatch()], [True, False]),
        ([THREE[:-5]], [False]),
        ([[]], [False]),
    ],
)
def test_a_verdict_is_the_folders(tmp_path, engines, truths):
    # An engine that ran longer is no copy of the other.
    engines = [tokens + wave()[-1:] * engine for engine, tokens in enumerate(engines)]
    (write_capture(tmp_path, *engines) / CODE).unlink()
    folder = wavescan.open(tmp_path)
    assert [row.verdict == "whole" for row in folder.check()] == truths
    assert [bool(folder.trace(file).verdict()) for file in folder.files] == truths


def test_cuts_say_that_one_is_unfinished(tmp_path):
    trace = wavescan.open(trace_bytes(THREE[:-5]))
    assert "cut_unfinished" not in {each[0] for each in warned(lambda: trace.cuts([0]))}
    assert "cut_unfinished" in {each[0] for each in warned(lambda: trace.cuts([0, 2]))}


def test_sums_of_times_are_integers(path):
    found = wavescan.open(path).decode("waves", "instructions", "timeline", "other_simd")
    for kind in ("instructions", "timeline", "other_simd"):
        assert (found[kind]["time"] + found[kind]["duration"]).dtype == np.int64
    assert (found["instructions"]["time"] + found["instructions"]["stall"]).dtype == np.int64
    assert (found["waves"]["begin_time"][0] - found["waves"]["end_time"][0]) < 0
    assert (found["instructions"]["time"] - found["waves"]["begin_time"][0]).dtype == np.int64


def test_what_is_unknown_is_no_number(tmp_path):
    uses_lds = launch(lds_bytes=1024) + wave()
    (write_capture(tmp_path, uses_lds * 3, [*uses_lds, PACKET_LOSS, *uses_lds]) / CODE).unlink()
    for trace in tmp_path.glob("*.att"):
        trace.write_bytes(b"\x11\x80" + trace.read_bytes()[2:])  # The header that older profilers write on any chip.
    folder = wavescan.open(tmp_path)
    assert [(row.index, row.lds_bytes) for row in folder.dispatches] == [(n, None) for n in (0, 1, 2, 0, None)]
    assert set(folder.trace(0).dispatches["lds_bytes"]) == {wavescan.UNKNOWN_SIZE}
    assert wavescan.open(tmp_path, target="gfx942").dispatches[0].lds_bytes == 1024
    with pytest.raises(wavescan.InvalidArgumentError, match="no index"):
        folder.top(dispatch=folder.dispatches[-1])


def test_top_ranks_by_cycles_and_has_the_commands_columns(command, sample):
    folder = wavescan.open(sample)
    assert folder.top() == folder.top(sort="cycles") != folder.top(sort="hits")
    printed = {key for by in ("instruction", "kernel") for key in command.json("top", sample, "--by", by)[0]}
    by_marker = {"marker", "marker_kind", "spans", "span_cycles", "span_mean"}  # The sample has no markers.
    assert set(pandas.DataFrame(folder.top())) == printed | by_marker


def test_a_column_that_python_does_not_declare_is_a_field(path):
    row = make_row(wavescan.Hotspot, {**vars(wavescan.open(path).top()[0]), "new_measure": 7})
    assert isinstance(row, wavescan.Hotspot)
    assert pandas.DataFrame([row])["new_measure"].tolist() == [7]
    assert {pickle.loads(pickle.dumps(row))} == {row}
    with pytest.raises(dataclasses.FrozenInstanceError):
        row.new_measure = 8
