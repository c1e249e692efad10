// The dialogs that show a task, edit it, and move it to another state.

import { apiPath, get, post } from "../lib/api.js";
import { button, dialog, field, select, toast, wordOptions } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { capitalize, timeAgo, withCode } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { badge, factList, lastChanged } from "../lib/parts.js";
import { refresh } from "../lib/router.js";

const PRIORITIES = ["urgent", "high", "normal", "low"];
const PRIORITY_TONES = { urgent: "bad", high: "warn" };
// The button for any other move has the move's own name.
const MOVE_TITLES = { done: "Mark done", cancel: "Cancel task" };
const SHORT_COMMIT_LENGTH = 12;

export function taskBadges(task) {
  const closedSubtasks = task.subtasks.filter((subtask) => ["done", "cancelled"].includes(subtask.state));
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

/** Makes one of the task's `moves`, such as "activate". To block or cancel it, the user is first asked why. */
export async function moveTask(task, move) {
  async function send(values) {
    const result = await post(apiPath`/tasks/${task.id}/${move}`, values);
    toast(describeMove(result));
    refresh();
  }

  if (move === "block" || move === "cancel") {
    const why = field("Why", h("input", { name: "why", required: move === "block" }));
    dialog(`${capitalize(move)} “${task.title}”`, why, `${capitalize(move)} task`, send);
  } else {
    await send();
  }
}

function describeMove({ outcome, affected }) {
  const sentences = [`${capitalize(outcome)}.`];
  for (const other of affected) {
    const state = other.state === "backlog" ? "in the backlog" : other.state;
    sentences.push(`“${other.title}” is now ${state}.`);
  }
  return sentences.join(" ");
}

export async function openTask(id) {
  const task = await fetchTask(id);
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
    if (move === "activate" && task.active_here) continue;
    buttons.append(closingButton(MOVE_TITLES[move] ?? capitalize(move), () => moveTask(task, move)));
  }
  buttons.append(closingButton("Edit", () => editTask(task), { look: "quiet" }));

  const content = [
    h(".meta", { tabindex: -1, autofocus: true }, badge(task.state), taskBadges(task)),
    buttons,
    task.description && markdown(task.description),
    taskFacts(task),
    h("dl.facts.timeline", task.timeline.map(timelineEntry)),
    field("Note", note),
  ];
  const element = dialog(task.title, content, "Add note", addNoteAndReopen);
}

async function fetchTask(id) {
  const { task } = await get(apiPath`/tasks/${id}`);
  return task;
}

function taskFacts(task) {
  return factList([
    ["Reason", task.reason],
    ["Done when", oneBelowAnother(task.criteria, withCode)],
    ["Looks finished", task.ripe && capitalize(task.ripe_reason)],
    ["Subtasks", oneBelowAnother(task.subtasks, titleAndState)],
    ["Blocked by", oneBelowAnother(task.blocked_by, titleAndState)],
    ["Files", task.files.map((file) => h("code", file))],
    ["Commit", task.commit && h("code", task.commit.slice(0, SHORT_COMMIT_LENGTH))],
    ["Pull request", task.pr],
  ]);
}

function oneBelowAnother(items, render) {
  if (!items.length) return null;
  const lines = items.map((item) => h("div", render(item)));
  return h("div", lines);
}

function titleAndState(task) {
  return [task.title, " ", badge(task.state)];
}

function timelineEntry(entry) {
  const text = h("span", h("strong", capitalize(entry.kind)), " ", entry.text);
  return [h("dt", timeAgo(entry.time)), h("dd", text)];
}

/** Opens the form for a task, or for a new one if none is given. Only the fields that were changed are sent. */
export function editTask(task) {
  const original = formValues(task);
  let lastSeen = original;

  /** Throws if someone else has changed one of these fields. The user has then been told, so a second save succeeds. */
  async function refuseIfChanged(names) {
    const current = formValues(await fetchTask(task.id));
    const changedNames = names.filter((name) => current[name] !== lastSeen[name]);
    lastSeen = current;
    if (!changedNames.length) return;
    const changes = changedNames.map((name) => `${name} is now “${current[name]}”`);
    throw new Error(`It changed meanwhile: its ${changes.join(", ")}. Save again to replace that.`);
  }

  async function save(values) {
    const names = Object.keys(values).filter((name) => values[name] !== original[name]);
    if (task) await refuseIfChanged(names);
    const changes = {};
    for (const name of names) changes[name] = name === "criteria" ? values[name].split("\n") : values[name];
    const path = task ? apiPath`/tasks/${task.id}/edit` : "/tasks";
    if (names.length) await post(path, changes);
    refresh();
  }

  dialog(task ? "Edit task" : "New task", formFields(original), "Save", save);
}

function formValues(task) {
  if (!task) return { title: "", description: "", priority: "normal", criteria: "" };
  return {
    title: task.title,
    description: task.description ?? "",
    priority: task.priority,
    criteria: task.criteria.join("\n"),
  };
}

function formFields({ title, description, criteria, priority }) {
  return [
    field("Title", h("input", { name: "title", required: true, autocomplete: "off", value: title })),
    field("Description", h("textarea", { name: "description", rows: 3, value: description })),
    field("Done when", h("textarea", { name: "criteria", rows: 2, value: criteria }), "One criterion a line"),
    field("Priority", select("Priority", wordOptions(PRIORITIES), priority, null, { name: "priority" })),
  ];
}
