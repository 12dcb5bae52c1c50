"""Where bytes come from, how long they live, and what happens when something is wrong."""

import array
import gc
import gzip
import inspect
import io
import mmap
import os
import pickle
import signal
import sys
import threading
import typing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wavescan

# Most of these traces come without their code.
pytestmark = pytest.mark.filterwarnings("ignore:.*code object [0-9]+ was not found:wavescan.FolderWarning")


@pytest.fixture
def data(captures):
    return captures["gfx12"].read_bytes()


def test_every_kind_of_source(data, tmp_path):
    path = tmp_path / os.fsdecode(b"odd \xff\n.att")
    path.write_bytes(data)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[data], daemon=True).start()
    expected = wavescan.open(data).instructions()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        sources = [
            tmp_path / "pipe",
            path,
            str(path),
            file,
            mapped,
            bytearray(data),
            memoryview(b"x" + data)[1:],
            array.array("I", data),
            np.frombuffer(data, np.uint16).reshape(-1, 4),
            np.repeat(np.frombuffer(data, np.uint8), 2)[::2],
            gzip.open(io.BytesIO(gzip.compress(data))),  # noqa: SIM115
            (data[start : start + 3] for start in range(0, len(data), 3)),
            [b"", data[:5], np.frombuffer(data[5:], np.uint8), np.zeros((0, 2))],
        ]
        for source in sources:
            with wavescan.open(source) as trace:
                assert bytes(trace) == data
                assert np.array_equal(trace.instructions(), expected)


@pytest.mark.parametrize("in_file", [False, True])
def test_a_source_of_many_chunks(data, tmp_path, in_file):
    repeats = 2**24 // len(data) + 100
    source = data + data[8:] * (repeats - 1)
    if in_file:
        wavescan.open(source).save(tmp_path / "long.att")
    trace = wavescan.open(tmp_path / "long.att" if in_file else source)
    offsets = wavescan.open(data).dispatches["byte_offset"].tolist()
    assert trace.dispatches["byte_offset"].tolist() == [
        n * (len(data) - 8) + at for n in range(repeats) for at in offsets
    ]
    assert len(trace.cut(trace.dispatches[-1]).dispatches) == 1


@pytest.mark.parametrize("source", [7, None, io.StringIO("text"), ["text"]])
def test_what_is_no_source(source):
    with pytest.raises(TypeError):
        wavescan.open(source)


def test_dropping_the_source_changes_no_result(kernel, listing):
    expected = wavescan.open(kernel, listing=listing).instructions()
    source, code = kernel.read_bytes(), listing.read_bytes()
    sizes = len(source), len(code)
    trace = wavescan.open(source, listing=code)
    decoder = wavescan.Decoder("instructions", listing=wavescan.Listing(code), target="".join(["gfx", "1201"]))
    del source, code
    gc.collect()
    litter = [b"\xff" * size for size in sizes * 100]
    small, instructions = trace.cut(0), trace.instructions()
    del trace
    gc.collect()
    litter += [b"\xff" * size for size in (*sizes, instructions.nbytes) * 100]
    assert np.array_equal(instructions, expected)
    assert np.array_equal(small.instructions()["address"], expected["address"])
    assert np.array_equal(decoder.feed(kernel.read_bytes(), last=True)["instructions"], expected)


def test_a_buffer_is_borrowed_until_the_trace_is_closed(data):
    buffer = bytearray(data)
    with wavescan.open(buffer) as trace:
        dispatches = trace.dispatches
        with pytest.raises(BufferError):
            buffer.clear()
    buffer.clear()
    assert len(dispatches) == 6
    with pytest.raises(ValueError, match="the trace is closed"):
        trace.waves()


def test_files_are_closed(captures):
    gc.collect()
    before = os.listdir("/proc/self/fd")
    wavescan.open(captures["gfx9"]).cut(0)
    wavescan.open([captures["gfx9"].read_bytes()]).waves()
    with pytest.raises(wavescan.InvalidInputError) as _kept:
        wavescan.open(__file__)
    assert os.listdir("/proc/self/fd") == before


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"\x11\x80", "inside the 8-byte header"),
        (b"\x7fELF" + bytes(60), "ELF"),
        (b"hello, world", "text"),
    ],
)
def test_what_is_no_trace(tmp_path, content, words):
    path = tmp_path / "bad\x1b.att"
    path.write_bytes(content)
    with pytest.raises(wavescan.InvalidInputError, match=words) as caught:
        wavescan.open(path)
    assert caught.value.path == str(path)
    assert str(caught.value).startswith(f"{str(path)!r}: byte ")
    with pytest.raises(wavescan.InvalidInputError, match=words):
        wavescan.open(content)


