// The list view: a section for each kind. Rows are drawn a page at a time, and a diff when it is unfolded.

const rowsAtOnce = 50;
const fewRows = 10;
const blocksAtOnce = 20;

const list = {
  sections: new Map(),
  allOpen: false,

  draw(shown) {
    this.sections.clear();
    $("list").replaceChildren(...[...groupBy(shown, (entry) => entry.kind)].map(([kind, members]) => this.section(kind, members)));
  },

  // A long section names its blocks, so that one database does not hide behind a thousand
  // records. If that names them all, a few rows will do, and the next section stays in sight.
  section(kind, members) {
    const blocks = [...groupBy(members, (entry) => entry.block).values()];
    const named = members.length > rowsAtOnce && blocks.length < members.length;
    const pages = new Pages(members, named && blocks.length <= blocksAtOnce ? fewRows : rowsAtOnce, (entry) => this.row(entry));
    this.sections.set(kind, pages);
    const chip = (instances) =>
      button({ class: "chip", onclick: () => visit(instances[0]) }, el("code", { class: "address" }, instances[0].block), " ", times(instances));
    return el(
      "section",
      { "aria-labelledby": `${kind}-heading` },
      el("h2", { id: `${kind}-heading` }, kinds[kind].heading, " ", el("span", { class: "count" }, number(members.length))),
      named && el("div", { class: "blocks" }, new Pages(blocks, blocksAtOnce, chip).node),
      el("div", { class: "panel" }, pages.node),
    );
  },

  row(entry) {
    // Safari gives no focus to a button that is clicked.
    const toggle = () => {
      select(entry);
      this.unfold(row, entry, !entry.open);
    };
    const head = button({ class: "head", onfocus: () => select(entry), onclick: toggle }, heading(entry));
    const row = el("div", { class: `row ${entry.kind}`, "aria-current": entry === selected && "true" }, head);
    this.unfold(row, entry, entry.open ?? this.allOpen);
    return row;
  },

  unfold(row, entry, open) {
    entry.open = open;
    row.firstChild.setAttribute("aria-expanded", open);
    if (open && !row.children[1]) row.append(details(entry));
    if (row.children[1]) row.children[1].hidden = !open;
  },

  rowOf(entry) {
    const pages = this.sections.get(entry.kind);
    return pages.show(pages.items.indexOf(entry));
  },

  mark(entry) {
    $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.rowOf(entry).setAttribute("aria-current", "true");
  },

  focus(entry, open) {
    const row = this.rowOf(entry);
    if (open) this.unfold(row, entry, true);
    row.firstChild.focus({ preventScroll: true });
    (open ? row : row.firstChild).scrollIntoView({ block: open ? "start" : "nearest" });
  },

  // stops are what j and k move through.
  stops: () => shown,
};
