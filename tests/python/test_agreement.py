"""`top`, `diff`, the CSV, the viewer's files, the page and Python have the same totals, of a damaged folder too."""

import csv
import json
import random
import warnings

import pytest
from damaged_folders import DAMAGES, Run
from synthetic import page_data

import wavescan

MEASURES = ("hits", "latency", "stall", "idle", "cycles", "exposed")
SELECTORS = [{}, {"kernel": "gather"}, {"dispatch": 5}, {"kernel": "iterate", "nth": 1}]


def totals(rows, count):
    """The first `count` measures, for each address that ran."""
    sums = {}
    for address, *values in rows:
        sums[address] = [*map(sum, zip(sums.get(address, [0] * count), values[:count], strict=True))]
    return {address: values for address, values in sums.items() if values[0]}


@pytest.mark.parametrize(("seed", "kind"), list(enumerate([None, *DAMAGES])))
def test_every_answer_has_the_same_totals(command, tmp_path, seed, kind):
    run, selector = Run(seed), SELECTORS[seed % len(SELECTORS)]
    folder = run.write(tmp_path / "run", is_listed=seed % 2)
    if kind:
        run.damage(folder, kind, seed % 3 == 0, random.Random(seed))
    with warnings.catch_warnings(action="ignore"):
        hotspots = wavescan.open(folder).top(**selector)
    flags = [word for key, value in selector.items() for word in (f"--{key}", value)]
    status = 0 if hotspots.complete else 1

    def export(to, out="-"):
        return command("export", folder, "--to", to, "-o", out, *flags, status=status).stdout

    top = command.json("top", folder, "--limit", 0, *flags, status=status)
    rows = [(int(row["address"], 16), *map(row.get, MEASURES)) for row in top]
    assert rows
    assert totals([(row.address, *(getattr(row, key) for key in MEASURES)) for row in hotspots], 6) == totals(rows, 6)

    page = page_data(export("html"))
    assert page["is_whole"] == hotspots.complete
    assert totals([(int(row[1], 16), *row[6:]) for row in page["instructions"]], 6) == totals(rows, 6)

    table = list(csv.reader(export("csv").decode().splitlines()))[1:]
    assert totals([map(int, [row[1], *row[3:7]]) for row in table], 4) == totals(rows, 4)

    export("viewer", tmp_path / "viewer")
    listings = [json.loads(path.read_text())["code"] or [] for path in tmp_path.glob("viewer/**/code.json")]
    assert totals([row[5:] for listing in listings for row in listing], 4) == totals(rows, 4)

    changes = command.json("diff", folder, folder, *flags, status=status)
    means = {(row["kernel"], row["measure"]): row["after"] for row in changes}
    kernels = command.json("top", folder, "--by", "kernel", *flags, status=status)
    for key in MEASURES:
        assert sum(row[key] for row in kernels) == sum(row[key] for row in top)
    for row in kernels:
        assert means[row["kernel"], "instructions"] == pytest.approx(row["hits"] / row["waves"])
        assert means[row["kernel"], "stall"] == pytest.approx(row["stall"] / row["waves"])
