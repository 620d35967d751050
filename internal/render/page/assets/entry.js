// One entry: its heading, and what unfolds below it.

const stepsAtOnce = 8;

const badge = (kind) => el("span", { class: `badge ${kind}`, "aria-hidden": "true" }, kinds[kind].sign);
const address = (entry) => el("code", { class: "address" }, marked(entry.address));
const times = (instances) => instances.length > 1 && el("span", { class: "count" }, `×${number(instances.length)}`);

function linkTo(entry) {
  // Left to the browser, the link would take effect a moment later, and might undo the next key.
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(entry);
    history.pushState(null, "", entry.anchor);
  };
  return el("a", { href: entry.anchor, onclick: follow }, address(entry));
}

function heading(entry) {
  const flags = [...new Set(entry.findings.map((finding) => finding.severity))];
  return [
    badge(entry.kind),
    el(
      "span",
      { class: "title" },
      address(entry),
      " ",
      el("span", { class: "verdict" }, entry.verdict),
      entry.createsFirst && [" ", el("span", { class: "tag" }, "creates first")],
      flags.map((severity) => [" ", el("span", { class: `tag ${severity}` }, severity)]),
      !matches(entry) && [" ", el("span", { class: "tag" }, "outside the filter")],
      entry.cause && el("span", { class: "cause" }, el("b", {}, "Cause: "), marked(entry.cause)),
      entry.notes?.map((note) => el("span", { class: "remark" }, marked(note))),
    ),
  ];
}

function details(entry) {
  const trail = entry.why.length + entry.effects.size > 0 && el("div", { class: "trail" }, why(entry), effects(entry));
  return el("div", { class: "details" }, entry.diff && drawDiff(entry.diff), trail);
}

function step(entry, title, rest, joined) {
  const verdict = el("span", { class: "verdict" }, entry.verdict);
  return el("div", { class: joined ? "step joined" : "step" }, badge(entry.kind), el("div", {}, title, " ", verdict, rest));
}

function why(entry) {
  const steps = [...chainOf(entry)];
  const clause = (cause, i) =>
    el("p", {}, cause.root && [el("span", { class: "tag root" }, "root cause"), " "], i > 0 ? "and " : "because ", marked(cause.text));
  // A chain may branch, so a line joins a step to the next only if that is its cause.
  const draw = ([at, its], i) => step(at, at === entry ? address(at) : linkTo(at), its.map(clause), at.sources.has(steps[i + 1]?.[0]));
  return steps.length > 0 && el("div", { class: "why" }, el("h3", {}, "Why"), new Pages(steps, stepsAtOnce, draw).node);
}

function effects(entry) {
  const direct = [...entry.effects];
  if (direct.length === 0) return false;
  const further = reach([entry], (from) => from.effects).size - 1 - direct.length;
  const count = el("span", { class: "count" }, further > 0 ? `${number(direct.length)}, and ${number(further)} through them` : number(direct.length));
  const pages = new Pages(direct, stepsAtOnce, (effect) => step(effect, linkTo(effect)));
  return el("div", { class: "effects" }, el("h3", {}, "Leads to ", count), pages.node);
}
