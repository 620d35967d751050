// Elements are only ever given text nodes, so nothing in a plan can become markup.

const $ = (id) => document.getElementById(id);

// Attributes named on… are listeners. Those that are false or undefined are left out, as are such children.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (attributes, ...children) => el("button", { type: "button", ...attributes }, children);

const number = (n) => n.toLocaleString("en-US");
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// say tells a screen reader what a key has done.
function say(text) {
  $("said").textContent = text;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// Pages draws a stretch of a long list, between buttons that lengthen it.
class Pages {
  constructor(items, size, draw) {
    Object.assign(this, { items, size, draw });
    this.body = el("div", {});
    this.earlier = button({ class: "more", onclick: () => this.enter(this.start - 1) });
    this.later = button({ class: "more", onclick: () => this.enter(this.end) });
    this.node = el("div", {}, this.earlier, this.body, this.later);
    this.start = this.end = 0;
    this.show(0);
  }

  // show makes sure that an item is drawn, and returns its element.
  show(index) {
    const from = index - (index % this.size);
    const to = Math.min(from + this.size, this.items.length);
    if (index < this.start || index >= this.end) {
      const nodes = this.items.slice(from, to).map((item, i) => this.draw(item, from + i));
      if (from === this.end) {
        this.body.append(...nodes);
        this.end = to;
      } else if (to === this.start) {
        this.body.prepend(...nodes);
        this.start = from;
      } else {
        this.body.replaceChildren(...nodes);
        [this.start, this.end] = [from, to];
      }
      this.label(this.earlier, this.start, "earlier");
      this.label(this.later, this.items.length - this.end, "more");
    }
    return this.body.children[index - this.start];
  }

  label(control, left, word) {
    control.hidden = left === 0;
    control.textContent = left > this.size ? `Show ${this.size} ${word} of ${number(left)}` : `Show ${left} ${word}`;
  }

  // The button that was pressed may vanish, so the focus goes to what it has revealed.
  enter(index) {
    const node = this.show(index);
    (node.querySelector("a, button, summary") ?? fill(node, { tabindex: -1 }, [])).focus();
  }
}
