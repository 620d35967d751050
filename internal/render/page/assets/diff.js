// A diff, as the terminal shows it, with blocks that fold.

const lineClasses = { "+": "added", "-": "removed", "~": "changed", "#": "aside" };
const forcesNote = "# forces replacement";
const linesAtOnce = 500;
const fewestFolded = 3;

// linesOf gives each line its column, past any sign, and the index at which the lines within it end.
function linesOf(diff) {
  const forcing = new Set(diff.forces);
  const lines = diff.text.split("\n").map((text, i) => {
    const mark = diff.marks[i];
    const indent = text.search(/\S|$/);
    return { text, mark, indent, column: indent + ("+-~".includes(mark) ? 2 : 0), forces: forcing.has(i), end: i + 1 };
  });
  const open = [];
  lines.forEach((line, i) => {
    if (line.text === "") return;
    while (open.length > 0 && open.at(-1).column >= line.column) open.pop().end = i;
    open.push(line);
  });
  return lines;
}

function drawDiff(diff) {
  const lines = linesOf(diff);
  let foldedUntil = 0;

  function refold() {
    foldedUntil = 0;
    lines.forEach((line, i) => line.node && place(line, i));
  }

  function place(line, i) {
    line.node.hidden = i < foldedUntil;
    if (line.folded) foldedUntil = Math.max(foldedUntil, line.end);
  }

  function foldButton(line, inside) {
    const toggle = ({ currentTarget }) => {
      line.folded = !line.folded;
      currentTarget.setAttribute("aria-expanded", !line.folded);
      line.node.querySelector(".text").dataset.folded = line.folded ? plural(inside, "line") : "";
      refold();
    };
    return button({ class: "fold", "aria-expanded": "true", "aria-label": `Lines of ${line.text.trim()}`, onclick: toggle });
  }

  function drawLine(line, i) {
    const inside = line.end - i - 1;
    const cut = line.forces ? line.text.lastIndexOf(forcesNote) : line.text.length;
    // A narrow screen squeezes the spaces that indent a line and align its equals sign.
    const [, name, padding, rest] = /^(?:(\S+)( +)(?= = ))?(.*)$/s.exec(line.text.slice(line.column, cut));
    const text = el(
      "span",
      { class: "text" },
      el("span", { class: "indent" }, line.text.slice(0, line.indent)),
      el("span", { class: "sign" }, line.text.slice(line.indent, line.column)),
      name && [marked(name), el("span", { class: "padding" }, padding)],
      marked(rest),
      line.forces && el("strong", { class: "forces" }, line.text.slice(cut)),
    );
    text.style.setProperty("--hang", Math.min(line.column + 4, 28));
    line.node = el("div", { class: `line ${lineClasses[line.mark] ?? ""}` }, i > 0 && inside >= fewestFolded && foldButton(line, inside), text);
    place(line, i);
    return line.node;
  }

  return el("div", { class: "diff" }, new Pages(lines, linesAtOnce, drawLine).node);
}
