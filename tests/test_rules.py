"""The rules of docs/contributing/architecture.md and SECURITY.md that no compiler enforces."""

import json
import re
import runpy
import shlex
import subprocess
from collections import Counter

LAYERS = [
    *(f"core/{name}" for name in ("base", "token", "state", "scan", "cut", "code", "wave", "stitch", "profile")),
    *("core/packet", "core/sample", "core/container"),
    *(f"host/{name}" for name in ("sys", "text", "import", "code", "capture", "analysis", "export")),
    *("ffi", "cli"),
]

# Besides the core's own: copying and comparing memory, and the CPU's feature bits.
ALLOWED_SYMBOLS = re.compile(
    r"(__)?mem(cpy|move|set|cmp|chr)(_chk)?|bcmp|strlen|__popcountdi2|__stack_chk_(fail|guard)|_GLOBAL_OFFSET_TABLE_"
    r"|__cxa_pure_virtual|__cpu_(indicator_init|model|features2)"
    r"|__aarch64_\w+"
)

UNSAFE = re.compile(
    r"\bmem(cpy|move|set)\(|reinterpret_cast|const_cast|hn::(Load|Store)\w*\(|NOLINT\w*\([^)]*pro-(bounds|type-(?!member))"
    r"|static_cast<[^>(]*\*>"
)


def sources(root, *folders):
    for folder in folders:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in (".cpp", ".hpp", ".h", ".c"):
                yield path.relative_to(root).as_posix(), path.read_text()


def layer_of(path):
    (layer,) = [index for index, name in enumerate(LAYERS) if path.startswith(name + "/")]
    return layer


def test_each_folder_includes_only_those_above_it(root):
    includes = [
        (path, included)
        for path, text in sources(root, "core", "host", "ffi", "cli")
        for included in re.findall(r'^#include "((?:core|host|ffi|cli|tests|fuzz|bench)/.*)"', text, re.M)
    ]
    assert len(includes) > 100
    assert [(path, included) for path, included in includes if layer_of(included) > layer_of(path)] == []


def test_every_source_file_of_the_core_and_the_host_lies_in_a_layer(root):
    assert [path for path, _ in sources(root, "core", "host") if "/".join(path.split("/")[:2]) not in LAYERS] == []


def test_nothing_above_the_importers_opens_an_input_by_its_path(root):
    above = sources(root, "host/code", "host/capture", "host/analysis", "host/export")
    assert [path for path, text in above if re.search(r"\b(open_source|file_source|O_RDONLY|ifstream)\b", text)] == []


def test_the_core_includes_nothing_that_touches_the_system_or_owns_memory(root):
    banned = (
        r"<(cstdio|[fi]o?stream|filesystem|thread|mutex|vector|string|map|memory|functional|unistd\.h)>|base/heap\.hpp"
    )
    found = [path for path, text in sources(root, "core") if re.search(rf"^#include .*({banned})", text, re.M)]
    assert found == ["core/base/check.cpp"]


def test_the_core_needs_no_allocator_and_has_no_variables(build):
    listing = subprocess.check_output(["objdump", "-tC", build / "lib" / "libwavescan_core.a"], text=True)
    # What a failed check ends in is the one exception.
    listing = "".join(member for member in re.split(r"\n(?=\S+\.o: )", listing) if not member.startswith("check.cpp"))
    symbols = re.findall(r"^[0-9a-f]{16} (.{7}) (\S+)\t[0-9a-f]{16} +(?:\.hidden )?(.+)$", listing, re.M)
    defined = {name for _, section, name in symbols if section != "*UND*"}
    needed = {name for _, section, name in symbols if section == "*UND*"} - defined
    assert [name for name in needed if not ALLOWED_SYMBOLS.fullmatch(name)] == [
        "wavescan::check_failed(char const*, int)"
    ]
    # GCC 12 puts some constexpr arrays into .data, so variables with a value are left to clang-tidy.
    assert [
        name
        for _, section, name in symbols
        if re.match(r"\.(bss|tbss|tdata|init_array)\b", section) and name != section
    ] == []


def test_no_vector_passes_through_a_library_function_in_a_debug_build(root, build, tmp_path):
    """Such a function is not compiled for the vector's target, so it looks for the vector in another place."""
    entries = json.loads((build / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if entry["file"].endswith("core/base/check.cpp"))
    compiler = [*shlex.split(command.partition(" -o ")[0]), "-O0", "-w", "-c", "-o", tmp_path / "debug.o"]
    files = [path for path, text in sources(root, "core") if "hwy/foreach_target.h" in text]
    assert files
    for path in files:
        subprocess.run([*compiler, root / path], check=True)
        symbols = subprocess.check_output(["nm", "-C", tmp_path / "debug.o"], text=True)
        assert "hwy::" in symbols
        assert re.findall(r" W hwy::\w+::\w+<[^<>]*> (?:std|gsl)::\w+", symbols) == []


def test_each_unsafe_line_of_the_core_is_marked(root):
    unmarked = []
    for path, text in sources(root, "core"):
        lines = text.splitlines()
        for number, line in enumerate(lines):
            if UNSAFE.search(line) and not any("SAFETY:" in before for before in lines[max(number - 3, 0) : number]):
                unmarked.append(f"{path}:{number + 1}")
    assert unmarked == []


def test_security_md_lists_the_unsafe_lines(root):
    marked = Counter({path: text.count("SAFETY:") for path, text in sources(root, "core", "ffi")})
    rows = re.findall(r"^\| `(\S+)` \| (\d+) \|", (root / "SECURITY.md").read_text(), re.M)
    assert {path: int(count) for path, count in rows} == dict(+marked)


def test_docs_link_to_files_that_exist(root):
    pages = [root / "README.md", root / "SECURITY.md", *(root / "docs").rglob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert set(pages[2:]) <= {root / link for page, link in links if page == pages[0]}, "the README lists every page"


def test_docs_link_to_headings_that_exist(root):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    pages = [*root.glob("*.md"), *(root / "docs").rglob("*.md")]
    links = [(page, *link) for page in pages for link in re.findall(r"\]\(([^):#]*)#([^)]+)\)", page.read_text())]
    assert len(links) > 50
    assert [
        (page.name, file, anchor) for page, file, anchor in links if anchor not in anchors(page.parent / (file or page))
    ] == []


def test_the_manual_has_every_diagnostic_with_its_severity(root):
    rules = re.findall(r'\{\w+, "(\w+)", (note|guess|loss),', (root / "host/sys/diagnostic.cpp").read_text())
    rows = re.findall(r"^\| `(\w+)` \| (note|guess|loss) \|", (root / "docs/diagnostics.md").read_text(), re.M)
    assert len(rules) > 50
    assert sorted(rows) == sorted(rules)


def test_the_chart_shows_the_speed_pages_figures(root):
    assert runpy.run_path(str(root / "bench/chart.py"))["chart"]() == (root / "docs/speed.svg").read_text()
