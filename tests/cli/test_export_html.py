"""The HTML report, as headless Chromium shows it."""

import csv
import itertools
import json
import os
import re
import runpy
import subprocess

import pytest
from marked import FUNCMAP, write_marked

CODE = "sample_gfx942_code_object_id_1.out"
GATHER_SYMBOL = "_ZN6sample6gatherIfEEvPKT_PKjPS1_j"
ATTACK = "</script><img src=x onerror=hit=1>"
MEASURES = ("hits", "latency", "stall", "idle", "cycles", "exposed")

# rocprofv3's four measures for each address, from nothing but the timelines' instructions.
RECOUNT = """(() => {
    const sums = {};
    for (const wave of report.traces.flatMap(unpackRows).flatMap(row => row.waves)) {
        const {row, begin, end, stall} = wave.instructions;
        let previous = wave.begin;
        row.forEach((each, at) => {
            const more = [1, end[at] - begin[at], stall[at], Math.max(0, begin[at] - previous)];
            sums[each.address] = more.map((value, index) => value + (sums[each.address]?.[index] ?? 0));
            previous = Math.max(previous, end[at]);
        });
    }
    return sums;
})()"""
WAVES = "report.traces.flatMap(unpackRows).flatMap(row => row.waves)"
OPEN_WAVES = "timeline.view.trace.rows.flatMap(row => row.waves)"


