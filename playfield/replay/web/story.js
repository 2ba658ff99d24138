// What the game tells of an episode (see narration.py): facts, charts, and each step's moves and rewards.
const MOST_NAMED = 6;  // With more lines, a legend has only the colours, which the tables explain.
const swatch = color => make("i", {className: "swatch", style: `background: ${color}`});
const nameTag = name => make("span", {className: "name", title: plain(name)}, name);
const seatCell = (color, name) => make("th", {scope: "row"}, swatch(color), nameTag(name));

async function unpackStory(packed) {
  const story = await inflateJson(packed);
  for (const player of story.players) {
    let total = 0;
    player.returns = player.rewards?.map(reward => total += reward ?? 0);
    [player.illegalAt, player.notedAt] = [[], []];
  }
  story.moves.forEach((moves, step) => {
    for (const [player, , illegal] of moves) if (illegal) story.players[player].illegalAt.push(step);
  });
  for (const [step, notes] of Object.entries(story.notes)) {
    for (const player in notes) if (notes[player].text || notes[player].options.length) story.players[player].notedAt.push(+step);
  }
  const lines = story.players.filter(each => each.returns).map(each => ({...each, values: each.returns}));
  if (lines.length) story.charts.push({title: "Return", lines});
  return story;
}

function plot({lines, spans = []}, last) {
  let low = Infinity, high = -Infinity;
  for (const {values} of lines) {
    for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  low = Math.min(low, 0);
  high = high > low ? high : low + 1;
  const drawing = svg("svg", {viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", "aria-hidden": true});
  for (const [start, end, color] of spans) {
    drawing.append(svg("rect", {x: start, width: end - start, height: 100, fill: color, stroke: color}));
  }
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
  viewer: null,

  open(story, last) {
    Object.assign(this, {story, last, readings: [], rows: []});
    byId("now").hidden = byId("cast").hidden = !story;
    byId("facts").replaceChildren(...(story?.facts ?? []).map(
      ([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
    fill(byId("legend"), ...(story?.legend ?? []).map(([words, look]) => make("span", {}, sketched(board.cells[look], 84), words)));
    fill(byId("charts"), ...(story?.charts ?? []).map(chart => {
      const {title, lines} = chart;
      const legend = lines.map(({name, color, values}) => {
        const reading = make("output", {ariaLive: "off"});
        reading.style.width = `${values.reduce((most, value) => Math.max(most, figure(value).length), 1)}ch`;
        this.readings.push([values, reading]);
        if (!name || story.players.length + lines.length === 2) return make("span", {}, reading);
        return make("span", {title: plain(name)}, swatch(color), lines.length > MOST_NAMED ? "" : nameTag(name), reading);
      });
      const heading = make("span", {style: "font-weight: 600"}, title);
      return make("figure", {}, make("figcaption", {}, heading, ...legend), plot(chart, Math.max(last, 1)));
    }));
    fill(byId("estimate"), story?.charts[0]?.spans ? byId("charts").firstChild : "");
    if (story) this.seat(story);
  },

  seat({players, moves}) {
    this.rows = players.map((player, number) => ({
      number, player,
      row: make("tr", {}, seatCell(player.color, player.name), make("td", {}, make("div")), numberCell(), numberCell()),
      note: player.notedAt.length ? make("tr", {className: "note"}, make("td", {colSpan: 4}, make("div"))) : "",
    }));
    fill(byId("moves").tBodies[0], ...this.rows.flatMap(({row, note}) => [row, note]));
    byId("moves").classList.toggle("crowded", this.rows.length > 2);
    const movers = new Set(moves.flat().map(([player]) => player));
    fill(byId("seats").tBodies[0], ...players.map((player, number) => {
      const count = movers.has(number) && !player.isBot ? figure(player.illegalAt.length) : "";
      const onclick = () => seek(this.nextIllegal([player]));
      const who = `${player.playedBy ?? "not recorded"}${player.isBot ? ", in the environment" : ""}`;
      return make("tr", {}, seatCell(player.color, player.seat), make("td", {}, who), make("td", {}, player.ending || "unfinished"),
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
    fill(byId("ending"), said.join(". "));
    this.viewer = viewer;
  },

  // After the last it goes round to the first.
  nextIllegal(players = this.followed) {
    const steps = players.flatMap(each => each.illegalAt).sort((a, b) => a - b);
    return steps.find(step => step > board.frame) ?? steps[0] ?? board.frame;
  },

  show(step) {
    byId("panel").style.setProperty("--at", `${100 * step / Math.max(this.last, 1)}%`);
    for (const [values, reading] of this.readings) reading.textContent = figure(values[step]);
    const overlay = fill(byId("overlay"));
    for (const {number, player, row, note} of this.rows) {
      const moves = this.story.moves[step].filter(([mover]) => mover === number), [, action, reward, total] = row.cells;
      const flag = moves.some(([, , illegal]) => illegal) ? [make("span", {className: "illegal"}, "illegal")] : [];
      fill(action.firstChild, ...flag, moves.map(([, words]) => words).join("; "));
      reward.textContent = figure(player.rewards?.[step]);
      total.textContent = figure(player.returns?.[step]);
      if (note) this.showNote(note.querySelector("div"), number, player.notedAt.findLast(at => at <= step));
      if (!board.view.isGrid || ![null, number].includes(this.viewer)) continue;  // The others' moves may lie under fog.
      const marks = (places, kind) => places.map(cells => moveMark(cells, player.color, kind, board.scale));
      overlay.prepend(...(this.story.notes[step]?.[number]?.options ?? []).flatMap(([, places]) => marks(places, "weighed")));
      overlay.append(...moves.flatMap(([, , illegal, places]) => marks(places, illegal ? "refused" : "made")));
    }
  },

  showNote(box, player, step) {
    const {text, options} = this.story.notes[step]?.[player] ?? {options: []};
    const weighed = options.map(([words, , share]) => make("div", {}, make("b", {}, `${Math.round(100 * share)}%`), words));
    fill(box, ...step ? [make("small", {}, `${text ? "Said" : "Weighed"} for step ${step}`), text, ...weighed] : []);
  },
};
