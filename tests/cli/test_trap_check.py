"""`wavescan trap-check`, on our handler and on variants of it that each have one fault."""

import shutil
import subprocess

import pytest

RETURN = "  s_rfe_b64 ttmp[0:1]"
SIGNAL_TEST = "  s_cmp_eq_u32 ttmp4, ttmp5\n  s_cbranch_scc0 .Lrestore"
READ_DATA = "  read_register v1, SNAPSHOT_DATA "
CLEAR_FLAG = "  s_setreg_imm32_b32 hwreg(EXCP_FLAG_PRIV, STOCHASTIC_BIT, 1), 0\n"
STORE_SIGNAL = "  global_store_b64 v2, v[0:1], ttmp[14:15] offset:SIGNAL_VALUE scope:SCOPE_SYS\n"
LOAD_BLOCK = "  s_load_b64 ttmp[14:15], ttmp[14:15], ttmp4\n"

# What is replaced, by what, and the breaches that must follow, which are all that may.
FAULTS = {
    # Those of published handlers.
    "the shader's registers are left in EXEC": (
        "  read_register v0, SNAPSHOT_DATA1\n",
        "  s_or_b32 exec_lo, ttmp6, 1\n  read_register v0, SNAPSHOT_DATA1\n",
        {"stray_lanes", "register_changed"},
    ),
    "every commit from the watermark on signals": (
        SIGNAL_TEST,
        SIGNAL_TEST.replace("_eq_", "_ge_"),
        {"signal_repeated"},
    ),
    "the signal is one sample late": ("  s_add_co_u32 ttmp4, ttmp4, 1\n", "", {"signal_late"}),
    "DATA is read from register 27": (
        ".set SNAPSHOT_DATA, 10",
        ".set SNAPSHOT_DATA, 27",
        {"unknown_hardware_register", "wrong_record"},
    ),
    "DATA is read before the PC": (
        "  read_register v0, SNAPSHOT_PC_LOW\n",
        READ_DATA + "\n  read_register v0, SNAPSHOT_PC_LOW\n",
        {"snapshot_order"},
    ),
    "the code for s_trap is unreachable": ("s_cbranch_scc0 .Lother_trap", "s_cbranch_scc0 .Lreturn", {"trap_ignored"}),
    "y and z are always stored": ("s_cselect_b32 ttmp4, ttmp7, 0", "s_mov_b32 ttmp4, ttmp7", {"workgroup_not_valid"}),
    "a stride drops the sample": (
        LOAD_BLOCK,
        "  s_load_b32 ttmp5, ttmp[14:15], 16\n"
        + LOAD_BLOCK
        + "  s_wait_kmcnt 0\n  s_cmp_lg_u32 ttmp5, 0\n  s_cselect_b64 ttmp[14:15], 0, ttmp[14:15]\n",
        {"sample_dropped"},
    ),
    # The rest of the contract.
    "a VGPR is not restored": ("  v_writelane_b32 v2, ttmp13, 0\n", "", {"register_changed"}),
    "EXEC is restored in half": ("s_mov_b64 exec, ttmp[2:3]", "s_mov_b32 exec_lo, ttmp2", {"register_changed"}),
    "M0 is not restored": ("  s_mov_b32 m0, ttmp5\n", "", {"register_changed"}),
    "SCC is not restored": (RETURN, "  s_cmp_eq_u32 0, 0\n" + RETURN, {"register_changed"}),
    "only the lost path spoils VCC": (".Llost:\n", ".Llost:\n  s_mov_b32 vcc_hi, 0\n", {"register_changed"}),
    "ttmp9 is used": (".Lcommit:\n", ".Lcommit:\n  s_mov_b32 ttmp9, 0\n", {"register_changed"}),
    "the PC is advanced": (RETURN, "  s_add_nc_u64 ttmp[0:1], ttmp[0:1], 4\n" + RETURN, {"register_changed"}),
    "the flag stays set": (CLEAR_FLAG, "", {"flag_not_cleared"}),
    "the lost path keeps the snapshot": ("  s_getreg_b32 ttmp4, hwreg(SNAPSHOT_PC_HIGH)\n", "", {"snapshot_not_read"}),
    "one slot too many": (
        "s_cmp_ge_u32 ttmp4, ttmp5\n  s_cbranch",
        "s_cmp_gt_u32 ttmp4, ttmp5\n  s_cbranch",
        {"bad_write"},
    ),
    "a read goes astray": ("s_load_b32 ttmp5, ttmp[14:15], WATERMARK", "s_load_b32 ttmp5, ttmp[4:5]", {"bad_read"}),
    "the wrong buffer is counted": ("s_cselect_b32 ttmp4, 16, 0", "s_mov_b32 ttmp4, 0", {"wrong_count"}),
    "the time is not stored": ("  store_pair 0x30\n", "", {"wrong_record"}),
    "the VM is misplaced": ("pack_id 24, 4, 28", "pack_id 24, 4, 27", {"wrong_record"}),
    "the commit overtakes the record": ("  s_wait_storecnt 0  // The host", "  // The host", {"missing_wait"}),
    "the time is used before it comes": ("REALTIME)\n  s_wait_kmcnt 0\n", "REALTIME)\n", {"missing_wait"}),
    "the interrupt overtakes the mailbox": ("  s_wait_storecnt 0  // And", "  // And", {"missing_wait"}),
    "the signal stays in a cache": (STORE_SIGNAL, STORE_SIGNAL.replace("SYS", "DEV"), {"narrow_scope"}),
    "the signal is early": (
        "s_add_co_u32 ttmp4, ttmp4, 1",
        "s_add_co_u32 ttmp4, ttmp4, 2",
        {"signal_early", "signal_missing"},
    ),
    "no signal": (SIGNAL_TEST, "  s_branch .Lrestore", {"signal_missing"}),
    "no interrupt": ("  s_sendmsg sendmsg(MSG_INTERRUPT)\n", "", {"wrong_interrupt"}),
    "an interrupt without its id": ("  s_mov_b32 m0, ttmp4\n", "", {"wrong_interrupt"}),
    "another message": ("MSG_RTN_GET_DOORBELL", "MSG_RTN_GET_DDID", {"unknown_message", "wrong_record"}),
    "a loop": (".Lsignal:\n", ".Lsignal:\n  s_branch .Lsignal\n", {"no_return"}),
    "an unknown opcode": (".Llost:\n", ".Llost:\n  v_sqrt_f32 v0, v0\n", {"unknown_instruction"}),
}


