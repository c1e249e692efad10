// The task board. A card is moved by dragging it, or from its details.

import { get, workspace } from "../lib/api.js";
import { attempt, button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { capitalize, number } from "../lib/format.js";
import { emptyState, filePath, fillInBatches, page } from "../lib/parts.js";
import { editTask, moveTask, openTask, taskBadges } from "./task.js";

// A column holds the tasks in its `states`, and its `moves` are those that lead into it.
const COLUMNS = [
  { name: "Backlog", states: ["backlog"], moves: ["pause", "unblock", "reopen"] },
  { name: "Active", states: ["active"], moves: ["activate"] },
  { name: "Blocked", states: ["blocked"], moves: ["block"] },
  { name: "Closed", states: ["done", "cancelled"], moves: ["done"] },
];
const BATCH_SIZE = 20;
const INTRODUCTION = "Agents are given the active task first. Its edits and test runs are recorded as they happen.";
const WHEN_EMPTY = "A task carries work from one conversation to the next. Add one here, or ask an agent to.";

let draggedTask = null;

export default async function tasksView() {
  if (!workspace.project) {
    const message = emptyState("tasks", "Tasks belong to a project", "Choose one at the top of the sidebar.");
    return page("Tasks", INTRODUCTION, null, message);
  }
  const { tasks, problems } = await get("/tasks", { all: true });
  const attributes = { look: "primary", iconName: "plus", "aria-keyshortcuts": "n" };
  const newButton = button("New task", () => editTask(), attributes);
  const notices = problems.map(({ path, problem }) => h("p.notice", filePath(path), `: ${problem}`));
  const view = page("Tasks", INTRODUCTION, newButton, h(".stack", notices, board(tasks)));
  view.classList.add("wide");
  return view;
}

function board(tasks) {
  if (!tasks.length) return emptyState("tasks", "No tasks yet", WHEN_EMPTY);
  const columns = COLUMNS.map((column) => boardColumn(column, tasks));
  return h(".board", columns);
}

function boardColumn({ name, states, moves }, allTasks) {
  const tasks = allTasks.filter((task) => states.includes(task.state));

  /** Returns the move that would bring the dragged task into this column, if there is one. */
  function dropMove() {
    if (!draggedTask || tasks.includes(draggedTask)) return null;
    return moves.find((move) => draggedTask.moves.includes(move));
  }

  // Cancelling this event tells the browser that a drop is allowed.
  function ondragover(event) {
    if (dropMove()) event.preventDefault();
  }

  function ondrop() {
    attempt(() => moveTask(draggedTask, dropMove()));
  }

  const heading = h("h2", name, h("span.muted", number(tasks.length)));
  const cards = fillInBatches(h(".stack"), tasks, taskCard, BATCH_SIZE);
  return h("section.column", { "aria-label": name, ondragover, ondrop }, heading, cards);
}

function taskCard(task) {
  const open = () => attempt(() => openTask(task.id));
  const attributes = {
    role: "button",
    tabindex: 0,
    "data-row": true,
    draggable: "true",
    onclick: open,
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      open();
    },
    ondragstart() {
      draggedTask = task;
    },
    ondragend() {
      draggedTask = null;
    },
  };
  const reason = task.reason ?? waitingReason(task);
  return h(
    ".ticket",
    attributes,
    h("strong", task.title),
    reason && h("p.muted", capitalize(reason)),
    h(".meta", taskBadges(task)),
  );
}

function waitingReason(task) {
  const [blocker] = task.blocked_by;
  if (task.state !== "blocked" || !blocker) return null;
  return `waits for “${blocker.title}”`;
}
