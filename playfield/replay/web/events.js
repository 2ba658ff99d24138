// The key events: their list, their filters and their ticks on the slider.
const events = {
  all: [],  // [step, words, kind, players]
  shown: [],
  last: 0,

  open({marks, frames, story}, {kind, about}) {
    Object.assign(this, {all: marks, last: Math.max(1, frames - 1)});
    const count = wanted => marks.filter(([, , kind]) => kind === wanted).length;
    const concerned = distinct(marks.flatMap(([, , , players]) => players)).sort((a, b) => a - b);
    offer(byId("kind"), `all ${marks.length}`, distinct(marks.map(([, , kind]) => kind)).map(kind => [kind, `${kind} (${count(kind)})`]));
    offer(byId("about"), "of anyone", concerned.map(player => [player, `of ${story.players[player].name}`]));
    choose(byId("kind"), kind);
    choose(byId("about"), about);
    byId("events").hidden = byId("previous").hidden = byId("next").hidden = !marks.length;
    this.filter();
  },

  filter() {
    const wanted = byId("kind").value, about = byId("about").value;
    this.shown = this.all.filter(([, , kind, players]) => (!wanted || kind === wanted) && (!about || players.includes(+about)));
    fill(byId("ticks"));
    fill(byId("marks"));
    for (const [at, words, kind] of this.shown) {
      const shared = {className: kind === "estimates" ? "fall" : "", onclick: () => seek(at)};
      byId("ticks").append(make("span", {...shared, title: plain(words), style: `left: ${100 * at / this.last}%`}));
      byId("marks").append(make("button", shared, `Step ${at}: ${words}`));
    }
  },

  before(step) { return this.shown.findLast(([at]) => at < step)?.[0] ?? 0; },
  after(step) { return this.shown.find(([at]) => at > step)?.[0] ?? Infinity; },

  // The list follows a seek, but stands still under the reader's pointer while the episode plays.
  show(step, follows) {
    const list = byId("marks"), latest = this.shown.findLast(([at]) => at <= step)?.[0];
    this.shown.forEach(([at], i) => list.children[i].setAttribute("aria-current", at === latest));
    const [top, passed] = [list.scrollTop, list.querySelector("[aria-current=true]")];
    if (follows && passed) {
      list.scrollTop = clamp(top, passed.offsetTop + passed.offsetHeight - list.clientHeight, passed.offsetTop);
    }
  },
};
