// The scripts in this folder are joined into one module, with this one first and main.js last.
// Project text enters the document only as text nodes and attribute values, through `h` and `svg`.

const project = JSON.parse(document.getElementById("project").textContent);
const entities = project.entities;
const byName = new Map(entities.map((entity) => [entity.name, entity]));

for (const entity of entities) {
  entity.parents = entity.parents.map((number) => entities[number]);
  entity.children = [];
}
for (const entity of entities) {
  for (const parent of entity.parents) parent.children.push(entity);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(element.style, value);
    else if (value || value === 0) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function address(name, within = {}) {
  return `#${new URLSearchParams({ name, ...within })}`;
}

function link(name, text = name, within = {}) {
  return byName.has(name) ? h("a", { href: address(name, within) }, text) : text;
}

function badge(state, text = state) {
  return state && h("span", { class: "badge", "data-state": state }, text);
}

function muted(...children) {
  return h("span", { class: "muted" }, children);
}

function joined(items, separator = ", ") {
  return items.map((item, index) => [index > 0 && separator, item]);
}

/** Left out when it has no content. */
function section(title, ...children) {
  return children.flat(Infinity).some(Boolean) && h("section", {}, h("h2", {}, title), children);
}

function table(headings, rows) {
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    );
  const head = h(
    "thead",
    {},
    h(
      "tr",
      {},
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
  );
  const body = h("tbody", {}, rows.map(row));
  return rows.length > 0 && h("div", { class: "table" }, h("table", {}, head, body));
}

/** Terms and their values, without those that have none. */
function facts(terms) {
  const given = Object.entries(terms).filter(([, value]) => [value].flat().some(Boolean));
  const pairs = given.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
  return given.length > 0 && h("dl", {}, pairs);
}

/** Its content is built when it is first opened. */
function folded(summary, content) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => fill(details, {}, [content()]), { once: true });
  return details;
}

/** The first few items, and the rest behind a fold. */
function few(items, most, draw) {
  const rest = items.slice(most);
  return [
    draw(items.slice(0, most)),
    rest.length > 0 && folded(`${rest.length} more`, () => draw(rest)),
  ];
}
