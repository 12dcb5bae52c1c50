"""Shader markers in `top`, Perfetto and the viewer's folder, on synthetic traces."""

import json

import pytest
from code_objects import FIRST_ENTRY
from marked import BODY, EXIT, FUNCMAP, LOAD, marked_wave, other_wave, word, write_marked
from perfetto_file import PerfettoFile
from synthetic import PACKET_LOSS, launch, pause, trace_bytes, trace_name, wave_end, wave_start

MEASURES = ("hits", "latency", "stall", "idle", "cycles", "exposed")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    return write_marked(tmp_path_factory.mktemp("marked"))


def by_marker(wavescan, *arguments, **options):
    return {row["marker"]: row for row in wavescan.json("top", *arguments, "--by", "marker", **options)}


def test_an_instruction_counts_in_its_innermost_scope_however_late_the_word_is(wavescan, marked):
    rows = by_marker(wavescan, marked)
    instructions = wavescan.json("top", marked, "--sort", "address", "--limit", 0)
    # An s_ttracedata counts in the scope before it.
    owners = [None] * 2 + ["body"] * 2 + ["load_tile(int)"] * 3 + ["math"] * 14 + ["body"] * 2 + [None]
    for marker, row in rows.items():
        own = [each for each, owner in zip(instructions, owners, strict=True) if owner == marker]
        assert [row[key] for key in MEASURES] == [sum(each[key] for each in own) for key in MEASURES]
    assert next(iter(rows)) == "load_tile(int)"
    assert {marker: (row["marker_kind"], row["spans"]) for marker, row in rows.items()} == {
        None: (None, None),
        "body": ("scope", 3),
        "load_tile(int)": ("function", 2),
        "math": ("scope", 2),
        "sync": ("point", 2),
        "data": ("point", 2),
    }
    assert (rows["math"]["span_mean"], rows["math"]["span_cycles"], rows["sync"]["span_mean"]) == (56, 112, None)
    assert rows["load_tile(int)"]["source"] == "/home/someone/gemm.hip:9"
    result = wavescan("top", marked, "--by", "marker")
    assert (b"(outside)" in result.stdout, "marker" in result.message) == (True, False)


def test_waves_in_pieces_give_the_same_rows(wavescan, marked):
    whole = by_marker(wavescan, marked)
    for size in (16, 40):
        assert by_marker(wavescan, marked, env={"WAVESCAN_TEST_PIECE_BYTES": str(size)}) == whole


def test_spans_need_no_instructions_and_follow_the_selection(wavescan, tmp_path):
    folder = write_marked(tmp_path, other_wave(1000) + launch(FIRST_ENTRY) + other_wave(200) + other_wave(400))
    for flags, expected in [((), (3, 1600)), (("--dispatch", 1), (2, 600)), (("--time", "500:600"), (1, 1000))]:
        [row] = by_marker(wavescan, folder, *flags).values()
        assert (row["spans"], row["span_cycles"], row["hits"]) == (*expected, 0)


def test_without_markers_the_time_is_shown_by_category(wavescan, tmp_path, sample):
    for folder in (sample, write_marked(tmp_path / "bare", funcmap="")):
        assert "markers need a code object with .sqtt_funcmap" in wavescan("top", folder, "--by", "marker").message
        assert wavescan.json("top", folder, "--by", "marker") == wavescan.json("top", folder, "--by", "category")


def test_what_is_skipped_or_guessed_is_said(wavescan, tmp_path):
    odd = [*wave_start(cu=1), *word(EXIT, cu=1), *word(77 << 2 | 2, cu=1), *pause(8), PACKET_LOSS, *word(EXIT, cu=1)]
    folder = write_marked(tmp_path, marked_wave() + odd + wave_end(cu=1), FUNCMAP + "U:one:x\nU:3:other\n")
    message = wavescan("top", folder, "--by", "marker", status=1).message
    for part in ("no scope was open", "packets were lost", "lacks", "without an exit", "cannot be read", "second name"):
        assert part in message
    row = by_marker(wavescan, folder, status=1)["marker 77"]
    assert (row["marker_kind"], row["spans"], row["span_cycles"]) == ("unknown", 1, None)


