"use strict";
// Unpacks a trace's curves and pieces. curves.hpp and pieces.hpp state the formats.

class Numbers {
  constructor(base64) {
    this.bytes = atob(base64);
    this.position = 0;
  }

  get done() {
    return this.position >= this.bytes.length;
  }

  next() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes.charCodeAt(this.position++);
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  signed() {
    const value = this.next();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  record(keys) {
    return Object.fromEntries(keys.map((key) => [key, this.next()]));
  }
}

/** The mean number of waves in each step: resident on the engine, and traced in each state. */
function unpackCurves(trace) {
  const numbers = new Numbers(trace.curves);
  const curves = Object.fromEntries(["resident", ...STATES].map((key) => [key, []]));
  while (!numbers.done) for (const curve of Object.values(curves)) curve.push(numbers.next() / 64);
  return curves;
}

/** Stretches of time as parallel arrays. `kind` is a state or a category. */
const noSpans = () => ({ begin: [], end: [], kind: [], stall: [], row: [] });

function unpackStates(numbers, time, spans) {
  for (let left = numbers.next(); left > 0; --left) {
    const packed = numbers.next();
    spans.begin.push(time);
    spans.end.push((time += Math.floor(packed / 4)));
    spans.kind.push(packed % 4);
  }
}

function unpackInstructions(numbers, time, spans, process) {
  let { length, object, address } = numbers.record(["length", "object", "address"]);
  const latest = [];
  for (; length > 0; --length) {
    const head = numbers.bytes.charCodeAt(numbers.position++);
    const fields = (latest[head & 15] ??= [0, 0, 0, 0]);
    for (let field = 0; field < 4; ++field) if (head & (16 << field)) fields[field] = numbers.signed();
    const [step, gap, stall, issue] = fields;
    address += step;
    spans.begin.push((time += gap));
    spans.end.push((time += stall + issue));
    spans.kind.push(head & 15);
    spans.stall.push(stall);
    spans.row.push(instructionsByPlace.get(placeKey(process, object, address)));
  }
}

/** The scopes and points of one wave, and the stretches in which each scope is the innermost. */
function nestMarkers(spans) {
  spans.sort((a, b) => a.begin - b.begin || a.depth - b.depth);
  const innermost = noSpans();
  const open = [];
  let reached = 0;
  const advance = (time) => {
    if (open.length && time > reached) {
      innermost.begin.push(reached);
      innermost.end.push(time);
      innermost.kind.push(open.at(-1).marker.colour);
    }
    reached = Math.max(reached, time);
  };
  const closeUntil = (time) => {
    for (; open.length && open.at(-1).end <= time; open.pop()) advance(open.at(-1).end);
  };
  for (const span of spans.filter(({ isPoint }) => !isPoint)) {
    closeUntil(span.begin);
    advance(span.begin);
    open.push(span);
  }
  closeUntil(Infinity);
  return { marked: spans, scopes: innermost };
}

/** For each slot, its waves in the order of time. */
function unpackRows(trace) {
  const keys = ["serial", "begin", "life", "simd", "slot", "complete", "dispatch", "length", ...STATES];
  const waves = new Map();
  for (const numbers = new Numbers(trace.waves); !numbers.done; ) {
    const wave = numbers.record(keys);
    wave.dispatch = wave.dispatch === 0 ? null : wave.dispatch - 1;
    waves.set(wave.serial, { ...wave, end: wave.begin + wave.life, states: noSpans(), instructions: noSpans() });
  }
  const marked = new Map();
  for (const numbers = new Numbers(trace.detail); !numbers.done; ) {
    const { owner, time, type } = numbers.record(["owner", "time", "type"]);
    if (type === 0) unpackInstructions(numbers, time, waves.get(owner)?.instructions ?? noSpans(), trace.process);
    else if (type === 1) unpackStates(numbers, time, waves.get(owner)?.states ?? noSpans());
    else {
      const { length, wave, depth, row, ending } = numbers.record(["length", "wave", "depth", "row", "ending"]);
      const [key, marker] = [`${owner} ${wave}`, markers[trace.markers[row]] ?? NAMELESS_MARKER];
      if (!marked.has(key)) marked.set(key, []);
      marked.get(key).push({ begin: time, end: time + length, depth, marker, isPoint: ending === 1, isOpen: ending === 2 });
    }
  }
  const rows = [];
  for (const wave of waves.values()) {
    Object.assign(wave, nestMarkers(marked.get(`${wave.simd * 256 + wave.slot} ${wave.begin}`) ?? []));
    (rows[wave.simd * 256 + wave.slot] ??= { simd: wave.simd, slot: wave.slot, waves: [] }).waves.push(wave);
  }
  return rows.filter(Boolean);
}

/** From each dispatch's launch to the end of its last wave. */
function unpackLaunches(trace) {
  const launches = [];
  for (const numbers = new Numbers(trace.launches); !numbers.done; ) {
    const { index, begin, length } = numbers.record(["index", "begin", "length"]);
    launches.push({ index: index === 0 ? "?" : index - 1, begin, end: begin + length });
  }
  return launches;
}

function unpackTrace(trace) {
  return { ...trace, curves: unpackCurves(trace), rows: unpackRows(trace), launches: unpackLaunches(trace) };
}
