// The summary, the filter, the selection and the keys.

let view = list;
// shown has the entries that pass the filter, and those that a cause has led to since it was set.
let shown = [];
const visited = new Set();
// path is the line of causes that h and l move along. It has the selected entry.
let selected;
let path = [];

function redraw() {
  shown = ordered.filter((entry) => visited.has(entry) || matches(entry));
  if (!shown.includes(selected)) {
    selected = view === graph ? shown[0] : undefined;
    path = selected ? pathThrough(selected) : [];
  }
  const passing = shown.filter(matches).length;
  $("tally").textContent = filtering() ? `${number(passing)} of ${number(entries.length)} match.` : "";
  $("clear").hidden = !filtering();
  for (const tile of $("kinds").children) tile.setAttribute("aria-pressed", filter.kinds.has(tile.dataset.kind));
  view.draw(shown);
}

function refilter() {
  Object.assign(filter, { module: $("module").value, type: $("type").value });
  searchFor($("search").value);
  visited.clear();
  redraw();
  // The toolbar stays in sight, so the first match may be far above it.
  if ($("changes").getBoundingClientRect().top < 0) $("changes").scrollIntoView();
}

function clearFilter() {
  $("search").value = $("module").value = $("type").value = "";
  filter.kinds.clear();
  refilter();
}

function select(entry, along) {
  if (entry === selected) return;
  [selected, path] = [entry, along ?? pathThrough(entry)];
  if (!shown.includes(entry)) {
    visited.add(entry);
    redraw();
  }
  view.mark(entry);
}

// visit selects an entry and unfolds it, even if the filter leaves it out.
function visit(entry, along) {
  select(entry, along);
  view.focus(entry, true);
}

function move(by) {
  const stops = view.stops();
  const next = selected ? stops[stops.indexOf(selected) + by] ?? selected : stops[0];
  if (!next) return;
  select(next);
  view.focus(next, false);
}

// follow goes to the place in the path that to gives for the present one.
function follow(to, otherwise) {
  if (!selected) return move(1);
  const next = path[to(path.indexOf(selected))] ?? selected;
  say(next === selected ? otherwise : `${next.address} ${next.verdict}`);
  visit(next, path);
}

function switchTo(next) {
  view = next;
  $("list").hidden = $("fold-button").hidden = view !== list;
  $("graph").hidden = view !== graph;
  $("list-button").setAttribute("aria-pressed", view === list);
  $("graph-button").setAttribute("aria-pressed", view === graph);
  redraw();
}

function foldAll() {
  list.allOpen = !list.allOpen;
  for (const entry of entries) entry.open = undefined;
  $("fold-button").textContent = list.allOpen ? "Fold all" : "Unfold all";
  redraw();
}

// keepingFocus is for what draws the focused element anew.
const keepingFocus = (action) => () => {
  action();
  if (selected) view.focus(selected, false);
};

const shortcuts = {
  j: () => move(1),
  k: () => move(-1),
  h: () => follow((at) => at - 1, "This is the root cause."),
  r: () => follow(() => 0, "This is the root cause."),
  l: () => follow((at) => at + 1, "Nothing else follows from this."),
  g: keepingFocus(() => switchTo(view === list ? graph : list)),
  e: keepingFocus(foldAll),
  "/": () => {
    $("search").focus();
    $("search").select();
  },
  "?": () => $("help").showModal(),
};

// On a node of the graph the arrows work too, also where shortcuts are off.
const arrows = { ArrowDown: shortcuts.j, ArrowUp: shortcuts.k, ArrowLeft: shortcuts.h, ArrowRight: shortcuts.l };

function actionOf({ key, target }) {
  if (target === $("search")) return { Escape: clearFilter, Enter: () => move(0), ArrowDown: () => move(0) }[key];
  if (key === "Escape") return filtering() && keepingFocus(clearFilter);
  if (target.matches("select")) return undefined;
  return (target.matches(".node") && arrows[key]) || ($("shortcuts").checked && shortcuts[key]);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("help").open) return;
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function visitAnchor() {
  const entry = entries.find(({ anchor }) => anchor === location.hash);
  if (entry) visit(entry);
}

function drawSummary() {
  document.title = `Plumb: ${plan.headline}`;
  $("headline").textContent = plan.headline;
  $("counting").hidden = !byKind.has("replace");
  $("mode").textContent = plan.title;
  $("time").textContent = plan.time;
  $("notices").append(...(plan.notices ?? []).map((notice) => el("p", {}, notice)));
  for (const kind of Object.keys(kinds).filter((kind) => byKind.has(kind))) {
    const toggle = () => {
      if (!filter.kinds.delete(kind)) filter.kinds.add(kind);
      refilter();
    };
    const count = el("b", {}, number(byKind.get(kind).length));
    $("kinds").append(button({ class: `tile ${kind}`, "data-kind": kind, onclick: toggle }, badge(kind), count, " ", kinds[kind].label));
  }
}

function offer(select, values) {
  const distinct = [...new Set(values)].filter(Boolean).sort();
  for (const value of distinct) select.append(el("option", { value }, value));
  select.hidden = distinct.length < 2;
  select.addEventListener("change", refilter);
}

drawSummary();
drawFindings();
offer($("module"), entries.map((entry) => entry.module ?? rootModule));
offer($("type"), entries.map((entry) => entry.type));
$("changes").hidden = entries.length === 0;
$("search").addEventListener("input", refilter);
$("clear").addEventListener("click", () => {
  clearFilter();
  $("search").focus();
});
$("list-button").addEventListener("click", () => switchTo(list));
$("graph-button").addEventListener("click", () => switchTo(graph));
$("fold-button").addEventListener("click", foldAll);
$("help-button").addEventListener("click", shortcuts["?"]);
$("help-close").addEventListener("click", () => $("help").close());
addEventListener("keydown", onKey);
addEventListener("hashchange", visitAnchor);
refilter();
visitAnchor();
