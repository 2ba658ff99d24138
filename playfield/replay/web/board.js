// The board: unpack a view's track (see tracks.py), paint any of its frames, and zoom.
const ZOOMS = [1, 1.5, 2, 3, 4, 6, 8], LARGEST_CANVAS = 4096;
const stage = byId("stage"), canvas = byId("screen"), context = canvas.getContext("2d");

async function inflate(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

// For each frame, the places that changed and their new integers.
async function unpack(changes) {
  const words = new Int32Array(await inflate(changes)), frames = [];
  const summed = list => { for (let i = 1; i < list.length; i++) list[i] += list[i - 1]; return list; };
  for (let at = 0; at < words.length; at += 1 + 2 * words[at]) {
    const middle = at + 1 + words[at];
    frames.push([summed(words.subarray(at + 1, middle)), summed(words.subarray(middle, middle + words[at]))]);
  }
  return frames;
}

const board = {
  tiles: null,  // the RGB bytes of every tile, one after another
  cells: null,  // for each look: its picture, and the colour and height of a number on it
  view: null,
  frame: -1,
  wanted: null,  // the frame's integers
  painted: null,  // those that are on the canvas, or null
  image: null,
  zoom: 0,  // a place in ZOOMS
  scale: 1,  // CSS pixels for a cell, or for a pixel of the picture

  async load() {
    this.tiles = new Uint8Array(await inflate(data.tiles));
    this.cells = await Promise.all(data.cells.map(([png, ink, middle]) => new Promise((resolve, onerror) => {
      const picture = make("img", {onload: () => resolve({picture, ink, middle}), onerror});
      picture.src = `data:image/png;base64,${png}`;
    })));
    for (const view of data.episodes.flatMap(each => each.views)) view.frames = await unpack(view.changes);
    new ResizeObserver(() => this.view && this.fit()).observe(stage, {box: "border-box"});
    stage.onpointermove = event => this.point(event);
    stage.ondblclick = event => this.zoomTo(this.zoom + 2 < ZOOMS.length ? this.zoom + 2 : 0, event);
  },

  open(view, frame) {
    Object.assign(this, {view, frame: -1, wanted: new Int32Array(view.frames[0][0].length), painted: null});
    if (!view.isGrid) {
      const padded = length => Math.ceil(length / data.tileSize) * data.tileSize;
      Object.assign(canvas, {width: view.width, height: view.height, title: ""});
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
    const {width, height, isGrid} = this.view;
    stage.classList.toggle("zoomed", this.zoom > 0);
    stage.style.setProperty("--shape", Math.min(width / height, this.zoom ? 1 : Infinity));
    this.scale = Math.min(stage.offsetWidth / width, stage.offsetHeight / height) * ZOOMS[this.zoom];
    if (isGrid) {
      const side = Math.max(1, Math.floor(this.scale * devicePixelRatio));
      const drawn = Math.min(side, Math.floor(LARGEST_CANVAS / Math.max(width, height)));
      Object.assign(canvas, {width: width * drawn, height: height * drawn});
      [this.scale, this.painted] = [side / devicePixelRatio, null];
    }
    canvas.style.width = `${width * this.scale}px`;
    canvas.style.height = `${height * this.scale}px`;
    canvas.style.imageRendering = !isGrid && this.scale >= 4 ? "pixelated" : "auto";
    byId("smaller").disabled = this.zoom === 0;
    byId("larger").disabled = this.zoom === ZOOMS.length - 1;
    this.paint();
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
    if (this.view.isGrid && event.target === canvas) {
      canvas.title = `(${Math.floor(event.offsetY / this.scale)}, ${Math.floor(event.offsetX / this.scale)})`;
    }
  },

  paint() {
    const {wanted, painted} = this, differs = place => !painted || wanted[place] !== painted[place];
    if (this.view.isGrid) {
      const count = wanted.length / 2;
      for (let cell = 0; cell < count; cell++) {
        if (differs(cell) || differs(count + cell)) this.paintCell(cell, wanted[cell], wanted[count + cell]);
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
    const {picture, ink, middle} = this.cells[look], columns = this.view.width, side = canvas.width / columns;
    const x = cell % columns * side, y = Math.floor(cell / columns) * side;
    context.imageSmoothingQuality = "high";
    context.drawImage(picture, x, y, side, side);
    if (number < 0) return;
    const label = number < 1e4 ? `${number}` : number < 1e6 ? `${Math.floor(number / 1e3)}k` : `${Math.floor(number / 1e6)}M`;
    // In a small cell the number takes all the room that there is.
    const share = Math.min(clamp(15 / this.scale, 0.36, 0.8), 2.1 * (1 - middle), 1.9 / label.length);
    Object.assign(context, {font: `600 ${share * side}px system-ui, sans-serif`, textAlign: "center", fillStyle: ink});
    context.fillText(label, x + side / 2, y + side * (middle + 0.36 * share), side * 0.9);
  },
};
