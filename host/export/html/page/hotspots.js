"use strict";
// The instructions and their categories, ranked by a measure.

function showHotspots() {
  const chooser = find("#measure");
  chooser.append(...MEASURES.map((value) => make("option", { value, title: HELP[value] }, `by ${value}`)));
  chooser.value = "cycles";
  const value = (row) => row[chooser.value];
  const describe = (row) => [`${row.address}  ${row.text}`, sourceOf(row), kernelOf(functions[row.owner]).short];
  const columns = [
    {
      heading: "Share", width: 54, style: "number",
      cell: (row) => percent(value(row), value(total)),
      tip: (row) => count(value(row)),
    },
    { heading: "", width: 42, cell: (row) => bar([[typeOf(row, row.category), value(row)]], value(table.rows[0])) },
    {
      heading: "Instruction", style: "code",
      cell: (row) => row.text,
      tip: (row) => describe(row).filter(Boolean).join("\n"),
    },
    {
      heading: "At", width: 58, style: "code faint number",
      cell: (row) => (row.address.length > 6 ? `…${row.address.slice(-5)}` : row.address),
    },
  ];
  const table = new Table("#hotspots", columns, {
    onPick: (row) => selection.select(row),
    classOf: (row) => (row === selection.instruction ? "selected" : ""),
  });
  const ranked = (rows) => rows.filter(value).sort((a, b) => value(b) - value(a));
  const rank = () => {
    const kinds = ranked(categories);
    const shares = legend(kinds.map((row) => [row.name, `${row.name} ${percent(value(row), value(total))}`]));
    find("#categories").replaceChildren(
      bar(kinds.map((row) => [row.name, value(row)]), value(total)),
      make("div", { className: "legend" }, ...shares),
    );
    table.show(ranked(instructions));
  };
  chooser.addEventListener("change", rank);
  selection.listeners.push(() => table.draw());
  rank();
  // The listing and the source open where the time goes, but nothing is marked yet.
  selection.select(table.rows[0] ?? null);
  selection.select(null);
}

find("#code").hidden = !total.hits;
showHotspots();
