"""`explain` on hardware traces. The figures were worked out apart from wavescan."""

import functools

import pytest

STUDIES = {"B0": "pingpong-before", "B": "pingpong-after"}
CASES = {
    "A": "gfx950/rocprofv3-triton_fp4_gemm_bn128",
    "C": "gfx942/rocprofv2-flash_mla",
    "R1": "gfx1100/r_2_8_16_4_4_16_4-e540ca",
    "R2": "gfx1201/custom_handwritten-4add9d",
    "R3": "gfx1201/custom_lds_sync-8898be",
}
BASES = {"R1": 0x2000_0101_0000, "R2": 0x7AE3_F019_0000, "R3": 0x2000_0100_0000}
KINDS = ("wait_vm", "wait_lgkm", "barrier", "matrix", "valu", "lds", "vmem", "scalar")


@pytest.fixture(scope="module")
def arguments(real_data):
    def of(name):
        if name in STUDIES:
            folder = real_data / "studies" / STUDIES[name]
            return folder, "--code", f"4:{next(folder.glob('*.hsaco'))}"
        folder = real_data / "traces" / CASES.get(name, name)
        return folder, "--listing", folder / "isa.tsv", "--target", folder.parent.name

    return of


@pytest.fixture(scope="module")
def explained(wavescan, arguments):
    """The kernel with the most time. Its addresses are numbers, less the case's base."""

    def rebased(value, base):
        if isinstance(value, dict):
            return {key: rebased(each, base) for key, each in value.items()}
        if isinstance(value, list):
            return [rebased(each, base) for each in value]
        return int(value, 16) - base if isinstance(value, str) and value.startswith("0x") else value

    return functools.cache(
        lambda name: rebased(wavescan.json("explain", *arguments(name), "--limit", 0)[0], BASES.get(name, 0))
    )


def values(row, keys):
    return tuple(row[key] for key in keys.split())


def row_at(rows, key, value):
    return next(row for row in rows if row[key] == value)


@pytest.mark.parametrize(
    ("name", "waves", "records", "cycles", "matrix", "use", "typicality"),
    [
        ("A", 12, 107_628, 1_401_744, 6_144, 98_304 / 1_401_712, 1.011),
        ("B", 48, 397_680, 5_709_752, 49_152, 786_432 / 2_858_352, 1.023),
        ("B0", 48, 396_912, 6_436_352, 49_152, 786_432 / 3_221_568, 0.980),
        ("C", 4, 54_500, 788_964, 0, 0, 0.044),
        ("R1", 4, 5_548, 59_417, 0, 0, 1.002),
        ("R2", 2, 1_092, 11_061, 160, 1_920 / 6_199, 1),
        ("R3", 2, 56, 5_834, 16, 192 / 2_920, 1.001),
    ],
)
def test_real_totals(explained, name, waves, records, cycles, matrix, use, typicality):
    kernel = explained(name)
    assert values(kernel, "traced_waves cycles matrix_instructions matrix_use") == (waves, cycles, matrix, use)
    assert sum(row["hits"] for row in kernel["instructions"]) == records
    assert round(kernel["typicality"], 3) == typicality


@pytest.mark.parametrize(
    ("name", "shape", "period", "cycles", "use"),
    [
        ("A", (0x2208, 0x2840, 269, 372, 360), (1680, 3304, 5316), (108_316, 1_246_684, 46_744), 95_232 / 1_246_684),
        (
            "B",
            (0x1F74, 0x2600, 247, 1488, 1440),
            (2956, 3228, 6892),
            (142_844, 5_315_588, 251_320),
            761_856 / 2_702_460,
        ),
        (
            "B0",
            (0x1F40, 0x25CC, 247, 1488, 1440),
            (3220, 4000, 7368),
            (119_692, 6_099_820, 216_840),
            761_856 / 3_072_072,
        ),
        ("C", (0x86D4, 0x86EC, 6, 7616, 7612), (68, 68, 200), (11_432, 518_316, 259_216), 0),
        ("R1", (0x57C8, 0x5954, 84, 64, 60), (602, 648, 1711), (8_686, 46_168, 4_563), 0),
        ("R2", (0x5104, 0x5274, 68, 16, 14), (195, 203, 2213), (3_124, 7_773, 164), 1_920 / 4_566),
    ],
)
def test_real_hot_loops(explained, name, shape, period, cycles, use):
    kernel = explained(name)
    [loop] = kernel["loops"]
    assert values(loop, "head latch instructions trips periods") == shape
    assert values(loop, "period_least period_median period_most") == period
    assert (kernel["cycles_before_loop"], loop["cycles"], kernel["cycles_after_loop"]) == cycles
    assert loop["matrix_use"] == use