def test_an_endless_stream_of_something_else_is_refused_at_once():
    with pytest.raises(wavescan.InvalidInputError):
        wavescan.open(iter(lambda: b"text", None))


def test_an_error_carries_its_offset_and_the_records_before_it(data, captures):
    trace = wavescan.open(data + captures["gfx11"].read_bytes())
    with pytest.raises(wavescan.InvalidInputError, match=f"^byte {len(data)}: a second header") as caught:
        trace.instructions()
    for error in [caught.value, pickle.loads(pickle.dumps(caught.value))]:
        assert error.offset == len(data)
        assert np.array_equal(error.records["instructions"], wavescan.open(data).instructions())


def test_a_file_that_shrinks(data, tmp_path):
    path = tmp_path / "trace.att"
    path.write_bytes(data)
    trace = wavescan.open(path)
    os.truncate(path, 1000)
    with pytest.raises(wavescan.InvalidInputError, match="shrank") as caught:
        trace.waves()
    assert caught.value.offset == 1000


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (lambda trace: trace.cut(6), wavescan.NoMatchError),
        (lambda trace: trace.cuts([0, 6]), wavescan.NoMatchError),
        (lambda trace: trace.cut(time=(2**40, None)), wavescan.NoMatchError),
        (lambda trace: trace.cut(), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(0, time=(0, 1)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(-1), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(2**64), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut((3, 3)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(bytes=(8, 10**6)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(trace.dispatches[::2]), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(trace.dispatches[:0]), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(trace.waves()[0]), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(1.5), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut([1, 3]), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut((1, 2, 3)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(range(0, 4, 2)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cut(time=5), wavescan.InvalidArgumentError),
        (lambda trace: trace.cuts((1, 3)), wavescan.InvalidArgumentError),
        (lambda trace: trace.cuts(1), wavescan.InvalidArgumentError),
        (lambda trace: trace.decode("extents"), wavescan.InvalidArgumentError),
        (lambda trace: trace.decode("tokens"), wavescan.InvalidArgumentError),
    ],
)
def test_requests_that_cannot_be_met(data, action, expected):
    with pytest.raises(expected):
        action(wavescan.open(data))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"compat": "1"}, wavescan.InvalidArgumentError),
        ({"target": "gfx1201\0"}, wavescan.InvalidArgumentError),
        ({"target": "gfx942"}, wavescan.InvalidArgumentError),
        ({"target": 1201}, TypeError),
        ({"memory_budget": 0}, wavescan.InvalidArgumentError),
        ({"memory_budget": 100}, wavescan.LimitExceededError),
        ({"max_code_objects": 1}, wavescan.LimitExceededError),
        ({"allocator_context": 1}, TypeError),
        ({"listing": b"zz\t1\t4\ts_nop 0\n"}, wavescan.InvalidInputError),
    ],
)
def test_bad_options(data, options, expected):
    with pytest.raises(expected):
        wavescan.open(data, **options).waves()


def test_the_target_sets_the_granules(captures):
    lds_bytes = wavescan.open(captures["gfx9"], target="gfx942").dispatches["lds_bytes"]
    assert lds_bytes.any()
    assert np.array_equal(
        wavescan.open(captures["gfx9"], target="gfx950").dispatches["lds_bytes"], lds_bytes // 512 * 1280
    )


def test_the_environment_picks_the_kernel(data, monkeypatch):
    expected = wavescan.open(data).dispatches
    monkeypatch.setenv("WAVESCAN_SIMD", "scalar")
    assert np.array_equal(wavescan.open(data).dispatches, expected)
    monkeypatch.setenv("WAVESCAN_SIMD", "mmx")
    with pytest.raises(wavescan.InvalidArgumentError, match="WAVESCAN_SIMD='mmx'"):
        wavescan.open(data)
    assert np.array_equal(wavescan.open(data, simd="scalar").dispatches, expected)


