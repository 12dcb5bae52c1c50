"""Writes synthetic databases in rocprofv3's layout, and .rgp files in Mesa's and in RDF's."""

import hashlib
import json
import sqlite3
import struct
import subprocess

BASE = 0x7F5A1C200000  # Where the sample's code object is loaded.
SUFFIX = "_00000000_0000_0000_0000_000000000001"
SECRET = "the-environment-of-the-process"
GATHER = "_ZN6sample6gatherIfEEvPKT_PKjPS1_j"


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout


def with_driver_markers(trace, *markers):
    """One of the sample's traces, with these markers, each a list of words, in place of rocprofv3's."""
    at = trace.index(b"\x42\xc3\0ROC") - 2
    tokens = b"".join(
        trace[at : at + 2] + struct.pack("<HI", 0xC342 + index % 2, word)
        for marker in markers
        for index, word in enumerate(marker)
    )
    end = at
    while trace[end + 2 : end + 4] == b"\x42\xc3":
        end += 8
    return trace[:at] + tokens + trace[end:]


def label(text):
    data = text.encode()
    return [5 | 2 << 12, len(data), *(word for (word,) in struct.iter_unpack("<I", data + bytes(-len(data) % 4)))]


def write_database(path, version="3", samples=None, suffix=SUFFIX):
    """A sample is (offset, dispatch id, EXEC mask, issued, type, reason)."""
    shape = {"num_xcc": 8, "num_shader_banks": 32, "cu_count": 304, "simd_arrays_per_engine": 1}
    agent = {"id": {"handle": 4711}, "type": 2, "name": "gfx942", "product_name": "Synthetic GPU", **shape}
    code = {"code_object_id": 1, "load_base": BASE, "load_delta": BASE, "load_size": 0x4000}
    kernel = {"code_object_id": 1, "kernel_name": GATHER + ".kd", "kernel_address": {"handle": BASE + 0x1E00}}
    tables = {
        "metadata (tag, value)": [("schema_version", version)],
        "info_process (command, environment)": [(SECRET, SECRET)],
        "info_agent (id, extdata)": [(0, json.dumps({"type": 1})), (1, json.dumps(agent))],
        "info_code_object (id, extdata)": [(1, json.dumps(code))],
        "info_kernel_symbol (id, kernel_name, display_name, extdata)": [
            (7, GATHER + ".kd", "gather", json.dumps(kernel | {"demangled_kernel_name": "gather.kd"})),
            (8, "other.kd", "other", "{}"),
        ],
        "kernel_dispatch (kernel_id, dispatch_id, grid_size_x, grid_size_y, grid_size_z)": [
            (7, 1, 4096, 2, 1),
            (8, 2, 64, 1, 1),
        ],
    }
    if samples is not None:
        columns = "code_object_offset, dispatch_id, exec_mask, wave_issued, inst_type, stall_reason"
        tables |= {
            f"gpu_pc_sample ({columns}, code_object_id, wave_count, timestamp, correlation_id, event_id)": [
                (*sample, 1, 3, 100 + index, 9, index) for index, sample in enumerate(samples)
            ],
            "info_blob_schema (id, byte_order)": [(1, "little")],
            "info_blob_field (schema_id, name, offset, size)": [
                (1, "hw_id_simd_id", 0, 1),
                (1, "workgroup_id_x", 1, 4),
            ],
            "blob_event (event_id, schema_id, blob)": [(0, 1, struct.pack("<BI", 2, 70000))],
        }
    database = sqlite3.connect(path)
    database.execute("pragma page_size = 512")
    for table, rows in tables.items():
        name, columns = table.split(" ", 1)
        database.execute(f"create table rocpd_{name}{suffix} {columns}")
        database.executemany(f"insert into rocpd_{name}{suffix} values ({', '.join('?' * len(columns.split()))})", rows)
    database.commit()
    database.close()
    return path


def with_metadata(elf, code_hash):
    return elf + b"\xb7.internal_pipeline_hash\x92" + struct.pack(">BQBQ", 0xCF, code_hash, 0xCF, code_hash)


