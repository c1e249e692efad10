// Draws one frame of the graph. Sizes are in pixels, and `pen` is the canvas's 2D context.

const DASHES = { relation: [], link: [5, 4], hint: [1, 4] };
const OPACITY = { edge: 0.5, fadedEdge: 0.22, fadedNode: 0.3, fadedLabel: 0.35 };
const MARGIN = 20; // A node this far outside the canvas is still drawn.
const DETAIL_ZOOM = 0.5; // Below this zoom, edges have no dashes and no arrowheads.
const ARROW_LENGTH = 7;
const ARROW_ANGLE = 0.45;
const ARROW_GAP = 2;
const LONGEST_LABEL = 36; // In characters.
const MOST_LABELS = 70;
const LABEL_HEIGHT = 17;
const LABEL_PADDING = 6;
const LABEL_BELOW = 14;
const LABEL_ABOVE = 6;

export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** A node grows with its number of edges and with the zoom, within limits. */
export function radius(node, zoom) {
  const size = Math.min(12, 4 + 1.5 * Math.sqrt(node.edges.length));
  return size * clamp(zoom, 0.4, 1.3);
}

/** Each node has its place on the screen in `left` and `top`. All but `focus` and its neighbours is faded. */
export function paint(pen, scene, focus) {
  const { nodes, edges, zoom, width, height, colours } = scene;
  const highlighted = focus ? withNeighbours(focus) : new Set();
  const isFaded = (node) => Boolean(focus) && !highlighted.has(node);
  const visible = nodes.filter((node) => isWithin(node.left, width) && isWithin(node.top, height));

  pen.clearRect(0, 0, width, height);
  pen.globalAlpha = focus ? OPACITY.fadedEdge : OPACITY.edge;
  drawEdges(pen, edges, colours.muted, zoom);
  pen.globalAlpha = 1;
  if (focus) drawEdges(pen, focus.edges, colours.accent, zoom);
  for (const node of visible) {
    pen.globalAlpha = isFaded(node) ? OPACITY.fadedNode : 1;
    drawNode(pen, node, radius(node, zoom), colours, node === focus);
  }
  const others = visible.filter((node) => !highlighted.has(node));
  drawLabels(pen, [...highlighted, ...others], scene, isFaded);
}

function withNeighbours(node) {
  const nodes = new Set([node]);
  for (const edge of node.edges) {
    nodes.add(edge.source);
    nodes.add(edge.target);
  }
  return nodes;
}

function isWithin(position, size) {
  return position > -MARGIN && position < size + MARGIN;
}

function drawEdges(pen, edges, colour, zoom) {
  const hasDetail = zoom >= DETAIL_ZOOM;
  pen.strokeStyle = colour;
  pen.lineWidth = 1;
  for (const [kind, dashes] of Object.entries(DASHES)) {
    pen.setLineDash(hasDetail ? dashes : []);
    pen.beginPath();
    for (const { source, target } of edges.filter((edge) => edge.kind === kind)) {
      pen.moveTo(source.left, source.top);
      pen.lineTo(target.left, target.top);
      if (kind === "relation" && hasDetail) addArrowhead(pen, source, target, radius(target, zoom) + ARROW_GAP);
    }
    pen.stroke();
  }
  pen.setLineDash([]);
}

function addArrowhead(pen, source, target, gap) {
  const angle = Math.atan2(source.top - target.top, source.left - target.left);
  const tipX = target.left + gap * Math.cos(angle);
  const tipY = target.top + gap * Math.sin(angle);
  for (const side of [angle - ARROW_ANGLE, angle + ARROW_ANGLE]) {
    pen.moveTo(tipX, tipY);
    pen.lineTo(tipX + ARROW_LENGTH * Math.cos(side), tipY + ARROW_LENGTH * Math.sin(side));
  }
}

/** An entity is a square, and a retired memory is hollow. */
function drawNode(pen, node, size, colours, isFocus) {
  const isRetired = node.status && node.status !== "active";
  pen.beginPath();
  if (node.kind === "entity") {
    const side = size * 1.7; // The square then has about the area of the circle.
    pen.rect(node.left - side / 2, node.top - side / 2, side, side);
  } else {
    pen.arc(node.left, node.top, size, 0, 2 * Math.PI);
  }
  pen.fillStyle = isRetired ? colours.page : colours[node.type];
  pen.fill();
  if (!isRetired && !isFocus) return;
  pen.strokeStyle = isFocus ? colours.text : colours[node.type];
  pen.lineWidth = 2;
  pen.stroke();
}

/** Labels the nodes in the order given, and leaves out any label that would cover an earlier one. */
function drawLabels(pen, nodes, scene, isFaded) {
  pen.font = `12px ${scene.colours.font}`;
  pen.textAlign = "center";
  pen.lineJoin = "round";
  pen.lineWidth = 4;
  pen.strokeStyle = scene.colours.page;
  pen.fillStyle = scene.colours.text;
  const mostLabels = MOST_LABELS * Math.min(1, scene.zoom);
  const taken = [];
  for (const node of nodes) {
    if (taken.length >= mostLabels) break;
    if (!isWithin(node.left, scene.width)) continue;
    // These are kept on the node, since measuring text at every frame is slow.
    node.label ??= shorten(node.title);
    node.halfWidth ??= pen.measureText(node.label).width / 2 + LABEL_PADDING;
    const box = freeLabelBox(node, scene, taken);
    if (!box) continue;
    taken.push(box);
    pen.globalAlpha = isFaded(node) ? OPACITY.fadedLabel : 1;
    pen.strokeText(node.label, box.x, box.y);
    pen.fillText(node.label, box.x, box.y);
  }
}

/** Returns the place below the node if it is free, or else the place above it, or else null. */
function freeLabelBox(node, { zoom, width }, taken) {
  const { halfWidth } = node;
  const x = clamp(node.left, halfWidth, width - halfWidth);
  const below = node.top + radius(node, zoom) + LABEL_BELOW;
  const above = node.top - radius(node, zoom) - LABEL_ABOVE;
  for (const y of [below, above]) {
    const box = { x, y, halfWidth };
    if (!taken.some((other) => overlap(box, other))) return box;
  }
  return null;
}

function overlap(a, b) {
  return Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth && Math.abs(a.y - b.y) < LABEL_HEIGHT;
}

function shorten(title) {
  if (title.length <= LONGEST_LABEL) return title;
  return `${title.slice(0, LONGEST_LABEL - 1).trimEnd()}…`;
}