def test_real_mean_periods(explained):
    means = [round(explained(name)["loops"][0]["period_mean"], 1) for name in ("A", "B", "B0", "C")]
    assert means == [3362.6, 3581.5, 4097.4, 68.1]


@pytest.mark.parametrize(
    ("name", "count", "expected"),
    [
        ("torch_randn", 1, (0x1A7C8, 0x1AD10, 259, 960, 928, 1600, 2_539_860)),
        ("fill_buffer", 1, (0x499C, 0x49EC, 23, 100, 96, 164, 28_708)),
        ("torch_copy", 8, (0x2940FC, 0x294168, 21, 1028, 514, 172, 220_296)),
    ],
)
def test_real_loops_that_are_entered_in_the_middle(explained, name, count, expected):
    loops = explained(f"gfx950/rocprofv3-{name}")["loops"]
    assert (len(loops), values(loops[0], "head latch instructions trips periods period_median cycles")) == (
        count,
        expected,
    )


@pytest.mark.parametrize(
    ("name", "cycles"),
    [
        ("A", (538_700, 108_888, 60_352, 65_852, 258_520, 76_648, 56_904, 80_820)),
        ("B", (287_804, 806_996, 527_884, 566_372, 989_628, 416_292, 1_386_752, 333_860)),
        ("B0", (234_552, 772_112, 1_292_376, 650_012, 901_136, 885_844, 987_024, 376_764)),
        ("C", (0, 0, 0, 0, 121_780, 0, 149_024, 247_512)),
        ("R1", (36_053, 0, 0, 0, 7_598, 0, 1_684, 833)),
        ("R2", (0, 0, 0, 1_048, 5_928, 0, 0, 797)),
        ("R3", (0, 3_547, 34, 68, 109, 72, 44, 1_960)),
    ],
)
def test_real_cycles_by_kind_in_the_loop_or_else_in_all(explained, name, cycles):
    kernel = explained(name)
    kinds = [*kernel["loops"], kernel][0]["kinds"]
    assert tuple(kinds.get(kind, 0) for kind in KINDS) == cycles


def test_real_wait_that_names_every_counter_goes_by_what_it_retires(explained):
    kernel = explained("gfx1100/custom_lds_sync-8ba7aa")
    # What is left as wait_vm retires nothing at all.
    assert values(kernel["kinds"], "wait_lgkm wait_vm") == (sum(wait["cycles"] for wait in kernel["waits"]), 4)


