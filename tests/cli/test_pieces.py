"""Long waves are decoded in pieces. Every answer must be that from whole waves, in memory that does not follow them."""

import itertools
import json
import os
import resource
import shutil
import subprocess

import pytest
import synthetic

WHOLE = 0


def long_waves(turns, *, ends=True):
    """One workgroup whose waves take turns, and begin and end one after another; then a short wave."""
    bodies = [
        [
            synthetic.execute([step], slot=slot, waits=8 + 200 * slot)
            for step in synthetic.steps("gather", turns * share)
        ]
        for slot, share in enumerate((1, 3, 2))
    ]
    for slot, body in enumerate(bodies):
        body[:0] = [*[[]] * (turns * slot), synthetic.wave_start(slot=slot)]
        body += [synthetic.wave_end(slot=slot)] if ends or slot != 1 else []
    tokens = [token for moment in itertools.zip_longest(*bodies, fillvalue=[]) for step in moment for token in step]
    return synthetic.launch("gather", workgroup=192) + tokens + (synthetic.dispatch("iterate", 3) if ends else [])


@pytest.fixture
def answer(build, tmp_path):
    """All that a command gives, with stretches of so many bytes."""

    def run(piece_bytes, command, *arguments, stdin=b""):
        out = tmp_path / "out"
        ending = ["-o", out] if command in ("export", "cut") else ["--json"]
        result = subprocess.run(
            [build / "bin" / "wavescan", command, *map(str, arguments), *ending],
            input=stdin,
            capture_output=True,
            env=os.environ | {"WAVESCAN_TEST_PIECE_BYTES": str(piece_bytes)},
            timeout=120,
            check=False,
        )
        files = {str(path): path.read_bytes() for path in [out, *out.rglob("*")] if path.is_file()}
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        assert result.returncode in (0, 1) and (result.stdout or files), result.stderr
        return {"status": result.returncode, "output": result.stdout, "messages": result.stderr, **files}

    return run


def require_same(answer, sizes, *arguments, **options):
    whole = answer(WHOLE, *arguments, **options)
    for size in sizes:
        pieces = answer(size, *arguments, **options)
        assert [key for key in whole | pieces if whole.get(key) != pieces.get(key)] == [], (size, arguments)


def require_same_answers(answer, sizes, source, *flags):
    for command, *own in (
        ["top", "--limit", 0],
        ["explain", "--limit", 0],
        ["diff", source],
        *(["export", "--to", to] for to in ("csv", "html", "viewer", "perfetto")),
    ):
        require_same(answer, sizes, command, source, *own, *flags)


@pytest.mark.parametrize(
    ("selection", "ends"),
    [("--dispatch 0", True), ("--time 30000:34000", True), ("--time 90000:", False), ("--bytes 3000:5000", False)],
)
def test_pieces_give_the_answers_of_whole_waves(answer, tmp_path, ends, selection):
    folder = synthetic.write_capture(tmp_path / "run", long_waves(60, ends=ends))
    require_same_answers(answer, [150, 2000], folder, *selection.split())
    require_same(answer, [150], "cut", folder, *selection.split())
    require_same(answer, [150], "check", folder)


def test_so_they_do_on_the_sample(answer, sample):
    require_same_answers(answer, [64], sample, "--dispatch", "0:")


def test_a_range_of_times_selects_all_of_a_waves_pieces_or_none_even_from_a_pipe(answer):
    trace = synthetic.trace_bytes(long_waves(60))
    hits = [
        sum(
            json.loads(row)["hits"]
            for row in answer(150, "top", "-", "--time", time, stdin=trace)["output"].splitlines()
        )
        for time in ("30000:30001", "90000:90001")
    ]
    lengths = [len(synthetic.steps("gather", turns)) for turns in (60, 180, 120)]
    assert hits == [sum(lengths), sum(lengths[1:])]


def test_code_that_differs_only_after_a_long_loop_is_still_wrong(answer, tmp_path):
    wrong = synthetic.execute([*synthetic.steps("iterate", 300)[:-3], "smem", "smem", "end"])
    folder = synthetic.write_capture(
        tmp_path / "run", synthetic.launch() + synthetic.wave_start() + wrong + synthetic.wave_end()
    )
    for command in ("top", "explain"):
        whole, pieces = (answer(size, command, folder) for size in (WHOLE, 500))
        assert pieces == whole
        assert pieces["status"] == 1


@pytest.mark.parametrize(
    "name",
    [
        "rocprofv3/gfx942-default-loads",
        "studies/pingpong-after",
        "traces/gfx942/rocprofv2-flash_mla",
        "traces/gfx1100/r_2_8_16_4_4_16_4-e540ca",
        "traces/gfx1201/custom_handwritten-4add9d",
        "traces/gfx1201/custom_lds_sync-8898be",
    ],
)
def test_so_they_do_on_hardware_traces(answer, real_data, name):
    folder = real_data / name
    code = ["--listing", folder / "isa.tsv", "--target", folder.parent.name] if name.startswith("traces") else []
    code += [flag for path in folder.glob("*.hsaco") for flag in ("--code", f"4:{path}")]
    size = max(path.stat().st_size for path in folder.rglob("*.att"))
    require_same_answers(answer, [max(size // 300, 32)], folder, *code, "--dispatch", "0:")


@pytest.fixture(scope="module")
def persistent(tmp_path_factory):
    """One wave of three million instructions."""
    turn = b"".join(synthetic.execute([*synthetic.PATHS["iterate"][1].split(), "jump"]))
    before, after = (synthetic.execute(part) for part in (synthetic.steps()[:9], synthetic.steps()[9:]))
    tokens = [*synthetic.launch(), *synthetic.wave_start(), *before, turn * 430_000, *after, *synthetic.wave_end()]
    return synthetic.write_capture(tmp_path_factory.mktemp("persistent"), tokens)


@pytest.mark.large
@pytest.mark.parametrize("name", ["check", "top", "explain", "diff", "cut", "csv", "html", "viewer", "perfetto"])
def test_memory_does_not_follow_a_waves_length(wavescan, persistent, tmp_path, name):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (100_000_000, 100_000_000))

    output = ["--time", "5000:9000", "-o", tmp_path / "out"]
    others = {"check": [], "top": [], "explain": [], "diff": [persistent], "cut": ["--dispatch", 0, *output[2:]]}
    arguments = [name, persistent, *others[name]] if name in others else ["export", persistent, "--to", name, *output]
    wavescan(*arguments, preexec_fn=limit_memory)


@pytest.mark.large
def test_running_out_of_memory_is_no_verdict_on_the_trace(wavescan, persistent):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (100_000_000, 100_000_000))

    whole = {"WAVESCAN_TEST_PIECE_BYTES": str(WHOLE)}
    result = wavescan("check", persistent, preexec_fn=limit_memory, env=whole, status=3)
    assert "out of memory" in result.message
    assert b"damaged" not in result.stdout
