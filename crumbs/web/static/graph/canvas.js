// The graph's canvas. It keeps track of what is in sight, and lets the pointer and the keys change that.

import { h } from "../lib/dom.js";
import { createLayout } from "./layout.js";
import { clamp, paint, radius } from "./paint.js";

const KEY_PANS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
const KEY_ZOOMS = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 };
const WHEEL_SPEED = 0.002;
const PINCH_SPEED = 0.01;
const LEAST_ZOOM = 0.02;
const MOST_ZOOM = 6;
const MOST_FITTED_ZOOM = 1.6;
const CHOSEN_NODE_ZOOM = 1.2;
// The share of the canvas that a fitted graph takes. The rest leaves room for labels.
const FITTED_WIDTH = 0.8;
const FITTED_HEIGHT = 0.86;
const HIT_PIXELS = 5; // A pointer this near to a node is on it.
const DRAG_PIXELS = 4; // A press that moves less than this is a click.
const FIRST_LAYOUT_MILLISECONDS = 150;
const FRAME_LAYOUT_MILLISECONDS = 10;

const darkMode = matchMedia("(prefers-color-scheme: dark)");

/** `types` are the types of node that need a colour. `onPick` is called with the clicked node, or with nothing. */
export function graphCanvas(types, onPick) {
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Graph. Arrows pan, plus and minus zoom, 0 fits it all.",
  });
  // `x` and `y` are where the graph's origin is on the canvas.
  const scene = { nodes: [], edges: [], zoom: 1, x: 0, y: 0, width: 0, height: 0, colours: null };
  let layout = null;
  let chosenNode = null;
  let hoveredNode = null;
  let press = null; // While the pointer is down, this has its last position and the node under it.
  let pendingFrame = null;
  let isFitting = true; // The whole graph is kept in sight until the user pans or zooms.

  function redraw() {
    pendingFrame ??= requestAnimationFrame(drawFrame);
  }

  function drawFrame() {
    pendingFrame = null;
    if (!canvas.isConnected || !scene.width) return;
    const hasMoved = layout.run(press ? 0 : FRAME_LAYOUT_MILLISECONDS);
    if (isFitting) fit();
    for (const node of scene.nodes) {
      node.left = node.x * scene.zoom + scene.x;
      node.top = node.y * scene.zoom + scene.y;
    }
    if (scene.colours?.isDark !== darkMode.matches) scene.colours = readColours(canvas, types);
    paint(canvas.getContext("2d"), scene, hoveredNode ?? chosenNode);
    canvas.ariaBusy = String(hasMoved);
    if (hasMoved) redraw();
  }

  function fit() {
    if (!scene.nodes.length) return;
    const { left, right, top, bottom } = boundsOf(scene.nodes);
    const zoomForWidth = (scene.width * FITTED_WIDTH) / (right - left);
    const zoomForHeight = (scene.height * FITTED_HEIGHT) / (bottom - top);
    scene.zoom = clamp(Math.min(zoomForWidth, zoomForHeight), LEAST_ZOOM, MOST_FITTED_ZOOM);
    centreOn((left + right) / 2, (top + bottom) / 2);
  }

  function centreOn(x, y) {
    scene.x = scene.width / 2 - x * scene.zoom;
    scene.y = scene.height / 2 - y * scene.zoom;
  }

  function pan(dx, dy) {
    scene.x += dx;
    scene.y += dy;
    isFitting = false;
    redraw();
  }

  /** Zooms so that the point (x, y) of the canvas stays where it is. */
  function zoomBy(factor, x = scene.width / 2, y = scene.height / 2) {
    const zoom = clamp(scene.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    const shift = 1 - zoom / scene.zoom;
    scene.zoom = zoom;
    pan((x - scene.x) * shift, (y - scene.y) * shift);
  }

  function fitAll() {
    isFitting = true;
    redraw();
  }

  function nodeAt({ offsetX, offsetY }) {
    let nearest = null;
    let nearestGap = HIT_PIXELS;
    for (const node of scene.nodes) {
      const gap = Math.hypot(node.left - offsetX, node.top - offsetY) - radius(node, scene.zoom);
      if (gap < nearestGap) {
        nearest = node;
        nearestGap = gap;
      }
    }
    return nearest;
  }

  function drag({ offsetX: x, offsetY: y }) {
    const dx = x - press.x;
    const dy = y - press.y;
    if (!press.hasMoved && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    if (press.node) moveNode(press.node, x, y);
    else pan(dx, dy);
    press = { node: press.node, x, y, hasMoved: true };
  }

  function moveNode(node, left, top) {
    node.x = (left - scene.x) / scene.zoom;
    node.y = (top - scene.y) / scene.zoom;
    node.isFixed = true;
    layout.reheat();
    isFitting = false;
    redraw();
  }

  function hover(node) {
    if (node === hoveredNode) return;
    hoveredNode = node;
    canvas.classList.toggle("on-node", Boolean(node));
    redraw();
  }

  function resize({ width, height }) {
    scene.x += (width - scene.width) / 2;
    scene.y += (height - scene.height) / 2;
    scene.width = width;
    scene.height = height;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    redraw();
  }

  function show(nodes, edges) {
    // The nodes with the most edges come first, so that they get their labels first.
    scene.nodes = nodes.toSorted((a, b) => b.edges.length - a.edges.length);
    scene.edges = edges;
    layout = createLayout(nodes, edges);
    layout.run(FIRST_LAYOUT_MILLISECONDS);
    fitAll();
  }

  /** Highlights a node, or none. With `centres`, the view also moves to it. */
  function choose(node, { centres }) {
    chosenNode = node;
    if (node && centres) {
      node.isFixed = true;
      scene.zoom = Math.max(scene.zoom, CHOSEN_NODE_ZOOM);
      centreOn(node.x, node.y);
      isFitting = false;
    }
    redraw();
  }

  const listeners = {
    pointerdown(event) {
      if (event.button !== 0 || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      press = { node: nodeAt(event), x: event.offsetX, y: event.offsetY, hasMoved: false };
    },
    pointermove(event) {
      if (!event.isPrimary) return;
      if (press) drag(event);
      else hover(nodeAt(event));
    },
    pointerup() {
      if (press && !press.hasMoved) onPick(press.node);
      press = null;
    },
    pointercancel() {
      press = null;
    },
    pointerleave() {
      hover(null);
    },
    wheel(event) {
      event.preventDefault();
      // Browsers report a pinch on a touchpad as the wheel with Ctrl.
      const speed = event.ctrlKey ? PINCH_SPEED : WHEEL_SPEED;
      zoomBy(Math.exp(-event.deltaY * speed), event.offsetX, event.offsetY);
    },
    keydown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (KEY_PANS[event.key]) pan(...KEY_PANS[event.key]);
      else if (KEY_ZOOMS[event.key]) zoomBy(KEY_ZOOMS[event.key]);
      else if (event.key === "0") fitAll();
      else return;
      event.preventDefault();
    },
  };
  for (const [name, listener] of Object.entries(listeners)) canvas.addEventListener(name, listener, { passive: false });
  darkMode.onchange = redraw;
  new ResizeObserver((entries) => resize(entries[0].contentRect)).observe(canvas);

  return { element: canvas, show, choose, zoomBy, fitAll };
}

function boundsOf(nodes) {
  const xs = nodes.map((node) => node.x);
  const ys = nodes.map((node) => node.y);
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/** Returns the theme's colours and font. A canvas cannot use CSS variables, so a temporary element resolves them. */
function readColours(canvas, types) {
  const probe = h("span");
  canvas.parentElement.append(probe);

  function resolve(variable, type) {
    probe.dataset.type = type;
    probe.style.color = `var(--${variable})`;
    return getComputedStyle(probe).color;
  }

  const colours = { isDark: darkMode.matches, font: getComputedStyle(canvas).fontFamily };
  for (const name of ["page", "text", "muted", "accent"]) colours[name] = resolve(name, "");
  for (const type of types) colours[type] = resolve("type", type);
  probe.remove();
  return colours;
}
