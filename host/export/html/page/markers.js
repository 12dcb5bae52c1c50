"use strict";
// The shader markers, with their spans on all CUs.

function showMarkers() {
  find("#markers").hidden = !markers.length;
  const longest = largest(markers, (row) => row.cycles);
  const figure = (heading, help, value) => ({
    heading, help, width: 110, style: "number",
    cell: (row) => (value(row) === null ? "" : count(value(row))),
    order: (row) => value(row) ?? -1,
  });
  const columns = [
    { heading: "Marker", style: "code", cell: (row) => row.name, tip: (row) => row.name, order: (row) => row.name },
    { heading: "Kind", width: 80, cell: (row) => row.kind },
    { heading: "Source", style: "faint", cell: (row) => row.source, tip: (row) => row.source },
    figure("Spans", "How often a wave of any CU entered the scope, or passed the point", (row) => row.spans),
    figure("Mean cycles", "From an entry to its exit", (row) => (row.ended ? row.cycles / row.ended : null)),
    figure("Cycles", "Of all its spans, inner scopes included", (row) => (row.ended ? row.cycles : null)),
    { heading: "", width: 200, cell: (row) => bar([[MARKER_COLOURS[row.colour], row.cycles]], longest) },
  ];
  const onPick = (row) => report.traces.length && timeline.showLongestSpan(row);
  new Table("#markers", columns, { onPick, classOf: () => "" }).show(markers);
}

showMarkers();
