"""The GPUs that are known by name."""

from __future__ import annotations

from dataclasses import dataclass

from ._calls import c_string, call, sized, text
from ._native import lib


@dataclass(frozen=True)
class Target:
    """A GPU's plain name, the family that a profiler programs it as, and the generation of its traces."""

    name: str
    family: str
    generation: str


def find_target(name: str) -> Target:
    """Looks up a name such as "gfx942" or "amdgcn-amd-amdhsa--gfx942:xnack-". An unknown one is a ValueError."""
    found = sized("wavescan_target")
    call(lib.wavescan_find_target, c_string(name, "a target's name"), found)
    family, generation = lib.wavescan_family_name(found.family), lib.wavescan_generation_name(found.generation)
    return Target(text(found.name), text(family), text(generation))
