"""Before against after."""

import shutil

import pytest

CODE = "sample_gfx942_code_object_id_1.out"
GATHER = "void sample::gather<float>(float const*, unsigned int const*, float*, unsigned int)"


@pytest.fixture
def run_of(sample, tmp_path):
    """A folder with the sample's captures of these dispatch ids: gather's are 1 and 5, and iterate's is 2."""

    def make(*ids):
        folder = tmp_path / "-".join(map(str, ids))
        folder.mkdir()
        for path in [sample / CODE, *(path for number in ids for path in sample.glob(f"*_{number}.att"))]:
            shutil.copy(path, folder)
        return folder

    return make


def side(rows, which, measure=None):
    if measure is None:
        return {row["measure"]: row[which] for row in rows if not row["measure"].startswith("stall_by")}
    return {row["category"] or row["source"]: row[which] for row in rows if row["measure"] == measure and row[which]}


def test_the_figures_are_those_of_the_other_commands(wavescan, run_of):
    folders = {"before": run_of(1), "after": run_of(5)}
    rows = wavescan.json("diff", *folders.values())
    assert {(row["kernel"], row["kernel_before"]) for row in rows} == {(GATHER, GATHER)}
    assert all(row["change"] == pytest.approx(row["after"] - row["before"]) for row in rows)
    for which, folder in folders.items():
        [kernel], dispatch = wavescan.json("top", folder, "--by", "kernel"), wavescan.json("ls", folder)[0]
        totals = side(rows, which)
        assert totals["dispatches"] == 1
        assert totals["waves"] == sum(row["waves"] for row in wavescan.json("check", folder))
        assert [totals[key] for key in ("vgprs", "sgprs", "lds_bytes")] == [
            dispatch[key] for key in ("vgprs", "sgprs", "lds_bytes")
        ]
        assert totals["instructions"] == kernel["hits"] / kernel["waves"]
        assert totals["stall"] == kernel["stall"] / kernel["waves"]
        for by in ("category", "source"):
            assert side(rows, which, f"stall_by_{by}") == {
                row[by]: row["stall"] / kernel["waves"]
                for row in wavescan.json("top", folder, "--by", by)
                if row["stall"] and row[by]
            }
    for measure in ("stall_by_category", "stall_by_source"):
        sizes = [abs(row["change"]) for row in rows if row["measure"] == measure]
        assert len(sizes) > 2
        assert sizes == sorted(sizes, reverse=True)


def test_the_kernel_that_changed_most_comes_first(wavescan, run_of):
    before, after = run_of(1, 2), run_of(2, 5)
    rows = wavescan.json("diff", before, after)
    changes = {row["kernel"]: row["change"] for row in rows if row["measure"] == "wave_cycles"}
    assert list(changes) == [GATHER, "sample::iterate(float*, unsigned int)"]
    assert changes[GATHER] < 0
    assert {row["change"] for row in rows if row["kernel"] != GATHER} == {0}
    assert wavescan.json("diff", before, after, "--kernel", "gather") == [
        row for row in rows if row["kernel"] == GATHER
    ]
    result = wavescan("diff", before, after, "--limit", 1)
    lines = result.stdout.decode().splitlines()
    assert lines[0].startswith("sample::gather<float>")
    assert lines[1].split() == ["MEASURE", "BEFORE", "AFTER", "CHANGE", "CHANGE%"]
    assert [line.split()[2] for line in lines if "stall at" in line] == ["kernels.hip:15"]


def test_a_kernel_is_known_again_with_other_arguments_and_in_another_folder(wavescan, run_of):
    before, after = run_of(1, 2), run_of(2, 5)
    code = (
        (after / CODE).read_bytes().replace(b"6gatherIfE", b"6gatherIdE").replace(b"corpora/sample", b"another/folder")
    )
    (after / CODE).write_bytes(code)
    [worst, *_] = [row for row in wavescan.json("diff", before, after) if row["source"]]
    assert (worst["kernel_before"], worst["kernel"]) == (GATHER, GATHER.replace("float", "double"))
    assert worst["source"] == "kernels.hip:15"
    assert worst["before"] > worst["after"] > 0


def test_kernels_that_one_run_lacks(wavescan, run_of):
    gather, both, iterate = run_of(1), run_of(1, 2), run_of(2)
    last = wavescan.json("diff", gather, both)[-1]
    assert (last["kernel_before"], last["before"], last["change"]) == (None, None, None)
    assert b"(only before)" in wavescan("diff", both, gather).stdout
    # With one kernel on each side, there is no doubt what is to be compared.
    assert b") -> sample::iterate" in wavescan("diff", gather, iterate).stdout
    (gather / CODE).unlink()
    assert "no kernel in common" in wavescan("diff", gather, both, status=1).message


def test_losses_and_bad_input(wavescan, run_of, tmp_path):
    before, after = run_of(1), run_of(5)
    trace = next(after.glob("*.att"))
    trace.write_bytes(trace.read_bytes()[:2000])
    result = wavescan("diff", before, after, status=1)
    assert str(trace) in result.message
    assert b"wave_cycles" in result.stdout
    assert "absent" in wavescan("diff", before, tmp_path / "absent", status=3).message
    wavescan("diff", "-", "-", status=2)


def test_real_wider_loads_take_fewer_instructions_and_stall_longer(wavescan, real_data):
    runs = [real_data / "traces" / "gfx942" / f"rocprofv3-global_load_{name}" for name in ("dword", "dwordx4")]
    rows = wavescan.json("diff", *runs)
    assert [side(rows, which)["instructions"] for which in ("before", "after")] == [267, 75]
    [worst, *_] = [row for row in rows if row["category"]]
    assert (worst["category"], worst["before"], worst["after"]) == ("flat", 214, 1791)


def test_a_change_that_rounds_to_zero_has_no_sign(wavescan, root):
    runs = [root / "corpora/sample/after", root / "corpora/sample/capture", "--dispatch", "0"]
    (change,) = [row["change"] for row in wavescan.json("diff", *runs) if row["measure"] == "occupancy"]
    assert -0.05 < change < 0
    (line,) = [line for line in wavescan("diff", *runs).stdout.decode().splitlines() if line.startswith("occupancy")]
    assert line.split()[3] == "0.0"
