"""The GPUs that a tool knows of, through libwavescan-host."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import SupportsIndex, overload

from ._calls import c_string, call, sized, text, unsigned
from ._errors import InvalidArgumentError
from ._host import PathLike, call_host, optional_string
from ._native import ffi, lib


@dataclass(frozen=True)
class Agent:
    """The fields of wavescan_agent. A registry checks them when it is given one."""

    name: str
    _: KW_ONLY
    xccs: int
    shader_engines: int
    compute_units: int
    arrays_per_engine: int
    pci_domain: int = 0
    pci_location: int = 0
    workgroup_limit: int = 1024
    product_name: str | None = None
    profiler_id: int | None = None
    node_id: int | None = None


_COUNTS = [key for key, kind in Agent.__annotations__.items() if kind == "int"]
_IDS = ("profiler_id", "node_id")


class AgentRegistry(Sequence[Agent]):
    """Agents by index, from 0. They never change or go, and several threads may use a registry at once."""

    def __init__(self) -> None:
        created = ffi.new("wavescan_agent_registry**")
        call(lib.wavescan_agent_registry_create, created)
        self._pointer = ffi.gc(created[0], lib.wavescan_agent_registry_destroy)

    def add(self, agent: Agent) -> int:
        """Gives its index."""
        name = c_string(agent.name, "an agent's name")
        product = c_string(agent.product_name or "", "product_name")
        struct, index = sized("wavescan_agent", name=name, product_name=product), ffi.new("uint64_t*")
        for key in _COUNTS:
            if not 0 <= operator.index(getattr(agent, key)) < 2**32:
                raise InvalidArgumentError(f"{key} must be from 0 to 2**32 - 1")
            setattr(struct, key, operator.index(getattr(agent, key)))
        for key in _IDS:
            setattr(struct, key, unsigned(getattr(agent, key) or 0, key))
            setattr(struct, f"has_{key}", getattr(agent, key) is not None)
        call(lib.wavescan_agent_registry_add, self._pointer, struct, index)
        return int(index[0])

    def load(self, path: PathLike) -> range:
        """Adds the GPUs of rocprofv3's agent_info.csv or results.json, all or none, and gives their indices."""
        added = ffi.new("uint64_t[2]")
        arguments = self._pointer, optional_string(path, "path"), added, added + 1
        call_host(lib.wavescan_agent_registry_load, *arguments, paths=[path])
        return range(added[0], added[0] + added[1])

    def __len__(self) -> int:
        return int(lib.wavescan_agent_registry_count(self._pointer))

    @overload
    def __getitem__(self, index: SupportsIndex) -> Agent: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Agent, ...]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Agent | tuple[Agent, ...]:
        if isinstance(index, slice):
            return tuple(self[each] for each in range(len(self))[index])
        struct = sized("wavescan_agent")
        call(lib.wavescan_agent_registry_get, self._pointer, range(len(self))[operator.index(index)], struct)
        has_product = struct.product_name != ffi.NULL
        return Agent(
            text(struct.name),
            product_name=str(ffi.string(struct.product_name), "utf-8", "replace") if has_product else None,
            profiler_id=struct.profiler_id if struct.has_profiler_id else None,
            node_id=struct.node_id if struct.has_node_id else None,
            **{key: getattr(struct, key) for key in _COUNTS},
        )

    def __repr__(self) -> str:
        return f"<wavescan.AgentRegistry: {len(self)} agents>"
