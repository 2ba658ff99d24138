// Text reaches the document only as text nodes and properties, never as markup.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const ROUND = new Intl.NumberFormat("en", {maximumFractionDigits: 1});
const EXACT = new Intl.NumberFormat("en", {maximumSignificantDigits: 4});
const figure = value => value == null ? "" : (Math.abs(value) >= 1000 ? ROUND : EXACT).format(value + 0);
