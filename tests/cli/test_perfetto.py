"""`export --to perfetto`. tests/python compares its waves and instructions with the decoder's records."""

import bisect
import json
import lzma
import re
from collections import Counter
from itertools import pairwise

import pytest
from perfetto_file import PerfettoFile, pair_up
from synthetic import dispatch, launch, write_capture


@pytest.fixture(scope="module")
def export(wavescan):
    def run(path, *flags, **options):
        result = wavescan("export", path, "--to", "perfetto", "-o", "-", *flags, **options)
        file = PerfettoFile(result.stdout)
        file.message = result.message
        return file

    return run


def test_a_folder_shows_its_dispatches_waves_and_verdict(wavescan, export, sample):
    file = export(sample)
    keys = ("kernel", "vgprs", "sgprs", "lds_bytes")
    assert sorted(
        (each.args["dispatch"], each.track[1], each.args["cycle"], *(each.args[key] for key in keys))
        for each in file.on("Dispatches")
    ) == [
        (row["index"], f"SE {row['shader_engine']}", row["time"], *(row[key] for key in keys))
        for row in wavescan.json("ls", sample)
    ]
    assert len(file.waves()) == sum(row["waves"] for row in wavescan.json("check", sample))
    for launched in file.on("Dispatches"):
        own = [
            w
            for w in file.on("Slot")
            if (w.track[1], w.args["dispatch"]) == (launched.track[1], launched.args["dispatch"])
        ]
        assert (launched.args["waves"], launched.end) == (len(own), max(wave.end for wave in own))
        assert {wave.name for wave in own} == {launched.name}
    assert [each.name for each in file.on("Capture") + file.on("Verdict")] == ["whole"] * 7
    assert file.on("Instructions") == []
    assert "the gaps between them are not real" in file.message


def test_what_is_not_known_gets_no_name_and_twins_get_two(export, captures, tmp_path):
    for host in ("host-a", "host-b"):
        (tmp_path / host).mkdir()
        (tmp_path / host / "7_1_shader_engine_2_1.att").write_bytes(captures["gfx9"].read_bytes())
    assert {each.track[:2] for each in export(tmp_path).on("Slot")} == {
        ("GPU 1 of 7", "SE 2"),
        ("GPU 1 of 7 (2)", "SE 2"),
    }
    alone = export(captures["gfx9"])
    assert {each.track[:2] for each in alone.on("Slot")} == {("GPU", "SE ?")}
    assert "gaps" not in alone.message
    assert "drawn late" not in alone.message


def test_occupancy_counts_the_waves(export, capture):
    file = export(capture)
    [counts] = file.counters.values()
    waves = file.on("Slot")
    assert [time for time, _ in counts] == sorted({time for wave in waves for time in (wave.begin, wave.end)})
    assert all(count == sum(wave.begin <= time < wave.end for wave in waves) for time, count in counts)


def test_a_chosen_dispatch_has_its_instructions(wavescan, export, sample):
    file = export(sample, "--kernel", "gather", "--nth", 1)
    assert {each.args["dispatch"] for each in file.on("Slot") + file.on("Dispatches")} == {2}
    hits, stall = Counter(), Counter()
    for instruction in (child for wave in file.on("Instructions") for child in wave.children):
        key = hex(instruction.args["address"]), instruction.name, instruction.args.get("source")
        hits[key] += 1
        stall[key] += instruction.args["stall"]
    assert {key: (hits[key], stall[key]) for key in hits} == {
        (row["address"], row["instruction"], row["source"]): (row["hits"], row["stall"])
        for row in wavescan.json("top", sample, "--dispatch", 2, "--limit", 0)
    }
    whole_kernel = export(sample, "--kernel", "gather")
    assert {each.args["dispatch"] for each in whole_kernel.on("Slot")} == {0, 2}
    assert whole_kernel.on("Instructions") == []


