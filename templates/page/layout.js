// Lays a small graph out in columns, so that edges run left to right and pass between the boxes.

const BOX_HEIGHT = 40;
const [COLUMN_GAP, ROW_GAP] = [40, 12];
const SWEEPS = 12;

/** Boxes by their top left corners, and each edge as the points that it goes through. */
function layOut(shown, widthOf) {
  const boxes = new Map(shown.map((entity) => [entity, slot(BOX_HEIGHT)]));
  const columns = [];
  const put = (item, column) => {
    (columns[column] ??= []).push(item);
    return Object.assign(item, { column });
  };
  for (const [entity, column] of columnsOf(shown)) put(boxes.get(entity), column);

  const routes = shown.flatMap((parent) => {
    const from = boxes.get(parent);
    const lane = [from]; // Edges that skip columns share one lane through them.
    const children = parent.children.filter((child) => boxes.has(child));
    return children.map((child) => {
      const to = boxes.get(child);
      while (lane.at(-1).column < to.column - 1)
        lane.push(tie(lane.at(-1), put(slot(0), lane.at(-1).column + 1)));
      const stops = lane.slice(0, Math.max(1, to.column - from.column));
      return { ends: [parent, child], stops: [...stops, tie(stops.at(-1), to)] };
    });
  });

  for (const [entity, box] of boxes) box.width = widthOf(entity);
  const size = [placeAcross(columns), placeDown(columns)];
  const edges = routes.map(({ ends, stops }) => ({ ends, points: pointsOf(stops) }));
  return { size, boxes, edges };
}

function slot(height) {
  return { height, width: 0, middle: 0, left: [], right: [] };
}

function tie(from, to) {
  from.right.push(to);
  to.left.push(from);
  return to;
}

/** After its parents, and next to its children if they are more. A cycle is cut anywhere. */
function columnsOf(shown) {
  const [columns, seen] = [new Map(), new Set()];
  const of = (entities) => entities.filter((e) => columns.has(e)).map((e) => columns.get(e));
  const visit = (entity) => {
    if (seen.has(entity) || !shown.includes(entity)) return;
    seen.add(entity);
    entity.parents.forEach(visit);
    columns.set(entity, Math.max(-1, ...of(entity.parents)) + 1);
  };
  shown.forEach(visit);
  for (const [entity, column] of [...columns].reverse()) {
    const below = of(entity.children);
    if (below.length > of(entity.parents).length)
      columns.set(entity, Math.max(column, Math.min(...below) - 1));
  }
  return columns;
}

function placeAcross(columns) {
  let x = 0;
  columns.forEach((column) => {
    const width = Math.max(...column.map((item) => item.width));
    for (const item of column) Object.assign(item, { x, width });
    x += width + COLUMN_GAP;
  });
  return x - COLUMN_GAP;
}

/** Each item in turn moves level with its neighbours, which undoes most crossings. */
function placeDown(columns) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const [side, other] = sweep % 2 ? ["right", "left"] : ["left", "right"];
    const isLate = sweep >= SWEEPS / 2;
    (sweep % 2 ? columns.toReversed() : columns).forEach((column = []) => {
      for (const item of column) {
        const pulls = [...item[side], ...(isLate ? item[other] : [])];
        if (pulls.length) item.middle = mean(pulls.map(({ middle }) => middle));
      }
      spread(column.sort((a, b) => a.middle - b.middle));
    });
  }
  const items = columns.flat();
  const top = Math.min(...items.map(({ middle, height }) => middle - height / 2));
  for (const item of items) item.y = (item.middle -= top) - item.height / 2;
  return Math.max(...items.map(({ y, height }) => y + height));
}

/** Items that would overlap form a stack, which is centred on where they want to be. */
function spread(column) {
  const stacks = [];
  let offset = 0;
  for (const item of column) {
    item.offset = offset + item.height / 2;
    offset += item.height + ROW_GAP;
    let stack = [item];
    while (stacks.length && shiftOf(stacks.at(-1)) > shiftOf(stack))
      stack = [...stacks.pop(), ...stack];
    stacks.push(stack);
  }
  for (const stack of stacks) {
    const shift = shiftOf(stack);
    for (const item of stack) item.middle = item.offset + shift;
  }
}

function shiftOf(stack) {
  return mean(stack.map(({ middle, offset }) => middle - offset));
}

function mean(numbers) {
  return numbers.reduce((sum, number) => sum + number) / numbers.length;
}

function pointsOf(stops) {
  const sides = stops.flatMap(({ x, width, middle }) => [x, x + width].map((at) => [at, middle]));
  return sides.slice(1, -1);
}
