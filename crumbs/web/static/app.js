// Draws the view that the address names.

import { STOPPED, get, workspace } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { fill, runTracker } from "./lib/dom.js";
import { onKey } from "./lib/keys.js";
import { emptyState } from "./lib/parts.js";
import { readAddress, refresh } from "./lib/router.js";
import { TITLES, drawSidebar, showWaitingCounts } from "./sidebar.js";

const main = document.getElementById("main");
const startRun = runTracker();
let shownProject = null;

/** With `keepsPosition`, the scroll position and the focused row stay as they were. */
async function draw({ keepsPosition = false } = {}) {
  const isLatest = startRun();
  const { view, params } = readAddress();
  const name = Object.hasOwn(TITLES, view) ? view : "memories";
  const isAnotherProject = shownProject !== params.project;
  let content;
  main.ariaBusy = "true";
  try {
    if (isAnotherProject) Object.assign(workspace, await get("/workspace"));
    shownProject = params.project;
    drawSidebar(name);
    const buildView = await loadView(name);
    content = await buildView(params);
  } catch (error) {
    content = emptyState("conflicts", "This view cannot be shown", error.message, button("Try again", refresh));
  }
  if (!isLatest()) return;
  if (keepsPosition) showInPlace(content);
  else showFromTop(content);
  main.ariaBusy = null;
  document.title = `${TITLES[name]} · crumbs`;
  if (isAnotherProject) showWaitingCounts();
}

async function loadView(name) {
  try {
    const module = await import(`./views/${name}.js`);
    return module.default;
  } catch (error) {
    // A failed fetch is a TypeError, and its own message would show the token.
    if (error instanceof TypeError) throw new Error(STOPPED);
    throw error;
  }
}

function showFromTop(content) {
  fill(main, content);
  main.scrollTop = 0;
  const target = main.querySelector("[autofocus]") ?? main;
  target.focus({ preventScroll: true });
}

function showInPlace(content) {
  const scrollTop = main.scrollTop;
  const focusedIndex = allRows().findIndex((row) => row.contains(document.activeElement));
  fill(main, content);
  main.scrollTop = scrollTop;
  if (focusedIndex < 0) return;
  const row = allRows()[focusedIndex] ?? allRows().at(-1);
  row?.focus({ preventScroll: true });
}

function allRows() {
  return [...main.querySelectorAll("[data-row]")];
}

addEventListener("hashchange", () => draw());
addEventListener("crumbs:refresh", () => draw({ keepsPosition: true }));
addEventListener("crumbs:changed", showWaitingCounts);
addEventListener("focus", showWaitingCounts);
addEventListener("keydown", onKey);
draw();
