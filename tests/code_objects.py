"""Builds gfx9 code objects with llvm-mc, and offload bundles of them."""

import re
import struct
import subprocess
import zlib

SHORT_KERNEL = "v_mov_b32 v0, 0\ns_waitcnt vmcnt(0)\ns_endpgm"
SHORT_STEPS = ["valu", "wait", "end"]
FIRST_ENTRY = 0x1900


def kernel(name, body=SHORT_KERNEL):
    return f".globl {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}\n.size {name}, .-{name}\n"


def assemble(source, *flags, chip="gfx942"):
    """The first kernel begins at FIRST_ENTRY."""
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-filetype=obj", "-o", "-", *flags]
    text = f".text\n.fill {FIRST_ENTRY // 4},4,0xbf800000\n{source}"
    return subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def library(names, kernel_bytes):
    """Short kernels, `kernel_bytes` apart."""
    filled = f"{SHORT_KERNEL}\n.fill {kernel_bytes // 4 - 3},4,0x7e000280"
    return assemble("".join(kernel(name, filled) for name in names))


def bundle(**code_by_chip):
    entries = {b"host-x86_64-unknown-linux-gnu-": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{chip}".encode(): code for chip, code in code_by_chip.items()}
    table, offset = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), 4096
    for name, code in entries.items():
        table += struct.pack("<3Q", offset, len(code), len(name)) + name
        offset += len(code)
    return table.ljust(4096, b"\0") + b"".join(entries.values())


def compressed(plain, method):
    """Version 2. The Zstandard frame has one raw block, which holds up to 128 KiB."""
    frame = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(plain)) + (len(plain) << 3 | 1).to_bytes(3, "little") + plain
    payload = zlib.compress(plain) if method == "zlib" else frame
    return b"CCOB" + struct.pack("<HHIIQ", 2, method == "zstd", 24 + len(payload), len(plain), 0) + payload


def with_distance(row):
    """The text of a row of `top`, with a branch's distance in words in place of its target."""
    if not re.fullmatch(r"s_c?branch\w* 0x\w+", row["instruction"]):
        return row["instruction"]
    mnemonic, target = row["instruction"].split()
    return f"{mnemonic} {(int(target, 16) - int(row['address'], 16) - 4) // 4 % 65536}"
