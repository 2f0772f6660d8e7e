// Source text with line numbers, a little colour, and notes under the lines that they are about.

const KEYWORDS = `all and anti as asc asof begin between by case commit create cross delete desc
  distinct else end except exists filter following from full group having in inner insert intersect
  interval into is join lateral left like limit matched merge not null on or order over partition
  preceding qualify range right rows select semi set table then union update using values when where
  window with`.split(/\s+/);
const SQL_TOKEN = new RegExp(
  [
    /(?<comment>^---\r?\n[^]*?\n---|--.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<string>'[^']*'?)/.source,
    /(?<address>\bsmelt(?:\.\w+)+)/.source,
    `(?<keyword>\\b(?:${KEYWORDS.join("|")})\\b)`,
    /"[^"]*"?|\w+|[^]/.source,
  ].join("|"),
  "gi",
);

/** For each line, its text and elements. */
function colouredLines(sql) {
  const lines = [[]];
  for (const token of sql.matchAll(SQL_TOKEN)) {
    const kind = Object.keys(token.groups).find((name) => token.groups[name]);
    token[0].split(/\r?\n/).forEach((text, index) => {
      if (index > 0) lines.push([]);
      if (kind === "address") lines.at(-1).push(link(text.slice("smelt.".length), text));
      else lines.at(-1).push(kind ? h("span", { class: kind }, text) : text);
    });
  }
  return lines;
}

function drawStatements(statements) {
  const all = statements.length > 1 ? ["BEGIN", ...statements, "COMMIT"] : statements;
  const lines = colouredLines(all.map((statement) => `${statement};`).join("\n"));
  return h("pre", { class: "statements", tabindex: 0 }, joined(lines, "\n"));
}

/** `notes` have a severity, a lead and a place. */
function drawSource(name, { file, first_line, text }, notes) {
  const isAbout =
    (number) =>
    ({ place }) =>
      (place?.entity === name && place.line === number) ||
      place?.calls.includes(`${file}:${number}`);
  const source = text.trimEnd();
  const lines = file.endsWith(".sql") ? colouredLines(source) : source.split(/\r?\n/);
  const rows = lines.map((line, index) => {
    const number = first_line + index;
    const here = [...Map.groupBy(notes.filter(isAbout(number)), ({ lead }) => lead).values()].map(
      ([first]) => first,
    );
    return h(
      "div",
      { class: "line", "data-line": number, "data-state": here[0]?.severity },
      h("code", {}, line),
      here.map((note) => badge(note.severity, note.lead)),
    );
  });
  return h("div", { class: "source" }, h("header", {}, file), rows);
}
