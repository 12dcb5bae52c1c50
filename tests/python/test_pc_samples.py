"""PC samples as arrays."""

import struct

import pytest

import wavescan


def gfx1250_record(data):
    data1 = 17 | 1 << 9 | 1 << 20 | 33 << 26
    data2 = 1 | 2 << 6 | 3 << 12 | 4 << 15 | 5 << 21 | 6 << 27
    return struct.pack("<QQ8IQII", 0x1234, 2**64 - 1, 7, 8, 9, 0x50A, 0xC9AAD933, data, data1, data2, 2**53 + 1, 77, 88)


def test_every_field_of_a_raw_record(tmp_path):
    valid = gfx1250_record(1 | 13 << 2 | 4 << 6 | 19 << 9 | 1 << 14 | 21 << 20 | 42 << 26)
    path = tmp_path / "samples.bin"
    path.write_bytes(valid * 100 + gfx1250_record(0) + bytes(128 + 5))
    samples = wavescan.read_samples(path, target="gfx1250")
    assert (len(samples.records), samples.invalid, samples.blank, samples.partial_bytes) == (100, 1, 2, 5)
    last = samples.records[-1]
    assert {name: last[name] for name in last.dtype.names if last[name]} == {
        **dict(address=0x1234, exec_mask=2**64 - 1, timestamp=2**53 + 1, packet_index=77, doorbell=88),
        **dict(workgroup_x=7, workgroup_y=8, workgroup_z=9, wave_in_group=10, chiplet=5, shader_engine=2, cu=6),
        **dict(simd=3, wave_slot=19, workgroup_slot=19, me=1, pipe=2, queue=9, vm=12, stochastic=1, lock_error=1),
        **dict(pipes_issued=wavescan.ArbiterPipe.BRMSG, pipes_stalled=wavescan.ArbiterPipe.LDS, wave_count=17),
        **dict(issued_type=wavescan.IssuedType.DUAL_VALU, stall_reason=wavescan.StallReason.SLEEP_WAIT),
        **dict(load_count=1, store_count=2, bvh_count=3, sample_count=4, ds_count=5, km_count=6),
        **dict(async_count=21, tensor_count=42, xnack_count=33),
    }
    assert not wavescan.read_samples(valid, target="gfx1250", method="host_trap").records["stochastic"].any()


@pytest.mark.parametrize("options", [{"target": "gfx1100"}, {"target": "gfx942", "method": "often"}])
def test_wrong_arguments(options):
    with pytest.raises(wavescan.InvalidArgumentError):
        wavescan.read_samples(bytes(64), **options)
