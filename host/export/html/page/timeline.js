"use strict";

function longestExecution(rows, instruction) {
  let longest = null;
  for (const wave of rows.flatMap((row) => row.waves)) {
    const { row, begin, end } = wave.instructions;
    for (let at = row.indexOf(instruction); at >= 0; at = row.indexOf(instruction, at + 1)) {
      if (longest && end[at] - begin[at] <= longest.end - longest.begin) continue;
      longest = { wave, begin: begin[at], end: end[at] };
    }
  }
  return longest;
}

function longestSpan(rows, marker) {
  let longest = null;
  for (const wave of rows.flatMap((row) => row.waves)) {
    for (const { begin, end } of wave.marked.filter((span) => span.marker === marker)) {
      if (!longest || end - begin > longest.end - longest.begin) longest = { wave, begin, end };
    }
  }
  return longest;
}

/** Which stretch of which trace is in sight, and what the mouse and the keys do to that. */
class Timeline {
  static NARROWEST = 32;
  static HINT = "Zoom: drag over the charts, Ctrl+wheel, W and S. Pan: drag the waves, A and D.";

  constructor() {
    this.canvas = find("#timeline canvas");
    this.view = { colouring: "states", band: null };
    if (!report.traces.length) {
      find("#timeline").hidden = true;
      return;
    }
    report.traces.forEach((trace, index) => {
      const verdict = trace.verdict === "whole" ? "" : `, ${trace.verdict}`;
      const text = `${trace.name} (${counted(trace.traced_waves, "traced wave")}${verdict})`;
      find("#trace").append(make("option", { value: index }, text));
    });
    if (markers.length) find("#colouring").append(make("option", { value: "markers" }, "by marker"));
    this.listen();
    this.open(this.richest(report.traces));
  }

  /** The position of that of the traces of which the page holds the most. */
  richest(traces) {
    const weight = (trace) => trace.detail.length + trace.waves.length + trace.launches.length;
    const most = largest(traces, weight);
    // Of those that are much alike, the first.
    return report.traces.indexOf(traces.find((trace) => weight(trace) >= most / 2));
  }

  open(index) {
    find("#trace").value = this.opened = index;
    const trace = unpackTrace(report.traces[index]);
    Object.assign(this.view, { trace, layout: layOut(trace), wave: null });
    this.showAll();
  }

  /** Returns false if no trace of the page has the dispatch. */
  showDispatch(index) {
    const launchIn = (trace) => unpackLaunches(trace).find((launch) => launch.index === index);
    const traces = report.traces.filter(launchIn);
    if (!traces.length) return false;
    if (!traces.includes(report.traces[this.opened])) this.open(this.richest(traces));
    const { begin, end } = launchIn(report.traces[this.opened]);
    this.show(begin - (end - begin) / 50, end + (end - begin) / 50);
    return true;
  }

  showLongestExecution(instruction) {
    const absence = "Its executions lie in the part of the timelines that was left out.";
    this.showLongest((rows) => longestExecution(rows, instruction), absence);
  }

  showLongestSpan(marker) {
    this.showLongest((rows) => longestSpan(rows, marker), "No wave of the timelines has this marker.");
  }

  /** In the open trace or, if it has none, in the first that has one. */
  showLongest(longestIn, absence) {
    for (const index of [this.opened, ...report.traces.keys()]) {
      if (index !== this.opened) {
        if (!longestIn(unpackRows(report.traces[index]))) continue;
        this.open(index);
      }
      const longest = longestIn(this.view.trace.rows);
      if (!longest) continue;
      const margin = Math.max(longest.end - longest.begin, 100) / 2;
      this.view.wave = longest.wave;
      return this.show(longest.begin - margin, longest.end + margin);
    }
    find("#wave").textContent = absence;
  }

  showAll() {
    this.show(-Infinity, Infinity);
  }

  show(begin, end) {
    const { trace } = this.view;
    const last = Math.max(trace.end, trace.begin + Timeline.NARROWEST);
    const length = clamp(end - begin, Timeline.NARROWEST, last - trace.begin);
    this.view.begin = clamp(begin, trace.begin, last - length);
    this.view.end = this.view.begin + length;
    this.update();
  }

  zoom(factor, around = (this.view.begin + this.view.end) / 2) {
    const { begin, end } = this.view;
    const scale = Math.max(factor, Timeline.NARROWEST / (end - begin));
    this.show(around - (around - begin) * scale, around + (end - around) * scale);
  }

