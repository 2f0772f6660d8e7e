// The page that opens first: the graph, and what the change does.

function overviewPage() {
  const { diff, picture, problems } = project;
  const centre = entities[project.centre];
  const kinds = [...Map.groupBy(entities, ({ kind }) => kind)];
  const counts = kinds.map(([kind, all]) => `${all.length} ${kind}${all.length > 1 ? "s" : ""}`);
  const stuck = entities.filter(({ state }) => ["broken", "refused", "unanalysed"].includes(state));
  return [
    h("header", {}, h("h1", {}, project.name), muted(counts.join(" · "))),
    diff && h("p", { class: "headline" }, h("b", {}, diff.headline), muted(` vs ${diff.baseline}`)),
    diff?.coverage && h("p", {}, diff.coverage),
    drawGraph(picture, centre),
    centre &&
      h(
        "p",
        { class: "muted" },
        "Around ",
        link(centre.name),
        ". Pick any entity to see around it.",
      ),
    section("Findings", few(diff?.findings ?? [], 30, drawFindings)),
    section(
      "Problems",
      problems.map((problem) => drawFinding(problem)),
      few(stuck, 30, drawStates),
    ),
    section("Data that can change", few(diff?.impact ?? [], 15, drawImpact)),
    section("After the merge", few(diff?.after_merge ?? [], 15, drawActions)),
  ];
}

/** Findings downstream point at the line that caused them, which is quoted only once. */
function drawFindings(findings) {
  const told = new Set();
  return findings.map((finding) => {
    const advice = JSON.stringify([finding.place?.label, finding.hint]);
    const echo = told.has(advice) && { place: null, hint: null };
    told.add(advice);
    return drawFinding({ ...finding, ...echo }, { named: true });
  });
}

function drawStates(some) {
  return table(
    ["Name", "State"],
    some.map(({ name, state }) => [link(name), badge(state)]),
  );
}

function drawImpact(impact) {
  return table(
    ["Model", "What"],
    impact.map(([model, what]) => [link(model), what]),
  );
}

function drawActions(actions) {
  const cells = ({ model, action, why, command }) => [
    link(model),
    action,
    [why, command && h("div", {}, h("code", {}, command))],
  ];
  return table(["Model", "The next run will", "Why"], actions.map(cells));
}