@pytest.fixture(scope="module")
def browser(root, tmp_path_factory):
    browser = runpy.run_path(root / "tests" / "cli" / "browser.py")["Browser"](tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def show(wavescan, browser, tmp_path):
    """Exports, and opens the page."""
    numbers = itertools.count()

    def show(*arguments, **options):
        path = tmp_path / f"report{next(numbers)}.html"
        wavescan("export", *arguments, "--to", "html", "-o", path, **options)
        browser.open(path)
        return path

    return show


def data_of(page):
    return json.loads(re.search(rb'type="application/json">(.*?)</script>', page, re.S)[1])


def in_sight(browser):
    begin, end = re.match(r"Cycles (\S+) to (\S+)", browser.texts("#range")[0].replace(",", "")).groups()
    return int(begin), int(end)


def point(browser, time, part, row=0):
    """Where that time lies on the screen, in the middle of a row or at the top of another part of the timeline."""
    return browser(f"""(() => {{
        const {{begin, end, layout}} = timeline.view, box = timeline.canvas.getBoundingClientRect();
        return [box.x + layout.left + ({time} - begin) / (end - begin) * (box.width - layout.left),
                box.y + layout.{part}.top + ({row} + 0.5) * layout.rowHeight];
    }})()""")


def is_painted(browser, place, colour):
    return browser(f"""(() => {{
        const {{canvas}} = timeline, box = canvas.getBoundingClientRect();
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(canvas, -Math.floor({place[0]} - box.x), -Math.floor({place[1]} - box.y));
        const pixel = copy.getImageData(0, 0, 1, 1).data;
        const found = "#" + [...pixel.slice(0, 3)].map(value => value.toString(16).padStart(2, "0")).join("");
        return found === getComputedStyle(canvas).getPropertyValue("--{colour}").trim();
    }})()""")


def listing_of(wavescan, folder, padding=""):
    """The text of a listing of what ran there. Each instruction reaches to the next, if that is near."""
    table = csv.DictReader(wavescan("export", folder, "--to", "csv", "-o", "-").stdout.decode().splitlines())
    rows = [row for row in table if row["Hitcount"] != "0"]
    addresses = [int(row["Vaddr"]) for row in rows]
    sizes = [min(b - a, 8) for a, b in itertools.pairwise(addresses)] + [4]
    texts = [row["Instruction"].replace(" v", f" {padding}v", 1) for row in rows]
    return "".join(f"{a:#x}\t1\t{size}\t{text}\n" for a, size, text in zip(addresses, sizes, texts, strict=True))


def test_the_page_agrees_with_the_other_commands(wavescan, browser, show, sample):
    show(sample)
    assert browser.texts("#verdict") == ["Whole"]
    assert browser("[...document.querySelectorAll('details')].every(notes => notes.hidden)")
    listed = wavescan.json("ls", sample)[::2]
    for cells, row in zip(browser.rows("#dispatches"), listed, strict=True):
        assert cells[:2] + cells[4:7] == [str(row[k]) for k in ("index", "dispatch_id", "vgprs", "sgprs", "lds_bytes")]
        assert row["kernel"].endswith(cells[2])
    # Each of two engines runs 15, 12 and 6 workgroups of four waves.
    assert [(cells[7], cells[10]) for cells in browser.rows("#dispatches")] == [
        ("120", "36"),
        ("96", "32"),
        ("48", "16"),
    ]

    top = {row["address"]: row for row in wavescan.json("top", sample, "--limit", 0)}
    shown = {row["address"]: row for row in browser("instructions")}
    for address, row in top.items():
        assert [shown[address][key] for key in ("text", *MEASURES)] == [row[key] for key in ("instruction", *MEASURES)]
    assert shown["0x1e80"]["hits"] == 0  # It lies between two that ran.
    assert browser(RECOUNT) == {address: [row[key] for key in MEASURES[:4]] for address, row in top.items()}


def test_the_curves_hold_the_time_of_the_waves(browser, show, sample):
    show(sample)
    trace = browser("timeline.view.trace")
    assert trace["step"] > 1
    waves = [wave for row in trace["rows"] for wave in row["waves"]]
    for kind, state in enumerate(("idle", "exec", "wait", "stall")):
        expected = [0] * len(trace["curves"][state])
        for spans in (wave["states"] for wave in waves):
            for begin, end, found in zip(spans["begin"], spans["end"], spans["kind"], strict=True):
                for time in range(begin, end) if found == kind else ():
                    expected[(time - trace["start"]) // trace["step"]] += 1 / trace["step"]
        assert trace["curves"][state] == expected
        assert sum(expected) * trace["step"] == sum(wave[state] for wave in waves) > 0
    assert max(trace["curves"]["resident"]) == 3 * 4 * 4  # The toy GPU's CUs, SIMDs and slots.


def test_a_click_on_a_hotspot_selects_its_instruction_and_source_line(browser, show, sample, root):
    show(sample, "--sources", cwd=root)
    assert browser.rows("#listing", ".selected") == []
    browser.click("#hotspots tr[data-row='1']")
    [cells] = browser.rows("#listing", ".selected")
    assert cells == ["0x1e5c", "s_waitcnt vmcnt(0)", "336", "97,680", "97,680", "", "15"]
    [line] = browser.rows("#source", ".selected")
    assert (line[0], line[3].strip()) == ("15", "sum += values[index];")
    assert (
        browser("""(() => {
        const box = find("#listing tr.selected").getBoundingClientRect();
        return document.elementFromPoint(box.x + 5, box.y + 5).textContent;
    })()""")
        == "0x1e5c"
    )
    assert browser("parseFloat(find('#listing tr.selected .bar i').style.width)") == pytest.approx(96.35, abs=0.01)

    browser.click("#longest")
    begin, end = in_sight(browser)
    row = browser("timeline.view.trace.rows.findIndex(row => row.waves.includes(timeline.view.wave))")
    x, y = point(browser, (begin + end) / 2, "rows", row)
    assert is_painted(browser, (x, y), "wait")
    assert is_painted(browser, (x, y - browser("timeline.view.layout.rowHeight") / 2 + 1), "mark")

    browser.choose("#measure", "hits")
    browser.click("#hotspots tr[data-row='0']")
    assert browser.rows("#listing", ".selected")[0][2] == str(32 * 12)
    browser.click("#source tr[data-row='14']")
    assert browser.rows("#listing", ".selected")[0][0] == "0x1e70"
    browser.click("#search")
    browser.call("Input.insertText", text="GLOBAL_STORE")
    browser.press("Enter")
    assert browser.rows("#listing", ".selected")[0][1].startswith("global_store_dword")


def test_a_finding_leads_to_its_wait_and_that_to_its_load(wavescan, browser, show, sample):
    show(sample)
    gather, iterate = wavescan.json("explain", sample)
    assert browser.texts("#findings button") == [finding["evidence"] for finding in gather["findings"]]
    browser.click("#findings li:nth-child(2) button")
    assert [browser.rows("#listing", which)[0][0] for which in (".selected", ".blamed")] == ["0x1e5c", "0x1e44"]
    assert "waits for 0x1e44 global_load_dword, which is issued 20 cycles earlier" in browser.texts("#instruction")[0]
    assert "what it waits for" in browser.texts("#legend span")
    in_loop = [cells[0] for cells in browser.rows("#listing", ".in-loop")]
    assert in_loop[-12:][:: 12 - 1] == [gather["loops"][0][end] for end in ("head", "latch")]
    browser.choose("#kernel", "1")
    assert browser.texts("#findings li > :first-child") == [finding["evidence"] for finding in iterate["findings"]]
    colours = browser(
        "[...STATES, ...TYPES].map(name => getComputedStyle(document.body).getPropertyValue(`--${name}`))"
    )
    assert len(set(colours)) == len(colours)


def test_the_timeline_zooms_pans_and_selects(browser, show, sample):
    show(sample)
    whole = in_sight(browser)
    browser.drag(point(browser, 2000, "occupancy"), point(browser, 3000, "occupancy"))
    assert in_sight(browser) == pytest.approx((2000, 3000), abs=10)
    browser.drag(point(browser, 2700, "rows"), point(browser, 2200, "rows"))
    assert in_sight(browser) == pytest.approx((2500, 3500), abs=10)
    browser.mouse("Wheel", *point(browser, 2500.5, "rows"), deltaX=0, deltaY=-100, modifiers=2)
    browser.settle()
    assert in_sight(browser) == pytest.approx((2500, 3000), abs=15)
    browser.press("d", "KeyD")
    assert in_sight(browser) == pytest.approx((2550, 3050), abs=15)
    browser.click("#zoom-all")
    assert in_sight(browser) == whole

    spans = browser("timeline.view.trace.rows[5].waves[0].instructions")
    at = [row["address"] for row in spans["row"]].index("0x1e70")
    place = point(browser, (spans["begin"][at] + spans["end"][at]) / 2, "rows", 5)
    browser.mouse("Moved", *place)
    assert browser.texts("#tooltip")[0].startswith("0x1e70  s_waitcnt vmcnt(0)  kernels.hip:15")
    browser.drag(place, place)
    assert browser.rows("#listing", ".selected")[0][0] == "0x1e70"
    assert browser.texts("#wave")[0].startswith("SIMD 1, slot 1, dispatch 0;")
    browser.choose("#colouring", "categories")
    assert is_painted(browser, place, "immediate")

    browser.click("#dispatches th:nth-child(9)")
    assert [cells[0] for cells in browser.rows("#dispatches")] == ["0", "2", "1"]
    browser.click("#dispatches tr[data-row='2']")
    assert "_2.att" in browser.texts("#trace option:checked")[0]
    assert set(browser(f"{OPEN_WAVES}.map(wave => wave.dispatch)")) == {1}


def test_names_stay_text(wavescan, browser, show, sample, tmp_path):
    assert len(ATTACK) == len(GATHER_SYMBOL)
    (sample / CODE).write_bytes((sample / CODE).read_bytes().replace(GATHER_SYMBOL.encode(), ATTACK.encode()))
    source = tmp_path / "corpora" / "sample" / "kernels.hip"
    source.parent.mkdir(parents=True)
    source.write_bytes(f"\t{ATTACK} <!--<script> @DATA@ \u202e\r\n".encode() * 30)
    name = "<!--<script><img src=x onerror=hit=1>\"'\\"
    (sample / f"{name}.att").write_bytes(next(sample.glob("*_0_1.att")).read_bytes()[:4000])
    folder = sample.rename(tmp_path / name)
    show(folder, "--sources", cwd=tmp_path, status=1)

    browser.click("#hotspots tr[data-row='0']")
    browser.mouse("Moved", *point(browser, 100, "launches"))
    assert browser.texts("#path") == [name]
    assert ATTACK in [cells[2] for cells in browser.rows("#dispatches")]
    assert browser.texts("#instruction")[0].endswith(ATTACK)
    browser("find('#listing .scroller').scrollTop = 400")
    browser.settle()
    assert f"{ATTACK}, object 1" in browser.texts("#listing tr.function")
    assert browser.rows("#source", ".selected")[0][3] == f"    {ATTACK} <!--<script> @DATA@ \\xe2\\x80\\xae"
    assert name in browser.texts("#trace option")[0]
    assert name in browser.texts("#messages li")[0]
    assert browser("[document.images.length, typeof hit]") == [0, "undefined"]

    show(folder, "--kernel", ATTACK, "--nth", 1)
    assert f"--kernel {ATTACK}" in browser.texts("#facts")[0]
    assert browser("[document.images.length, typeof hit]") == [0, "undefined"]


def test_sources_are_read_only_on_request(wavescan, sample, root, tmp_path):
    def files(*flags, cwd):
        return data_of(wavescan("export", sample, "--to", "html", "-o", "-", *flags, cwd=cwd).stdout)["files"]

    [file] = files(cwd=root)
    assert (file["path"], file["lines"]) == ("corpora/sample/kernels.hip", [])
    assert "--sources" in file["note"]
    assert "not found" in files("--sources", cwd=tmp_path)[0]["note"]
    (tmp_path / "corpora" / "sample").mkdir(parents=True)
    (tmp_path / "key").write_text("secret\n" * 20)
    (tmp_path / file["path"]).symlink_to(tmp_path / "key")
    assert files("--sources", cwd=tmp_path)[0]["lines"] == []


def test_selectors_narrow_every_part(wavescan, browser, show, sample):
    show(sample, "--kernel", "gather", "--nth", 1)
    assert [cells[0] for cells in browser.rows("#dispatches")] == ["2"]
    assert browser(f"{WAVES}.map(wave => wave.dispatch)") == [2] * 16
    assert browser("total.hits") == sum(r["hits"] for r in wavescan.json("top", sample, "--dispatch", 2, "--limit", 0))
    show(sample, "--time", "7000:8000")
    assert [cells[0] for cells in browser.rows("#dispatches")] == ["0"]
    assert in_sight(browser) == (7000, 8000)
    assert browser(f"{OPEN_WAVES}.map(wave => wave.begin < 7000 && wave.end > 8000)") == [True] * 4


def test_a_range_of_bytes_narrows_the_timeline(wavescan, sample):
    trace = sample / "sample_4711_shader_engine_0_1.att"
    times = [token["time"] for token in wavescan.json("tokens", trace) if 2000 <= token["byte_offset"] < 3000]
    [shown] = data_of(wavescan("export", trace, "--to", "html", "--bytes", "2000:3000", "-o", "-").stdout)["traces"]
    assert (shown["begin"], shown["end"]) == (times[0], times[-1] + 1)


def test_a_loss_is_the_first_thing_shown(browser, show, sample):
    trace = sample / "sample_4711_shader_engine_0_1.att"
    trace.write_bytes(trace.read_bytes()[:4000])
    (sample / "sample_4711_shader_engine_1_5.att").write_bytes(b"not a trace")
    show(sample, status=1)
    assert browser.texts("#verdict") == ["Not whole: 1 cut short, 1 damaged"]
    assert any("raise --att-buffer-size" in note for note in browser.texts("#messages li"))


def test_each_generation_is_shown_without_code_from_a_pipe(wavescan, browser, show, capture):
    show("-", "--dispatch", "1:4", stdin=capture.read_bytes())
    assert [cells[0] for cells in browser.rows("#dispatches")] == ["1", "2", "3"]
    rows = wavescan.json("top", capture, "--dispatch", "1:4", "--by", "category")
    assert browser("total.latency") == sum(row["latency"] for row in rows)
    assert browser(f"sum({WAVES}, 'length')") == sum(row["hits"] for row in rows)


def test_every_part_is_bounded_and_says_so(wavescan, browser, show, build, sample, captures, tmp_path):
    folder = tmp_path / "large"
    folder.mkdir()
    subprocess.run([build / "bin" / "write_sample", sample / CODE, folder, "150"], check=True)
    [first] = folder.iterdir()
    for engine in (1, 2, 3):
        long = folder / f"sample_4711_shader_engine_{engine}_1.att"
        os.link(first, long)
    for process in range(270):
        os.link(sample / "sample_4711_shader_engine_0_5.att", folder / f"z{process}_1_shader_engine_0_1.att")
    (folder / "many.att").write_bytes(captures["gfx12"].read_bytes() * 1500)
    listing = tmp_path / "isa.tsv"
    listing.write_text(listing_of(wavescan, sample, "<" * 100))

    arguments = (folder, "--listing", listing)
    page = show(*arguments)
    assert page.stat().st_size < 10**7
    omitted = "\n".join(browser.texts("#omitted li"))
    for words in ("of 9271 dispatches", "smallest 19 traces", "stop at a marked time", "that took longest"):
        assert words in omitted
    assert browser.rows("#hotspots")[0][2] == f"s_waitcnt {'<' * 100}vmcnt(0)"

    # Up to the mark nothing is missing, and the charts go on to the end.
    browser(f"timeline.open(report.traces.findIndex(trace => trace.name === '{long.name}'))")
    until, end = browser("[timeline.view.trace.detail_until, timeline.view.trace.end]")
    early = browser(f"{OPEN_WAVES}.filter(w => w.end < {until}).map(w => w.length - w.instructions.row.length)")
    assert until < end
    assert early == [0] * len(early) != []
    assert browser("timeline.view.trace.curves.wait.at(-20)") > 0
    assert wavescan("export", *arguments, "--to", "html", "-o", "-", "--threads", 1).stdout == page.read_bytes()

    # What was left out can be asked for.
    show(long, "--listing", listing, "--time", f"{end - 20000}:{end - 10000}")
    assert browser.texts("#omitted li") == []
    assert browser(f"{OPEN_WAVES}.some(wave => wave.instructions.begin.some(time => time > {end - 15000}))")


@pytest.mark.parametrize("case", ["gfx950/rocprofv3-torch_copy", "gfx1200/r_2_8_16_4_4_16_4-c726b9"])
def test_real_timelines_add_up_to_the_hotspots(wavescan, browser, show, real_data, case):
    case = real_data / "traces" / case
    arguments = (case, "--listing", case / "isa.tsv")
    show(*arguments)
    rows = wavescan.json("top", *arguments, "--limit", 0)
    assert browser(RECOUNT) == {row["address"]: [row[key] for key in MEASURES[:4]] for row in rows}


def test_markers_have_a_table_and_nest_below_their_wave(wavescan, show, browser, tmp_path):
    folder = write_marked(tmp_path / "marked", funcmap=FUNCMAP.replace("math", ATTACK))
    assert b"someone" not in show(folder).read_bytes()
    top = {row["marker"]: row for row in wavescan.json("top", folder, "--by", "marker") if row["marker"]}
    assert {name: (kind, spans, cycles) for name, kind, _, spans, _, cycles, _ in browser.rows("#markers")} == {
        name: (row["marker_kind"], str(row["spans"]), f"{row['span_cycles']:,}" if row["span_cycles"] else "")
        for name, row in top.items()
    }
    browser.click("#markers tr[data-row='2']")
    assert browser("timeline.view.wave.marked.map(span => [span.marker.name, span.depth])") == [
        ["body", 0],
        ["load_tile(int)", 1],
        [ATTACK, 1],
        ["sync", 2],
        ["data", 2],
    ]
    assert browser("timeline.view.wave.scopes.kind") == [0, 1, 2, 0]
    middle = browser("""(() => {
        const {left, right, top} = timeline.canvas.getBoundingClientRect(), {layout} = timeline.view;
        return [(left + layout.left + right) / 2, top + layout.markers.top + 24];
    })()""")
    browser.mouse("Moved", *middle)
    assert browser.texts("#tooltip")[0].startswith(f"{ATTACK}\n56 cycles from")
    browser.choose("#colouring", "markers")
    assert browser.texts("#legend span") == ["body", "load_tile(int)", ATTACK[:24], "outside"]
    assert browser("[document.images.length, typeof hit]") == [0, "undefined"]
