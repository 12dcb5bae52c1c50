"""Draws docs/speed.svg from the tables of docs/speed.md, so that the figures stand in one place."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
WIDTH, LABELS, BAR = 760, 270, 9
COLOURS = ("#0969da", "#8c959f", "#d0d7de")


def table_with(column: str) -> list[dict[str, str]]:
    """The rows of the page's first table that has this column."""
    for block in (DOCS / "speed.md").read_text().split("\n\n"):
        lines = [[cell.strip() for cell in line.strip("|").split("|")] for line in block.strip().splitlines()]
        if lines and column in lines[0]:
            return [dict(zip(lines[0], cells, strict=True)) for cells in lines[2:]]
    raise SystemExit(f"speed.md has no column {column!r}")


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'


def panel(top: int, title: str, columns: list[str]) -> tuple[list[str], int]:
    """One group of bars for each row. Returns the shapes, and where they end."""
    rows = table_with(columns[0])
    scale = (WIDTH - LABELS - 50) / max(float(row[column]) for row in rows for column in columns)
    shapes = [text(10, top + 16, title, ' font-weight="bold"')]
    for index, column in enumerate(columns):
        left = LABELS + 150 * index
        shapes.append(f'<rect x="{left}" y="{top + 7}" width="{BAR}" height="{BAR}" fill="{COLOURS[index]}"/>')
        shapes.append(text(left + 14, top + 16, column))
    y = top + 28
    for row in rows:
        shapes.append(text(LABELS - 8, y + 4 + BAR * len(columns) / 2, row["Input"], ' text-anchor="end"'))
        for column, colour in zip(columns, COLOURS, strict=False):
            length = scale * float(row[column])
            shapes.append(f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="{BAR - 1}" fill="{colour}"/>')
            shapes.append(text(LABELS + length + 4, y + BAR - 1, row[column], ' font-size="9"'))
            y += BAR
        y += 7
    return shapes, y + 8


def chart() -> str:
    scan, middle = panel(0, "Scan on one core, GB/s", ["AVX-512", "AVX2", "Scalar"])
    decode, height = panel(middle, "Decode on one core, MB/s", ["wavescan", "AMD 0.1.6"])
    size = f'width="{WIDTH}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1f2328">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *scan, *decode, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(chart())
