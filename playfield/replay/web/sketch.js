// Draw a cell from the shapes that sketch.py has kept.
const SHAPES = {
  rect(pen, x, y, width, height, radius, outline) {
    pen.roundRect(x + outline / 2, y + outline / 2, width - outline, height - outline, radius);
    return outline;
  },
  circle(pen, x, y, radius, outline) {
    pen.arc(x, y, Math.max(radius - outline / 2, 0), 0, 2 * Math.PI);
    return outline;
  },
  polygon(pen, ...numbers) {
    for (let i = 0; i < numbers.length; i += 2) pen.lineTo(numbers[i], numbers[i + 1]);
  },
  line(pen, fromX, fromY, toX, toY, thickness) {
    SHAPES.polygon(pen, fromX, fromY, toX, toY);
    return thickness;
  },
  text(pen, x, y, size, text, textAlign) {
    Object.assign(pen, {font: `600 ${0.92 * size}px system-ui, sans-serif`, textAlign});
    pen.fillText(text, x, y + 0.3 * size);
  },
};

// Each of SHAPES adds its path, and returns the thickness of its outline unless it is filled.
function sketched({size, shapes}, side) {
  const picture = make("canvas", {width: side, height: side}), pen = picture.getContext("2d");
  pen.scale(side / size, side / size);
  for (const [kind, color, ...rest] of shapes) {
    pen.beginPath();
    pen.fillStyle = pen.strokeStyle = color;
    const outline = SHAPES[kind](pen, ...rest);
    pen.lineWidth = outline;
    if (outline) pen.stroke(); else pen.fill();
  }
  return picture;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

// A frame around a move's cells, with an arrowhead on the edge of the last. `side` is a cell's pixels.
function moveMark(cells, color, className, side) {
  const [[row, column], [toRow, toColumn]] = [cells[0], cells.at(-1)], [down, right] = [toRow - row, toColumn - column];
  const box = {x: Math.min(column, toColumn), y: Math.min(row, toRow), width: Math.abs(right) + 1, height: Math.abs(down) + 1};
  const mark = svg("g", {class: className}, svg("rect", {...box, rx: 0.12}), svg("rect", {...box, rx: 0.12}));
  const transform = `translate(${toColumn + 0.5} ${toRow + 0.5}) rotate(${Math.atan2(down, right) * 180 / Math.PI})
    translate(-0.5) scale(${clamp(0.3 * side, 7, 20) / side})`;
  if (down || right) mark.append(svg("path", {d: "M-0.35 -0.5L0.4 0L-0.35 0.5Z", fill: color, transform}));
  return mark;
}
