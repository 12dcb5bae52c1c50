"""The agent registry, from Python and at its C edge."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import pytest

import wavescan
from wavescan._native import ffi, lib

AGENT = wavescan.Agent("gfx950", xccs=8, shader_engines=32, compute_units=256, arrays_per_engine=1)
CSV = "Name,Num_Xcc,Num_Shader_Banks,Cu_Count,Simd_Arrays_Per_Engine\ngfx950,8,32,256,1\n"


def test_every_field_comes_back():
    numbers = {"pci_domain": 3, "pci_location": 0x500, "workgroup_limit": 512, "profiler_id": 2**64 - 1, "node_id": 0}
    full = dataclasses.replace(AGENT, name="gfx9999", product_name="Test GPU™", **numbers)
    registry = wavescan.AgentRegistry()
    assert [registry.add(AGENT), registry.add(full)] == [0, 1]
    assert (list(registry), registry[-1]) == ([AGENT, full], full)
    with pytest.raises(IndexError):
        registry[2]


@pytest.mark.parametrize(
    "wrong", [{"name": ""}, {"name": "a" * 64}, {"name": "a\0"}, {"xccs": 0}, {"xccs": 5}, {"compute_units": 2**32}]
)
def test_a_bad_agent_is_not_added(wrong):
    registry = wavescan.AgentRegistry()
    with pytest.raises(wavescan.InvalidArgumentError):
        registry.add(dataclasses.replace(AGENT, **wrong))
    assert len(registry) == 0


def test_a_file_is_loaded_whole_or_not_at_all(tmp_path):
    registry, path = wavescan.AgentRegistry(), tmp_path / "agent_info.csv"
    path.write_text(CSV)
    assert (registry.load(path), registry.load(path)) == (range(1), range(1, 2))
    path.write_text(CSV + "gfx950,8,31,256,1\n")
    for bad in [path, tmp_path / "absent.csv"]:
        with pytest.raises(wavescan.InvalidInputError, match=bad.name):
            registry.load(bad)
    assert list(registry) == [AGENT, AGENT]


def test_threads_get_their_own_agents_back():
    registry = wavescan.AgentRegistry()
    with ThreadPoolExecutor(4) as pool:
        nodes = pool.map(lambda node: registry[registry.add(dataclasses.replace(AGENT, node_id=node))], range(200))
        assert [agent.node_id for agent in nodes] == list(range(200))


def test_wrong_calls_in_c_are_statuses():
    registry, null = wavescan.AgentRegistry(), ffi.NULL
    agent = ffi.new("wavescan_agent*", [ffi.sizeof("wavescan_agent")])
    assert {
        lib.wavescan_agent_registry_create(null, null),
        lib.wavescan_agent_registry_add(null, agent, null, null),
        lib.wavescan_agent_registry_add(registry._pointer, null, null, null),
        lib.wavescan_agent_registry_add(registry._pointer, agent, null, null),
        lib.wavescan_agent_registry_load(registry._pointer, null, null, null, null),
        lib.wavescan_agent_registry_get(registry._pointer, 0, agent, null),
        lib.wavescan_agent_registry_get(registry._pointer, registry.add(AGENT), null, null),
    } == {lib.WAVESCAN_INVALID_ARGUMENT}
    assert lib.wavescan_agent_registry_count(null) == 0


def test_real_agents(real_data):
    registry = wavescan.AgentRegistry()
    registry.load(real_data / "driver/pc-sampling/rocprofv3/mi300x_agent_info.csv")
    assert {(it.name, it.xccs, it.shader_engines, it.compute_units) for it in registry} == {("gfx942", 8, 32, 304)}


def test_a_registry_is_a_sequence():
    registry = wavescan.AgentRegistry()
    agents = [wavescan.Agent(name, xccs=1, shader_engines=2, compute_units=4, arrays_per_engine=1) for name in "ab"]
    for agent in agents:
        registry.add(agent)
    assert registry[::-1] == tuple(reversed(registry)) == (agents[1], agents[0])
    assert registry.index(agents[1]) == 1
