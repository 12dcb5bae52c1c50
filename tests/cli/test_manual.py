"""The commands in the manual print what it shows. A line of three dots stands for any lines."""

import doctest
import os
import re
import subprocess

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/explain.md"])
def test_the_commands_print_what_is_shown(root, build, page, tmp_path):
    (tmp_path / "corpora").symlink_to(root / "corpora")
    environment = os.environ | {"PATH": f"{build / 'bin'}:{os.environ['PATH']}", "COLUMNS": "112"}
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", (root / page).read_text(), re.M | re.S))
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    assert examples
    for typed, shown in examples:
        printed = subprocess.check_output(
            ["bash", "-c", typed], cwd=tmp_path, env=environment, stderr=subprocess.STDOUT, text=True, timeout=120
        )
        if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.DONT_ACCEPT_BLANKLINE):
            assert printed == shown, typed
