// Places the nodes of a graph in columns, so that each is to the right of its causes.

// The width of a node, and the gap across to the next, are set by fit.
const box = { width: 0, across: 0, height: 46, down: 12, margin: 20, lane: 10 };

function fit(columns, width) {
  const share = (width - 2 * box.margin) / (1.3 * columns - 0.3);
  box.width = Math.floor(Math.min(Math.max(share, 190), 290));
  box.across = Math.floor(0.3 * box.width);
}

// layOut returns each node's place, the points that each edge passes, and the size of it all.
function layOut(nodes, width) {
  const within = new Set(nodes);
  const spots = new Map(nodes.map((node) => [node, { node, before: [], after: [], height: box.height }]));
  const links = nodes.flatMap((to) => [...to.sources].filter((from) => within.has(from)).map((from) => [spots.get(from), spots.get(to)]));
  assignColumns([...spots.values()], links);
  fit(Math.max(3, ...[...spots.values()].map((spot) => spot.column + 1)), width);
  const edges = links.map(([from, to]) => route(from, to));

  const placed = new Set();
  const alone = [];
  let top = box.margin;
  for (const spot of spots.values()) {
    if (placed.has(spot)) continue;
    const part = [...reach([spot], (s) => [...s.before, ...s.after])];
    part.forEach((s) => placed.add(s));
    if (part.length === 1) alone.push(spot);
    else top = stack(part, top) + 2 * box.down;
  }
  // What has no cause or effect in the picture is set in rows below the rest.
  const perRow = Math.max(1, Math.floor((width - 2 * box.margin + box.across) / (box.width + box.across)));
  alone.forEach((spot, i) => Object.assign(spot, { x: columnX(i % perRow), y: top + Math.floor(i / perRow) * (box.height + box.down) }));

  const far = (edge) => Math.max(0, ...[...spots.values()].map(edge)) + box.margin;
  return { spots, edges, width: far((s) => s.x + box.width), height: Math.max(top - 2 * box.down, far((s) => s.y + box.height)) };
}

const columnX = (column) => box.margin + column * (box.width + box.across);

// A node's column is the length of its longest chain of causes. A link that closes a loop does not count.
function assignColumns(spots, links) {
  const into = groupBy(links, ([, to]) => to);
  const columnOf = (spot) => {
    if (spot.column === undefined) {
      spot.column = -1;
      spot.column = Math.max(-1, ...(into.get(spot) ?? []).map(([from]) => columnOf(from))) + 1;
    }
    return spot.column;
  };
  spots.forEach(columnOf);
}

// route keeps a lane free in each column that an edge crosses. Edges from one node share their lanes.
function route(from, to) {
  const way = [from];
  const join = (next) => {
    way.at(-1).after.push(next);
    next.before.push(way.at(-1));
    return next;
  };
  for (let column = from.column + 1; column < to.column; column++) {
    way.push((way.at(-1).lane ??= join({ column, before: [], after: [], height: box.lane })));
  }
  return [...way, join(to)];
}

// stack orders each column of a connected part by where its causes are, and returns the bottom.
function stack(part, top) {
  const middle = (spot) => spot.y + spot.height / 2;
  const columns = [...groupBy(part, (spot) => spot.column)].sort(([a], [b]) => a - b).map(([, spots]) => spots);
  const heightOf = (spots) => spots.reduce((sum, spot) => sum + spot.height + box.down, 0);
  const bottom = top + Math.max(...columns.map(heightOf));
  const mean = (spots) => (spots.length > 0 ? spots.reduce((sum, spot) => sum + middle(spot), 0) / spots.length : undefined);

  const sweep = (order, neighbours) => {
    for (const spots of order) {
      for (const spot of spots) spot.wish = mean(neighbours(spot).filter((s) => s.y !== undefined)) ?? (spot.y === undefined ? top : middle(spot));
      spots.sort((a, b) => a.wish - b.wish);
      let [y, needed] = [top, heightOf(spots)];
      for (const spot of spots) {
        spot.x = columnX(spot.column);
        spot.y = Math.max(y, Math.min(spot.wish - spot.height / 2, bottom - needed));
        y = spot.y + spot.height + box.down;
        needed -= spot.height + box.down;
      }
    }
  };
  sweep(columns, (spot) => spot.before);
  sweep(columns.toReversed(), (spot) => spot.after);
  sweep(columns, (spot) => spot.before);
  return bottom;
}

// curve is the SVG path along a route.
function curve(way) {
  const y = (spot) => spot.y + spot.height / 2;
  const legs = way.slice(1).map((to, i) => {
    const [from, bend] = [way[i], box.across / 2];
    return `C${from.x + box.width + bend} ${y(from)} ${to.x - bend} ${y(to)} ${to.x - 6} ${y(to)}${to.node ? "" : `H${to.x + box.width}`}`;
  });
  return `M${way[0].x + box.width} ${y(way[0])}${legs.join("")}`;
}
