from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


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
