// The controls: episodes, views, playing, seeking, the address, full screen and the keyboard.
const slider = byId("slider"), layout = byId("layout");
let episode, step = 0, playing = false, request = 0;

function show(target) {
  slider.value = step = clamp(target, 0, episode.frames - 1);
  board.seek(step);
  board.paint();
  panel.show(step);
  byId("position").textContent = `Step ${step} of ${episode.frames - 1}`;
  fill(byId("caption"), episode.captions[step] ?? "");
  byId("after").hidden = !(episode.story && step);
  events.show(step, !playing);
  if (!playing || step % 10 === 0) remember();
}

function remember() {
  const [view, kind, about] = [byId("view").selectedIndex, byId("kind").value, byId("about").value];
  const number = data.episodes.length > 1 && byId("episode").selectedIndex + 1;
  address.write({episode: number, step, view, kind, about, list: address.read().list});
}

function recall() {
  const chosen = address.read(), place = (text, list) => clamp(parseInt(text) || 0, 0, list.length - 1);
  byId("index").href = `${data.index}#${chosen.list ?? ""}`;
  chooseEpisode(chosen.episode ? place(chosen.episode - 1, data.episodes) : data.opensOn ?? 0, chosen);
  chooseView(place(chosen.view, episode.views));
  seek(parseInt(chosen.step) || 0);
}

function seek(target) {
  pause();
  show(target);
}

function pause() {
  cancelAnimationFrame(request);
  playing = false;
  byId("play").textContent = "Play";
}

function play() {
  if (step === episode.frames - 1) show(0);
  playing = true;
  byId("play").textContent = "Pause";
  let before, due = 0;
  request = requestAnimationFrame(function tick(now) {
    // A tab that was hidden goes on where it was.
    due += Math.min(now - (before ?? now), 250) / 1000 * data.fps * byId("speed").value;
    before = now;
    if (due >= 1) show(step + Math.floor(due));
    due %= 1;
    if (step === episode.frames - 1) seek(step); else request = requestAnimationFrame(tick);
  });
}

function chooseView(index) {
  const view = episode.views[index];
  byId("view").selectedIndex = index;
  panel.follow(view.player);
  board.open(view, step);
  show(step);
}

function chooseEpisode(index, filters = {}) {
  const viewIndex = Math.max(byId("view").selectedIndex, 0);
  [episode, step, byId("episode").selectedIndex] = [data.episodes[index], 0, index];
  const {frames, story, views} = episode;
  slider.max = frames - 1;
  events.open(episode, filters);
  const names = views.map(({player}) => player === null ? "The whole board" : `As ${story.players[player].name} sees it`);
  byId("view").replaceChildren(...names.map(name => make("option", {}, name)));
  byId("view").hidden = views.length === 1 && views[0].player === null;
  panel.open(story, frames - 1);
  stage.style.setProperty("--heading", `${byId("player").offsetTop}px`);
  chooseView(viewIndex < views.length ? viewIndex : 0);
}

// Where the browser has no full screen to give, as on an iPhone, the player still fills the window.
function setFull(full) {
  layout.classList.toggle("full", full);
  byId("full").textContent = full ? "Close" : "Full screen";
  if (full) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

const commands = {
  " ": () => playing ? seek(step) : play(),
  arrowleft: () => seek(step - 1),
  arrowright: () => seek(step + 1),
  home: () => seek(0),
  end: () => seek(Infinity),
  p: () => seek(events.before(step)),
  n: () => seek(events.after(step)),
  i: () => seek(panel.nextIllegal()),
  v: () => chooseView((byId("view").selectedIndex + 1) % episode.views.length),
  "+": () => board.zoomTo(board.zoom + 1),
  "=": () => board.zoomTo(board.zoom + 1),
  "-": () => board.zoomTo(board.zoom - 1),
  f: () => setFull(!layout.classList.contains("full")),
};

// A control that was reached with Tab keeps its own keys. One that was clicked leaves them to the player.
function isNative(target, key, clicked) {
  const moves = ["arrowleft", "arrowright", "home", "end"].includes(key), overflows = target.scrollWidth > target.clientWidth;
  if (target.matches(".scrolls")) return moves && overflows;
  if (clicked) return false;
  return target.matches("select") || (target.matches("button") && key === " ") || (target === stage && moves && overflows);
}

function listen() {
  const buttons = {play: " ", back: "arrowleft", forward: "arrowright", previous: "p", next: "n", larger: "+", smaller: "-", full: "f"};
  for (const [id, key] of Object.entries(buttons)) byId(id).onclick = commands[key];
  slider.oninput = () => seek(Number(slider.value));
  byId("episode").onchange = event => chooseEpisode(event.target.selectedIndex);
  byId("view").onchange = event => chooseView(event.target.selectedIndex);
  byId("kind").onchange = byId("about").onchange = () => {
    events.filter();
    show(step);
  };
  onhashchange = recall;
  document.onfullscreenchange = () => document.fullscreenElement || setFull(false);
  let clicked = false;
  document.onpointerdown = () => { clicked = true; };
  document.onkeydown = event => {
    const key = event.key.toLowerCase(), {target} = event;
    if (key === "tab") clicked = false;
    if (key === "escape") setFull(false);
    if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(commands, key)) return;
    if (isNative(target, key, clicked)) return;
    event.preventDefault();
    if (clicked) target.blur();  // Firefox lets no page take the keys of a list that has the focus.
    commands[key]();
  };
}

function noteOf({fixed, png, heading, text, pictures, rows}) {
  const picture = (alt, png) => make("img", {src: `data:image/png;base64,${png}`, alt});
  if (png) return picture("Figure", png);
  if (!pictures) return make("pre", {className: "scrolls", tabIndex: 0}, fixed);
  const line = (cells, row) => make("tr", {}, ...cells.map(
    (cell, column) => make(row && column ? "td" : "th", {className: column ? "number" : ""}, cell)));
  const halved = each => Object.assign(picture(...each), {onload() { this.width = this.naturalWidth / 2; }});
  return make("section", {className: rows.length ? "tabled" : ""}, make("h2", {}, heading), make("p", {}, text), ...pictures.map(halved),
    rows.length ? make("div", {className: "scrolls", tabIndex: 0}, make("table", {}, ...rows.map(line))) : "");
}

async function load() {
  document.title = fill(byId("title"), data.title).textContent + (data.summary?.seed ? `, seed ${data.summary.seed}` : "");
  fill(byId("intro"), data.intro ?? "");
  fill(byId("notes"), ...(data.notes ?? []).map(noteOf));
  byId("index").hidden = !data.index;
  await board.load();
  for (const each of data.episodes) {
    each.story &&= await unpackStory(each.story);
    byId("episode").append(make("option", {}, each.label));
  }
  byId("episode").hidden = data.episodes.length === 1 && Boolean(data.episodes[0].story);
  recall();
  listen();
  byId("player").disabled = false;
}

load().catch(error => { byId("caption").textContent = `This browser cannot play the page: ${error}`; });
