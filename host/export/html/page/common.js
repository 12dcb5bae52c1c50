"use strict";
// The report's data, what is selected in it, and small helpers. Text from a capture only ever becomes text nodes.

const find = (selector) => document.querySelector(selector);
const report = JSON.parse(find("#data").textContent);

const STATES = ["idle", "exec", "wait", "stall"];
const HELP = Object.fromEntries(report.measures);
const MEASURES = Object.keys(HELP);

/** Long lists come as arrays of values. */
function named(rows, keys) {
  return rows.map((values) => Object.fromEntries(keys.map((key, index) => [key, values[index]])));
}

const kernels = named(report.kernels, ["short", "name"]);
const functions = named(report.functions, ["kernel", "process", "object"]);
const categories = named(report.categories, ["name", ...MEASURES]);
const instructions = named(report.instructions, ["owner", "address", "text", "file", "line", "category", ...MEASURES]);
const dispatches = named(report.dispatches, [
  "index", "id", "kernel", "entry", "workgroup", "vgprs", "sgprs", "lds",
  "waves", "duration", "traced", "life", ...STATES,
]);

const markers = named(report.markers, ["name", "kind", "source", "spans", "ended", "cycles"]);
const MARKER_COLOURS = Array.from({ length: 10 }, (_, index) => `marker-${index}`);
markers.forEach((marker, index) => (marker.colour = index % MARKER_COLOURS.length));
const NAMELESS_MARKER = { name: "(marker)", colour: MARKER_COLOURS.length - 1 };

const placeKey = (process, object, address) => `${process} ${object} ${address}`;
const instructionsByPlace = new Map();
for (const row of instructions) {
  const { process, object } = functions[row.owner];
  instructionsByPlace.set(placeKey(process, object, Number(row.address)), row);
  row.wait = ["immediate", "message"].includes(categories[row.category].name) ? row.stall : 0;
}
const instructionAt = ([process, object, address]) => instructionsByPlace.get(placeKey(process, object, Number(address)));
const annotate = (place, facts) => Object.assign(instructionAt(place) ?? {}, facts);
for (const place of report.matrix) annotate(place, { isMatrix: true });
for (const [place, blamed, cover, needs] of report.waits) annotate(place, { blamed: instructionAt(blamed), cover, needs });
for (const [head, latch, trips, period] of report.loops) {
  annotate(head, { loop: { trips, period } });
  const [first, last] = [head, latch].map((place) => instructions.indexOf(instructionAt(place)));
  if (first >= 0) for (const row of instructions.slice(first, last + 1)) row.inLoop = true;
}
/** The colour of an execution. The listing's `row` may be missing. */
const typeOf = (row, category) => (row?.isMatrix ? "matrix" : categories[category].name);
const TYPES = [...categories.map((category) => category.name), "matrix"];
const dispatchesByIndex = new Map(dispatches.map((row) => [row.index, row]));

const selection = {
  instruction: null,
  listeners: [],
  select(instruction) {
    this.instruction = instruction;
    for (const listener of this.listeners) listener(instruction);
  },
};

/** The colour that marks the selected instruction, and the one that it waits for. Null for any other. */
function markOf(row) {
  if (!row || !selection.instruction) return null;
  return row === selection.instruction ? "mark" : row === selection.instruction.blamed ? "blamed" : null;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const shortNumbers = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const count = (value) => wholeNumbers.format(value);
const brief = (value) => (value < 1e6 ? count(value) : shortNumbers.format(value));
const counted = (value, one, many = one + "s") => `${count(value)} ${value === 1 ? one : many}`;
const percent = (part, whole) => (whole ? ((100 * part) / whole).toFixed(1) + "%" : "");
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const largest = (rows, measure) => rows.reduce((most, row) => Math.max(most, measure(row)), 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
const kernelOf = (row) => kernels[row?.kernel] ?? { short: row?.entry ? `(at ${row.entry})` : "(unnamed)", name: "" };
const sourceOf = (row) => (row.file === null ? "" : `${baseName(report.files[row.file].path)}:${row.line}`);

const total = Object.fromEntries(MEASURES.map((measure) => [measure, sum(categories, measure)]));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** `colour` names a variable of the style sheet. */
function swatch(colour) {
  const element = make("i");
  element.style.background = `var(--${colour})`;
  return element;
}

/** Of [colour, value] pairs. `whole` is the value that fills it. */
function bar(parts, whole) {
  const pieces = parts.filter(([, value]) => value > 0).map(([colour, value]) => {
    const piece = swatch(colour);
    piece.style.width = `${(100 * value) / whole}%`;
    return piece;
  });
  return make("div", { className: "bar" }, ...pieces);
}

const legend = (entries) => entries.map(([colour, text]) => make("span", {}, swatch(colour), text));
const stateShares = (row) => STATES.map((state) => `${state} ${percent(row[state], stateCycles(row))}`).join(", ");
const stateCycles = (row) => row.idle + row.exec + row.wait + row.stall;

const costOf = (row) => row.latency + row.idle;

/** As in the timeline, the stall of an instruction that needs no unit is a wait. */
function costBar(row, whole) {
  const parts = [["wait", row.wait], ["stall", row.stall - row.wait], ["exec", row.latency - row.stall]];
  return bar([...parts, ["idle", row.idle]], whole);
}

/** The first position in `0 .. length` at which `isPast` holds. */
function firstWhere(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
