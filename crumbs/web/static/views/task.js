// The dialogs that show a task and move it to another state.

import { apiPath, post } from "../lib/api.js";
import { button, dialog, field, select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { capitalize, timeAgo, withCode } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { badge, factList, lastChanged } from "../lib/parts.js";
import { href, refresh, updateAddress } from "../lib/router.js";
import { toastWithUndo } from "../lib/undo.js";
import { blockerPicker, editTask, fetchTask, fetchTasks, isOpen, openBlockers, splitIds } from "./taskform.js";

const PRIORITY_TONES = { urgent: "bad", high: "warn" };
// The button for any other move has the move's own name.
const MOVE_TITLES = { done: "Mark done", cancel: "Cancel task" };
const FITNESS_LABELS = [
  ["machine", "Machine: commands can check it"],
  ["split", "Split: some of it needs a person"],
  ["human", "Human: it needs a person"],
  ["auto", "Automatic: as its criteria say"],
];
const SHORT_COMMIT_LENGTH = 12;

export function taskBadges(task) {
  const closedSubtasks = task.subtasks.filter((subtask) => !isOpen(subtask));
  return [
    task.priority !== "normal" && badge(task.priority, PRIORITY_TONES[task.priority]),
    task.ripe && badge("looks finished", "good"),
    task.state === "cancelled" && badge("cancelled"),
    task.unconfirmed && badge("unconfirmed"),
    task.lease && badge(`leased to ${task.lease.owner}`),
    task.subtasks.length > 0 && badge(`${closedSubtasks.length} of ${task.subtasks.length} subtasks`),
    h("span", lastChanged(task)),
  ];
}

/** Makes one of the task's `moves`, such as "activate". The user is first asked for what the move needs or loses. */
export async function moveTask(task, move) {
  async function send(values) {
    const reply = await post(apiPath`/tasks/${task.id}/${move}`, values);
    updateAddress({ changed: task.id });
    refresh();
    toastWithUndo(describeMove(reply), reply);
  }

  function block({ why, blocked_by: ids }) {
    if (!why.trim() && !ids) throw new Error("Say why, or choose a task that it waits for.");
    return send({ why, blocked_by: splitIds(ids) });
  }

  const why = field("Why", h("input", { name: "why", autocomplete: "off" }));
  const blockers = openBlockers(task);
  if (move === "cancel") {
    dialog(`Cancel “${task.title}”`, why, "Cancel task", send);
  } else if (move === "block") {
    const isCandidate = (other) => other.id !== task.id && !task.waiting_on.includes(other.id);
    const candidates = (await fetchTasks()).filter(isCandidate);
    dialog(`Block “${task.title}”`, [why, blockerPicker(candidates, [])], "Block task", block);
  } else if (move === "unblock" && blockers.length > 0) {
    const warning = h("p", `It still waits for ${quotedTitles(blockers)}. Unblocking it ends that.`);
    dialog(`Unblock “${task.title}”?`, warning, "Unlink and unblock", send);
  } else {
    await send();
  }
}

function quotedTitles(tasks) {
  return new Intl.ListFormat("en").format(tasks.map((task) => `“${task.title}”`));
}

function describeMove({ outcome, task, affected, dropped = [] }) {
  const sentences = [`${capitalize(outcome)}.`];
  if (dropped.length > 0) sentences.push(`It no longer waits for ${quotedTitles(dropped)}.`);
  if (outcome === "reopened" && task.state === "blocked") {
    sentences.push(`It waits for ${quotedTitles(openBlockers(task))}.`);
  }
  for (const other of affected) {
    const state = other.state === "backlog" ? "in the backlog" : other.state;
    sentences.push(`“${other.title}” is now ${state}.`);
  }
  return sentences.join(" ");
}

export async function openTask(id) {
  const [task, allTasks] = await Promise.all([fetchTask(id), fetchTasks()]);
  const note = h("textarea", { rows: 2, required: true, placeholder: "What was done or found" });

  async function saveNote() {
    await post(apiPath`/tasks/${id}/log`, { text: note.value });
    refresh();
  }

  async function addNoteAndReopen() {
    await saveNote();
    await openTask(id);
  }

  /** Returns a button that closes the dialog before it acts. A note that was typed is saved first. */
  function closingButton(text, action, attributes) {
    async function closeAndAct() {
      if (note.value.trim()) await saveNote();
      element.close();
      await action();
    }
    return button(text, closeAndAct, attributes);
  }

  const buttons = h(".actions");
  for (const move of task.moves) {
    if (move === "activate" && (task.active_here || openBlockers(task).length > 0)) continue;
    buttons.append(closingButton(MOVE_TITLES[move] ?? capitalize(move), () => moveTask(task, move)));
  }
  buttons.append(closingButton("Edit", () => editTask(task), { look: "quiet" }));
  if (isOpen(task)) buttons.append(closingButton("Add subtask", () => editTask(null, task), { look: "quiet" }));
  if (isOpen(task)) buttons.append(closingButton("Add artifact", () => addArtifact(task), { look: "quiet" }));
  buttons.append(closingButton("Set fitness", () => setFitness(task), { look: "quiet" }));

  function taskLink(other) {
    const link = closingButton(other.title, () => openTask(other.id), { look: "link" });
    return h(".linked", link, badge(other.state));
  }

  const content = [
    h(".meta", { tabindex: -1, autofocus: true }, badge(task.state), taskBadges(task)),
    buttons,
    task.description && markdown(task.description),
    taskFacts(task, allTasks, taskLink),
    h("dl.facts.timeline", task.timeline.map((entry) => timelineEntry(entry, allTasks))),
    field("Note", note),
  ];
  const element = dialog(task.title, content, "Add note", addNoteAndReopen);
}

function addArtifact(task) {
  const input = h("input", { name: "artifact", required: true, autocomplete: "off" });
  const path = field("File or folder", input, "From the project's top. It is not copied.");
  dialog(`Add an artifact to “${task.title}”`, path, "Add", (values) => saveAndReopen(task, "evidence", values));
}

function setFitness(task) {
  const own = task.fitness?.by_user ? task.fitness : null;
  const why = field("Why", h("input", { name: "why", autocomplete: "off", value: own?.reason ?? "" }));
  const labels = select("Label", FITNESS_LABELS, own?.label ?? "auto", null, { name: "label" });

  // The old reason belongs to the old label.
  labels.addEventListener("change", () => {
    const input = why.querySelector("input");
    if (input.value === own?.reason) input.value = "";
  });

  const content = [field("Label", labels), why];
  dialog(`Fitness of “${task.title}”`, content, "Save", (values) => saveAndReopen(task, "fitness", values));
}

async function saveAndReopen(task, action, values) {
  await post(apiPath`/tasks/${task.id}/${action}`, values);
  refresh();
  await openTask(task.id);
}

function describeFitness({ label, reason, stale, by_user: isOwn }) {
  const badges = [isOwn && badge("your label"), stale && badge("stale", "warn")];
  return h("span", `${capitalize(label)}, since `, withCode(reason), " ", badges);
}

function taskFacts(task, allTasks, taskLink) {
  const parents = allTasks.filter((other) => other.id === task.parent);
  const waiting = allTasks.filter((other) => other.blocked_by.some((blocker) => blocker.id === task.id));
  return factList([
    ["Reason", task.reason],
    ["Done when", oneBelowAnother(task.criteria, withCode)],
    ["Looks finished", task.ripe && capitalize(task.ripe_reason)],
    ["Part of", oneBelowAnother(parents, taskLink)],
    ["Subtasks", oneBelowAnother(task.subtasks, taskLink)],
    ["Waits for", oneBelowAnother(task.blocked_by, taskLink)],
    ["Blocks", oneBelowAnother(waiting, taskLink)],
    ["Files", task.files.map((path) => h("a.anchor", { href: href("file", { path }) }, path))],
    ["Artifacts", oneBelowAnother(task.artifacts, (path) => h("code", path))],
    ["Fitness", task.fitness && describeFitness(task.fitness)],
    ["Commit", task.commit && h("code", task.commit.slice(0, SHORT_COMMIT_LENGTH))],
    ["Pull request", task.pr],
  ]);
}

function oneBelowAnother(items, render) {
  if (!items.length) return null;
  const lines = items.map((item) => h("div", render(item)));
  return h("div", lines);
}

/** The timeline names other tasks by their ids, which the page shows nowhere. */
function timelineEntry(entry, allTasks) {
  function titleFor(word) {
    const other = allTasks.find((task) => task.id === word);
    return other ? `“${other.title}”` : word;
  }

  const text = h("span", h("strong", capitalize(entry.kind)), " ", entry.text.replace(/\b\w{10}\b/g, titleFor));
  return [h("dt", timeAgo(entry.time)), h("dd", text)];
}
