// Which entities a picture shows, and how they are drawn.

const [HOPS, MOST_PER_HOP] = [2, 7];
const LONGEST_LABEL = 36;
const [MARGIN, PADDING, NARROWEST] = [14, 13, 150];
const SMALLEST_SCALE = 0.8;

const ruler = h("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;

/** A neighbourhood small enough to read. */
function around(entity) {
  const found = new Set([entity]);
  for (const side of ["parents", "children"]) {
    let hop = [entity];
    for (let count = 0; count < HOPS; count++) {
      const onward = new Set(hop.flatMap((one) => one[side]));
      const worstFirst = entities.filter((one) => onward.has(one) && one.drawn && !found.has(one));
      hop = worstFirst.slice(0, MOST_PER_HOP);
      hop.forEach((one) => found.add(one));
    }
  }
  return [...found];
}

function drawGraph(shown, current) {
  if (shown.length === 0) return null;
  const picture = layOut(shown, widthOf);
  const [width, height] = picture.size.map((length) => length + 2 * MARGIN);
  const edges = picture.edges.map(({ ends, points }) => ({ ends, path: drawEdge(points) }));
  const trace = (entity) => {
    for (const { ends, path } of edges) path.classList.toggle("traced", ends.includes(entity));
  };
  const inTabOrder = [...picture.boxes].sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
  const nodes = inTabOrder.map(([entity, box]) => {
    const node = drawNode(entity, box, shown);
    if (entity === current) node.setAttribute("aria-current", "true");
    for (const event of ["pointerenter", "focus"])
      node.addEventListener(event, () => trace(entity));
    for (const event of ["pointerleave", "blur"])
      node.addEventListener(event, () => trace(current));
    return node;
  });
  trace(current);

  const style = { maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` };
  const viewBox = [-MARGIN, -MARGIN, width, height].join(" ");
  const drawing = svg(
    "svg",
    { viewBox, style, role: "group", "aria-label": "Dependency graph" },
    arrowhead(),
    edges.map(({ path }) => path),
    nodes,
  );
  return h("div", { class: "graph" }, drawing);
}

function drawNode(entity, { x, y, width, height }, shown) {
  const neighbours = [...entity.parents, ...entity.children];
  const hidden = neighbours.filter((other) => other.drawn && !shown.includes(other));
  const notes = [entity.state || entity.role, entity.edited && "edited"].filter(Boolean);
  const description = [entity.name, entity.role, entity.state].filter(Boolean).join(", ");
  return svg(
    "a",
    {
      href: address(entity.name),
      class: "node",
      "data-name": entity.name,
      "data-state": entity.state,
    },
    svg("title", {}, description, hidden.length > 0 && `; ${hidden.length} more neighbour(s)`),
    svg(
      "g",
      { class: entity.kind, transform: `translate(${x} ${y})` },
      svg("rect", { width, height }),
      svg("text", { x: PADDING, y: 17 }, label(entity)),
      svg("text", { x: PADDING, y: 32, class: "note" }, notes.join(" · ")),
      hidden.length > 0 &&
        svg("text", { x: width - PADDING, y: 32, class: "more" }, `+${hidden.length}`),
    ),
  );
}

function label({ name }) {
  const letters = [...name];
  return letters.length > LONGEST_LABEL ? `…${letters.slice(1 - LONGEST_LABEL).join("")}` : name;
}

function widthOf(entity) {
  return Math.max(NARROWEST, ruler.measureText(label(entity)).width + 2 * PADDING);
}

/** Level at each point, and bent between them. */
function drawEdge(points) {
  const curves = points.slice(1).map(([x, y], index) => {
    const [fromX, fromY] = points[index];
    const halfway = (fromX + x) / 2;
    return `C${halfway},${fromY} ${halfway},${y} ${x},${y}`;
  });
  return svg("path", { class: "edge", d: `M${points[0]} ${curves.join(" ")}` });
}

function arrowhead() {
  const size = { markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse" };
  const marker = { id: "arrow", refX: 6, refY: 3, orient: "auto", ...size };
  return svg("marker", marker, svg("path", { d: "M0 0 L6 3 L0 6z" }));
}

function centreGraph() {
  const node = document.querySelector(".node[aria-current]");
  if (!node) return;
  const graph = node.closest(".graph");
  const middle = (element) =>
    element.getBoundingClientRect().x + element.getBoundingClientRect().width / 2;
  graph.scrollLeft += middle(node) - middle(graph);
}