def test_a_range_has_the_waves_that_live_in_it(wavescan, export, capture):
    everything = export(capture)
    waves = everything.waves()
    starts = sorted(wave[4] for wave in waves)
    begin, end = starts[12] + 1, starts[20]
    file = export(capture, "--time", f"{begin}:{end}")
    assert file.waves() == [wave for wave in waves if wave[4] < end and wave[5] >= begin]
    assert {each.args["dispatch"] for each in file.on("Dispatches")} >= {w.args["dispatch"] for w in file.on("Slot")}
    assert len(file.on("Dispatches")) < len(everything.on("Dispatches"))
    shown = [child.args for wave in file.on("Instructions") for child in wave.children]
    assert shown
    assert all(begin <= each["cycle"] + each["cycles"] and each["cycle"] < end for each in shown)

    tokens = [token for token in wavescan.json("tokens", capture) if token["nibble_offset"] % 2 == 0]
    first, last = (tokens[len(tokens) * fifth // 5] for fifth in (2, 3))
    by_bytes = export(capture, "--bytes", f"{first['byte_offset']}:{last['byte_offset'] + 1}")
    assert by_bytes.waves() == [wave for wave in waves if wave[4] <= last["time"] and wave[5] >= first["time"]]


def with_realtime(wavescan, capture, real_time_of):
    """The gfx11 trace with a reading of the constant-rate clock before each wave's start."""
    data = capture.read_bytes().hex()
    nibbles = [data[index ^ 1] for index in range(len(data))]
    tokens = wavescan.json("tokens", capture)
    for before, token in reversed(list(pairwise(tokens))):
        if token["kind"] == "wave_start":
            word = 0b0000001 | 1 << 9 | real_time_of(before["time"]) << 12
            nibbles[token["nibble_offset"] : token["nibble_offset"]] = f"{word:012x}"[::-1]
    return bytes.fromhex("".join(nibbles[index ^ 1] for index in range(len(nibbles))))


def test_engines_line_up_through_their_realtime_pairs(wavescan, export, captures, tmp_path):
    # The second engine starts 3,000 ticks of 10 ns later, and its clock runs half as fast.
    for engine, real_time_of in enumerate([lambda cycle: 500 + cycle, lambda cycle: 3500 + 2 * cycle]):
        (tmp_path / f"se{engine}.att").write_bytes(with_realtime(wavescan, captures["gfx11"], real_time_of))
    file = export(tmp_path)
    assert file.message == ""
    assert len(file.waves()) == 60
    for wave in file.on("Slot"):
        begin, length = wave.args["cycle"], wave.args["cycles"]
        expected = (10 * begin, 10 * length) if wave.track[1] == "SE 0" else (30_000 + 20 * begin, 20 * length)
        assert (wave.begin, wave.end - wave.begin) == expected

    # In cycles they meet at the first chosen wave, when the second engine has counted half of the rest.
    waves = export(tmp_path, "--cycles", "--dispatch", 3).on("Slot")
    first = min(wave.args["cycle"] for wave in waves)
    assert all(wave.end - wave.begin == wave.args["cycles"] for wave in waves)
    shifts = dict({(wave.track[1], wave.begin - wave.args["cycle"]) for wave in waves})
    assert shifts == {"SE 0": 0, "SE 1": pytest.approx(first - (first - 3000) / 2, abs=0.5)}

    # A marker that states a rate of 0 states none.
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes().replace(bytes.fromhex("06006a18"), bytes.fromhex("06000000")))
    unstated = export(tmp_path)
    assert "assume the usual 100 MHz" in unstated.message
    assert [wave.end for wave in unstated.on("Slot")] == [wave.end for wave in file.on("Slot")]

    (tmp_path / "se2.att").write_bytes(captures["gfx11"].read_bytes())
    assert "may not line up" in export(tmp_path).message


@pytest.mark.parametrize("generation", ["gfx9", "gfx10", "gfx11", "gfx12", "gfx1250"])
def test_slices_nest_where_data_is_lost(wavescan, export, root, generation):
    path = root / "corpora" / "fuzz" / f"decode_{generation}" / "busy"
    [row] = wavescan.json("check", path, status=1)
    file = export(path, "--time", "0:", status=1)
    [verdict], [overall] = file.on("Verdict"), file.on("Capture")
    assert (verdict.name, overall.name) == ("data_lost", "not whole")
    assert row["findings"][0].rsplit("/", 1)[1] in verdict.args["findings"]
    assert [mark.name for mark in verdict.children].count("packets lost") == row["packet_losses"]
    assert len(file.on("Instructions")) == row["traced_waves"]


def test_waves_that_never_end_are_marked(wavescan, export, sample):
    data = (sample / "sample_4711_shader_engine_0_1.att").read_bytes()
    half = data[: len(data) // 2]
    [row] = wavescan.json("check", "-", stdin=half, status=1)
    file = export("-", stdin=half, status=1)
    assert sum("unfinished" in wave.args for wave in file.on("Slot")) == row["waves_without_end"] > 0
    assert file.on("Dispatches")[0].args["unfinished"] == 1


def recorded(path, kind):
    [answers] = path.parent.glob(f"{path.stem}.expected.jsonl*")
    with (lzma.open if answers.suffix == ".xz" else open)(answers, "rt") as file:
        return [record for line in file if f'"{kind}"' in line[:24] for record in json.loads(line)["records"]]


@pytest.mark.parametrize(
    "case", ["gfx950/rocprofv3-wave_gemm", "gfx950/rocprofv3-fill_buffer", "gfx1100/r_32_32_16_2-7379d8"]
)
def test_real_waves_and_counters_are_those_of_amds_decoder(export, real_data, case):
    folder = real_data / "traces" / case
    file = export(folder, "--cycles")
    waves = []
    for path in folder.glob("se*.att"):
        engine = int(path.stem[2:])
        waves += pair_up((record[:5] for record in recorded(path, "occupancy")), engine)
        peaks = Counter()
        for _, *values, cu, bank in recorded(path, "perfevent"):
            peaks |= {(f"CU {cu}", f"Counter {4 * bank + index}"): value for index, value in enumerate(values)}
        assert +peaks == {
            track[2:]: max(value for _, value in values)
            for track, values in file.counters.items()
            if track[1] == f"SE {engine}" and track[-1].startswith("Counter")
        }
    assert file.waves() == sorted(waves) != []


def test_real_waves_lie_between_their_realtime_pairs(export, real_data):
    folder = real_data / "traces/gfx1100/r_32_32_16_2-7379d8"
    pairs = {f"SE {path.stem[2:]}": recorded(path, "realtime") for path in folder.glob("se*.att")}
    lowest, highest = [], []
    for wave in export(folder).on("Slot"):
        own = pairs[wave.track[1]]
        after = bisect.bisect(own, [wave.args["cycle"], 2**64])
        if after < len(own):
            lowest.append(10 * own[after - 1][1] - wave.begin)
            highest.append(10 * own[after][1] - wave.begin)
    # One origin of the time axis fits the waves of all six engines.
    assert max(lowest) <= min(highest) + 1


def arrows_of(file):
    waits = [each for wave in file.on("Instructions") for each in wave.children]
    return Counter((wait.args["address"], load.args["address"]) for wait in waits for load in wait.waits_for)


def blames_of(kernels):
    waits = [wait for kernel in kernels for wait in kernel["waits"]]
    return {
        (int(wait["address"], 16), int(each["blamed"], 16)): each["times"]
        for wait in waits
        for each in (wait, *wait["others"])
    }


def test_each_wait_has_an_arrow_from_the_instruction_that_explain_blames(wavescan, export, sample):
    arrows = arrows_of(export(sample, "--dispatch", "0:"))
    assert arrows == blames_of(wavescan.json("explain", sample, "--limit", 0))
    assert arrows[0x1E70, 0x1E68] == 336


def test_a_load_before_the_range_gives_no_arrow_but_keeps_its_place(export, tmp_path):
    folder = write_capture(tmp_path, dispatch("gather", 3))
    [wave] = export(folder, "--dispatch", 0).on("Instructions")
    loads = [each.args["cycle"] for each in wave.children if each.args["address"] == 0x1E44]
    assert arrows_of(export(folder, "--time", f"{loads[1] + 8}:")) == {(0x1E5C, 0x1E44): 1, (0x1E70, 0x1E68): 2}


@pytest.mark.parametrize(
    ("flags", "limit", "advice"),
    [((), 20_000, "--time"), (("--dispatch", "0:"), 400_000, "--dispatch"), (("--dispatch", 1), 100_000, "--time")],
)
def test_a_file_that_is_too_large_is_refused_with_a_selection_that_fits(
    wavescan, sample, tmp_path, flags, limit, advice
):
    command = ("export", sample, "--to", "perfetto", "-o")
    result = wavescan(*command, "-", *flags, "--max-size", limit, status=2)
    kilobytes, *selection = re.search(r"about (\S+) kB.*such as (\S+) ([\d:]+);", result.message).groups()
    assert (result.stdout, selection[0]) == (b"", advice)
    assert float(kilobytes) * 1000 == pytest.approx(len(wavescan(*command, "-", *flags).stdout), rel=0.25)
    wavescan(*command, tmp_path / "out", *selection, "--max-size", limit)
    assert (tmp_path / "out").stat().st_size < 1.25 * limit


def test_a_dispatch_that_is_written_before_its_waves_are_known_is_a_loss(wavescan, tmp_path):
    folder = write_capture(tmp_path, dispatch() + [launch()[-2]] * 2**17)
    result = wavescan("export", folder, "--to", "perfetto", "-o", tmp_path / "out", status=1)
    assert "the slices of the oldest leave out 1 wave" in result.message
