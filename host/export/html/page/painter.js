"use strict";

const MARKER_HEIGHT = 16;
const MOST_MARKER_ROWS = 8;

/** Where the parts of a trace's picture lie, from the top. */
function layOut(trace) {
  const rowHeight = clamp(Math.floor(230 / trace.rows.length), 7, 24);
  const hasWaves = trace.rows.length > 0;
  const depthOf = (wave) => largest(wave.marked, (span) => span.depth + 1);
  const markerRows = Math.min(MOST_MARKER_ROWS, largest(trace.rows, (row) => largest(row.waves, depthOf)));
  const heights = {
    axis: 18, launches: 16, occupancy: 50, states: trace.traced ? 50 : 0,
    rows: rowHeight * trace.rows.length, strip: hasWaves ? 20 : 0, markers: MARKER_HEIGHT * markerRows,
  };
  const layout = { rowHeight, left: 104, bottom: 0 };
  for (const [name, height] of Object.entries(heights)) {
    layout[name] = { top: layout.bottom, height };
    if (height) layout.bottom += height + 5;
  }
  return layout;
}

/** Draws one frame of the timeline. A pixel that covers several states shows each by its share. */
class Painter {
  /** `view` has `trace`, `layout`, `begin`, `end`, `colouring`, `wave` and `band`. */
  constructor(canvas, view) {
    Object.assign(this, view, { ratio: devicePixelRatio, width: canvas.clientWidth });
    canvas.style.height = `${this.layout.bottom}px`;
    canvas.width = Math.round(this.width * this.ratio);
    canvas.height = Math.round(this.layout.bottom * this.ratio);
    this.pen = canvas.getContext("2d");
    this.pen.scale(this.ratio, this.ratio);
    this.pen.font = "11px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    this.style = getComputedStyle(canvas);
    this.colours = {};
    this.plotWidth = this.width - this.layout.left;
    this.columns = Math.round(this.plotWidth * this.ratio);
  }

  paint() {
    if (this.columns <= 0) return;
    const { layout, trace } = this;
    this.axis();
    this.launches();
    this.chart(layout.occupancy, ["Occupancy", "all CUs"], { resident: "occupancy" });
    if (trace.traced) {
      this.chart(layout.states, ["States", trace.traced], { exec: "exec", stall: "stall", wait: "wait", idle: "idle" });
    }
    trace.rows.forEach((row, index) => this.row(row, index));
    if (layout.strip.height) this.strip();
    if (layout.markers.height) this.markers();
    this.horizons();
    if (this.band) this.span("accent", Math.min(...this.band), Math.max(...this.band), 0, layout.bottom, 0.25);
  }

  colour(name) {
    return (this.colours[name] ??= this.style.getPropertyValue(`--${name}`).trim());
  }

  x(time) {
    return this.layout.left + clamp((time - this.begin) / (this.end - this.begin), 0, 1) * this.plotWidth;
  }

  box(colour, x, y, width, height, alpha = 1) {
    this.pen.globalAlpha = alpha;
    this.pen.fillStyle = this.colour(colour);
    this.pen.fillRect(x, y, width, height);
    this.pen.globalAlpha = 1;
  }

  span(colour, begin, end, y, height, alpha = 1) {
    if (end < this.begin || begin > this.end) return;
    this.box(colour, this.x(begin), y, Math.max(this.x(end) - this.x(begin), 1), height, alpha);
  }

  text(colour, text, x, y, align = "left") {
    this.pen.fillStyle = this.colour(colour);
    this.pen.textAlign = align;
    this.pen.fillText(text, x, y);
  }

  /** As much of the text as fits the span. */
  caption(text, begin, end, { top, height }) {
    const width = this.x(end) - this.x(begin);
    if (width < 28) return;
    this.pen.save();
    this.pen.beginPath();
    this.pen.rect(this.x(begin), top, width - 3, height);
    this.pen.clip();
    this.text("text", text, this.x(begin) + 3, top + height / 2 + 1);
    this.pen.restore();
  }

  axis() {
    const rough = Math.max(1, ((this.end - this.begin) * 100) / this.plotWidth);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
    this.text("faint", "Shader cycles", 8, 11);
    for (let time = Math.ceil(this.begin / step) * step; time < this.end; time += step) {
      const x = Math.round(this.x(time));
      this.box("line", x, 4, 1, this.layout.bottom);
      if (x + this.pen.measureText(count(time)).width + 4 < this.width) this.text("faint", count(time), x + 4, 11);
    }
  }

  launches() {
    const part = this.layout.launches;
    this.text("text", "Dispatches", 8, part.top + 9);
    for (const { index, begin, end } of this.trace.launches) {
      this.span("selected", begin, end, part.top, part.height);
      this.span("accent", begin, begin, part.top, part.height);
      this.caption(`${index}: ${kernelOf(dispatchesByIndex.get(index)).short}`, begin, end, part);
    }
  }

