import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
GENERATIONS = ["gfx9", "gfx10", "gfx11", "gfx12", "gfx1250"]
BUILD = Path(os.environ.get("WAVESCAN_BUILD", ROOT / "build" / "release")).resolve()
# The package as the build left it. xdist's main process needs it too, to unpickle the package's warnings.
sys.path.insert(0, str(BUILD / "python"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.fixturenames:
            item.add_marker("hardware")
        if {"browser", "installed_command"} & set(item.fixturenames):
            item.add_marker("foreign")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("WAVESCAN_REAL_DATA")
    if not folder or not (Path(folder) / "traces").is_dir():
        pytest.skip("no real data in WAVESCAN_REAL_DATA")
    return Path(folder)


class Command:
    """Runs the wavescan command, and checks its exit status."""

    def __init__(self, program):
        self.program = program

    def __call__(self, *arguments, status=0, stdin=b"", env=None, **options):
        environment = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "WAVESCAN_SIMD")}
        command = [self.program, *(a if isinstance(a, bytes) else str(a) for a in arguments)]
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            command, input=stdin, stderr=subprocess.PIPE, env=environment | (env or {}), timeout=120, **options
        )
        result.message = result.stderr.decode()
        assert result.returncode == status, result.message
        assert "Sanitizer" not in result.message
        return result

    def json(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, "--json", **options).stdout.splitlines()]


@pytest.fixture(scope="session")
def wavescan(build):
    return Command(build / "bin" / "wavescan")


@pytest.fixture(scope="session")
def installed_command(build, tmp_path_factory):
    """A prefix with the command, its manual page and its completion scripts."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", build, "--component", "command", "--prefix", prefix], check=True)
    return prefix


@pytest.fixture(scope="session")
def captures():
    return {name: ROOT / "corpora" / "captures" / f"synthetic-{name}.att" for name in GENERATIONS}


@pytest.fixture(params=GENERATIONS)
def capture(request, captures):
    """Each generation's synthetic capture in turn."""
    return captures[request.param]


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample capture, which a test may change."""
    return Path(shutil.copytree(ROOT / "corpora" / "sample" / "capture", tmp_path / "sample"))
