"use strict";
// The lines of one source file, each with the sum of its instructions.

/** For each file its lines by number: those that have text, and those that have instructions. */
function sumByLine() {
  const measures = [...MEASURES, "wait"];
  const blank = (number, text) => ({ number, text, ...Object.fromEntries(measures.map((key) => [key, 0])) });
  const files = report.files.map(({ lines }) => new Map(lines.map(([number, text]) => [number, blank(number, text)])));
  for (const row of instructions) {
    if (row.file === null) continue;
    const lines = files[row.file];
    if (!lines.has(row.line)) lines.set(row.line, blank(row.line, null));
    const line = lines.get(row.line);
    for (const measure of measures) line[measure] += row[measure];
    if (!line.hottest || row.cycles > line.hottest.cycles) line.hottest = row;
  }
  return files;
}

function showSource() {
  if (!report.files.length) {
    find("#source").hidden = true;
    return;
  }
  const files = sumByLine();
  const widest = largest(files, (lines) => largest([...lines.values()], costOf));
  const lineOf = (row) => files[row?.file]?.get(row.line);
  const columns = [
    { heading: "Line", width: 42, style: "number faint", cell: (line) => line.number },
    {
      heading: "Time", width: 54, style: "number", help: "Its share of the traced waves' time",
      cell: (line) => (line.hits ? percent(line.cycles, total.cycles) : ""),
    },
    {
      heading: "", width: 46,
      cell: (line) => costBar(line, widest),
      tip: (line) => `latency ${count(line.latency)}, stall ${count(line.stall)}, idle ${count(line.idle)}`,
    },
    { heading: "", style: "code", cell: (line) => line.text ?? "", tip: (line) => line.text ?? "" },
  ];
  const table = new Table("#source", columns, {
    onPick: (line) => line.hottest && selection.select(line.hottest),
    classOf: (line) => (line === lineOf(selection.instruction) ? "selected" : line.hits ? "" : "unused"),
  });

  const chooser = find("#file");
  const cycles = files.map((lines) => sum([...lines.values()], "cycles"));
  for (const file of [...files.keys()].sort((a, b) => cycles[b] - cycles[a])) {
    const { path } = report.files[file];
    const text = `${baseName(path)} (${percent(cycles[file], total.cycles)})`;
    chooser.append(make("option", { value: file, title: path }, text));
  }
  const open = () => {
    const { path, note } = report.files[chooser.value];
    chooser.title = path;
    find("#source-note").textContent = note;
    table.show([...files[chooser.value].values()].sort((a, b) => a.number - b.number));
  };
  chooser.addEventListener("change", open);
  open();
  selection.listeners.push((row) => {
    if (lineOf(row) && row.file !== Number(chooser.value)) {
      chooser.value = row.file;
      open();
    }
    table.reveal(lineOf(row));
  });
}

showSource();