@pytest.mark.parametrize(
    ("name", "wait", "blame", "ages"),
    [
        ("A", (0x22C4, 372, 538_700), (0x26CC, 360, 360, 10, 688), (1156, 2092, 4156)),
        ("A", (0x22C4, 372, 538_700), (0x20BC, 12, 0, 20, 412), (None, None, None)),
        ("A", (0x286C, 12, 24_808), (0x26CC, 12, 12, 10, 548), (1660, 2756, 2996)),
        ("B", (0x1F84, 1488, 287_828), (0x2160, 1440, 458, 10, 1724), (1560, 2024, 4752)),
        ("B", (0x1F84, 1488, 287_828), (0x1DF0, 48, 48, 10, 396), (1384, 1784, 3400)),
        ("B", (0x25DC, 1488, 73_100), (0x25D4, 1488, 1488, 1, 4), (52, 52, 56)),
        ("B0", (0x1F50, 1488, 234_552), (0x212C, 1440, 332, 10, 2248), (2028, 2508, 4000)),
        ("B0", (0x1F50, 1488, 234_552), (0x1DE4, 48, 48, 10, 304), (1328, 1596, 2336)),
        ("C", (0x8CAC, 4, 5_988), (0x8C90, 4, 4, 9, 16), (1444, 1492, 1584)),
        ("C", (0x8C40, 4, 5_000), (0x8AB4, 4, 4, 1938, 316), (1500, 1508, 1664)),
        ("R1", (0x583C, 64, 33_117), (0x57F8, 64, 64, 4, 25), (436, 482, 1471)),
        ("R1", (0x5764, 4, 4_389), (0x570C, 4, 4, 2, 19), (1111, 1113, 1121)),
        ("R1", (0x5848, 64, 905), (0x5800, 64, 64, 1, 483), (451, 497, 1486)),
        ("R3", (0x6108, 2, 3_410), (0x6100, 2, 2, 1, 1), (1706, 1706, 1706)),
        ("R3", (0x6118, 2, 69), (0x6110, 2, 2, 1, 2), (34, 34, 39)),
        ("R3", (0x6138, 2, 64), (0x6130, 2, 2, 1, 1), (33, 33, 33)),
    ],
)
def test_real_waits(explained, name, wait, blame, ages):
    row = row_at(explained(name)["waits"], "address", wait[0])
    assert values(row, "address hits latency") == wait
    cause = row_at([row, *row["others"]], "blamed", blame[0])
    assert values(cause, "blamed times blocked retired_median lead_median") == blame
    assert values(cause, "age_least age_median age_most") == ages


def test_real_pairs_of_wait_and_blamed_instruction(explained):
    assert [sum(1 + len(wait["others"]) for wait in explained(name)["waits"]) for name in "AB"] == [29, 45]


@pytest.mark.parametrize(
    ("name", "waves", "sums", "places"),
    [
        ("A", 4, (108, 62_832, 59_896), [(0x22C8, None, 93, 60_352, 57_800, 172, 1244)]),
        ("B", 8, (432, 611_456, 588_832), [(0x1F88, 0x2190, 366, 518_128, 498_992, 276, 1988)]),
        (
            "B0",
            8,
            (426, 1_340_372, 1_317_444),
            [(0x215C, None, 186, 741_412, 731_276, 828, 3416), (0x1F54, None, 186, 550_964, 540_828, 492, 2348)],
        ),
        ("C", 4, (1, 68, 40), []),
    ],
)
def test_real_barriers(explained, name, waves, sums, places):
    rows = explained(name)["barriers"]
    assert {values(row, "waves waves_seen") for row in rows} == {(waves, waves)}
    assert tuple(sum(row[key] for row in rows) for key in ("meetings", "cycles", "early")) == sums
    keys = "address other_address meetings cycles early skew_median skew_most"
    assert [values(row, keys) for row in rows[: len(places)]] == places


def test_real_last_waves(wavescan, arguments, explained):
    assert values(explained("B")["barriers"][0], "last_at last_at_times") == (0x1F88, 240)
    [row] = explained("R3")["barriers"]
    assert values(row, "address meetings waves_seen waves skew_median early last_wave") == (
        0x611C,
        1,
        2,
        4,
        7,
        None,
        None,
    )
    assert sum(row["meetings"] for row in explained("gfx1100/custom_wave_sync-a62927")["barriers"]) == 96
    assert b"2 of 4 waves seen" in wavescan("explain", *arguments("R3"), "--limit", 0).stdout


