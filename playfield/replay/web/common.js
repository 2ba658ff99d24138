// Text reaches the document only as text nodes and properties, never as markup.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// A name must not reorder the words around it: marks of direction are dropped, and right-to-left words are isolated.
const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]+";
const RUN = new RegExp(`${RIGHT_TO_LEFT}( ${RIGHT_TO_LEFT})*`, "gu");
const plain = text => text.replace(/\p{Bidi_Control}/gu, "").replace(RUN, "\u2067$&\u2069");

function fill(element, ...children) {
  element.replaceChildren(...children.map(child => typeof child === "string" ? plain(child) : child));
  return element;
}

const make = (tag, properties = {}, ...children) => fill(Object.assign(document.createElement(tag), properties), ...children);
const distinct = list => [...new Set(list)];
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const ROUND = new Intl.NumberFormat("en", {maximumFractionDigits: 1});
const EXACT = new Intl.NumberFormat("en", {maximumSignificantDigits: 4});
const figure = value => value == null ? "" : (Math.abs(value) >= 1000 ? ROUND : EXACT).format(value + 0);
const numberCell = (...content) => make("td", {className: "number"}, ...content);

// A list of [value, words] after `all`, whose value is "". It is hidden where there is nothing to choose.
function offer(select, all, choices) {
  fill(select, ...[["", all], ...choices].map(([value, words]) => make("option", {value}, words)));
  (select.closest("label") ?? select).hidden = choices.length < 2;
}

function choose(select, value) {
  select.value = value ?? "";
  select.selectedIndex = Math.max(select.selectedIndex, 0);
}

// The part of the address after "#" holds all that the reader has chosen.
const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  of: choices => `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`,
  written: [],  // the times of the last changes
  timer: 0,

  // Browsers refuse a page that changes its address very often, so after a burst the next change waits.
  write(choices) {
    clearTimeout(this.timer);
    this.written = this.written.filter(time => time > performance.now() - 5000);
    if (this.written.length < 12) {
      this.written.push(performance.now());
      history.replaceState(null, "", this.of(choices));
    } else {
      this.timer = setTimeout(() => history.replaceState(null, "", this.of(choices)), 400);
    }
  },
};
