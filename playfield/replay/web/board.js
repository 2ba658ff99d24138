// The board: unpack a view's track (see tracks.py), paint any of its frames, and zoom.
const ZOOMS = [1, 1.5, 2, 3, 4, 6, 8], LARGEST_CANVAS = 4096, RULER = 16;
const stage = byId("stage"), canvas = byId("screen"), context = canvas.getContext("2d");

async function inflate(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

const inflateJson = async base64 => JSON.parse(new TextDecoder().decode(await inflate(base64)));

// For each frame, the places that changed and their new integers.
async function unpack(changes) {
  const words = new Int32Array(await inflate(changes)), frames = [];
  for (let at = 0; at < words.length; at += 1 + 2 * words[at]) {
    const count = words[at], record = words.subarray(at + 1, at + 1 + 2 * count);
    for (let i = 1; i < record.length; i++) record[i] += record[i - 1];
    frames.push([record.subarray(0, count), record.subarray(count)]);
  }
  return frames;
}

const board = {
  tiles: null,  // the RGB bytes of every tile, one after another
  cells: null,  // for each look: its shapes, and the colour and height of a number on it
  pictures: new Map(),  // of the looks that have been drawn at this size
  view: null,
  frame: -1,
  wanted: null,  // the frame's integers
  painted: null,  // those that are on the canvas, or null
  image: null,
  zoom: 0,  // a place in ZOOMS
  scale: 1,  // CSS pixels for a cell, or for a pixel of the picture

  async load() {
    this.tiles = new Uint8Array(await inflate(data.tiles));
    this.cells = await inflateJson(data.cells);
    for (const view of data.episodes.flatMap(each => each.views)) view.frames = await unpack(view.changes);
    new ResizeObserver(() => this.view && this.fit()).observe(stage, {box: "border-box"});
    stage.onpointermove = event => this.point(event);
    stage.ondblclick = event => this.zoomTo(this.zoom + 2 < ZOOMS.length ? this.zoom + 2 : 0, event);
  },

  open(view, frame) {
    Object.assign(this, {view, frame: -1, wanted: new Int32Array(view.frames[0][0].length), painted: null});
    byId("overlay").setAttribute("viewBox", `0 0 ${view.width} ${view.height}`);
    canvas.title = "";
    if (!view.isGrid) {
      const padded = length => Math.ceil(length / data.tileSize) * data.tileSize;
      Object.assign(canvas, {width: view.width, height: view.height});
      this.image = new ImageData(padded(view.width), padded(view.height));
    }
    this.seek(frame);
    this.fit();
  },

  seek(target) {
    for (let frame = target >= this.frame ? this.frame + 1 : 0; frame <= target; frame++) {
      const [places, values] = this.view.frames[frame];
      for (let i = 0; i < places.length; i++) this.wanted[places[i]] = values[i];
    }
    this.frame = target;
  },

  // A grid is drawn anew at the size on the screen, so that its numbers stay sharp.
  fit() {
    const {width, height, isGrid} = this.view, ruler = isGrid && width * height > 1 ? RULER : 0;
    stage.classList.toggle("zoomed", this.zoom > 0);
    stage.style.setProperty("--shape", Math.min(width / height, this.zoom ? 1 : Infinity));
    this.scale = Math.min((stage.offsetWidth - ruler) / width, (stage.offsetHeight - ruler) / height) * ZOOMS[this.zoom];
    if (isGrid) {
      const side = Math.max(1, Math.floor(this.scale * devicePixelRatio));
      const drawn = Math.min(side, Math.floor(LARGEST_CANVAS / Math.max(width, height)));
      Object.assign(canvas, {width: width * drawn, height: height * drawn});
      [this.scale, this.painted] = [side / devicePixelRatio, null];
      this.pictures.clear();
    }
    stage.style.setProperty("--ruler", `${ruler}px`);
    this.label(byId("columns"), ruler && width, "left");
    this.label(byId("rows"), ruler && height, "top");
    canvas.style.width = `${width * this.scale}px`;
    canvas.style.height = `${height * this.scale}px`;
    canvas.style.imageRendering = !isGrid && this.scale >= 2 ? "pixelated" : "auto";
    byId("smaller").disabled = this.zoom === 0;
    byId("larger").disabled = this.zoom === ZOOMS.length - 1;
    this.paint();
    panel.show(this.frame);
  },

  label(ruler, count, side) {
    const every = [1, 2, 5, 10, 20, 50].find(each => each * this.scale >= 17) ?? 100;
    const numbers = Array.from({length: Math.ceil(count / every)}, (_, i) => i * every);
    fill(ruler, ...numbers.map(number => make("span", {style: `${side}: ${(number + 0.5) * this.scale}px`}, `${number}`)));
  },

  // What lies under the pointer, or else in the middle, stays where it is.
  zoomTo(zoom, pointer) {
    const frame = stage.getBoundingClientRect(), before = canvas.getBoundingClientRect();
    const x = pointer?.clientX ?? frame.x + frame.width / 2, y = pointer?.clientY ?? frame.y + frame.height / 2;
    this.zoom = clamp(zoom, 0, ZOOMS.length - 1);
    this.fit();
    const after = canvas.getBoundingClientRect(), growth = after.width / before.width;
    stage.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  },

  point(event) {
    if (event.buttons && event.pointerType === "mouse") stage.scrollBy(-event.movementX, -event.movementY);
    if (this.view.isGrid && this.wanted.length > 1 && event.target === canvas) {
      canvas.title = `(${Math.floor(event.offsetY / this.scale)}, ${Math.floor(event.offsetX / this.scale)})`;
    }
  },

  paint() {
    const {wanted, painted} = this, differs = place => !painted || wanted[place] !== painted[place];
    if (this.view.isGrid) {
      const count = this.view.width * this.view.height;
      for (let cell = 0; cell < count; cell++) {
        if (differs(cell) || differs(count + cell)) this.paintCell(cell, wanted[cell], wanted[count + cell] ?? -1);
      }
    } else {
      wanted.forEach((tile, place) => { if (differs(place)) this.paintTile(place, tile); });
      context.putImageData(this.image, 0, 0);
    }
    this.painted = wanted.slice();
  },

  paintTile(place, tile) {
    const side = data.tileSize, {width, data: pixels} = this.image, columns = width / side, tiles = this.tiles;
    let from = tile * side * side * 3;
    for (let line = 0; line < side; line++) {
      let to = ((Math.floor(place / columns) * side + line) * width + (place % columns) * side) * 4;
      for (let x = 0; x < side; x++, to += 4, from += 3) {
        pixels[to] = tiles[from];
        pixels[to + 1] = tiles[from + 1];
        pixels[to + 2] = tiles[from + 2];
        pixels[to + 3] = 255;
      }
    }
  },

  paintCell(cell, look, number) {
    const {ink, middle} = this.cells[look], columns = this.view.width, side = canvas.width / columns;
    const x = cell % columns * side, y = Math.floor(cell / columns) * side;
    if (this.pictures.size * side * side > LARGEST_CANVAS ** 2) this.pictures.clear();
    if (!this.pictures.has(look)) this.pictures.set(look, sketched(this.cells[look], side));
    context.drawImage(this.pictures.get(look), x, y);
    if (number < 0) return;
    const label = number < 1e4 ? `${number}` : number < 1e6 ? `${Math.floor(number / 1e3)}k` : `${Math.floor(number / 1e6)}M`;
    // In a small cell the number takes all the room that there is.
    const share = Math.min(clamp(15 / this.scale, 0.36, 0.8), 2.1 * (1 - middle), 1.9 / label.length);
    Object.assign(context, {font: `600 ${share * side}px system-ui, sans-serif`, textAlign: "center", fillStyle: ink});
    context.fillText(label, x + side / 2, y + side * (middle + 0.36 * share), side * 0.9);
  },
};
