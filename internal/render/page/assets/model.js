// The plan, as data.go writes it, and the ways through its causes.

const plan = JSON.parse($("plan").textContent);
const entries = plan.entries ?? [];
const causes = plan.causes ?? [];
const findings = plan.findings ?? [];

// The kinds of entry, in the order in which the page has them.
const kinds = {
  destroy: { sign: "−", label: "destroy", heading: "To destroy" },
  replace: { sign: "±", label: "replace", heading: "To replace" },
  forget: { sign: "·", label: "forget", heading: "To forget, without destroying" },
  update: { sign: "~", label: "update", heading: "To update in place" },
  create: { sign: "+", label: "create", heading: "To create" },
  import: { sign: "↓", label: "import", heading: "To import" },
  move: { sign: "→", label: "move", heading: "To move" },
  read: { sign: "≤", label: "read", heading: "To read during apply" },
  invoke: { sign: "!", label: "invoke", heading: "To invoke" },
  waiting: { sign: "…", label: "waiting", heading: "Waiting for a later round" },
  output: { sign: "=", label: "output", heading: "Outputs" },
  drift: { sign: "≠", label: "drift", heading: "Changed outside of plumb" },
};

// Indexes become references, and each entry learns its direct causes and effects.
for (const entry of entries) {
  entry.why = (entry.why ?? []).map((i) => causes[i]);
  entry.anchor = `#${entry.kind}=${encodeURIComponent(entry.address)}`;
  entry.sources = new Set();
  entry.effects = new Set();
  entry.findings = [];
}
for (const cause of causes) cause.entry = entries[cause.entry];
for (const cause of causes) {
  cause.from = (cause.from ?? []).map((i) => causes[i]);
  for (const { entry } of cause.from.filter((from) => from.entry !== cause.entry)) {
    cause.entry.sources.add(entry);
    entry.effects.add(cause.entry);
  }
}
for (const finding of findings) {
  finding.entry = entries[finding.entry];
  finding.entry?.findings.push(finding);
}

const byKind = groupBy(entries, (entry) => entry.kind);
const ordered = Object.keys(kinds).flatMap((kind) => byKind.get(kind) ?? []);

// chainOf maps an entry, and all that it follows from, to the causes that lie on the way: what plumb why prints.
function chainOf(entry) {
  const seen = new Set();
  for (const stack = entry.why.toReversed(); stack.length > 0; ) {
    const cause = stack.pop();
    if (!seen.has(cause)) stack.push(...cause.from.toReversed());
    seen.add(cause);
  }
  return groupBy(seen, (cause) => cause.entry);
}

// pathThrough is one line from a root cause, through an entry, to a last effect. It takes the first of each choice.
function pathThrough(entry) {
  const back = new Set([entry]);
  const seen = new Set();
  for (let cause = entry.why[0]; cause && !seen.has(cause); cause = cause.from[0]) {
    seen.add(cause);
    back.add(cause.entry);
  }
  const path = new Set([...back].reverse());
  const onward = (from) => [...from.effects].find((effect) => !path.has(effect));
  for (let next = onward(entry); next; next = onward(next)) path.add(next);
  return [...path];
}

// reach is the items of start, and all that next leads to from them, nearest first.
function reach(start, next) {
  const found = new Set(start);
  for (const item of found) for (const other of next(item)) found.add(other);
  return found;
}

const filter = { kinds: new Set(), module: "", type: "", words: [] };
const rootModule = "(root module)";

const filtering = () => filter.kinds.size > 0 || filter.module !== "" || filter.type !== "" || filter.words.length > 0;

function searchFor(text) {
  const words = text.split(/\s+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  filter.words = words.map((word) => new RegExp(word, "i"));
  filter.anyWord = new RegExp(`(${words.join("|")})`, "i");
}

// A module holds the modules that it calls.
function inModule(entry, module) {
  return module === rootModule ? !entry.module : `${entry.module}.`.startsWith(`${module}.`);
}

function textOf(entry) {
  const said = [...entry.why.map((cause) => cause.text), ...entry.findings.map((finding) => finding.summary)];
  return (entry.text ??= [entry.address, entry.verdict, entry.cause, entry.notes, said, entry.diff?.text].flat().join("\n"));
}

function matches(entry) {
  return (
    (filter.kinds.size === 0 || filter.kinds.has(entry.kind)) &&
    (filter.module === "" || inModule(entry, filter.module)) &&
    (filter.type === "" || entry.type === filter.type) &&
    filter.words.every((word) => word.test(textOf(entry)))
  );
}

// marked is text with what the search has found in it marked.
function marked(text) {
  if (filter.words.length === 0) return text;
  return text.split(filter.anyWord).map((part, i) => (i % 2 ? el("mark", {}, part) : part));
}
