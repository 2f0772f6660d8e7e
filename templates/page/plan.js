// How a model is kept current: what a run reads, and each cell's techniques.

// In percent of a track's width.
const WINDOW = { left: 58, width: 16 };
const MOST_MARGIN = { before: 52, after: 22 };
const LEAST_MARGIN = 1.5;
const DAY = 86_400e6; // Microseconds. The window stands for a day, unless the margins need more room.

const VERDICTS = {
  admitted: "admitted",
  interchangeable_alternative: "interchangeable",
  not_applicable: "not applicable",
};

function drawReads(reads) {
  const bounded = reads.flatMap(({ now, was }) => [now, was]).filter((b) => b?.kind === "bounded");
  const longest = (side) => Math.max(1, ...bounded.map((bound) => bound[side]));
  const room = (side) => MOST_MARGIN[side] / longest(side);
  const scale = Math.min(WINDOW.width / DAY, room("before"), room("after"));
  const margin = (length) => length && Math.max(LEAST_MARGIN, length * scale);
  const span = (name, left, width, text) =>
    h("span", { class: name, style: { left: `${left}%`, width: `${width}%` } }, text);
  const bar = ({ kind, before, after }) =>
    kind === "bounded"
      ? span("bar", WINDOW.left - margin(before), margin(before) + WINDOW.width + margin(after))
      : span(`bar ${kind}`, 0, 100);
  const row = (name, bound, age) => [
    h("code", {}, name),
    h("div", { class: `track ${age}` }, bar(bound), span("window", WINDOW.left, WINDOW.width)),
    h("div", { class: "words" }, bound.words, bound.why && muted(` (${bound.why})`)),
  ];
  const axis = h(
    "div",
    { class: "track axis" },
    "← earlier",
    span("", WINDOW.left, WINDOW.width, "the run"),
  );
  return h(
    "div",
    { class: "reads" },
    [h("div"), axis, h("div")],
    reads.map(({ input, now, was }) => [
      row(link(input), now, "now"),
      was && row(muted("at the baseline"), was, "was"),
    ]),
  );
}

function drawCell(cell) {
  const downgrade = cell.state_downgrade;
  const relaxed = Object.entries(cell.contract_point).filter(
    ([name]) => !name.endsWith("_seconds"),
  );
  return h(
    "article",
    { class: "cell" },
    h(
      "header",
      {},
      h("h3", {}, h("code", {}, cell.trigger)),
      muted("→"),
      h("b", {}, cell.technique),
    ),
    facts({
      Columns: cell.group === "{*}" ? "the whole row" : cell.group,
      Locality: cell.partition_local
        ? "partition-local"
        : `any partition: ${cell.not_local_reason}`,
      "Nothing cheaper": cell.technique_reason,
      "State downgrade": downgrade && `from ${downgrade.original}: ${downgrade.reason}`,
      Contract: relaxed.map(([name, value]) => `${name} ${JSON.stringify(value)}`).join(", "),
      Write: [cell.write_pin, cell.write_variant].filter(Boolean).join(", "),
    }),
    cell.technique_previews.map(drawPreview),
  );
}

function drawPreview({ technique, statements, admissibility: { verdict, reason } }) {
  const line = [
    h("code", {}, technique),
    badge(verdict, VERDICTS[verdict]),
    reason && muted(reason),
  ];
  const preview = statements.length
    ? folded(line, () => drawStatements(statements.map(({ sql }) => sql)))
    : h("div", {}, line);
  preview.className = "preview";
  return preview;
}

function drawSafeguards({ execution_postures: postures, state_columns, retention, probes, notes }) {
  const posture = ({ holds, reason }) => [holds ? "yes " : "no ", muted(`(${reason})`)];
  const lines = (items, text) => items?.map((item) => h("div", {}, text(item)));
  return facts({
    "Run shape": postures?.run_shape,
    "Safe to re-run": postures && posture(postures.rerun_tolerant),
    "In any order": postures && posture(postures.order_independent),
    "Hidden state": lines(state_columns, (s) => `${s.presented_column} = ${s.presentation_expr}`),
    Retention: lines(retention, (r) => [`${r.source}: ${r.verdict} `, muted(r.reason)]),
    Probes: lines(probes, (p) => [
      `${p.fact} ${p.source ?? ""} `,
      muted(`${p.probe}, ${p.cadence}`),
    ]),
    Notes: notes,
  });
}
