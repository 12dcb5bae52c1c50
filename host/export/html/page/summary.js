"use strict";
// The verdict, what the reader should know, and the dispatches.

function showVerdict() {
  document.title = `${baseName(report.path.replace(/\/+$/, ""))} - wavescan report`;
  find("#path").textContent = report.path;
  const verdicts = Object.entries(report.verdicts);
  const traces = verdicts.reduce((all, [, number]) => all + number, 0);
  const losses = verdicts.filter(([name]) => name !== "whole" && name !== "empty");
  const words = losses.map(([name, number]) => `${count(number)} ${name.replace("_", " ")}`).join(", ");
  Object.assign(find("#verdict"), {
    textContent: report.is_whole ? "Whole" : losses.length ? `Not whole: ${words}` : report.waves ? "Not whole" : "Empty",
    className: report.is_whole ? "whole" : "",
    title: "Whole means that nothing is known to be missing from the traces",
  });
  find("#facts").textContent = [
    report.selector,
    report.gpu,
    counted(traces, "trace") + (report.verdicts.empty ? ` (${count(report.verdicts.empty)} empty)` : ""),
    counted(report.waves, "wave") + `, ${count(report.traced_waves)} traced`,
    counted(total.hits, "instruction"),
  ].filter(Boolean).join(" · ");
}

function showNotes(id, title, lines) {
  find(id).hidden = !lines.length;
  find(`${id} summary`).textContent = title;
  find(`${id} ul`).append(...lines.map((line) => make("li", {}, line)));
}

function showDispatches() {
  const longest = largest(dispatches, (row) => row.duration);
  const hasIds = dispatches.some((row) => row.id !== null);
  const number = (heading, width, order, help) => ({
    heading, width, order, help, style: "number", cell: (row) => (order(row) === null ? "" : count(order(row))),
  });
  const columns = [
    number("Dispatch", 76, (row) => row.index, "The number that --dispatch takes"),
    ...(hasIds ? [number("Id", 56, (row) => row.id, "rocprofv3's dispatch id")] : []),
    {
      heading: "Kernel",
      cell: (row) => kernelOf(row).short,
      tip: (row) => kernelOf(row).name,
      order: (row) => kernelOf(row).short,
    },
    {
      heading: "Workgroup", width: 92, style: "number",
      cell: (row) => row.workgroup.join("×"),
      order: (row) => row.workgroup.reduce((a, b) => a * b),
    },
    number("VGPRs", 60, (row) => row.vgprs),
    number("SGPRs", 60, (row) => row.sgprs),
    number("LDS", 64, (row) => row.lds, "Bytes for each workgroup"),
    number("Waves", 78, (row) => row.waves, "On all CUs of the traced shader engines"),
    number("Cycles", 96, (row) => row.duration, "From the launch to the last wave's end, on the slowest engine"),
    { heading: "", width: 80, cell: (row) => bar([["occupancy", row.duration]], longest) },
    number("Traced", 66, (row) => row.traced, "Waves that were traced in detail"),
    number("Wave life", 84, (row) => (row.traced ? row.life / row.traced : null), "Mean cycles of a traced wave"),
    {
      heading: "Wave states", width: 130, help: "Sorts by the share of waiting and stalling",
      cell: (row) => bar(STATES.map((state) => [state, row[state]]), stateCycles(row)),
      tip: (row) => (stateCycles(row) ? stateShares(row) : ""),
      order: (row) => (row.wait + row.stall) / (stateCycles(row) || 1),
    },
  ];
  let selected = null;
  const table = new Table("#dispatches", columns, {
    classOf: (row) => (row === selected ? "selected" : ""),
    onPick(row) {
      selected = row;
      table.draw();
      if (timeline.showDispatch(row.index)) return;
      find("#wave").textContent = `Dispatch ${row.index} was left out here; export it with --dispatch ${row.index}`;
    },
  });
  find("#dispatches").hidden = !dispatches.length;
  table.show(dispatches);
}

showVerdict();
showNotes("#messages", "Notes on the capture", report.messages);
find("#messages").classList.toggle("bad", !report.is_whole);
showNotes("#omitted", "Left out, to keep the page small. Narrow the export with --dispatch or --time", report.omitted);
showDispatches();