  pan(share) {
    const { begin, end } = this.view;
    this.show(begin + share * (end - begin), end + share * (end - begin));
  }

  update() {
    const { begin, end, wave, colouring } = this.view;
    find("#range").textContent = `Cycles ${count(begin)} to ${count(end)} (${count(end - begin)})`;
    find("#wave").textContent = wave ? this.describeWave(wave).join("; ") : Timeline.HINT;
    find("#longest").disabled = !selection.instruction?.hits;
    const names = colouring === "states" ? STATES : categories.filter((row) => row.hits).map((row) => row.name);
    const scopes = markers.filter((marker) => marker.kind !== "point").slice(0, MARKER_COLOURS.length);
    const entries = colouring === "markers"
      ? [...scopes.map(({ colour, name }) => [MARKER_COLOURS[colour], name.slice(0, 24)]), ["line", "outside"]]
      : names.map((name) => [name, name]);
    if (colouring === "categories" && report.matrix.length) entries.push(["matrix", "matrix"]);
    if (selection.instruction) entries.push(["mark", "selected instruction"]);
    if (selection.instruction?.blamed) entries.push(["blamed", "what it waits for"]);
    find("#legend").replaceChildren(...legend(entries));
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      new Painter(this.canvas, this.view).paint();
    });
  }

  timeAt(event) {
    const { begin, end, layout } = this.view;
    const { left, width } = this.canvas.getBoundingClientRect();
    return begin + clamp((event.clientX - left - layout.left) / (width - layout.left), 0, 1) * (end - begin);
  }

  /** What lies under the pointer. */
  probe(event) {
    const { trace, layout } = this.view;
    const { left, top } = this.canvas.getBoundingClientRect();
    const [time, y] = [this.timeAt(event), event.clientY - top];
    if (event.clientX - left < layout.left) return {};
    const isIn = (part) => y >= part.top && y < part.top + part.height;
    const holds = (span) => span.begin <= time && time <= span.end;
    if (isIn(layout.launches)) return { launch: trace.launches.findLast(holds) };
    if (y < layout.rows.top) return { time, step: Math.floor((time - trace.start) / trace.step) };
    if (isIn(layout.markers)) {
      const depth = Math.floor((y - layout.markers.top) / MARKER_HEIGHT);
      const reach = (2 * (this.view.end - this.view.begin)) / (this.canvas.clientWidth - layout.left);
      const spans = this.view.wave?.marked.filter((span) => span.depth === depth) ?? [];
      return { span: spans.find((span) => span.isPoint && Math.abs(span.begin - time) <= reach) ?? spans.find(holds) };
    }
    const row = trace.rows[Math.floor((y - layout.rows.top) / layout.rowHeight)];
    const wave = (isIn(layout.strip) ? [this.view.wave] : row?.waves)?.find((each) => each && holds(each));
    if (!wave) return {};
    // Idle time is charged to the instruction that follows it.
    const { begin, end } = wave.instructions;
    let at = firstWhere(begin.length, (each) => begin[each] > time);
    if (at > 0 && end[at - 1] > time) --at;
    return { time, wave, at: at < begin.length ? at : null };
  }

  describeWave(wave) {
    const owner = wave.dispatch === null ? "" : `, dispatch ${wave.dispatch}`;
    return [
      `SIMD ${wave.simd}, slot ${wave.slot}${owner}${wave.complete ? "" : ", incomplete"}`,
      `${counted(wave.length, "instruction")} in ${counted(wave.life, "cycle")} from ${count(wave.begin)}`,
      ...(stateCycles(wave) ? [stateShares(wave)] : []),
    ];
  }

  describe({ launch, span, time, step, wave, at }) {
    if (span) {
      const length = span.isPoint ? "at" : `${counted(span.end - span.begin, "cycle")} from`;
      return [span.marker.name, `${length} ${count(span.begin)}${span.isOpen ? ", without an exit" : ""}`];
    }
    if (launch) {
      const name = kernelOf(dispatchesByIndex.get(launch.index)).short;
      const length = counted(launch.end - launch.begin, "cycle");
      return [`Dispatch ${launch.index}: ${name}`, `${length} from ${count(launch.begin)}`];
    }
    if (step !== undefined) {
      const { curves, traced } = this.view.trace;
      const mean = (key) => (curves[key][step] ?? 0).toFixed(1);
      return [
        `Cycle ${count(time)}, as a mean over ${counted(this.view.trace.step, "cycle")}`,
        `${mean("resident")} waves on this shader engine`,
        ...(traced ? [`${traced}: ${STATES.map((state) => `${state} ${mean(state)}`).join(", ")}`] : []),
      ];
    }
    if (!wave) return [];
    if (at === null) return this.describeWave(wave);
    const { row, kind, begin, end, stall } = wave.instructions;
    const cost = `latency ${count(end[at] - begin[at])}, stall ${count(stall[at])}`;
    const around = wave.marked.filter((each) => !each.isPoint && each.begin <= time && time < each.end);
    return [
      row[at] ? `${row[at].address}  ${row[at].text}  ${sourceOf(row[at])}` : "(not in the listing)",
      `${categories[kind[at]].name} at ${count(begin[at])}: ${cost}`,
      ...(around.length ? [`in ${around.map((each) => each.marker.name).join(" > ")}`] : []),
      "",
      ...this.describeWave(wave),
    ];
  }

  hover(event) {
    const tooltip = find("#tooltip");
    tooltip.textContent = this.describe(this.probe(event)).join("\n");
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = "0";
    const [x, y] = [event.clientX + 14, event.clientY + 14];
    tooltip.style.left = `${Math.max(0, Math.min(x, innerWidth - tooltip.offsetWidth - 20))}px`;
    tooltip.style.top = `${y + tooltip.offsetHeight > innerHeight ? y - tooltip.offsetHeight - 28 : y}px`;
  }

  click(event) {
    const { launch, span, wave, at } = this.probe(event);
    if (span) this.show(span.begin - (span.end - span.begin) / 50, span.end + (span.end - span.begin) / 50);
    if (launch) this.showDispatch(launch.index);
    if (!wave) return;
    this.view.wave = wave;
    selection.select(wave.instructions.row[at] ?? null);
  }

  /** Over the charts a drag marks a band to zoom to; over the waves it pans. */
  drag(event) {
    const { gesture } = this;
    gesture.hasMoved ||= Math.abs(event.clientX - gesture.x) > 3;
    if (!gesture.hasMoved) return;
    find("#tooltip").hidden = true;
    if (gesture.pans) return this.pan((gesture.time - this.timeAt(event)) / (this.view.end - this.view.begin));
    this.view.band = [gesture.time, this.timeAt(event)];
    this.update();
  }

  release(event) {
    const [{ band }, { gesture }] = [this.view, this];
    this.gesture = this.view.band = null;
    if (band) this.show(Math.min(...band), Math.max(...band));
    else if (gesture?.hasMoved === false && event.type === "pointerup") this.click(event);
  }

  listen() {
    const { canvas } = this;
    find("#trace").addEventListener("change", (event) => this.open(Number(event.target.value)));
    find("#colouring").addEventListener("change", (event) => {
      this.view.colouring = event.target.value;
      this.update();
    });
    find("#longest").addEventListener("click", () => this.showLongestExecution(selection.instruction));
    find("#zoom-in").addEventListener("click", () => this.zoom(1 / 2));
    find("#zoom-out").addEventListener("click", () => this.zoom(2));
    find("#zoom-all").addEventListener("click", () => this.showAll());

    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      const pans = event.offsetY >= this.view.layout.rows.top && !event.shiftKey;
      this.gesture = { x: event.clientX, time: this.timeAt(event), pans, hasMoved: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      this.pointed = event;
      if (this.gesture) this.drag(event);
      else this.hover(event);
    });
    for (const type of ["pointerup", "pointercancel"]) canvas.addEventListener(type, (event) => this.release(event));
    canvas.addEventListener("pointerleave", () => {
      this.pointed = null;
      find("#tooltip").hidden = true;
    });
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), this.timeAt(event));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / canvas.clientWidth);
      else return;
      event.preventDefault();
    }, { passive: false });

    addEventListener("keydown", (event) => {
      if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
      const around = this.pointed ? this.timeAt(this.pointed) : undefined;
      if (event.code === "KeyW") this.zoom(2 / 3, around);
      if (event.code === "KeyS") this.zoom(3 / 2, around);
      if (event.code === "KeyA") this.pan(-0.1);
      if (event.code === "KeyD") this.pan(0.1);
    });
    addEventListener("resize", () => this.update());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.update());
    selection.listeners.push(() => this.update());
  }
}

const timeline = new Timeline();
