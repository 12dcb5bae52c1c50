"""Explanations, and instructions as columns."""

import pickle
from collections import Counter

import pandas
import pytest

import wavescan as ws


def test_an_explanation_is_the_commands_json(wavescan, sample):
    folder = ws.open(sample)
    kernels = folder.explain()
    assert kernels.complete
    assert [vars(kernel) for kernel in kernels] == wavescan.json("explain", sample)
    assert {type(kernel) for kernel in kernels} == {ws.Explanation}
    assert pickle.loads(pickle.dumps(kernels)) == kernels
    [kernel] = folder.explain(kernel="iterate", limit=1)
    assert kernel.waits == kernels[1].waits[:1]
    assert kernel.kinds == {row.kind: row.cycles for row in folder.top("kind", kernel="iterate")}
    with pytest.raises(ws.InvalidArgumentError):
        folder.explain(limit=-1)


def test_instructions_come_with_their_text_kind_simd_and_source(sample):
    trace = ws.open(sample).trace(0)
    frame = pandas.DataFrame(trace.instruction_table())
    assert Counter(zip(frame.address, frame.instruction, frame.kind, strict=True)) == {
        (row.address, row.instruction, row.kind): row.hits for row in trace.top()
    }
    wait = frame[frame.address == 0x1E70].iloc[0]
    assert (wait.instruction, wait.kind, wait.category) == ("s_waitcnt vmcnt(0)", "wait_vm", "immediate")
    assert wait.source == "corpora/sample/kernels.hip:15"
    waves = trace.waves()
    assert dict(frame.groupby("wave").simd.first()) == dict(zip(waves["index"], waves["simd"], strict=True))


@pytest.mark.filterwarnings("ignore::wavescan.FolderWarning")
def test_instructions_without_code_have_no_text(captures):
    frame = pandas.DataFrame(ws.open(captures["gfx11"]).instruction_table())
    assert len(frame) > 100
    assert frame.instruction.isna().all()
