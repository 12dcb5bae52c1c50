"use strict";
// Why each kernel is slow. A finding about an instruction leads to it.

function showFindings() {
  const explained = named(report.findings, ["kernel", "findings", "remarks"]);
  const chooser = find("#kernel");
  chooser.append(...explained.map(({ kernel }, value) => make("option", { value }, kernel)));

  const item = ([evidence, advice, place]) => {
    const row = place && instructionAt(place);
    const text = make(row ? "button" : "span", {}, evidence);
    if (row) {
      text.addEventListener("click", () => {
        selection.select(row);
        find("#listing").scrollIntoView({ block: "nearest" });
      });
    }
    return make("li", {}, text, make("span", { className: "advice" }, `Try: ${advice}`));
  };
  const show = () => {
    const { findings, remarks } = explained[chooser.value];
    find("#findings ol").replaceChildren(...findings.map(item));
    find("#findings p").textContent = [...(findings.length ? [] : ["No findings"]), ...remarks].join("; ");
  };
  chooser.addEventListener("change", show);
  find("#findings").hidden = !explained.length;
  if (explained.length) show();
}

showFindings();
