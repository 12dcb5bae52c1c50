"""Long waves in pieces, through the C libraries."""

import numpy as np
import pytest
import synthetic

import wavescan

KINDS = ("waves", "instructions", "timeline")


def long_trace(last_steps, more_turns=20_000):
    """A wave that runs for 3 MiB or more, and a short one that ends meanwhile."""
    turn = b"".join(synthetic.execute([*synthetic.PATHS["iterate"][1].split(), "jump"]))
    before = synthetic.launch() + synthetic.wave_start() + synthetic.execute(synthetic.steps()[:9])
    after = synthetic.execute(last_steps) + synthetic.wave_end()
    return [*before, turn * 60_000, *synthetic.wave(slot=1), turn * more_turns, *after]


def test_pieces_join_to_the_whole_waves(tmp_path):
    trace = wavescan.open(
        synthetic.write_capture(tmp_path, long_trace(synthetic.steps()[9:])) / synthetic.trace_name(0)
    )
    whole, pieces = trace.decode(*KINDS), trace.decode(*KINDS, pieces=True)
    assert whole["waves"][["index", "slot", "goes_on"]].tolist() == [(0, 1, False), (1, 0, False)]
    waves = pieces["waves"]
    assert waves[["index", "slot", "goes_on"]].tolist() == [(0, 0, True), (1, 1, False), (0, 0, True), (0, 0, False)]
    long = waves[waves["index"] == 0]
    assert long["instructions_before"].tolist() == [0, *np.cumsum(long["instructions"])[:-1]]
    assert long[-1]["end_time"] == whole["waves"][1]["end_time"]
    for kind in KINDS[1:]:
        joined, expected = pieces[kind][pieces[kind]["wave"] == 0], whole[kind][whole[kind]["wave"] == 1]
        assert all(np.array_equal(joined[key], expected[key]) for key in expected.dtype.names[1:])


def test_a_decoder_needs_no_memory_for_a_waves_length():
    data = synthetic.trace_bytes(long_trace(synthetic.steps()[9:], more_turns=300_000))
    with pytest.raises(wavescan.Error, match="budget"):
        wavescan.Decoder("waves", count_instructions=True, memory_budget=50_000_000).feed(data, last=True)
    decoder = wavescan.Decoder("waves", count_instructions=True, memory_budget=50_000_000, pieces=True)
    assert decoder.feed(data, last=True)["waves"]["instructions"].sum() == 7 * 360_000 + 2 * len(synthetic.steps())


def test_wrong_code_can_show_in_the_last_piece(tmp_path):
    trace = wavescan.open(synthetic.write_capture(tmp_path, long_trace(["smem", "end"])) / synthetic.trace_name(0))
    with pytest.warns(UserWarning):
        waves, verdict = trace.decode("waves", pieces=True)["waves"], trace.verdict()
    assert waves[waves["index"] == 0]["wrong_code"].tolist() == [False, False, True]
    assert verdict.instructions_with_pc == len(synthetic.steps())