@pytest.fixture(scope="module")
def source(root):
    return (root / "core" / "sample" / "gfx12_handler.s").read_text()


@pytest.fixture
def assemble(tmp_path):
    program = next(filter(None, map(shutil.which, ["llvm-mc-22", "llvm-mc-19", "llvm-mc"])))

    def run(text, target="gfx1200"):
        path = tmp_path / "handler.o"
        flags = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj", "-o", path]
        subprocess.run([program, *flags], input=text, text=True, check=True)
        return path

    return run


@pytest.mark.parametrize("target", ["gfx1200", "gfx1201"])
def test_our_handler_passes(wavescan, assemble, source, target):
    result = wavescan("trap-check", assemble(source, target))
    assert result.stdout == b""
    assert "0 breaches in 6600 simulated waves" in result.message


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gives_its_finding(wavescan, assemble, source, fault):
    old, new, kinds = FAULTS[fault]
    assert source.count(old) == 1
    rows = wavescan.json("trap-check", assemble(source.replace(old, new)), "--rounds", 30, status=1)
    assert {row["kind"] for row in rows} == kinds


def test_a_finding_names_its_instruction_and_register(wavescan, assemble, source):
    path = assemble(source.replace("trap_entry:\n", "trap_entry:\n  s_nop 0\n  s_not_b32 s17, s17\n"))
    assert wavescan.json("trap-check", path, "--rounds", 20, status=1) == [
        {
            "address": "0x4",
            "kind": "register_changed",
            "times": 660,
            "text": "s17 is not as the shader left it; it was last written here",
        }
    ]
    wavescan("trap-check", path, "--entry", 8, "--rounds", 20)


def test_bare_code_and_seeds(wavescan):
    code = bytes.fromhex("6c4a80be")  # s_rfe_b64 ttmp[0:1]
    first, again, other = (wavescan.json("trap-check", "-", "--seed", seed, stdin=code, status=1) for seed in (1, 1, 2))
    assert first == again != other
    assert {"sample_dropped", "flag_not_cleared", "trap_ignored"} < {row["kind"] for row in first}


def test_what_is_no_handler_is_refused(wavescan, assemble, source):
    assert "assemble it first" in wavescan("trap-check", "-", stdin=source.encode(), status=3).message
    assert "gfx1200 and gfx1201" in wavescan("trap-check", assemble("s_endpgm", "gfx942"), status=3).message
    assert "entry" in wavescan("trap-check", assemble("s_endpgm"), "--entry", 4, status=3).message
    wavescan("trap-check", "-", status=3)
    wavescan("trap-check", "-", "--rounds", 0, status=2)
