"""The manual page as `cmake --install` leaves it, read with man."""

import re
import subprocess

import pytest
from help_text import flags_of, help_of, subcommands_of


def man(prefix, columns):
    """man finds the page from the command's place on PATH."""
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "MANWIDTH": str(columns), "LC_ALL": "C.UTF-8"}
    result = subprocess.run(["man", "--warnings=w", "wavescan"], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture(scope="module")
def page(installed_command):
    """So wide that no sentence is broken."""
    return man(installed_command, 1000)


def test_it_fits_a_terminal(installed_command):
    assert max(map(len, man(installed_command, 80).splitlines())) <= 80


def test_it_has_the_version_and_what_each_subcommand_requires(page, wavescan):
    assert page.splitlines()[-1].split()[:2] == wavescan("--version").stdout.decode().split()[:2]
    assert "wavescan cut PATH -o OUT [OPTIONS]\n" in page
    assert "wavescan diff BEFORE AFTER [OPTIONS]\n" in page
    assert "wavescan samples PATH... [OPTIONS]\n" in page


def test_each_subcommand_has_the_flags_and_the_words_of_its_help(page, wavescan):
    _, *parts = re.split(r"^   wavescan (\S+)$", page.partition("\nEXIT STATUS")[0], flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(sections) == subcommands_of(wavescan)
    explanations = 0
    for subcommand, section in sections.items():
        listed = re.findall(r"^ {7}(?:(-\w), )?(--[\w-]+)", section, re.M)
        assert ["-h", "--help", *(name for names in listed for name in names if name)] == flags_of(wavescan, subcommand)
        for name, rest in re.findall(r"^  (?!-h,|\d)(\S+)(.*)$", help_of(wavescan, subcommand), re.M):
            assert name.split(",")[-1] in section
            # The explanation follows a gap, or the heading of a long key.
            explanation = re.split(r"\s{2,}|^ \([^a-z]*\) ", rest)[1:]
            assert [text for text in explanation if text not in section] == []
            explanations += len(explanation)
    assert explanations > 200


def test_it_names_every_variable_that_the_command_reads(page, root):
    source = "".join(path.read_text() for folder in ["host", "cli"] for path in (root / folder).rglob("*.?pp"))
    variables = set(re.findall(r'"(WAVESCAN_(?!TEST_)[A-Z_]+)"', source))
    assert "WAVESCAN_SIMD" in variables
    assert set(re.findall(r"^ +(WAVESCAN_\w+)$", page.partition("\nENVIRONMENT")[2], re.M)) == variables