  /** Stacks the curves that `colours` names. */
  chart({ top, height }, [title, subtitle], colours) {
    const { curves, start, step } = this.trace;
    const keys = Object.keys(colours);
    const sums = new Float64Array(curves.resident.length);
    for (const key of keys) curves[key].forEach((value, at) => (sums[at] += value));
    const peak = Math.max(1, Math.ceil(largest(sums, (value) => value) - 0.1));
    const shares = new Shares(this, keys.length);
    const last = Math.min(sums.length - 1, (this.end - start) / step);
    for (let at = Math.max(0, Math.floor((this.begin - start) / step)); at <= last; ++at) {
      const time = start + at * step;
      keys.forEach((key, kind) => shares.add(kind, time, time + step, curves[key][at]));
    }
    this.stack(shares, Object.values(colours).map((name) => this.channels(name)), top, height, peak);
    this.box("line", this.layout.left, top + height, this.plotWidth, 1);
    this.text("text", title, 8, top + 11);
    this.text("faint", subtitle, 8, top + 25);
    this.text("faint", `0 to ${counted(peak, "wave")}`, 8, top + 39);
  }

  /** Calls `visit` with the position of each of the spans that may be in sight. */
  inSight(spans, visit) {
    const first = Math.max(0, firstWhere(spans.begin.length, (at) => spans.begin[at] >= this.begin) - 8);
    for (let at = first; at < spans.begin.length && spans.begin[at] <= this.end; ++at) {
      if (spans.end[at] >= this.begin) visit(at);
    }
  }

  row(row, index) {
    const { rowHeight, rows } = this.layout;
    const [top, height] = [rows.top + index * rowHeight, rowHeight - 1];
    if (this.trace.rows[index - 1]?.simd !== row.simd) {
      this.box("line", 8, top - 1, this.layout.left - 8, 1);
      this.text("text", `SIMD ${row.simd}`, 8, top + Math.max(height / 2, 6) + 1);
    }
    if (rowHeight >= 11) this.text("faint", `slot ${row.slot}`, this.layout.left - 6, top + height / 2 + 1, "right");

    const byType = this.colouring === "categories";
    const [names, key] = {
      states: [STATES, "states"], categories: [TYPES, "instructions"], markers: [[...MARKER_COLOURS, "line"], "scopes"],
    }[this.colouring];
    const shares = new Shares(this, names.length + STATES.length);
    const marks = { blamed: new Shares(this, 1), mark: new Shares(this, 1) };
    const waves = row.waves.filter((wave) => wave.end >= this.begin && wave.begin <= this.end);
    for (const wave of waves) {
      const spans = wave[key];
      const kindAt = (at) => (byType && spans.row[at]?.isMatrix ? TYPES.length - 1 : spans.kind[at]);
      this.inSight(spans, (at) => shares.add(kindAt(at), spans.begin[at], spans.end[at]));
      if (key === "scopes") this.outsideScopes(wave, (begin, end) => shares.add(names.length - 1, begin, end));
      // Past the detail, only the wave's totals are known.
      const known = Math.max(wave.begin, spans.end.at(-1) ?? 0, this.trace.detail_until ?? Infinity);
      if (known < wave.end && stateCycles(wave)) {
        STATES.forEach((state, at) => shares.add(names.length + at, known, wave.end, wave[state] / stateCycles(wave)));
      }
      const { row: listed, begin, end } = wave.instructions;
      if (!selection.instruction) continue;
      this.inSight(wave.instructions, (at) => {
        marks[markOf(listed[at])]?.add(0, begin[at], Math.max(end[at], begin[at] + 1));
      });
    }
    const ground = this.channels("panel");
    const pale = STATES.map((name) => this.channels(name).map((value, channel) => (value + ground[channel]) / 2));
    this.stack(shares, [...names.map((name) => this.channels(name)), ...pale], top, height);
    for (const [colour, { cover }] of Object.entries(marks)) {
      for (let column = 0, first = 0; column < this.columns; ++column) {
        if (!cover[column]) first = column + 1;
        else if (!cover[column + 1]) {
          const [x, width] = [this.layout.left + first / this.ratio, (column + 1 - first) / this.ratio];
          this.box(colour, x, top, width, Math.ceil(height / (colour === "mark" ? 6 : 2)));
        }
      }
    }
    for (const wave of waves) {
      if (this.x(wave.end) - this.x(wave.begin) > 6) this.span("panel", wave.end, wave.end, top, height);
    }
    if (!waves.includes(this.wave)) return;
    this.pen.strokeStyle = this.colour("accent");
    this.pen.lineWidth = 2;
    this.pen.strokeRect(this.x(this.wave.begin), top, this.x(this.wave.end) - this.x(this.wave.begin), height);
  }

  /** Calls `visit` with each stretch of the wave that lies outside all its scopes, as far as the page knows. */
  outsideScopes({ scopes, ...wave }, visit) {
    const last = Math.min(wave.end, this.trace.detail_until ?? Infinity);
    for (let at = 0; at <= scopes.begin.length; ++at) visit(scopes.end[at - 1] ?? wave.begin, scopes.begin[at] ?? last);
  }

