"""Each measure means what it says, and `top` shows the costliest first."""

import shutil

import pytest
from synthetic import dispatch, execute, launch, page_data, pause, steps, wave, wave_end, wave_start, write_capture


def changes(wavescan, before, after):
    rows = wavescan.json("diff", before, after)
    return {row["measure"]: row["change"] for row in rows if row["measure"] in ("instructions", "stall")}


def test_a_wave_that_sits_in_endpgm_hides_no_stall(wavescan, tmp_path):
    ending = wave_start(slot=1) + execute(steps(), slot=1)
    tokens = launch() + ending + wave(waits=4000) + wave_end(slot=1)
    first = wavescan.json("top", write_capture(tmp_path, tokens), "--sort", "stall")[0]
    assert first["stall"] > 4000
    assert first["exposed"] == first["cycles"]


def test_real_waves_that_sit_in_endpgm_hide_no_stall(wavescan, real_data):
    (row,) = wavescan.json("top", real_data / "traces/gfx942/rocprofv2-torch_fill/se0.att", "--by", "kernel")
    assert round(row["exposed_percent"], 1) == 69.5


def test_waves_without_instructions_are_no_zeros(wavescan, tmp_path):
    measured = launch() + wave(waits=400)
    others = [launch() + wave_start() + pause(1200 + 4 * engine) + wave_end() for engine in (1, 2)]
    before, after = write_capture(tmp_path / "one", measured), write_capture(tmp_path / "all", measured, *others)
    assert changes(wavescan, before, after) == {"instructions": 0, "stall": 0}


def test_real_waves_without_instructions_are_no_zeros(wavescan, real_data, tmp_path):
    source = real_data / "traces/gfx1100/r_32_32_16_2-7379d8"
    for name in ("kernel.elf", "se0.att", "se1.att"):
        shutil.copyfile(source / name, tmp_path / name)
    assert changes(wavescan, tmp_path, source) == {"instructions": 0, "stall": 0}


def categories_of_top_and_page(wavescan, folder):
    page = page_data(wavescan("export", folder, "--to", "html", "-o", "-").stdout)
    shown = {row[1]: page["categories"][row[5]][0] for row in page["instructions"] if row[6]}
    top = {row["address"]: row["category"] for row in wavescan.json("top", folder, "--limit", 0)}
    assert top == shown
    return top


@pytest.mark.parametrize(("turns", "category"), [((1, 1, 2), "next"), ((1, 9, 1), "jump")])
def test_a_branch_has_its_most_frequent_category_everywhere(wavescan, tmp_path, turns, category):
    folder = write_capture(tmp_path, *(dispatch(turns=each) + pause(4 * at) for at, each in enumerate(turns)))
    assert categories_of_top_and_page(wavescan, folder)["0x1954"] == category


def test_a_real_branch_has_one_category_everywhere(wavescan, real_data):
    assert "0x4998" in categories_of_top_and_page(wavescan, real_data / "traces/gfx950/rocprofv3-fill_buffer")


def test_a_stall_of_more_than_24_bits_is_whole(wavescan, tmp_path):
    path = steps()
    tokens = execute(path[:5], waits=17_000_000) + execute(path[5:], waits=500_000)
    folder = write_capture(tmp_path, launch() + wave_start() + tokens + wave_end())
    assert [row["stall"] for row in wavescan.json("top", folder, "--sort", "stall", "--limit", 2)] == [
        17_000_004,
        500_004,
    ]
    assert b",17000004,17000004," in wavescan("export", folder, "--to", "csv", "-o", "-").stdout


def test_idle_time_counts_for_the_default_order(wavescan, tmp_path):
    path = steps()
    tokens = execute(path[:2]) + pause(8000) + execute(path[2:], waits=400)
    folder = write_capture(tmp_path, launch() + wave_start() + tokens + wave_end())
    rows = wavescan.json("top", folder, "--limit", 0)
    assert rows == wavescan.json("top", folder, "--limit", 0, "--sort", "cycles")
    assert [row["cycles"] for row in rows] == sorted((row["cycles"] for row in rows), reverse=True)
    assert (rows[0]["address"], rows[0]["idle"], rows[0]["latency"]) == ("0x1910", 8000, 4)
    total = sum(row["cycles"] for row in rows)
    for row in rows:
        assert row["time_percent"] == pytest.approx(100 * row["cycles"] / total)
        assert row["exposed_percent"] == pytest.approx(100 * row["exposed"] / total)


@pytest.mark.parametrize("by", ["instruction", "source", "kernel", "category"])
def test_a_narrow_terminal_keeps_the_share_of_time(wavescan, sample, by):
    wide, narrow = (
        wavescan("top", sample, "--by", by, env={"COLUMNS": columns}).stdout.splitlines()[0].split()
        for columns in ("200", "30")
    )
    assert b"TIME%" in narrow
    assert len(narrow) < len(wide)


@pytest.mark.parametrize(("other_life", "words"), [(76, ""), (7524, "live 2% as long"), (4, "live 3.5 times")])
def test_untypical_traced_waves_are_pointed_out(wavescan, tmp_path, other_life, words):
    # The traced wave lives 76 cycles.
    others = (wave_start(cu=1) + pause(other_life) + wave_end(cu=1)) * (3 if other_life < 76 else 1)
    message = wavescan("top", write_capture(tmp_path, dispatch() + others)).message
    assert words in message
    assert ("not typical" in message) == bool(words)


def test_real_untypical_waves_are_pointed_out(wavescan, real_data):
    folder = real_data / "traces/gfx942/rocprofv2-flash_mla"
    arguments = "top", folder, "--listing", folder / "isa.tsv"
    assert round(wavescan.json(*arguments)[0]["time_percent"], 1) == 22.7
    assert "live 4.4% as long" in wavescan(*arguments).message
