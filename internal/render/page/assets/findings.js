// Findings, gravest first. Those that count or for_each has repeated are one item.

const severities = ["error", "unapplied", "doubt", "note"];
const findingsAtOnce = 10;

function drawFindings() {
  const sorted = findings.toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  const groups = [...groupBy(sorted, (f) => [f.severity, f.rule, f.summary, f.place].join("\n")).values()];
  $("findings").hidden = groups.length === 0;
  $("findings-heading").append(" ", el("span", { class: "count" }, number(findings.length)));
  $("findings").querySelector(".panel").append(new Pages(groups, findingsAtOnce, drawAlike).node);
}

function drawAlike(alike, index) {
  const [{ severity, summary, rule, place, address }] = alike;
  const objects = new Set(alike.map((finding) => finding.address)).size;
  const subject = (finding) => (finding.entry ? linkTo(finding.entry) : objects > 1 && el("code", { class: "address" }, finding.address));
  // What a finding indents is set out in columns.
  const paragraph = (text) => el(text.startsWith(" ") ? "pre" : "p", {}, text);
  const one = (finding) => el("div", { class: "case" }, subject(finding), finding.detail.split("\n\n").map(paragraph));
  const about = [objects > 1 ? plural(objects, "object") : address, place, `check ${rule}`].filter(Boolean).join(" · ");
  return el(
    "details",
    { class: "finding", open: index === 0 && alike.length === 1 && severity !== "note" && "" },
    el("summary", {}, el("span", { class: `tag ${severity}` }, severity), el("span", {}, el("b", {}, summary), " ", el("span", { class: "verdict" }, about))),
    new Pages(alike, 3, one).node,
  );
}
