"""Why a kernel is slow, on synthetic traces."""

import code_objects
import pytest
from synthetic import (
    dispatch,
    execute,
    launch,
    pause,
    steps,
    trace_bytes,
    trace_name,
    wave,
    wave_end,
    wave_start,
    write_capture,
)

GATHER_WAITS = {"0x1e70": "0x1e68", "0x1e5c": "0x1e44"}


def kinds_of(kernel):
    return [finding["kind"] for finding in kernel["findings"]]


def test_a_wait_names_its_load_and_the_cover_that_it_lacks(wavescan, tmp_path):
    folder = write_capture(tmp_path, launch("gather", workgroup=64) + wave("gather", 10, waits=400))
    [kernel] = wavescan.json("explain", folder)
    [loop] = kernel["loops"]
    # A trip has 12 instructions of 4 cycles, and two of them wait for 400 more.
    assert [loop[key] for key in ("head", "latch", "trips", "period_median")] == ["0x1e3c", "0x1e78", 10, 848]
    assert kernel["cycles_before_loop"] + loop["cycles"] + kernel["cycles_after_loop"] == kernel["cycles"]
    waits = {wait["address"]: wait for wait in kernel["waits"][:2]}
    assert {address: wait["blamed"] for address, wait in waits.items()} == GATHER_WAITS
    assert [waits["0x1e70"][key] for key in ("lead_median", "age_median", "blocked")] == [4, 408, 10]
    assert kinds_of(kernel) == ["wait", "wait"]
    [finding] = [finding for finding in kernel["findings"] if finding["address"] == "0x1e70"]
    assert finding["source"] == "corpora/sample/kernels.hip:15"
    assert finding["evidence"].endswith(
        "0x1e68 (global_load_dword, kernels.hip:15) is issued 4 cycles before the wait, and needs 408"
    )
    assert finding["share"] == finding["cycles"] / kernel["cycles"]
    assert finding["evidence"] in wavescan("explain", folder).stdout.decode()


def test_the_figures_are_those_of_top(wavescan, sample):
    kernels = wavescan.json("explain", sample, "--limit", 0)
    assert [kernel["dispatches"] for kernel in kernels] == [2, 1]
    for kernel, name in zip(kernels, ("gather", "iterate"), strict=True):
        top = ("top", sample, "--kernel", name, "--limit", 0)
        assert kernel["kinds"] == {row["kind"]: row["cycles"] for row in wavescan.json(*top, "--by", "kind")}
        assert [(row["address"], row["hits"], row["cycles"], row["kind"]) for row in kernel["instructions"]] == [
            (row["address"], row["hits"], row["cycles"], row["kind"]) for row in wavescan.json(*top)
        ]
        assert wavescan.json("explain", sample, "--limit", 0, "--kernel", name) == [kernel]
    assert wavescan.json("explain", sample, "--limit", 0, "--threads", 1) == kernels


def test_one_screen_and_a_line_for_each_other_kernel(wavescan, sample):
    lines = wavescan("explain", sample, env={"COLUMNS": "100"}).stdout.decode().splitlines()
    assert len(lines) < 40
    assert max(map(len, lines)) <= 100
    assert lines[0].startswith("sample::gather<float>")
    assert lines[2].startswith("1. the wait at 0x1e70 (kernels.hip:15) is 45% of the time")
    assert lines[-1].startswith("sample::iterate")


def test_untypical_waves_come_first_and_then_the_tail(wavescan, tmp_path):
    traced = [*wave_start(), *wave_start(cu=1), *execute(steps("gather"), waits=100), *wave_end()]
    tokens = [*launch("gather", workgroup=64), *traced, *pause(20_000), *wave_end(cu=1)]
    [kernel] = wavescan.json("explain", write_capture(tmp_path, tokens))
    assert kinds_of(kernel) == ["untypical_waves", "tail"]
    assert kernel["tail"] == 20_000
    assert kernel["engines"][0]["cus"] == 2


