"""Captures of Radeon GPU Profiler: synthetic ones in both containers, and tinygrad's."""

import gzip
import json
import re
from collections import Counter

import pytest
import synthetic
from containers import BASE, GATHER, classic, label, md5_hash, rdf, with_driver_markers, with_metadata

HASH, API_HASH = 0xFEDCBA9876543210, 0x1_0000_0002
LOADS = [(BASE, HASH)]
LOAD, UNLOAD = False, True
BEGIN, BIND, DISPATCH, DRAW, POP = [1, 0, 0, 0], [12 | 1 << 7, 2, 1], [6 << 7, 0, 0], [0, 0, 0], [5 | 1 << 12]


@pytest.fixture(scope="module")
def plain(root):
    return root / "corpora/sample/capture"


@pytest.fixture(scope="module")
def elf(plain):
    return (plain / "sample_gfx942_code_object_id_1.out").read_bytes()


@pytest.fixture(scope="module")
def engines(plain):
    """The first capture of the sample as a driver has it, without gfx9's prefix."""

    def read(engine, markers):
        return with_driver_markers((plain / f"sample_4711_shader_engine_{engine}_1.att").read_bytes(), *markers)[8:]

    return lambda *markers: {0: read(0, markers), 2: read(1, markers)}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "frame.rgp").write_bytes(content)
        return tmp_path / "frame.rgp"

    return save


