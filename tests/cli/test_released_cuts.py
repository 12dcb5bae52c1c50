"""What users stored with a release opens as it did then. corpora/write_released_cuts.py wrote these cuts."""

import json
import runpy
from pathlib import Path

import pytest

CORPORA = Path(__file__).resolve().parents[2] / "corpora"
ANSWERS = {
    path.parent / name: answers
    for path in CORPORA.glob("cuts/*/answers.json")
    for name, answers in json.loads(path.read_text()).items()
}


@pytest.mark.parametrize("cut", ANSWERS, ids=lambda cut: f"{cut.parent.name}-{cut.name}")
def test_a_cut_is_whole_and_has_the_totals_that_its_release_gave(wavescan, cut):
    answers = runpy.run_path(CORPORA / "write_released_cuts.py")["describe"](wavescan.program, cut)
    assert answers == ANSWERS[cut]
    assert answers["check"]["status"] == 0
    assert {row["verdict"] for row in answers["check"]["rows"]} <= {"whole", "empty"}
    assert sum(row["hits"] for row in answers["top"]["rows"]) > 0


def test_dispatches_that_a_range_of_times_parted_share_no_number(wavescan):
    cut = CORPORA / "cuts/0.1.0/time"
    assert [row["index"] for row in wavescan.json("ls", cut)] == [0, None]
    assert "cannot be numbered" in wavescan("top", cut, "--dispatch", 0, status=1).message


def test_both_forms_of_cut_are_stored():
    assert {cut.is_dir() for cut in ANSWERS} == {False, True}