def test_a_late_launch_and_a_gap_are_not_put_down_to_the_code(wavescan, tmp_path):
    names = steps("gather")
    body = [*execute(names[:3]), *pause(2000), *execute(names[3:])]
    tokens = [*launch("gather", workgroup=64), *pause(50_000), *wave_start(), *body, *wave_end()]
    [kernel] = wavescan.json("explain", write_capture(tmp_path, tokens))
    assert {(each["kind"], each["cycles"]) for each in kernel["findings"]} == {("launch", 50_040), ("gap", 2000)}


def test_the_duration_is_the_longest_engines_of_the_median_dispatch(wavescan, tmp_path):
    def engine(*lives):
        return [t for life in lives for t in (*launch(workgroup=64), *wave_start(cu=1), *pause(life), *wave_end(cu=1))]

    [kernel] = wavescan.json("explain", write_capture(tmp_path, engine(100, 800, 400), engine(200, 400, 600)))
    # A wave starts 40 cycles after its dispatch.
    assert [kernel[key] for key in ("duration_least", "duration", "duration_most")] == [240, 640, 840]
    assert [(each["shader_engine"], each["duration"]) for each in kernel["engines"]] == [(1, 640), (0, 440)]
    assert (kernel["matrix_use"], kernel["findings"]) == (None, [])
    assert "no instruction of its waves was traced" in kernel["remarks"][0]


def test_a_reached_limit_of_occupancy_is_offered_as_a_way_out(wavescan, tmp_path):
    tokens = launch("gather", workgroup=64, lds_bytes=40 * 1024) + 3 * wave("gather", 4, waits=400)
    [kernel] = wavescan.json("explain", write_capture(tmp_path, tokens))
    assert (kernel["occupancy_limit"], kernel["occupancy"]["waves_allowed"]) == ("lds", 1)
    assert "from 40,960 to 32,768 bytes of LDS" in kernel["findings"][0]["advice"]


def explain_code(wavescan, folder, body, *waves):
    """The findings of a kernel, by kind. Each wave is a list of tokens."""
    folder.mkdir()
    (folder / "run_gfx942_code_object_id_1.out").write_bytes(code_objects.assemble(code_objects.kernel("k", body)))
    tokens = [token for each in waves for token in (*wave_start(), *each, *wave_end(), *pause(40))]
    (folder / trace_name(0)).write_bytes(trace_bytes(launch(code_objects.FIRST_ENTRY, workgroup=64) + tokens))
    return {each["kind"]: each for each in wavescan.json("explain", folder)[0]["findings"]}


def test_advice_names_no_loop_or_store_that_the_kernel_lacks(wavescan, tmp_path):
    tokens = [*execute(["valu"] * 40), *pause(160), *execute(["end"])]
    found = explain_code(wavescan, tmp_path / "k", "v_mov_b32 v0, 0\n" * 40 + "s_endpgm", tokens)
    assert found["valu"]["advice"] == "do less for each element: use packed or cheaper instructions"
    assert "store" not in found["end"]["advice"]


def test_a_median_that_does_not_account_for_a_wait_comes_with_the_longest(wavescan, tmp_path):
    body = "global_load_dword v0, v[0:1], off\ns_waitcnt vmcnt(0)\ns_endpgm"
    waves = [execute(["load", "wait", "end"], waits=waits) for waits in (40, 40, 1000)]
    found = explain_code(wavescan, tmp_path / "k", body, *waves)
    assert found["wait"]["evidence"].endswith("needs 48 in the median, and up to 1,008")


def test_a_part_of_a_dispatch_says_nothing_of_its_launch(wavescan, tmp_path):
    folder = write_capture(tmp_path, dispatch(turns=3))
    whole, part = (wavescan("explain", folder, *flags).stdout for flags in ((), ("--time", "0:100")))
    assert (b"launch was too small" in whole, b"launch was too small" in part) == (True, False)
    assert b"a tail of" not in whole  # It has one CU.


