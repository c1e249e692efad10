// Places nodes by forces: all repel each other, edges pull, and a weak gravity keeps the pieces together.

const EDGE_LENGTH = 70;
const HINT_STRENGTH = 0.3; // A shared tag pulls less than a relation or a link.
const REPULSION = 170;
const SOFTENING = 20; // Added to a squared distance, so that two nodes in one place do not fly apart.
const GRAVITY = 0.05;
const SIDEWAYS_GRAVITY = 0.7 * GRAVITY; // It is weaker, because screens are wider than they are tall.
const DAMPING = 0.6;
// Every force is scaled by the heat, which falls at each step until the layout is cold and stops.
const COOLING = 0.975;
const COLD = 0.005;
const DRAG_HEAT = 0.08;
const SPIRAL_SPACING = 20;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Returns a simulation that moves the nodes' `x` and `y`. A node with `isFixed` stays where it is.
 *
 * Nothing in it is random, so the same graph always looks the same.
 */
export function createLayout(nodes, edges) {
  // Positions and velocities are in typed arrays, since `repel` visits every pair of nodes.
  const x = new Float64Array(nodes.length);
  const y = new Float64Array(nodes.length);
  const vx = new Float64Array(nodes.length);
  const vy = new Float64Array(nodes.length);
  const indexOf = new Map(nodes.map((node, index) => [node, index]));
  let heat = 1;
  placeOnSpiral(nodes);

  function repel() {
    for (let a = 0; a < nodes.length; a++) {
      for (let b = a + 1; b < nodes.length; b++) {
        const dx = x[a] - x[b];
        const dy = y[a] - y[b];
        const force = (REPULSION * heat) / (dx * dx + dy * dy + SOFTENING);
        vx[a] += dx * force;
        vy[a] += dy * force;
        vx[b] -= dx * force;
        vy[b] -= dy * force;
      }
    }
  }

  /** The end with fewer edges moves more, which keeps a hub from being shaken about. */
  function pull({ source, target, kind }) {
    const a = indexOf.get(source);
    const b = indexOf.get(target);
    const dx = x[b] + vx[b] - x[a] - vx[a];
    const dy = y[b] + vy[b] - y[a] - vy[a];
    const length = Math.hypot(dx, dy) || 1;
    const stretch = 1 - EDGE_LENGTH / length;
    const strength = kind === "hint" ? HINT_STRENGTH : 1;
    const degreeA = source.edges.length;
    const degreeB = target.edges.length;
    const force = (stretch * heat * strength) / Math.min(degreeA, degreeB) / (degreeA + degreeB);
    vx[a] += dx * force * degreeB;
    vy[a] += dy * force * degreeB;
    vx[b] -= dx * force * degreeA;
    vy[b] -= dy * force * degreeA;
  }

  function move(node, index) {
    if (node.isFixed) {
      vx[index] = 0;
      vy[index] = 0;
      return;
    }
    vx[index] = (vx[index] - x[index] * SIDEWAYS_GRAVITY * heat) * DAMPING;
    vy[index] = (vy[index] - y[index] * GRAVITY * heat) * DAMPING;
    node.x += vx[index];
    node.y += vy[index];
  }

  function step() {
    nodes.forEach((node, index) => {
      x[index] = node.x;
      y[index] = node.y;
    });
    repel();
    edges.forEach(pull);
    nodes.forEach(move);
    heat *= COOLING;
  }

  /** Takes steps for about that long, and at least one. Returns false if the layout had already stopped. */
  function run(milliseconds) {
    if (heat <= COLD) return false;
    const deadline = performance.now() + milliseconds;
    do {
      step();
    } while (heat > COLD && performance.now() < deadline);
    return true;
  }

  /** Sets the nodes moving again, so that they follow one that is dragged. */
  function reheat() {
    heat = Math.max(heat, DRAG_HEAT);
  }

  return { run, reheat };
}

/** Gives a first position to each node that has none. */
function placeOnSpiral(nodes) {
  nodes.forEach((node, index) => {
    const distance = SPIRAL_SPACING * Math.sqrt(index + 0.5);
    node.x ??= distance * Math.cos(index * GOLDEN_ANGLE);
    node.y ??= distance * Math.sin(index * GOLDEN_ANGLE);
  });
}
