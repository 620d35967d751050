// The graph view. A node stands for the instances of one block that are changed in the same way.

const mostNodes = 150;

const nodes = [...groupBy(ordered, (entry) => `${entry.kind} ${entry.block}`).values()].map((members) => {
  const node = { members, kind: members[0].kind, sources: new Set(), effects: new Set() };
  for (const entry of members) entry.node = node;
  return node;
});
for (const entry of entries) {
  for (const { node } of entry.sources) {
    if (node === entry.node) continue;
    entry.node.sources.add(node);
    node.effects.add(entry.node);
  }
}

const graph = {
  // members has the entries of each node that pass the filter, and drawn the place and element of each node.
  members: new Map(),
  drawn: new Map(),
  edges: [],

  draw(shown) {
    this.members = groupBy(shown, (entry) => entry.node);
    this.drawAround(selected?.node);
    $("chosen").hidden = !selected;
    if (selected) this.mark(selected);
  },

  // The causes of what passes the filter are drawn too. Of too many nodes, those nearest to the centre are.
  drawAround(centre) {
    const wanted = reach(this.members.keys(), (node) => node.sources);
    const behind = reach(centre ? [centre] : [], (node) => node.sources);
    const near = reach([...behind].slice(0, mostNodes / 2), (node) => [...node.sources, ...node.effects].filter((n) => wanted.has(n)));
    const chosen = new Set([...new Set([...near, ...wanted])].slice(0, mostNodes));
    const { spots, edges, width, height } = layOut(nodes.filter((node) => chosen.has(node)), $("canvas").clientWidth);

    this.drawn = new Map([...spots].sort(([, a], [, b]) => a.x - b.x || a.y - b.y));
    this.edges = edges.map((way) => ({ from: way[0].node, to: way.at(-1).node, path: svg("path", { class: "edge", d: curve(way) }) }));
    const arrow = (id) =>
      svg("marker", { id, viewBox: "0 0 8 8", refX: 2, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0l8 4-8 4z" }));
    const lines = svg("svg", { width, height, "aria-hidden": "true" }, ["arrow", "arrow-cause", "arrow-effect"].map(arrow), this.edges.map((edge) => edge.path));
    $("canvas").replaceChildren(lines, ...[...this.drawn.values()].map((spot) => (spot.element = this.node(spot))));
    $("canvas").hidden = chosen.size === 0;
    $("caption").replaceChildren(...(chosen.size > 0 ? this.caption(chosen.size, wanted.size) : []));
  },

  caption(drawn, all) {
    const key = (name, text) => el("span", { class: `key ${name}` }, text);
    const part = drawn < all ? `The ${number(drawn)} nearest of ${plural(all, "block")}. Filter, or follow a cause, to see others.` : plural(all, "block");
    return [el("span", {}, part), key("cause", "causes of the selected change"), key("effect", "what it leads to")];
  },

  node({ node, x, y }) {
    const members = this.members.get(node) ?? node.members;
    const [{ block, module, type }] = members;
    const name = block.slice((module ? module.length + 1 : 0) + (type ? type.length + 1 : 0));
    const element = button(
      {
        class: `node ${node.kind}${this.members.has(node) ? "" : " outside"}`,
        title: block,
        onclick: () => visit(this.stop(node)),
      },
      badge(node.kind),
      el("span", { class: "unseen" }, kinds[node.kind].label),
      el("span", { class: "name" }, el("small", {}, type ?? module), el("b", {}, type && module ? `${module.replaceAll("module.", "")} › ${name}` : name)),
      times(members),
    );
    Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${box.width}px`, height: `${box.height}px` });
    return element;
  },

  // stop is the instance that a node leads to: one on the way that is being followed, or else one that leads on.
  stop(node) {
    const members = this.members.get(node) ?? node.members;
    const here = (entry) => entry?.node === node;
    return [selected].find(here) ?? path.find(here) ?? members.find((entry) => entry.effects.size > 0) ?? members[0];
  },

  stops() {
    return [...this.drawn.keys()].filter((node) => this.members.has(node)).map((node) => this.stop(node));
  },

  mark(entry) {
    if (!this.drawn.has(entry.node)) this.drawAround(entry.node);
    const nodesOf = (found) => new Set([entry.node, ...[...found].map(({ node }) => node)]);
    const behind = nodesOf(chainOf(entry).keys());
    const ahead = nodesOf(reach([entry], (from) => from.effects));
    for (const [node, { element }] of this.drawn) {
      element.setAttribute("aria-current", node === entry.node);
      element.tabIndex = node === entry.node ? 0 : -1;
      element.dataset.role = behind.has(node) ? "cause" : ahead.has(node) ? "effect" : "";
    }
    for (const { from, to, path } of this.edges) {
      path.dataset.role = behind.has(from) && behind.has(to) ? "cause" : ahead.has(from) && ahead.has(to) ? "effect" : "";
      if (path.dataset.role) path.parentNode.append(path);
    }
    $("chosen").replaceChildren(el("div", { class: "head" }, heading(entry), this.instances(entry)), details(entry));
  },

  // instances steps through the entries of the selected node.
  instances(entry) {
    const members = this.members.get(entry.node);
    const at = members.indexOf(entry);
    const turn = (by, label, sign) => {
      const go = () => {
        select(members.at((at + by) % members.length));
        $("chosen").querySelector(`[aria-label="${label}"]`).focus();
      };
      return button({ "aria-label": label, onclick: go }, sign);
    };
    const count = `${number(at + 1)} of ${number(members.length)}`;
    return members.length > 1 && el("span", { class: "instances" }, turn(-1, "Previous instance", "‹"), count, turn(1, "Next instance", "›"));
  },

  focus(entry) {
    const { element } = this.drawn.get(entry.node);
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    $("canvas").scrollIntoView({ block: "start" });
  },
};