@pytest.mark.parametrize("exception", [KeyError("mine"), KeyboardInterrupt(), wavescan.NoMatchError("mine")])
def test_an_exception_in_a_callback_reaches_the_caller(kernel, capfd, exception):
    def fail(*_):
        raise exception

    for action in [wavescan.open(kernel, listing=fail).instructions, lambda: wavescan.open(map(fail, [0]))]:
        with pytest.raises(type(exception)) as caught:
            action()
        assert caught.value is exception
        assert caught.traceback[-1].name == "fail"
    assert capfd.readouterr().err == ""
    assert len(wavescan.open(kernel).waves()) == 6


def test_callbacks_that_misbehave(kernel):
    with pytest.raises(TypeError):
        wavescan.open(kernel, listing=lambda *_: (b"s_nop 0", 4)).instructions()
    decoder = wavescan.Decoder("instructions", listing=lambda *_: decoder.feed(b"more"))
    with pytest.raises(wavescan.InvalidArgumentError, match="callback"):
        decoder.feed(kernel.read_bytes(), last=True)
    with pytest.raises(wavescan.Error, match="stop"):
        decoder.feed(last=True)


def test_a_signal_during_a_decode_is_raised(kernel, capfd):
    def interrupt(*_):
        raise KeyboardInterrupt

    def decode_without_end():
        decoder = wavescan.Decoder("instructions")
        decoder.feed(data)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.002)
        for _ in range(200):
            decoder.feed(more)

    data = kernel.read_bytes()
    more = data[8:] * 1000
    previous = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            decode_without_end()
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert capfd.readouterr().err == ""


def test_the_gil_is_released(data):
    scanner, chunk = wavescan.Scanner(), data[8:] * 2000
    scanner.feed(data)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So that only a call that lets go of the GIL gives the other thread a turn.
    try:
        other.start()
        go.set()
        assert any(scanner.feed(chunk) == {} and ran.is_set() for _ in range(500))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_trace(kernel, listing):
    trace = wavescan.open(kernel, listing=listing)
    expected = trace.cut(0).instructions()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: trace.cut(trace.dispatches[0]).instructions(), range(64)))
    assert all(np.array_equal(result, expected) for result in results)


def test_save_replaces_a_file_only_with_force(data, tmp_path):
    path = tmp_path / "trace.att"
    wavescan.open(data).save(path)
    trace = wavescan.open(path)
    with pytest.raises(FileExistsError):
        trace.cut(1).save(path)
    assert path.read_bytes() == data
    trace.cut(1).save(path, force=True)
    assert path.read_bytes() == bytes(trace.cut(1))
    trace.close()
    with pytest.raises(ValueError, match="closed"):
        trace.save(tmp_path / "other.att")
    assert list(tmp_path.iterdir()) == [path]


def test_save_names_the_file_that_was_asked_for(data, tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        wavescan.open(data).save(tmp_path / "absent/x.att")
    assert caught.value.filename == str(tmp_path / "absent/x.att")


def test_every_spelling_of_a_range(data):
    trace = wavescan.open(data)
    for spelling in (range(3), slice(3), (None, 3), trace.dispatches[:3]):
        assert bytes(trace.cut(spelling)) == bytes(trace.cut((0, 3)))
    assert bytes(trace.cut(bytes=slice(701, None))) == bytes(trace.cut(bytes=(701, None)))
    for spelling in ([1, 2], range(1, 3), slice(1, 3)):
        assert [bytes(cut) for cut in trace.cuts(spelling)] == [bytes(trace.cut(1)), bytes(trace.cut(2))]


@pytest.mark.parametrize(
    "action",
    [
        lambda trace: trace.cut(bytes=(8, 10**6)),
        lambda trace: trace.cut(10**6),
        lambda trace: trace.instructions(),
        lambda trace: trace.dispatches,
        lambda trace: trace.verdict(),
    ],
)
def test_an_error_does_not_keep_the_buffer_exported(data, captures, action):
    for content in (b"hello, world", data + captures["gfx11"].read_bytes()):
        buffer = bytearray(content)
        with pytest.raises(wavescan.Error) as _kept, wavescan.open(buffer) as trace:
            action(trace)
        buffer.clear()


def test_classes_can_be_inspected():
    assert inspect.getsource(wavescan.Trace).startswith("class Trace")
    assert typing.get_type_hints(wavescan.Dump)["packets"] == list[wavescan.Packet]
    assert repr(wavescan.explain_dump(bytes(64 * 100), format="aql")).startswith("<wavescan.Dump: aql, ")
