// A folder's games (see index.py): standings, head-to-head results, and the list to which their numbers lead.
const RESULTS = ["loss", "draw", "win", null, "unfinished"], FILTERS = ["rules", "agent", "against", "result"];
const collator = new Intl.Collator("en", {numeric: true}), games = data.episodes.filter(each => each.seats);
// A side is a game as one of the caller's seats had it.
const sides = games.flatMap(game => game.seats.filter(seat => !seat.isBot).map(seat => ({
  ...game, ...seat, origin: game, rules: `${game.rules}`, agent: seat.name, rank: RESULTS.indexOf(seat.result),
  against: distinct(game.seats.filter(other => other !== seat).map(other => other.name)).sort(collator.compare).join(", "),
})));
const valuesOf = (key, among = sides) => distinct(among.map(each => each[key])).filter(Boolean).sort(collator.compare);
const matching = wanted => sides.filter(each => FILTERS.every(key => !wanted[key] || each[key] === wanted[key]));
const nameOf = rules => sides.find(each => each.rules === rules).game;
const headings = names => make("thead", {}, make("tr", {}, ...names.map((name, i) => make("th", {className: i ? "number" : ""}, name))));

// A count that leads to its games.
function countLink(wanted) {
  const count = matching(wanted).length, onclick = () => byId("list").scrollIntoView();
  return count ? make("a", {href: address.of(wanted), className: wanted.result ?? "", onclick}, figure(count)) : make("span", {}, "0");
}

function standings(rules) {
  const all = matching({rules}), results = ["win", "draw", "loss"].filter(() => all.some(each => each.rank < 3));
  const mean = values => values.length ? values.reduce((sum, value) => sum + value) / values.length : null;
  const rows = valuesOf("agent", all).map(agent => {
    const ended = matching({rules, agent}).filter(each => each.result !== "unfinished");
    const score = mean(ended.filter(each => each.result).map(each => each.rank / 2));
    return {agent, score, total: mean(ended.map(each => each.total).filter(total => total !== null))};
  }).sort((a, b) => b.score - a.score || b.total - a.total);
  const table = (title, names, cells) => make("div", {}, make("h2", {}, title), make("div", {className: "scrolls", tabIndex: 0},
    make("table", {}, headings(["Agent", ...names]), make("tbody", {}, ...rows.map(
      row => make("tr", {}, make("th", {scope: "row"}, row.agent), ...cells(row).map(each => numberCell(...[each].flat()))))))));
  const counts = wanted => results.map(result => countLink({...wanted, result}));
  const overall = table("Standings", ["Played", ...results.length ? ["Won", "Drew", "Lost", "Score"] : [], "Mean return"],
    ({agent, score, total}) => [countLink({rules, agent}), ...counts({rules, agent}),
      ...results.length ? [score === null ? "" : `${Math.round(100 * score)}%`] : [], figure(total)]);
  const rivals = distinct([...rows.map(row => row.agent), ...valuesOf("against", all)]).filter(against => matching({rules, against}).length);
  const pairs = results.length && rivals.length ? table("Head to head: won–drew–lost", rivals, ({agent}) => rivals.map(
    against => matching({rules, agent, against}).length ? counts({rules, agent, against}).flatMap(each => ["–", each]).slice(1) : "")) : "";
  return make("section", {className: "standings"}, make("p", {}, nameOf(rules)), overall, pairs);
}

function labelled(cell, heading) {  // On a phone a row has no columns, so some cells show their headings.
  cell.dataset.heading = heading;
  return cell;
}

const text = key => each => make("td", {}, each[key] ?? "");
const columns = [  // heading, key, cell
  ["Page", "file", ({link, file}) => make("td", {}, link
    ? make("a", {href: link + address.of({list: location.hash.slice(1)}), title: plain(file)}, "Watch") : file)],
  ["Agent", "agent", text("agent")],
  ["Result", "rank", ({result}) => make("td", {className: result ?? ""}, result ?? "")],
  ["Against", "against", text("against")],
  ["Seat", "seat", text("seat")],
  ["Return", "total", ({total}) => numberCell(figure(total))],
  ["Steps", "steps", ({steps}) => numberCell(figure(steps))],
  ["Seed", "seed", text("seed")],
  ["Ending", "ending", text("ending")],
  ["Game", "game", text("game")],
].filter(([, key]) => sides.some(each => key === "rank" ? each.result : (each[key] ?? "") !== ""));

// Ties go to the worst game: the lowest return, and then the quickest loss or the slowest win.
function compare(a, b, key, direction) {
  const [x, y] = [a[key], b[key]], worse = a.rank - b.rank || a.total - b.total || (a.steps - b.steps) * (a.rank ? -1 : 1);
  if (x == null || y == null) return (x == null) - (y == null) || worse;
  return direction * (typeof x === "number" ? x - y : collator.compare(x, y)) || worse;
}

function show() {
  const chosen = address.read(), {sort = "rank", order} = chosen;
  for (const key of FILTERS) choose(byId(key), chosen[key]);
  // A game that matches from several seats is listed once, from the one that did best.
  const best = new Map(matching(chosen).sort((a, b) => compare(a, b, "rank", 1)).map(each => [each.origin, each]));
  const listed = [...best.values()].sort((a, b) => compare(a, b, sort, order ? -1 : 1)), body = make("tbody");
  for (const each of listed) body.append(make("tr", {}, ...columns.map(([heading, , cell]) => labelled(cell(each), heading))));
  fill(byId("episodes"), make("thead", {}, make("tr", {}, ...columns.map(([heading, key]) => make("th", {
    className: ["total", "steps"].includes(key) ? "number" : "", ariaSort: key !== sort ? "none" : order ? "descending" : "ascending",
  }, make("button", {id: `by-${key}`, onclick: () => change({sort: key, order: key === sort && !order && "down"})}, heading))))), body);
  fill(byId("summary"), `${figure(listed.length)} of ${figure(games.length)} game${games.length === 1 ? "" : "s"}`);
}

function change(choices) {
  const focused = document.activeElement.id;
  history.replaceState(null, "", address.of({...address.read(), ...choices}));
  show();
  byId(focused)?.focus();
}

document.title = fill(byId("title"), `Replays in ${data.title}`).textContent;
const settings = distinct(sides.map(each => each.rules));
for (const rules of settings) {
  if (settings.length === 1 || matching({rules}).length > 1) byId("standings").append(standings(rules));
}
offer(byId("rules"), "any", settings.map(rules => [rules, nameOf(rules)]));
for (const key of FILTERS.slice(1)) offer(byId(key), "any", valuesOf(key).map(value => [value, value]));
for (const key of FILTERS) byId(key).onchange = event => change({[key]: event.target.value});
fill(byId("faults"), ...data.episodes.filter(each => each.fault).map(({file, fault}) => make("p", {}, `${file} cannot be played: ${fault}`)));
byId("undrawn").hidden = games.every(each => each.link);
fill(byId("command"), `playfield replay . --pages ${data.files}`);
onhashchange = show;
show();