LAYOUTS = {
    "mesa": lambda traces, elf: classic(traces, [with_metadata(elf, 1), with_metadata(elf, HASH)], LOADS),
    "tinygrad": lambda traces, elf: classic(
        traces, [elf + b"1", elf + b"22"], [(BASE, md5_hash(elf + b"22"))], padded=False
    ),
    "by_address": lambda traces, elf: classic(traces, [elf], LOADS),
    "rdf": lambda traces, elf: rdf(traces, {HASH: elf}, LOADS),
    "rdf_zstd": lambda traces, elf: rdf(traces, {HASH: elf}, LOADS, compress=True),
    "gzip": lambda traces, elf: gzip.compress(rdf(traces, {HASH: elf}, LOADS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_gives_the_same_as_its_plain_traces(wavescan, plain, engines, elf, saved, tmp_path, layout):
    if layout == "tinygrad":
        elf += bytes(-len(elf) % 4)
    path = saved(LAYOUTS[layout](engines(BEGIN, DISPATCH), elf))
    expected = wavescan.json("top", plain, "--dispatch", 0, "--limit", 0)
    found = wavescan.json("top", path, "--limit", 0)
    assert [row | {"process": None} for row in found] == [row | {"process": None} for row in expected] != []
    assert ("only code that has functions" in wavescan("ls", path).message) == (layout == "by_address")
    assert [row["shader_engine"] for row in wavescan.json("ls", "-", stdin=path.read_bytes())] == [0, 2]
    wavescan("cut", path, "--dispatch", 0, "-o", tmp_path / "cut")
    assert wavescan.json("top", tmp_path / "cut", "--limit", 0) == found
    for subject in (path, tmp_path / "cut"):
        assert {row["realtime_hz"] for row in wavescan.json("info", subject)} == {100_000_000}


def test_every_subcommand_takes_one(wavescan, engines, elf, saved, tmp_path):
    path = saved(rdf(engines(), {HASH: elf}, LOADS))
    assert b"gfx942 (Synthetic GPU)" in wavescan("info", path).stdout
    assert {row["verdict"] for row in wavescan.json("check", path)} == {"whole"}
    assert wavescan.json("diff", path, tmp_path)
    assert wavescan.json("tokens", path / "se2.att")
    wavescan("export", path, "--to", "perfetto", "-o", tmp_path / "out.pftrace")
    wavescan("cut", path, "--dispatch", 0, "-o", tmp_path / "cut")
    assert len(wavescan.json("ls", tmp_path)) == 2  # The cut is not counted with it.


@pytest.mark.parametrize(
    "write", [lambda t, elf, *rest: classic(t, [elf], *rest), lambda t, elf, *rest: rdf(t, {HASH: elf}, *rest)]
)
def test_markers_name_pipelines_and_labels(wavescan, engines, elf, saved, write):
    elf = with_metadata(elf.replace(GATHER.encode(), b"_amdgpu_cs_main".ljust(len(GATHER), b"\0")), HASH)
    traces = engines(BEGIN, label("frame"), label("gone"), POP, label("blur \x1b"), BIND, DISPATCH)
    rows = wavescan.json("ls", saved(write(traces, elf, LOADS, [(API_HASH, HASH, "blur.comp")])))
    assert [(row["kernel"], row["pipeline"], row["labels"]) for row in rows] == [
        ("blur.comp", "blur.comp", "frame / blur \x1b")
    ] * 2
    path = saved(write(traces, elf, LOADS))
    row = wavescan.json("ls", path)[0]
    assert (row["kernel"], row["pipeline"]) == ("_amdgpu_cs_main.fedcba9876543210", "0000000100000002")
    assert b"\x1b" not in wavescan("ls", path).stdout


def test_waves_beside_a_draw_are_counted_without_a_kernel(wavescan, engines, elf, saved):
    path = saved(rdf(engines(BEGIN, [12, 1, 1], DRAW, DISPATCH), {HASH: elf}, LOADS))
    rows = wavescan.json("top", path, "--by", "kernel")
    assert [(row["kernel"], row["waves"]) for row in rows if row["waves"]] == [(None, 36)]
    assert "graphics work" in wavescan("ls", path).message


def test_joined_traces_are_read_past_an_unfinished_token(wavescan, captures, elf, saved):
    once = captures["gfx12"].read_bytes()
    once += bytes(-len(once) % 32 + 31) + b"\x01"  # The start of a timestamp.
    path = saved(classic({0: once * 3}, [elf], [(BASE, md5_hash(elf))], sqtt_version=12))
    (single,), (joined,) = wavescan.json("info", "-", stdin=once), wavescan.json("info", path)
    assert single["leftover_bits"] == 8 and joined["cycles"] == 3 * single["cycles"]
    assert (joined["dispatches"], joined["packet_losses"]) == (3 * single["dispatches"], 0)


def test_an_address_that_was_used_twice_names_no_kernel(wavescan, engines, elf, saved):
    path = saved(rdf(engines(), {HASH: elf, 1: elf}, [*LOADS, (BASE, 1)]))
    assert {row["kernel"] for row in wavescan.json("ls", path)} == {None}


def with_realtime(*ticks):
    """A dispatch of `gather`, between readings of the realtime clock."""

    def write(address, *words):
        return [synthetic.token(8, 2, at7=1, at10=3, at15=1, at16=address, at32=word) for word in words]

    readings = [write(0xC343, 5, tick % 2**32, tick >> 32, tick % 2**32) for tick in ticks]
    enable = write(0xC342, int.from_bytes(b"\0ROC", "little"))
    return synthetic.trace_bytes(enable + readings[0] + synthetic.dispatch("gather") + readings[1], None)[8:]


@pytest.fixture(params=["classic", "rdf"])
def with_events(request, elf, saved):
    """A capture in which two objects use one address. An event is (object, seconds or None, whether it unloads)."""

    def cpu(seconds):
        return 0 if seconds is None else 10**15 + int(seconds * 10**9)

    def gpu(seconds):
        return 2**40 + int(seconds * 10**8)

    def write(events, begin, end):
        names = {1: b"first", 2: b"second"}
        code = {n: with_metadata(elf.replace(GATHER.encode(), names[n].ljust(len(GATHER), b"\0")), n) for n in names}
        events = [(BASE, number, cpu(seconds), unloads) for number, seconds, unloads in events]
        traces, pairs = {0: with_realtime(gpu(begin), gpu(end))}, [(cpu(time), gpu(time)) for time in (4, 5)]
        if request.param == "classic":
            return saved(classic(traces, code.values(), events, clock_pairs=pairs[:1]))
        return saved(rdf(traces, code, events, clock_pairs=pairs))

    return write


@pytest.mark.parametrize(
    ("begin", "end", "kernel"), [(1.0, 1.1, "first"), (3.0, 3.1, "second"), (1.9, 2.6, None), (60, 61, None)]
)
def test_the_clocks_tell_which_object_had_an_address(wavescan, with_events, begin, end, kernel):
    path = with_events([(2, 2.5, LOAD), (1, 0, LOAD), (1, 2, UNLOAD)], begin, end)
    assert [row["kernel"] for row in wavescan.json("ls", path)] == [kernel]
    assert ("clocks" in wavescan("ls", path).message) == (kernel is not None)


@pytest.mark.parametrize(
    ("events", "kernel"),
    [
        ([(1, 1, LOAD), (1, 2, UNLOAD), (2, 2, LOAD)], "second"),
        ([(1, 1, LOAD), (1, 2, UNLOAD), (1, 2, LOAD), (2, 4, LOAD)], "first"),
        ([(1, 1, LOAD), (1, 2, UNLOAD), (1, 2, LOAD), (2, 3.05, LOAD)], None),
        ([(1, None, LOAD), (1, 2, UNLOAD), (2, 2, LOAD)], "second"),
        ([(1, 1, LOAD), (1, None, UNLOAD), (2, 2, LOAD)], None),
        ([(1, None, LOAD), (1, None, UNLOAD), (2, None, LOAD)], None),
        ([(1, None, LOAD), (1, None, UNLOAD)], "first"),
    ],
)
def test_events_with_equal_times_or_none_give_no_wrong_name_in_either_order(wavescan, with_events, events, kernel):
    for listed in (events, events[::-1]):
        assert [row["kernel"] for row in wavescan.json("ls", with_events(listed, 3.0, 3.1))] == [kernel]


@pytest.mark.parametrize("by", ["--dispatch", "--bytes"])
def test_a_cut_keeps_the_labels_of_its_dispatches(wavescan, elf, saved, tmp_path, by):
    def marked(*markers):
        words = [(index % 2, word) for marker in markers for index, word in enumerate(marker)]
        return [synthetic.token(8, 2, at7=1, at10=3, at15=1, at16=0xC342 + odd, at32=word) for odd, word in words]

    tokens = marked(BEGIN)
    for name in "abcd":
        tokens += marked(label(name), BIND, DISPATCH) + synthetic.dispatch("gather") + marked(POP)
    trace = synthetic.trace_bytes(tokens, None)[8:]
    path = saved(rdf({0: trace, 1: trace + bytes(32)}, {HASH: elf}, LOADS, [(API_HASH, HASH, "blur.comp")]))
    rows = wavescan.json("ls", path)
    assert [row["labels"] for row in rows] == list("abcd") * 2
    selection = "1:3" if by == "--dispatch" else f"{rows[1]['byte_offset']}:{rows[3]['byte_offset']}"
    wavescan("cut", path, by, selection, "-o", tmp_path / "cut")
    noted = [(row["pipeline"], row["labels"]) for row in wavescan.json("ls", tmp_path / "cut")]
    assert noted == [("blur.comp", "b"), ("blur.comp", "c")] * 2
    wavescan("cut", tmp_path / "cut", "--dispatch", 1, "-o", tmp_path / "again")
    assert [row["labels"] for row in wavescan.json("ls", tmp_path / "again")] == ["c", "c"]


def test_a_cut_keeps_the_gpu_that_only_other_code_named(wavescan, engines, elf, saved, tmp_path):
    without_gpu = with_metadata(elf[:48] + bytes(4) + elf[52:], HASH)
    path = saved(classic(engines(), [without_gpu, with_metadata(elf, 1)], [*LOADS, (BASE + 2**20, 1)]))
    wavescan("cut", path, "--dispatch", 0, "-o", tmp_path / "cut")
    for subject in (path, tmp_path / "cut"):
        assert re.search(rb"GPU +gfx942", wavescan("info", subject).stdout)


def test_damage_costs_what_it_touches(wavescan, engines, elf, saved):
    whole = classic(engines(), [with_metadata(elf, HASH)], LOADS)
    result = wavescan("ls", saved(whole[:-2000]), status=1)
    assert "frame.rgp: byte " in result.message and "cut short" in result.message
    assert result.stdout.count(b"gather") == 2
    whole = rdf(engines(), {HASH: elf}, LOADS)
    at = whole.rindex(b"SqttData")
    result = wavescan("ls", saved(whole[: at + 20] + b"\x09" + whole[at + 21 :]), status=1)
    assert f"byte {at}: " in result.message and "version" in result.message and result.stdout.count(b"gather") == 1
    for content, words in (
        (whole[:100], "byte 16: a part of the capture lies past"),
        (rdf({}, {}, []), "no thread trace"),
        (classic(engines(), [], [], sqtt_version=5), "before gfx9"),
    ):
        assert words in wavescan("ls", saved(content), status=3).message


def test_real_captures_give_the_recorded_answers(wavescan, real_data, tmp_path):
    for name, dispatches in json.loads((real_data / "rgp/answers.json").read_text()).items():
        path = real_data / "rgp" / name
        rows = wavescan.json("ls", path)
        assert Counter(row["index"] for row in rows) == {n: each["engines"] for n, each in enumerate(dispatches)}
        for row in rows:
            # A hand-assembled kernel has no symbol, so its name is nowhere in the file.
            kernel = dispatches[row["index"]]["kernel"]
            assert row["kernel"] == (kernel if kernel.encode() in path.read_bytes() else "code1.elf")
        for index, each in enumerate(dispatches):
            cut = tmp_path / f"{name}-{index}"
            wavescan("cut", path, "--dispatch", index, "-o", cut)
            for subject in (path, cut):
                checks = wavescan.json("check", subject)
                assert {(row["verdict"], row["instructions_without_pc"]) for row in checks} == {("whole", 0)}
            # The answers were taken without code. With it, AMD's decoder too adds a record for each barrier wait that
            # gfx12 left out of the trace.
            hot = wavescan.json("top", cut, "--limit", 0) if each["instructions"] else []
            uncut = wavescan.json("top", path, "--dispatch", index, "--limit", 0) if hot else []
            assert [row["instruction"] for row in hot] == [row["instruction"] for row in uncut]
            waits = sum(row["hits"] for row in hot if row["instruction"].startswith("s_barrier_wait"))
            assert waits == (2 if (name, index) == ("gfx1200-sync.rgp", 0) else 0)
            assert sum(row["hits"] for row in hot) == each["instructions"] + waits
            for code in cut.glob("*.out"):
                code.unlink()
            assert sum(row["instructions"] for row in wavescan.json("check", cut)) == each["instructions"]