@pytest.mark.parametrize(
    ("name", "engine", "longest", "fit", "limit", "waves"),
    [
        ("A", (228_692, 8, 1_493_108, 104_552, 4, 8), 231_852, (8, 4, 1), "lds", (4, 4)),
        ("B", (459_000, 8, 3_040_140, 101_328, 24, 32), 459_000, (4, 2, 1), "lds", (8, 8)),
        ("B0", (536_288, 8, 3_560_404, 128_540, 24, 32), 536_288, (4, 2, 1), "lds", (8, 8)),
        ("C", (8_512_500, 5, 22_218_528, 8_315_132, 4, 4), 8_512_500, (8, 4, 1), "lds", (4, 4)),
        ("R1", (15_238, 1, 15_167, 0, 8, 8), 15_238, (8, 10, None), "slots", (32, 8)),
        ("R2", (6_267, 1, 6_200, 0, 4, 4), 6_267, (8, 3, 64), "vgprs", (12, 4)),
        ("R3", (2_987, 1, 2_920, 0, 4, 4), 2_987, (8, 32, 64), "slots", (32, 4)),
    ],
)
def test_real_dispatches(explained, name, engine, longest, fit, limit, waves):
    kernel = explained(name)
    first = min(kernel["engines"], key=lambda row: row["shader_engine"] or 0)
    assert engine in [
        values(row, "duration cus busy tail fewest_waves most_waves") for row in (first, *kernel["engines"])
    ]
    assert values(kernel, "duration occupancy_limit") == (longest, limit)
    assert tuple(map(kernel["occupancy"]["workgroups_by"].get, ("slots", "vgprs", "lds"))) == fit
    assert values(kernel["occupancy"], "waves_allowed waves_reached") == waves


@pytest.mark.parametrize(
    "name",
    ["gfx942/rocprofv2-torch_fill", "gfx950/rocprofv3-torch_copy", "gfx1100/custom_wave_sync-a62927"],
)
def test_real_kernels_that_fill_the_slots(explained, name):
    kernel = explained(name)
    assert (kernel["occupancy_limit"], *values(kernel["occupancy"], "waves_allowed waves_reached")) == ("slots", 32, 32)


def test_real_first_findings(explained):
    assert [explained(name)["findings"][0]["kind"] for name in ("A", "B0", "C")] == [
        "wait",
        "barrier",
        "untypical_waves",
    ]
    assert explained("A")["findings"][0]["evidence"] == (
        "the wait at 0x22c4 is 38% of the time; the load at 0x26cc (buffer_load_dwordx4) is issued 688 cycles before "
        "the wait, and needs 2,092"
    )


def test_real_delays_that_the_code_does_not_explain(explained):
    assert explained("gfx950/E_3-010125")["findings"][0]["kind"] == "launch"
    assert [finding["kind"] for finding in explained("gfx950/E_32_32_4-6431be")["findings"]] == ["gap"]


def test_real_ping_pong_schedule_shortens_the_dispatch_and_its_loop(wavescan, arguments):
    after, _, code = arguments("B")
    before, *flags = arguments("B0")
    rows = wavescan.json("diff", before, after, *flags, "--after-code", code, "--fail-above", 0)
    assert [values(row, "measure before after") for row in rows[:2]] == [
        ("duration", 536_288, 459_000),
        ("period", 4_000, 3_228),
    ]
    assert rows[3]["kind"] == "barrier"


@pytest.mark.parametrize(
    ("name", "kind", "said", "unsaid"),
    [
        ("gfx942/rocprofv3-global_load_dword", "vmem", "Gaps before them", None),
        ("gfx942/rocprofv3-global_load_dword", "wait", "it is the last of 128", "more loads"),
        ("gfx942/rocprofv3-global_load_dwordx4", "wait", None, "more waves"),
        ("gfx942/rocprofv3-global_load_dwordx4", "vmem_issue", "move less data", "wider"),
        ("gfx942/rocprofv3-global_load_reuse_4waves", "barrier", "0x2a04, which is 2.0%", None),
        ("gfx1100/custom_wave_sync-06bb0f", "barrier", "as long as the barrier itself takes", "late"),
        ("gfx950/E_3-010125", "launch", "99.9% of the duration", None),
        ("gfx942/rocprofv2-torch_fill", "end", "each wave pays this once", None),
        ("gfx950/rocprofv3-torch_copy", "vmem_issue", "wider ones", "spread"),
        ("gfx950/rocprofv3-torch_randn", "valu", None, "0x1a440"),
        ("gfx1151/E_3-8e42a9", "start", "the dispatch pays this once", None),
    ],
)
def test_real_advice_fits_the_kernel(explained, name, kind, said, unsaid):
    finding = row_at(explained(name)["findings"], "kind", kind)
    text = f"{finding['evidence']} {finding['advice']}"
    assert said is None or said in text
    assert unsaid is None or unsaid not in text