def test_an_instruction_whose_marker_never_comes_is_a_guess(wavescan, tmp_path):
    tokens = marked_wave()
    del tokens[-2]
    assert "1 instruction counted outside" in wavescan("top", write_marked(tmp_path, tokens), "--by", "marker").message


def test_markers_are_found_if_the_trace_names_the_code_only_afterwards(wavescan, tmp_path):
    path = write_marked(tmp_path) / trace_name(0)
    head, tokens = trace_bytes([], load_size=0)[:-16], launch(FIRST_ENTRY) + other_wave(100)
    path.write_bytes(head + b"".join(tokens) + trace_bytes([])[len(head) :])
    assert by_marker(wavescan, tmp_path)["body"]["span_cycles"] == 100


def test_perfetto_nests_the_spans_of_every_cu(wavescan, marked):
    data = wavescan("export", marked, "--to", "perfetto", "-o", "-").stdout
    spans = PerfettoFile(data).on("Markers")

    def tree(each):
        return (each.name, *map(tree, each.children))

    whole = ("body", ("load_tile(int)",), ("math", ("sync",), ("data",)))
    assert [(each.track[2:], tree(each)) for each in spans] == [
        *[(("CU 0", "SIMD 0", "Markers of slot 0"), whole)] * 2,
        (("CU 1", "SIMD 0", "Markers of slot 0"), ("body",)),
    ]
    assert sum(each.end - each.begin for each in spans) == by_marker(wavescan, marked)["body"]["span_cycles"]
    assert (spans[0].children[0].args["source"], b"someone" in data) == ("gemm.hip:9", False)


def test_the_viewer_gets_the_names_and_no_payload(wavescan, marked, tmp_path):
    result = wavescan("export", marked, "--to", "viewer", "-o", tmp_path / "out")
    code, words, occupancy = (
        json.loads((tmp_path / "out" / f"{name}.json").read_text()) for name in ("code", "shaderdata_0_0", "occupancy")
    )
    assert code["sqtt_funcmap"] == [
        [1, 1, "U", "body", ""],
        [1, 2, "F", "load_tile(int)", "gemm.hip:9"],
        [1, 3, "U", "math", ""],
        [1, 4, "P", "sync", ""],
        [1, 5, "P", "data", ""],
        [1, 2**32 - 1, "K", occupancy["dispatches"]["1"], ""],
    ]
    assert [record[1] for record in words["records"]] == 2 * [6, 10, 15, 16, 20, 1, 1] + [6, 1]
    assert "payload of markers is left out" in result.message


def test_the_clock_in_the_words_corrects_their_times_in_a_file_and_in_a_pipe(wavescan, tmp_path):
    # The words are written at 0, 400, 800 and 1,200, and their tokens come 120, 60, 20 and 20 cycles later.
    tokens, now = wave_start(cu=1), 0
    for time, delay, value in [(0, 120, BODY << 2 | 2), (400, 60, LOAD << 2 | 2), (800, 20, EXIT), (1200, 20, EXIT)]:
        tokens += pause(time + delay - now) + word(time << 20 | value, cu=1)
        now = time + delay
    clock = "M:shader_clock_bits=12;shader_clock_shift=0\n"
    folder = write_marked(tmp_path / "in", tokens + wave_end(cu=1), FUNCMAP + clock)
    piped = by_marker(
        wavescan, "-", "--code", f"1:{next(folder.glob('*.out'))}", stdin=(folder / trace_name(0)).read_bytes()
    )
    assert piped == by_marker(wavescan, folder)
    assert [row["span_cycles"] for row in piped.values()] == [1200, 400]
    wavescan("export", folder, "--to", "viewer", "-o", tmp_path / "out")
    records = json.loads((tmp_path / "out" / "shaderdata_0_0.json").read_text())["records"]
    assert [(time - records[0][0], value) for time, value, *_ in records] == [(0, 6), (400, 10), (800, 1), (1200, 1)]
