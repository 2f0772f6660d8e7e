// Stories and diagnostics, as cards.

function drawFinding(finding, { named = false } = {}) {
  const { severity, lead, detail, hint, place, witness, id } = finding;
  return h(
    "article",
    { class: "finding", "data-state": severity },
    h(
      "header",
      {},
      badge(severity),
      h("h3", {}, lead),
      named && h("code", {}, link(finding.model)),
      named && muted(finding.cause),
      id && h("code", { class: "id muted", title: "The id that accepts this finding" }, id),
    ),
    h("p", {}, detail),
    hint && h("p", { class: "muted" }, hint),
    place && drawPlace(place),
    witness &&
      (named
        ? folded(witness.summary, () => drawWitness(witness))
        : [h("p", {}, witness.summary), drawWitness(witness)]),
  );
}

function drawPlace({ entity, label, line, code }) {
  return h("p", { class: "place" }, link(entity, label, { line }), code && h("code", {}, code));
}

/** Its tables are the inputs, then the model before and after the change. */
function drawWitness({ tables }) {
  const cell = (value) => value ?? muted("NULL");
  const figure = ({ columns, rows }, caption) =>
    h(
      "figure",
      {},
      h("figcaption", {}, caption),
      table(
        columns,
        rows.map((row) => row.map(cell)),
      ) || muted("no rows"),
    );
  const [before, after] = tables.slice(-2);
  return h(
    "div",
    { class: "witness" },
    h(
      "div",
      {},
      tables.slice(0, -2).map((input) => figure(input, `Given ${input.name}`)),
    ),
    h("div", {}, figure(before, "Before the change"), figure(after, "After it")),
  );
}

function drawVerdicts(verdicts) {
  const headings = ["Dimension", "Subject", "Direction", "Old", "New", "Reason"];
  return folded(`${verdicts.length} verdict(s) behind these`, () => table(headings, verdicts));
}
