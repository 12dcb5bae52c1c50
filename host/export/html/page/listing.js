"use strict";
// The instructions in the order of their addresses, under their functions' names.

function listingColumns() {
  const widest = largest(instructions, costOf);
  const addressWidth = 16 + 7 * largest(instructions, (row) => Math.max(8, row.address.length));
  const measure = (heading, key, width) => ({
    heading, width, help: HELP[key], style: "number",
    cell: (row) => (row.hits ? brief(row[key]) : ""),
    tip: (row) => count(row[key]),
  });
  const hasSource = report.files.length > 0;
  const line = {
    heading: "Line", width: 46, style: "number faint",
    cell: (row) => (row.file === null ? "" : row.line),
    tip: (row) => (row.file === null ? "" : `${report.files[row.file].path}:${row.line}`),
  };
  const whereThereIsRoom = [
    measure("Idle", "idle", 68),
    measure("Exposed", "exposed", 72),
  ];
  return [
    { heading: "Address", width: addressWidth, style: "code faint", cell: (row) => row.address },
    { heading: "Instruction", style: "code", cell: (row) => row.text, tip: (row) => row.text },
    measure("Hits", "hits", 62),
    measure("Latency", "latency", 68),
    measure("Stall", "stall", 64),
    { heading: "", width: hasSource ? 84 : 160, cell: (row) => costBar(row, widest) },
    ...(hasSource ? [line] : whereThereIsRoom),
  ];
}

function showListing() {
  const loopClass = (row) => (row.inLoop ? " in-loop" : "") + (row.loop ? " loop-head" : "");
  const table = new Table("#listing", listingColumns(), {
    onPick: (row) => selection.select(row),
    classOf(row) {
      const selected = selection.instruction;
      if (row === selected) return "selected" + loopClass(row);
      const isRelated = row.file !== null && row.file === selected?.file && row.line === selected.line;
      const marks = { related: isRelated, unused: !row.hits, blamed: row === selected?.blamed };
      return Object.keys(marks).filter((name) => marks[name]).join(" ") + loopClass(row);
    },
    titleOf: (row) => row.object !== undefined &&
      make("span", { title: kernelOf(row).name }, kernelOf(row).short, row.object ? `, object ${row.object}` : ""),
  });
  const isFirst = (row, at) => instructions[at - 1]?.owner !== row.owner;
  table.show(instructions.flatMap((row, at) => (isFirst(row, at) ? [functions[row.owner], row] : [row])));
  find("#listing .legend").append(...legend(["wait", "stall", "exec", "idle"].map((name) => [name, name])));

  const describe = (row) => {
    if (!instructions.length) return "No instruction has an address. The notes at the top say why.";
    if (!row) return "Cycles are summed over the traced waves of all traces.";
    if (!row.hits) return `${row.address}: no execution was recorded`;
    const each = (key) => `${key} ${(row[key] / row.hits).toFixed(1)}`;
    const { short, name } = kernelOf(functions[row.owner]);
    const what = [row.address, sourceOf(row), typeOf(row, row.category)].filter(Boolean).join(", ");
    const needs = row.needs === null ? "" : ` and needs ${count(row.needs)}`;
    const blamed = row.blamed && `${row.blamed.address} ${row.blamed.text.split(" ")[0]}`;
    return `${what}: ${percent(row.cycles, total.cycles)} of wave time, ` +
      `${percent(row.exposed, row.cycles) || "none"} of it exposed. ` +
      (blamed ? `It waits for ${blamed}, which is issued ${counted(row.cover, "cycle")} earlier${needs}. ` : "") +
      (row.loop ? `A loop begins here: ${counted(row.loop.trips, "trip")} of ${count(row.loop.period)} cycles. ` : "") +
      `Per hit: ${["latency", "stall", "idle"].map(each).join(", ")}.${name ? ` In ${short}` : ""}`;
  };
  find("#instruction").textContent = describe(null);
  selection.listeners.push((row) => {
    find("#instruction").textContent = describe(row);
    table.reveal(row);
  });

  /** Selects the next instruction that `fits`, going round. */
  const seek = (direction, fits) => {
    const { length } = instructions;
    const from = instructions.indexOf(selection.instruction);
    for (let distance = 1; distance <= length; ++distance) {
      const row = instructions.at((from + direction * distance) % length);
      if (fits(row)) return selection.select(row);
    }
    find("#instruction").textContent = "Nothing was found.";
  };
  find("#search").addEventListener("keydown", (event) => {
    const wanted = event.target.value.trim().toLowerCase();
    if (event.key !== "Enter") return;
    seek(event.shiftKey ? -1 : 1, (row) => row.address === wanted || row.text.toLowerCase().includes(wanted));
  });
  table.scroller.addEventListener("keydown", (event) => {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    seek(direction, () => true);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && selection.select(null));
}

showListing();