def md5_hash(elf):
    return struct.unpack_from("<Q", hashlib.md5(elf).digest())[0]


def load_event(address, name, cpu_time=0, is_unload=False):
    return is_unload, address, name, name, cpu_time


def classic(traces, code, loads, pipelines=(), sqtt_version=6, traced_cu=0, padded=True, clock_pairs=()):
    """`traces` are by engine, a load has the arguments of `load_event`, a pipeline is (API hash, hash, name), and a
    clock pair is (CPU time in nanoseconds, GPU time)."""
    file = bytearray(struct.pack("<4sIIIi36x", b"B00P", 1, 6, 0, 56))

    def add(kind, body, index=0, more=0):
        file.extend(struct.pack("<BBHHxxi4x", kind, index, 0, 0, 16 + len(body) + more) + body)

    def table(kind, size, records, more=0):
        add(kind, struct.pack("<4I", len(file), 0, size, len(records)) + b"".join(records), more=more)

    add(0, bytes(408) + struct.pack("<Q", 100_000_000) + bytes(336))
    records = [struct.pack("<I", len(elf) + -len(elf) % 4) + elf + bytes(-len(elf) % 4 * padded) for elf in code]
    table(9, 0, records, more=0 if padded else sum(-len(elf) % 4 for elf in code))
    table(10, 40, [struct.pack("<I4x4Q", *load_event(*load)) for load in loads])
    add(7, bytes(72) + struct.pack("<Q", 10**9) + bytes(16))
    for pair in clock_pairs:
        add(6, struct.pack("<QQ8x", *pair))
    table(11, 88, [struct.pack("<3Q64s", api, own, own, name.encode()) for api, own, name in pipelines])
    add(128, b"unknown")
    for index, (engine, trace) in enumerate(traces.items()):
        file.extend(before_trace(len(file), index, engine, len(trace), sqtt_version, traced_cu) + trace)
    return bytes(file)


def before_trace(offset, index, engine, size, sqtt_version=6, traced_cu=0):
    """In a classic file, from `offset` on: the trace's description, and the start of the chunk that holds it."""
    description = struct.pack("<BB6xi4xiihhi", 1, index, 32, engine, sqtt_version, 1, 5, traced_cu)
    return description + struct.pack("<BB6xi4xii", 2, index, 24 + size, offset + 56, size)


def rdf(traces, code, loads, pipelines=(), sqtt_version=6, traced_cu=0, compress=False, clock_pairs=((0, 0),)):
    """As `classic`, but `code` is by hash."""
    file, index = bytearray(32), bytearray()

    def add(name, version, header, data):
        stored = zstd(data) if compress else data
        places = len(file), len(header), len(file) + len(header), len(stored), len(data) * compress
        index.extend(struct.pack("<16sB3xI5q", name, compress, version, *places))
        file.extend(header + stored)

    gpu = bytearray(608)
    struct.pack_into("<Q32xii32x3H50x256s", gpu, 24, 100_000_000, 4, 8, 9, 4, 2, b"Synthetic GPU")
    add(b"AsicInfo", 3, b"", bytes(gpu))
    for pair in clock_pairs:
        add(b"ClockCalibration", 2, b"", struct.pack("<8xQQ", *pair))
    for engine, trace in traces.items():
        add(b"SqttData", 5, struct.pack("<6IQI4x", 0, engine, sqtt_version, 1, 5, traced_cu, 1 << 20, 1), trace)
    for name, elf in code.items():
        add(b"CodeObject", 2, struct.pack("<I4xQQ", 0, name, name), elf)
    events = b"".join(struct.pack("<II4Q", 0, *load_event(*load)) for load in loads)
    add(b"COLoadEvent", 3, struct.pack("<I", len(loads)), events)
    names = b"".join(struct.pack("<I4x3Q64s", 0, api, own, own, name.encode()) for api, own, name in pipelines)
    add(b"PsoCorrelation", 3, struct.pack("<I", len(pipelines)), names)
    struct.pack_into("<8sI4xqq", file, 0, b"AMD_RDF ", 3, len(file), len(index))
    return bytes(file + index)