  /** Red, green and blue. */
  channels(colour) {
    return [1, 3, 5].map((at) => parseInt(this.colour(colour).slice(at, at + 2), 16));
  }

  /**
   * Piles each column's shares from the bottom up, so that `full`, or else their sum, fills the height. Pixels are set
   * directly, since there would be far too many boxes.
   */
  stack({ cover, kinds }, paints, top, height, full) {
    const { columns } = this;
    const image = this.pen.createImageData(columns, Math.max(1, Math.round(height * this.ratio)));
    const { data, height: rows } = image;
    for (let column = 0; column < columns; ++column) {
      let whole = 0;
      for (let kind = 0; kind < kinds; ++kind) whole += cover[column * kinds + kind];
      if (whole <= 0) continue;
      for (let kind = 0, reached = 0, y = 0; kind < kinds; ++kind) {
        reached += cover[column * kinds + kind];
        const paint = paints[kind];
        for (const stop = Math.min(rows, Math.round((rows * reached) / (full ?? whole))); y < stop; ++y) {
          const pixel = 4 * ((rows - 1 - y) * columns + column);
          data[pixel] = paint[0];
          data[pixel + 1] = paint[1];
          data[pixel + 2] = paint[2];
          data[pixel + 3] = 255;
        }
      }
    }
    this.pen.putImageData(image, Math.round(this.layout.left * this.ratio), Math.round(top * this.ratio));
  }

  /** The instructions of the selected wave. */
  strip() {
    const part = this.layout.strip;
    const middle = part.top + part.height / 2 + 1;
    this.text("text", "Selected wave", 8, middle);
    this.box("band", this.layout.left, part.top, this.plotWidth, part.height);
    if (!this.wave) return this.text("faint", "Click a wave to see its instructions", this.layout.left + 6, middle);
    const spans = this.wave.instructions;
    let drawn = 0;
    this.inSight(spans, (at) => {
      const [begin, end, colour] = [spans.begin[at], spans.end[at], typeOf(spans.row[at], spans.kind[at])];
      if (this.x(end) < drawn + 0.5) return;
      drawn = this.x(end);
      this.span(colour, begin, end, part.top, part.height, 0.35);
      this.span(colour, begin + spans.stall[at], end, part.top, part.height, 0.6);
      if (this.x(end) - this.x(begin) > 4) this.span("panel", begin, begin, part.top, part.height);
      if (markOf(spans.row[at])) this.span(markOf(spans.row[at]), begin, end, part.top, 2);
      this.caption(spans.row[at]?.text ?? colour, begin, end, part);
    });
  }

  /** The markers of the selected wave, each below the scope around it. */
  markers() {
    const { top, height } = this.layout.markers;
    this.text("text", "Its markers", 8, top + MARKER_HEIGHT / 2 + 1);
    this.box("band", this.layout.left, top, this.plotWidth, height);
    const drawn = [];
    for (const { begin, end, depth, marker, isPoint } of this.wave?.marked ?? []) {
      const part = { top: top + depth * MARKER_HEIGHT, height: MARKER_HEIGHT - 1 };
      if (depth >= MOST_MARKER_ROWS || end < this.begin || begin > this.end) continue;
      if (!isPoint && this.x(end) < drawn[depth] + 0.5) continue;
      if (!isPoint) drawn[depth] = this.x(end);
      this.span(isPoint ? "text" : MARKER_COLOURS[marker.colour], begin, end, part.top, part.height, isPoint ? 1 : 0.6);
      if (this.x(end) - this.x(begin) > 4) this.span("panel", begin, begin, part.top, part.height);
      this.caption(marker.name, begin, end, part);
    }
  }

  /** Says where the page stops holding every instruction, and every wave. */
  horizons() {
    const { top, height } = this.layout.rows;
    const limits = [
      [this.trace.detail_until, "only each wave's totals"],
      [this.trace.waves_until, "later waves are left out"],
    ];
    limits.forEach(([time, words], index) => {
      if (time === null || time > this.end || !height) return;
      const [text, y] = [`→ ${words}`, top + 16 * index];
      const width = this.pen.measureText(text).width + 8;
      const x = Math.min(this.x(time), this.width - width);
      this.span("text", time, time, top, height);
      this.box("panel", x + 1, y, width, 16, 0.9);
      this.text("text", text, x + 4, y + 9);
    });
  }
}

/** How much of each column of pixels each kind of span covers. */
class Shares {
  constructor({ begin, end, columns }, kinds) {
    Object.assign(this, { begin, columns, kinds, scale: columns / (end - begin) });
    this.cover = new Float32Array(columns * kinds);
  }

  add(kind, begin, end, weight = 1) {
    const from = Math.max(0, (begin - this.begin) * this.scale);
    const to = Math.min(this.columns, (end - this.begin) * this.scale);
    if (to <= from) return;
    for (let column = Math.floor(from); column < to; ++column) {
      this.cover[column * this.kinds + kind] += weight * (Math.min(to, column + 1) - Math.max(from, column));
    }
  }
}
