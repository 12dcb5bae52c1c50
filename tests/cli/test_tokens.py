import pytest

GFX12_HEADER = bytes.fromhex("1102000000000000")


def test_tokens(wavescan):
    trace = bytes.fromhex("9101906800000000 120040110000 0000 090200c200000240 01")
    result = wavescan("tokens", "-", stdin=trace)
    assert "8 bits into a token" in result.message
    assert result.stdout.decode().splitlines()[3].split() == ["10.5", "1", "24", "wave_ready", "mask=0x1"]
    rows = wavescan.json("tokens", "-", stdin=trace)
    assert [(row["nibble_offset"], row["kind"], row["count"]) for row in rows] == [
        (0, "header", 1),
        (16, "inst", 1),
        (21, "wave_ready", 1),
        (27, "nop", 5),
        (32, "reg", 1),
    ]
    assert rows[-1]["fields"].items() >= {"me": 1, "address": "0xc200", "data": "0x40020000"}.items()


def test_a_long_token_of_zeros_is_no_padding(wavescan):
    rows = wavescan.json("tokens", "-", stdin=GFX12_HEADER + b"\x21" + bytes(9))
    assert [row["kind"] for row in rows] == ["header", "new_pc", "nop"]


@pytest.mark.parametrize(("reading", "kind"), [("trailing", "extension"), ("alloc", "wave_end")])
def test_either_reading_of_wave_start_ext(wavescan, reading, kind):
    trace = GFX12_HEADER + bytes.fromhex("1c8000fe06358000")
    assert wavescan.json("tokens", "-", "--wave-start-ext", reading, stdin=trace)[2]["kind"] == kind
    assert "differ at 1 place" in wavescan("tokens", "-", "--wave-start-ext", reading, stdin=trace).message
