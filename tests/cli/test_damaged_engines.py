"""Whatever happens to one engine of a folder, each subcommand gives the clean answer or a status that is not 0.

WAVESCAN_DAMAGE_SEEDS=N tries N folders in place of one. `Run` says which damages cannot be seen, and so are not tried.
"""

import csv
import itertools
import json
import os
import random
import shutil
import subprocess

import pytest
from damaged_folders import DAMAGES, Run
from perfetto_file import PerfettoFile
from synthetic import CODE, page_data

OTHER_COMMANDS = ["cut", "diff", "perfetto", "cut", "viewer", "csv", "html"]


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(each, *keys) for key, each in value.items() if key not in keys}
    return [without(each, *keys) for each in value] if isinstance(value, list) else value


def content_of(name, out):
    """What an output says, but for the names of traces and what it notes of damage outside the selection."""
    if name == "perfetto":
        file = PerfettoFile(out.read_bytes())
        slices = [each for each in file.slices if each.name not in ("whole", "cut_short")]
        return repr((slices, file.counters)).replace(".ATT", ".att")
    if name == "html":
        # How finely each trace's curves are drawn depends on the sizes of the others.
        drawing = "curves", "start", "step"
        return without(page_data(out.read_bytes()), "messages", "name", "verdict", "verdicts", *drawing)
    if name == "viewer":
        files = {str(path.relative_to(out)): json.loads(path.read_text()) for path in out.rglob("*.json")}
        return without(files, "wavescan")
    return {path.name: path.read_bytes() for path in out.iterdir()} if out.is_dir() else out.read_bytes()


@pytest.fixture(scope="module")
def code_flags(wavescan, tmp_path_factory):
    """A listing of the code in place of LLVM's tools, which would take most of the time."""
    table = csv.DictReader(wavescan("export", CODE.parent, "--to", "csv", "-o", "-").stdout.decode().splitlines())
    texts = {int(row["Vaddr"]): row["Instruction"] for row in table}
    sizes = {at: 4 if at + 4 in texts or at + 8 not in texts else 8 for at in texts}
    listing = tmp_path_factory.mktemp("code") / "listing.tsv"
    listing.write_text("".join(f"{at:#x}\t1\t{sizes[at]}\t{text}\n" for at, text in texts.items()))
    return ["--listing", listing, "--objdump", "false"]


@pytest.fixture
def ask(wavescan, code_flags):
    def ask(folder, clean, name, selector):
        """The exit status and, if that is 0, the answer."""
        out = folder.parent / "out"
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        arguments = {
            "info": ["info", folder, "--json"],
            "ls": ["ls", folder, "--json"],
            "check": ["check", folder, "--json", *code_flags],
            "top": ["top", folder, "--json", "--limit", "0", *code_flags],
            "diff": ["diff", clean, folder, "--json", *code_flags],
            "cut": ["cut", folder, "-o", out],
        }.get(name, ["export", folder, "--to", name, "-o", out, *code_flags])
        result = subprocess.run([wavescan.program, *arguments, *selector], capture_output=True, text=True, timeout=120)
        assert result.returncode in (0, 1, 3), result.stderr
        assert "Sanitizer" not in result.stderr
        if result.returncode != 0:
            assert result.stderr
            return result.returncode, None
        if out in arguments:
            return 0, content_of(name, out)
        return 0, without([json.loads(line) for line in result.stdout.splitlines()], "file", "diagnostics")

    return ask


def questions(rng, number):
    """Selectors that take in the damaged dispatch or lie near it, each for `top` and one of the other commands."""
    first = max(number - rng.randint(0, 2), 0)
    kernel = rng.choice(["gather", "iterate"])
    time = rng.randrange(0, 3000, 100)
    selectors = [
        ["--dispatch", str(number)],
        ["--dispatch", rng.choice([f"{first}:{first + 1}", f"{first}:{number + 1}", f"{first}:", "last"])],
        ["--dispatch", str(min(number + rng.randint(1, 4), 11))],
        ["--kernel", kernel],
        ["--kernel", kernel, "--nth", str(rng.randrange(3))],
        ["--time", f"{time // 3}:{time + 400}"],
        [],
    ]
    yield from ((name, []) for name in ("info", "ls", "check"))
    for selector, other in zip(selectors, rng.sample(OTHER_COMMANDS, len(selectors)), strict=True):
        yield "top", selector
        if selector or other != "cut":
            yield other, selector


def test_the_clean_folder_answers_every_question(ask, tmp_path):
    clean = Run(0).write(tmp_path / "run", is_listed=False)
    for name, selector in questions(random.Random(0), 5):
        status, answer = ask(clean, clean, name, selector)
        assert status == 0, (name, selector)
        assert answer
    assert {row["instructions_without_pc"] for row in ask(clean, clean, "check", [])[1]} == {0}


@pytest.mark.parametrize("kind", DAMAGES)
@pytest.mark.parametrize("seed", range(int(os.environ.get("WAVESCAN_DAMAGE_SEEDS", "1"))))
def test_no_damage_changes_an_answer_in_silence(ask, build, tmp_path, seed, kind):
    run, rng = Run(seed), random.Random(f"{seed} {kind}")
    wrong = []
    rounds = list(itertools.product([False, True], repeat=2))
    for turn, (is_listed, has_loss_token) in enumerate(rounds[:1] if build.name == "sanitizers" else rounds):
        clean, folder = (run.write(tmp_path / f"{each}{turn}" / "run", is_listed) for each in ("clean", "damaged"))
        damage, number = run.damage(folder, kind, has_loss_token, rng)
        for name, selector in questions(rng, number):
            status, answer = ask(folder, clean, name, selector)
            out = folder.parent / "out"
            if status == 0:
                is_right = (0, answer) == ask(clean, clean, name, selector)
            else:
                is_right = name != "cut" or not out.exists() or ask(out, clean, "check", [])[0] != 0
            if not is_right:
                wrong.append(f"{damage}; {is_listed=}, {has_loss_token=}: {name} {' '.join(selector)} exits {status}")
    assert not wrong, "\n".join(wrong)
