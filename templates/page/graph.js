// Draws a picture that Graphviz laid out. Its y axis points up.

const MARGIN = 14;
const SMALLEST_SCALE = 0.8;
const SHORT_EDGE = 110; // Too short to pass another column of boxes.

function drawGraph(picture, current) {
  const [width, height] = picture.size.map((length) => length + 2 * MARGIN);
  const point = (x, y) => [x + MARGIN, height - MARGIN - y];
  const shown = new Set(picture.nodes.map(([number]) => entities[number]));
  const edges = picture.edges.map(([tail, head, ...numbers]) => ({
    ends: [entities[tail], entities[head]],
    path: drawEdge(numbers, point),
  }));
  const trace = (entity) => {
    for (const { ends, path } of edges) path.classList.toggle("traced", ends.includes(entity));
  };
  const nodes = picture.nodes.map(([number, x, y, ...size]) => {
    const entity = entities[number];
    const node = drawNode(entity, point(x, y), size, shown);
    if (entity === current) node.setAttribute("aria-current", "true");
    for (const event of ["pointerenter", "focus"])
      node.addEventListener(event, () => trace(entity));
    for (const event of ["pointerleave", "blur"])
      node.addEventListener(event, () => trace(current));
    return { node, x, y };
  });
  nodes.sort((a, b) => a.x - b.x || b.y - a.y); // The order in which Tab visits them.
  trace(current);

  const style = { maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` };
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, style, role: "group", "aria-label": "Dependency graph" },
    arrowhead(),
    edges.map(({ path }) => path),
    nodes.map(({ node }) => node),
  );
  return nodes.length > 0 && h("div", { class: "graph" }, drawing);
}

function drawNode(entity, [x, y], [width, height], shown) {
  const hidden = [...entity.parents, ...entity.children].filter((e) => e.drawn && !shown.has(e));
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
      { class: entity.kind, transform: `translate(${x - width / 2} ${y - height / 2})` },
      svg("rect", { width, height }),
      svg("text", { x: 13, y: 17 }, entity.label),
      svg("text", { x: 13, y: 32, class: "note" }, notes.join(" · ")),
      hidden.length > 0 &&
        svg("text", { x: width - 13, y: 32, class: "more" }, `+${hidden.length}`),
    ),
  );
}

function drawEdge(numbers, point) {
  const points = [];
  for (let i = 0; i < numbers.length; i += 2) points.push(point(numbers[i], numbers[i + 1]));
  const [[x0, y0], [x1, y1]] = [points[0], points.at(-1)];
  const middle = (x0 + x1) / 2;
  // Graphviz's own curves cross each other where many short edges leave one box.
  const isShort = x0 < x1 && x1 - x0 < SHORT_EDGE;
  const curve = isShort
    ? [
        [middle, y0],
        [middle, y1],
        [x1, y1],
      ]
    : points.slice(1);
  return svg("path", { class: "edge", d: `M${points[0]} C${curve.join(" ")}` });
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
