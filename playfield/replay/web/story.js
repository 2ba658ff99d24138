// What the game tells of an episode (see narration.py): facts, charts, and each step's moves and rewards.
const MOST_NAMED = 6;  // With more lines, a legend has only the colours, which the tables explain.
const swatch = color => make("i", {className: "swatch", style: `background: ${color}`});
const nameTag = name => make("span", {className: "name", title: name}, name);
const seatCell = ({name, color}) => make("th", {scope: "row"}, swatch(color), nameTag(name));
const numberCell = (...content) => make("td", {className: "number"}, ...content);

async function unpackStory(packed) {
  const story = JSON.parse(new TextDecoder().decode(await inflate(packed)));
  for (const player of story.players) {
    let total = 0;
    player.returns = player.rewards?.map(reward => total += reward ?? 0);
    player.illegalAt = [];
  }
  story.moves.forEach((moves, step) => {
    for (const [player, , illegal] of moves) if (illegal) story.players[player].illegalAt.push(step);
  });
  const lines = story.players.filter(each => each.returns).map(each => ({...each, values: each.returns}));
  if (lines.length) story.charts.push({title: "Return", lines});
  return story;
}

function plot(lines, last, seek) {
  let low = Infinity, high = -Infinity;
  for (const {values} of lines) {
    for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  low = Math.min(low, 0);
  high = high > low ? high : low + 1;
  const svg = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const drawing = svg("svg", {viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", "aria-hidden": true});
  for (const {color, values} of [...lines].reverse()) {  // The first player's line lies on top.
    const point = (value, step) => `${values[step - 1] == null ? "M" : "L"}${step} ${98 - 96 * (value - low) / (high - low)}`;
    drawing.append(svg("path", {stroke: color, d: values.map((value, step) => value === null ? "" : point(value, step)).join("")}));
  }
  const ends = [high, low].map(end => make("small", {}, figure(end)));
  const area = make("div", {className: "plot"}, drawing, ...ends, make("div", {className: "cursor"}));
  area.onclick = event => {
    const {x, width} = area.getBoundingClientRect();
    seek(Math.round((event.clientX - x) / width * last));
  };
  area.onpointermove = event => { if (event.buttons && event.pointerType === "mouse") area.onclick(event); };
  return area;
}

const panel = {
  story: null,
  last: 0,  // the last step
  followed: [],  // the players whom the heading and the key I are about
  readings: [],  // pairs of a line's values and where the present one is written
  rows: [],

  open(story, last, seek) {
    Object.assign(this, {story, last, readings: [], rows: []});
    byId("now").hidden = byId("cast").hidden = !story;
    byId("facts").replaceChildren(...(story?.facts ?? []).map(
      ([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
    byId("charts").replaceChildren(...(story?.charts ?? []).map(({title, lines}) => {
      const legend = lines.map(({name, color, values}) => {
        const reading = make("output", {ariaLive: "off"});
        this.readings.push([values, reading]);
        if (!name || story.players.length + lines.length === 2) return make("span", {}, reading);
        return make("span", {title: name}, swatch(color), lines.length > MOST_NAMED ? "" : nameTag(name), reading);
      });
      const heading = make("span", {style: "font-weight: 600"}, title);
      return make("figure", {}, make("figcaption", {}, heading, ...legend), plot(lines, Math.max(last, 1), seek));
    }));
    if (story) this.seat(story, seek);
  },

  seat({players, moves}, seek) {
    const movers = new Set(moves.flat().map(([player]) => player));
    this.rows = [...players.entries()].filter(([number, player]) => movers.has(number) || player.rewards).map(
      ([number, player]) => ({number, player, row: make("tr", {}, seatCell(player), make("td"), numberCell(), numberCell())}));
    byId("moves").tBodies[0].replaceChildren(...this.rows.map(each => each.row));
    byId("moves").classList.toggle("crowded", this.rows.length > 2);
    byId("seats").tBodies[0].replaceChildren(...players.map((player, number) => {
      const count = movers.has(number) && !player.isBot ? figure(player.illegalAt.length) : "";
      const onclick = () => seek(this.nextIllegal([player]));
      return make("tr", {}, seatCell(player), make("td", {}, player.playedBy), make("td", {}, player.ending ?? "unfinished"),
        numberCell(figure(player.returns?.at(-1))),
        numberCell(player.illegalAt.length ? make("button", {onclick, title: "Go to the next illegal move"}, count) : count));
    }));
  },

  // The heading gives the ending of the player whose view is shown, or else that of the caller's seats.
  follow(viewer) {
    const players = this.story?.players ?? [], callers = players.filter(each => !each.isBot);
    const winners = callers.filter(each => each.ending?.startsWith("win")).slice(0, 2);
    const few = callers.length <= 2 ? callers : winners.length ? winners : callers.slice(0, 1);
    const named = viewer === null ? few : [players[viewer]];
    this.followed = viewer === null ? callers : named;
    const said = named.filter(each => each.ending).map(({name, ending}) => players.length > 1 ? `${name} – ${ending}` : ending);
    if (players.some(each => !each.ending)) {
      said.push(`Unfinished: the recording stops after ${figure(this.last)} step${this.last === 1 ? "" : "s"}`);
    }
    byId("ending").textContent = said.join(". ");
    for (const {player, row} of this.rows) row.classList.toggle("followed", named.includes(player));
  },

  // After the last it goes round to the first.
  nextIllegal(players = this.followed) {
    const steps = players.flatMap(each => each.illegalAt).sort((a, b) => a - b);
    return steps.find(step => step > board.frame) ?? steps[0] ?? board.frame;
  },

  show(step) {
    byId("charts").style.setProperty("--at", `${100 * step / Math.max(this.last, 1)}%`);
    for (const [values, reading] of this.readings) reading.textContent = figure(values[step]);
    for (const {number, player, row} of this.rows) {
      const moves = this.story.moves[step].filter(([mover]) => mover === number), [, action, reward, total] = row.cells;
      const flag = moves.some(([, , illegal]) => illegal) ? [make("span", {className: "illegal"}, "illegal")] : [];
      action.replaceChildren(...flag, moves.map(([, words]) => words).join("; "));
      reward.textContent = figure(player.rewards?.[step]);
      total.textContent = figure(player.returns?.[step]);
    }
  },
};
