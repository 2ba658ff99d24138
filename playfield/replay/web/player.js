// The controls: episodes, views, playing, seeking, key events, full screen and the keyboard.
const slider = byId("slider"), layout = byId("layout");
let episode, step = 0, playing = false, request = 0;

function show(target) {
  slider.value = step = clamp(target, 0, episode.frames - 1);
  board.seek(step);
  board.paint();
  panel.show(step);
  byId("position").textContent = `Step ${step} of ${episode.frames - 1}`;
  byId("caption").textContent = episode.captions[step] ?? "";
  const list = byId("marks"), was = list.querySelector("[aria-current]");
  const passed = list.children[episode.marks.findLastIndex(([at]) => at <= step)];
  if (passed !== was) {
    was?.removeAttribute("aria-current");
    passed?.setAttribute("aria-current", true);
    const top = passed?.offsetTop ?? 0;
    list.scrollTop = clamp(list.scrollTop, top + (passed?.offsetHeight ?? 0) - list.clientHeight, top);
  }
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
    if (step === episode.frames - 1) pause(); else request = requestAnimationFrame(tick);
  });
}

function chooseView(index) {
  const view = episode.views[index];
  byId("view").selectedIndex = index;
  panel.follow(view.player);
  board.open(view, step);
}

function chooseEpisode(index) {
  const viewIndex = Math.max(byId("view").selectedIndex, 0);
  [episode, step, byId("episode").selectedIndex] = [data.episodes[index], 0, index];
  const {frames, marks, story, views} = episode;
  slider.max = frames - 1;
  byId("ticks").replaceChildren();
  byId("marks").replaceChildren();
  for (const [at, text] of marks) {
    const onclick = () => seek(at);
    byId("ticks").append(make("span", {title: text, onclick, style: `left: ${100 * at / Math.max(1, frames - 1)}%`}));
    byId("marks").append(make("button", {onclick}, `Step ${at}: ${text}`));
  }
  byId("events").hidden = byId("previous").hidden = byId("next").hidden = !marks.length;
  const names = views.map(({player}) => player === null ? "The whole board" : `As ${story.players[player].name} sees it`);
  byId("view").replaceChildren(...names.map(name => make("option", {}, name)));
  byId("view").parentElement.hidden = views.length === 1 && views[0].player === null;
  panel.open(story, frames - 1, seek);
  stage.style.setProperty("--heading", `${byId("player").offsetTop}px`);
  chooseView(viewIndex < views.length ? viewIndex : 0);
  show(0);
}

// Where the browser has no full screen to give, as on an iPhone, the player still fills the window.
function setFull(full) {
  layout.classList.toggle("full", full);
  byId("full").textContent = full ? "Close" : "Full screen";
  if (full) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

const commands = {
  " ": () => playing ? pause() : play(),
  arrowleft: () => seek(step - 1),
  arrowright: () => seek(step + 1),
  home: () => seek(0),
  end: () => seek(Infinity),
  p: () => seek(episode.marks.findLast(([at]) => at < step)?.[0] ?? 0),
  n: () => seek(episode.marks.find(([at]) => at > step)?.[0] ?? Infinity),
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

async function load() {
  document.title = byId("title").textContent = data.title;
  byId("intro").textContent = data.intro;
  for (const {text, png} of data.notes) {
    byId("notes").append(png ? make("img", {src: `data:image/png;base64,${png}`, alt: "Figure"})
      : make("pre", {className: "scrolls", tabIndex: 0}, text));
  }
  await board.load();
  for (const each of data.episodes) {
    each.story &&= await unpackStory(each.story);
    byId("episode").append(make("option", {}, each.label));
  }
  byId("episode").parentElement.hidden = data.episodes.length === 1 && Boolean(data.episodes[0].story);
  chooseEpisode(data.opensOn);
  listen();
  byId("player").disabled = false;
}

load().catch(error => { byId("caption").textContent = `This browser cannot play the page: ${error}`; });