def test_what_cannot_be_said_is_null_and_has_a_reason(wavescan, tmp_path):
    [kernel] = wavescan.json("explain", write_capture(tmp_path / "straight", dispatch()))
    assert (kernel["loops"], kernel["matrix_use"]) == ([], 0)
    assert kernel["remarks"] == ["no loop: no traced wave ran any of its code twice"]

    folder = write_capture(tmp_path / "bare", dispatch(turns=3))
    [by_time] = wavescan.json("explain", folder, "--time", "0:100")
    assert (by_time["duration"], by_time["tail"], len(by_time["loops"])) == (None, None, 1)
    next(folder.glob("*.out")).unlink()
    [kernel] = wavescan.json("explain", folder)
    assert (kernel["loops"], kernel["matrix_instructions"], kernel["duration"] > 0) == ([], None, True)
    assert "need the code" in kernel["remarks"][0]
    assert "by category" in wavescan("top", folder, "--by", "kind").message

    unfinished = write_capture(tmp_path / "cut", [*launch(), *wave_start(), *execute(steps()[:5])])
    [kernel] = wavescan.json("explain", unfinished, status=1)
    assert kernel["duration"] is None
    assert "no duration" in kernel["remarks"][0]


def test_every_generation_is_explained_without_its_code(wavescan, capture):
    kernels = wavescan.json("explain", capture)
    assert sum(kernel["dispatches"] for kernel in kernels) == len(wavescan.json("ls", capture))
    times = [kernel["total_duration"] for kernel in kernels]
    assert times == sorted(times, reverse=True)
    assert b"OTHER KERNELS" in wavescan("explain", capture).stdout


@pytest.fixture
def slower(tmp_path):
    """Two runs of one kernel, whose waits take 100 and then 120 cycles."""
    return [write_capture(tmp_path / str(n), launch("gather") + wave("gather", 10, waits=n)) for n in (100, 120)]


def test_diff_leads_with_the_duration_and_the_period(wavescan, slower):
    rows = wavescan.json("diff", *slower)
    assert [(row["measure"], row["kind"], row["change"]) for row in rows[:5]] == [
        ("duration", None, 21 * 20),
        ("period", None, 2 * 20),
        ("matrix_use", None, 0),
        ("cycles_by_kind", "wait_vm", 20 * 20),
        ("cycles_by_kind", "wait_lgkm", 20),
    ]


def test_diff_fails_when_a_kernel_grew_by_more_than_is_allowed(wavescan, slower, tmp_path):
    duration = wavescan.json("diff", *slower)[0]
    growth = 100 * duration["change"] / duration["before"]
    assert "grew by" in wavescan("diff", *slower, "--fail-above", growth - 0.01, status=1).message
    wavescan("diff", *slower, "--fail-above", f"{growth + 0.01}%")
    wavescan("diff", *reversed(slower), "--fail-above", 0)
    assert "cannot be compared" in wavescan("diff", *slower, "--fail-above", 99, "--time", "0:99", status=1).message
    for bad in ("five", "-1", "nan", ""):
        wavescan("diff", *slower, f"--fail-above={bad}", status=2)


def test_each_side_of_a_diff_has_its_own_code(wavescan, slower, tmp_path):
    expected = wavescan.json("diff", *slower)
    before, after = (next(run.glob("*.out")).rename(tmp_path / f"{run.name}.co") for run in slower)
    after.write_bytes(after.read_bytes().replace(b"6gatherIfE", b"6gatherIdE"))
    rows = wavescan.json("diff", *slower, "--code", f"1:{before}", "--after-code", f"1:{after}")
    assert "<float>" in rows[0]["kernel_before"]
    assert "<double>" in rows[0]["kernel"]
    assert [row["change"] for row in rows] == [row["change"] for row in expected]


def test_a_dispatch_that_began_before_the_range_counts_if_it_has_waves_in_it(wavescan, tmp_path):
    tokens = dispatch() + launch("gather") + wave("gather", 4, waits=400) + wave("gather") + dispatch("gather")
    folder = write_capture(tmp_path, tokens, tokens)
    for times, count in [("1000:1100", 1), ("1000:", 2)]:
        [kernel] = wavescan.json("explain", folder, "--time", times)
        assert kernel["dispatches"] == count
