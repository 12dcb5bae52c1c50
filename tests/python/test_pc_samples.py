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
    from_buffer = wavescan.read_samples(path.read_bytes(), target="gfx1250")
    assert from_buffer.records.tolist() == samples.records.tolist()
    assert (from_buffer.invalid, from_buffer.blank, from_buffer.partial_bytes) == (1, 2, 5)
    assert filled(samples.records[-1]) == {
        **dict(address=0x1234, exec_mask=2**64 - 1, timestamp=2**53 + 1, packet_index=77, doorbell=88),
        **dict(workgroup_x=7, workgroup_y=8, workgroup_z=9, wave_in_group=10, xcc=5, shader_engine=2, cu=6),
        **dict(simd=3, slot=19, workgroup_slot=19, me=1, pipe=2, queue=9, vm=12, stochastic=1, lock_error=1),
        **dict(pipes_issued=wavescan.ArbiterPipe.BRMSG, pipes_stalled=wavescan.ArbiterPipe.LDS, wave_count=17),
        **dict(issued_type=wavescan.IssuedType.DUAL_VALU, stall_reason=wavescan.StallReason.SLEEP_WAIT),
        **dict(load_count=1, store_count=2, bvh_count=3, sample_count=4, ds_count=5, km_count=6),
        **dict(async_count=21, tensor_count=42, xnack_count=33),
    }
    for method in ("host-trap", "host_trap"):
        assert not wavescan.read_samples(valid, target="gfx1250", method=method).records["stochastic"].any()


@pytest.mark.parametrize("options", [{}, {"target": "gfx1100"}, {"target": "gfx942", "method": "often"}])
def test_wrong_arguments(options):
    with pytest.raises(wavescan.InvalidArgumentError):
        wavescan.read_samples(bytes(64), **options)


def filled(record):
    return {name: record[name] for name in record.dtype.names if record[name]}


def test_a_csv_gives_records_and_their_sites(root, tmp_path):
    path = root / "corpora/fuzz/sample_csv/synthetic-stochastic.csv"
    trace = tmp_path / "kernels.csv"
    trace.write_text("Dispatch_Id,Kernel_Name\n1,copy\n")
    samples = wavescan.read_samples(path, kernel_trace=trace)
    assert samples.records["site"].tolist() == [0, 1, 0, 0, 2]
    assert filled(samples.records[0]) == {
        **dict(timestamp=390705261841337, exec_mask=2**64 - 1, dispatch_id=1, correlation_id=1, wave_count=4),
        **dict(stochastic=True, issued_type=wavescan.IssuedType.NO_INST, stall_reason=wavescan.StallReason.WAITCNT),
    }
    assert vars(samples.sites[0]) == {
        **dict(process_index=0, code_object_id=None, address=None, instruction="s_waitcnt vmcnt(0)"),
        **dict(source="/src/copy.cpp:7", kernel="copy", samples=3, issued=0, stalled=3),
    }


def test_a_rounded_mask_is_refused_and_the_records_before_it_are_kept(tmp_path):
    path = tmp_path / "saved.csv"
    path.write_text("Sample_Timestamp,Exec_Mask,Instruction\n" + "1,3,s_nop\n" * 1500 + "1,1.84467E+19,s_nop\n")
    with pytest.raises(wavescan.InvalidInputError, match="line 1502: Exec_Mask") as caught:
        wavescan.read_samples(path)
    assert caught.value.records["pc_samples"]["exec_mask"].tolist() == [3] * 1500


def test_every_field_of_a_json_record(root):
    samples = wavescan.read_samples(root / "corpora/fuzz/sample_json/synthetic-results.json")
    assert filled(samples.records[1]) == {
        **dict(code_object_id=2, address=520, exec_mask=2**64 - 1, timestamp=2**53 + 1, dispatch_id=3, site=1),
        **dict(correlation_id=11, workgroup_x=12, workgroup_y=13, workgroup_z=14, wave_in_group=15, xcc=6),
        **dict(shader_engine=4, shader_array=1, cu=7, simd=2, slot=1, workgroup_slot=9, me=1, pipe=3, queue=5),
        **dict(vm=8, stochastic=True, dual_issue=True, lock_error=True, wave_count=12),
        **dict(pipes_issued=wavescan.ArbiterPipe.VALU, pipes_stalled=wavescan.ArbiterPipe.LDS_DIRECT),
        **dict(issued_type=wavescan.IssuedType.NO_INST, stall_reason=wavescan.StallReason.WAITCNT),
    }
    assert [site.kernel for site in samples.sites] == [None, "copy()", "scale()"]


def test_rocprofv3s_own_files(real_data):
    folder = real_data / "driver/pc-sampling/rocprofv3"
    assert len(set(wavescan.read_samples(folder / "pc_sampling_stochastic_debug.csv").records["dispatch_id"])) == 48
    (as_json,) = wavescan.read_samples(folder / "mi300x_results_excerpt.json").records
    (as_csv,) = wavescan.read_samples(folder / "mi300x_pc_sampling_stochastic.csv").records
    assert (as_json["dispatch_id"], as_json["xcc"], as_json["shader_engine"], as_json["cu"]) == (3, 6, 3, 7)
    assert filled(as_csv).items() < filled(as_json).items()
