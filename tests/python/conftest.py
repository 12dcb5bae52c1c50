import os
import sys
from pathlib import Path

import pytest

# The package as the build left it. The `build` fixture comes too late for the tests' imports.
ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(Path(os.environ.get("WAVESCAN_BUILD", ROOT / "build/release")).resolve() / "python"))


@pytest.fixture(scope="session")
def command(wavescan):
    """The command, under a name that does not hide the package."""
    return wavescan


@pytest.fixture(scope="session")
def kernel():
    return ROOT / "corpora/captures/synthetic-kernel.att"


@pytest.fixture(scope="session")
def listing():
    return ROOT / "corpora/captures/synthetic-kernel.tsv"
