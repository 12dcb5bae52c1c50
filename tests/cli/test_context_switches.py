"""A context switch is no instruction and no new wave, and an end that was lost is no measurement."""

import pytest
import synthetic

SAVE, RESTORE = 66, 68
END, LOSS = (0b10101 | 1 << 11, 20), (1 | 1 << 8, 48)


def start(meaning=0):
    return 0b01100 | 1 << 10 | meaning << 25, 32


def gap(cycles):
    return 1 | cycles << 12, 48


@pytest.fixture
def gfx11(captures, tmp_path):
    """Writes a synthetic trace of one dispatch, followed by these tokens."""

    def write(*tokens):
        bits = length = 0
        for word, width in [(9 | 1 << 15 | 12 << 16 | 0x1000 << 32, 64), (0x71 | 2 << 18 | 1 << 20, 64), *tokens]:
            bits |= word << length
            length += width
        path = tmp_path / "trace.att"
        path.write_bytes(captures["gfx11"].read_bytes()[:8] + bits.to_bytes(length // 8 + 17, "little"))
        return path

    return write


def test_time_in_a_context_save_is_charged_to_no_instruction(wavescan, tmp_path):
    switch = [synthetic.token(4, 3, at22=SAVE)]
    away = [synthetic.token(2, 0, at13=6), *switch, *synthetic.pause(10_000), *switch, synthetic.token(2, 10, at11=7)]
    body = synthetic.new_pc(0x1900) + synthetic.execute(synthetic.steps("iterate", 1))
    tokens = synthetic.launch() + synthetic.wave_start() + away + body + synthetic.wave_end()
    folder = synthetic.write_capture(tmp_path / "capture", tokens)
    kinds = {row["kind"]: row["cycles"] for row in wavescan.json("top", folder, "--by", "kind")}
    assert kinds["context"] >= 10_000 > 10 * kinds["scalar"]
    assert {row["hits"] for row in wavescan.json("top", folder, "--limit", 0)} == {1}
    (kernel,) = wavescan.json("explain", folder)
    assert kernel["loops"] == []


def test_a_restored_wave_counts_once(wavescan, gfx11):
    (plain,) = wavescan.json("explain", gfx11(start(), gap(2000), END))
    switched = gfx11(start(), gap(1000), start(SAVE), gap(500), start(RESTORE), gap(500), END)
    (kernel,) = wavescan.json("explain", switched)
    assert (kernel["waves"], kernel["duration"]) == (plain["waves"], plain["duration"]) == (1, 2000)


def test_a_wave_whose_end_was_lost_gives_no_duration(wavescan, gfx11):
    (kernel,) = wavescan.json("explain", gfx11(start(), gap(10), LOSS, gap(100_000), start(), gap(100), END), status=1)
    assert (kernel["waves"], kernel["duration"]) == (2, None)
