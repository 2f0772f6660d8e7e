// The page of one model, source, seed, step, check, test or function.

async function entityPage(entity) {
  const details = await unpack(entity.details);
  const { plan, declared, problems = [], reads = [], columns = [] } = details;
  const stories = project.diff?.findings.filter(({ model }) => model === entity.name) ?? [];
  const isTold = (problem) => stories.some(({ detail }) => detail.includes(problem.detail));
  const findings = [...stories, ...problems.filter((problem) => !isTold(problem))];
  const widenings = reads.flatMap(({ input, places }) =>
    places.map((place) => ({ severity: "note", lead: `Widens the read of ${input}`, place })),
  );
  return [
    h(
      "header",
      {},
      h("h1", {}, entity.name),
      badge(entity.state),
      muted(joined([entity.role, details.cause].filter(Boolean), " · ")),
    ),
    declared?.description && h("p", { class: "description" }, declared.description),
    details.picture && drawGraph(details.picture, entity),
    drawAbout(entity, details),
    section(
      "Findings",
      details.gap &&
        drawFinding({ severity: "unanalysed", lead: "Not fully analysed", detail: details.gap }),
      findings.map((finding) => drawFinding(finding)),
      details.verdicts && drawVerdicts(details.verdicts),
    ),
    section(
      details.file?.endsWith(".sql") ? "SQL" : "Declaration",
      details.text && drawSource(entity.name, details, [...findings, ...widenings]),
    ),
    section("What a run reads", reads.length > 0 && drawReads(reads)),
    section(
      "Columns",
      drawColumns(columns, details.keys?.[0]?.columns ?? declared?.contract?.identity),
    ),
    section("Cells", plan?.cells.map(drawCell)),
    section("Safeguards", plan && drawSafeguards(plan)),
  ];
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

function drawAbout(entity, { plan, keys, declared = {} }) {
  const { clock, identity } = (plan ?? declared).contract ?? {};
  const links = (some) =>
    some.length > 0 && few(some, 12, (e) => joined(e.map(({ name }) => link(name))));
  return facts({
    "One row per": keys ? drawKeys(keys) : identity && h("code", {}, identity.join(", ")),
    Partitions: clock && [h("code", {}, clock.partition_column), ` by ${clock.granularity}`],
    Changes: declared.mutation_profile,
    Lateness: declared.lateness,
    Retention: declared.retention,
    Command: declared.command && h("code", {}, JSON.stringify(declared.command)),
    Cadence: declared.cadence,
    Owner: declared.owner,
    Tags: declared.tags?.join(", "),
    Upstream: links(entity.parents),
    Downstream: links(entity.children),
  });
}

function drawKeys(keys) {
  const key = ({ columns, proven }) => [
    columns.length ? h("code", {}, columns.join(", ")) : "table: it has at most one",
    muted(proven ? " (proven)" : " (declared)"),
  ];
  return keys.length ? joined(keys.map(key), "; or ") : muted("no key is known");
}

function drawColumns(columns, key = []) {
  const lineage = ({ lineage = [], copied }) => [
    lineage.length > 0 && muted(copied ? "= " : "from "),
    joined(lineage.map(([name, column]) => link(name, `${name}.${column}`, { column }))),
  ];
  const cells = (column) => [
    [
      h("code", { "data-column": column.name.toLowerCase() }, column.name),
      key.includes(column.name) && badge("note", "key"),
      column.description && h("div", { class: "muted" }, column.description),
      column.varies && h("div", {}, badge("warning", column.varies)),
    ],
    h("code", {}, column.type, !column.nullable && muted(" NOT NULL")),
    ...(column.lineage ? [lineage(column), joined(column.origins.map((name) => link(name)))] : []),
  ];
  const headings = ["Column", "Type", ...(columns[0]?.lineage ? ["Lineage", "Origin"] : [])];
  return table(headings, columns.map(cells));
}
