"""Paths, as libwavescan-host takes them."""

from __future__ import annotations

import os
from typing import TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]


def absolute(path: PathLike) -> str:
    """It survives a change of directory. It is not normalised: after a link, ".." does not lead back."""
    name = os.fsdecode(path)
    return name if os.path.isabs(name) else os.path.join(os.getcwd(), name)


def program_path(program: PathLike | None) -> str | None:
    """A bare name is left for the search along PATH."""
    if program is None:
        return None
    return absolute(program) if os.sep in os.fsdecode(program) else os.fsdecode(program)
