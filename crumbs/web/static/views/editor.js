// The form for a new or an edited memory. What is typed is kept as a draft until it is saved or discarded.
//
// A draft has the form's `values`, the `base` values that it started from, and the memory's `revision` at that time.

import { apiPath, post, workspace, writableScopes } from "../lib/api.js";
import { attempt, button, dialog, field, select, wordOptions } from "../lib/controls.js";
import { fieldDiff } from "../lib/diff.js";
import { fill, h } from "../lib/dom.js";
import { capitalize, withCode } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { mergeTexts } from "../lib/merge.js";
import { readAddress } from "../lib/router.js";
import { toastWithUndo } from "../lib/undo.js";

// The fields that are lists, with what stands between their items in the form. The server splits at the commas.
const LIST_SEPARATORS = { tags: ", ", keywords: ", ", paths: "\n", commands: "\n" };
const HAS_MARKDOWN = /[`*#|[]|^\s*(-|\d\.) /m;
const OUTCOME_MESSAGES = { duplicate: "That was remembered already.", pending: "It waits in Decide." };
const FIELD_NOUNS = { expires: "expiry" };

// A draft survives a reload but is lost with its tab, so the browser asks before leaving.
addEventListener("beforeunload", (event) => {
  if (sessionStorage.length > 0) event.preventDefault();
});

function draftKey(id) {
  return `draft ${workspace.project} ${id}`;
}

export function hasDraft(id) {
  return draftKey(id) in sessionStorage;
}

/**
 * Returns the form. `id` is a memory's id or "new", and `opened` is the server's reply for that memory.
 *
 * A stored draft is continued, and then `opened` is not needed. `onDone` is called with the id to show afterwards.
 */
export function editor(id, opened, { closeButton, onDone }) {
  const isNew = id === "new";
  const key = draftKey(id);
  const draft = JSON.parse(sessionStorage.getItem(key)) ?? startDraft(opened);
  const problem = h(".trouble", { role: "alert" });
  const preview = h(".preview");

  function oninput() {
    draft.values = Object.fromEntries(new FormData(form));
    if (isChanged(draft)) sessionStorage.setItem(key, JSON.stringify(draft));
    else sessionStorage.removeItem(key);
    const { text } = draft.values;
    fill(preview, HAS_MARKDOWN.test(text) && [h("small", "Preview"), markdown(text)]);
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(save);
  }

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }

  async function finish(nextId) {
    sessionStorage.removeItem(key);
    await onDone(nextId);
  }

  async function save({ asNew = isNew } = {}) {
    if (form.ariaBusy || !form.reportValidity()) return;
    if (!asNew && !isChanged(draft)) {
      await finish(id);
      return;
    }
    form.ariaBusy = "true";
    try {
      const result = asNew ? await createMemory(draft) : await editMemory(id, draft);
      if (result.outcome === "conflict") throw new Error("Another memory has this subject; edit that one.");
      await finish(result.memory.id);
      toastWithUndo(describeSave(result), result, { id: isNew ? "" : id });
    } catch (error) {
      fill(problem, failureNotice(error));
      problem.scrollIntoView({ block: "nearest" });
    }
    form.ariaBusy = null;
  }

  function saveAsNewButton() {
    return button("Save as a new memory", () => save({ asNew: true }));
  }

  /** Explains why a save failed, and offers the ways to keep what was typed. */
  function failureNotice(error) {
    // The reply has a revision only if someone else changed the memory first.
    const { revision, memory, kind } = error.details ?? {};
    if (!revision) {
      const offer = kind === "not_found" && h(".actions", saveAsNewButton());
      return h(".notice.stack", h("p", withCode(error.message)), offer);
    }
    const theirs = formValues(memory, Boolean(draft.base.title));
    const change = otherChange(draft.base, theirs, memory.status);
    if (memory.status !== "active") {
      const advice = "Nothing was saved, and what you typed is below.";
      return changeNotice("was retired", advice, change, saveAsNewButton());
    }
    if (takeIn(theirs, revision)) {
      const advice = "Nothing is saved yet. The form below now has both changes.";
      const saveBoth = button("Save both changes", save, { look: "primary" });
      return changeNotice("changed", advice, change, saveBoth);
    }
    const advice = "Nothing is saved yet. You both changed the same part: merge the two below and save, or choose one.";
    return changeNotice("changed", advice, change, button("Save mine over it", save), saveAsNewButton());
  }

  /** Makes the form an edit of the other version. Returns false if a field could not take both changes. */
  function takeIn(theirs, revision) {
    let hasBoth = true;
    for (const [name, mine] of Object.entries(draft.values)) {
      const merged = mergeTexts(draft.base[name], mine, theirs[name]);
      if (merged === null) hasBoth = false;
      else form.elements[name].value = merged;
    }
    draft.base = theirs;
    draft.revision = revision;
    oninput();
    return hasBoth;
  }

  async function cancel() {
    const leave = () => finish(isNew ? "" : id);
    if (hasDraft(id)) dialog("Discard what you typed?", h("p", "It has not been saved."), "Discard", leave);
    else await leave();
  }

  const saveButton = h("button.primary", { title: "Ctrl+Enter" }, "Save");
  const toolbar = h("header.toolbar", saveButton, button("Cancel", cancel, { look: "quiet" }), closeButton);
  const heading = h("h2.title", isNew ? "New memory" : "Edit memory");
  const body = h("article.stack", heading, problem, formFields(draft.values, isNew), preview);
  const form = h("form", { oninput, onsubmit, onkeydown }, toolbar, body);
  oninput();
  return form;
}

function startDraft(opened) {
  const values = opened ? formValues(opened.memory, opened.has_own_title) : blankValues();
  return { base: values, values, revision: opened?.revision };
}

function blankValues() {
  const scopes = writableScopes();
  const filteredScope = readAddress().params.scope;
  const scope = scopes.includes(filteredScope) ? filteredScope : scopes[0];
  const values = { text: "", type: "fact", scope, title: "", description: "", expires: "", role: "" };
  for (const name of Object.keys(LIST_SEPARATORS)) values[name] = "";
  return values;
}

function formValues(memory, hasOwnTitle) {
  const values = {
    text: memory.body,
    type: memory.type,
    scope: memory.scope,
    title: hasOwnTitle ? memory.title : "",
    description: memory.description ?? "",
    expires: memory.expires ?? "",
    role: memory.role ?? "",
  };
  for (const [name, separator] of Object.entries(LIST_SEPARATORS)) values[name] = memory[name].join(separator);
  return values;
}

function changedValues(draft) {
  const changed = Object.entries(draft.values).filter(([name, value]) => value !== draft.base[name]);
  return Object.fromEntries(changed);
}

function isChanged(draft) {
  return Object.keys(changedValues(draft)).length > 0;
}

function createMemory(draft) {
  const values = { scope: draft.base.scope, ...draft.values };
  const filledIn = Object.entries(values).filter(([, value]) => value);
  return post("/memories", splitLists(Object.fromEntries(filledIn)));
}

/** Only the changed fields are sent, so a save after a conflict keeps the other writer's changes to the rest. */
function editMemory(id, draft) {
  return post(apiPath`/memories/${id}/edit`, { ...splitLists(changedValues(draft)), revision: draft.revision });
}

function splitLists(values) {
  const result = { ...values };
  for (const name of Object.keys(LIST_SEPARATORS)) {
    if (name in values) result[name] = values[name].split("\n").filter((item) => item.trim());
  }
  return result;
}

function formFields(values, isNew) {
  const input = (name, placeholder) => h("input", { name, placeholder, value: values[name], autocomplete: "off" });
  const textarea = (name, attributes) => h("textarea", { name, dir: "auto", value: values[name], ...attributes });
  const menu = (name, words) => select(capitalize(name), wordOptions(words), values[name], null, { name });
  const hasRareFields = Boolean(values.paths || values.commands || values.expires || values.role);
  return [
    field("Text", textarea("text", { rows: 9, required: true }), "One fact, in Markdown"),
    field("Title", input("title", "By default, the first line")),
    field("Description", input("description", "One line that agents are given in place of a long text")),
    h(".pair", field("Type", menu("type", workspace.types)), isNew && field("Scope", menu("scope", writableScopes()))),
    h(
      ".pair",
      field("Tags", input("tags", "deploy, database")),
      field("Keywords", input("keywords", "Other words to find it by")),
    ),
    h(
      "details",
      { open: hasRareFields },
      h("summary", "When it comes up, and when it ends"),
      h(
        ".pair",
        field("Paths", textarea("paths", { rows: 2, placeholder: "migrations/**" }), "One a line"),
        field("Commands", textarea("commands", { rows: 2, placeholder: "git push" }), "One a line"),
        field("Expires", input("expires", "30d, or a date")),
        field("Role", input("role", "reviewer"), "Only for subagents of this type, and agents bound to it"),
      ),
    ),
  ];
}

function changeNotice(whatHappened, advice, change, ...buttons) {
  const headline = h("strong", `This memory ${whatHappened} while you were editing it. `);
  return h(".notice.stack", h("p", headline, advice), change, h(".actions", buttons));
}

function otherChange(base, theirs, status) {
  const touchesForm = Object.keys(theirs).some((name) => theirs[name] !== base[name]);
  if (touchesForm) return [h("p", "The other change:"), fieldDiff(base, theirs)];
  if (status === "active") return h("p", "The other change is to a field that this form leaves alone.");
  return null;
}

function describeSave({ outcome, memory, changed = [], redacted, similar }) {
  const sentences = [OUTCOME_MESSAGES[outcome] ?? "Saved."];
  const nouns = changed.filter((name) => name !== "authority").map((name) => FIELD_NOUNS[name] ?? name);
  if (nouns.length) sentences.push(`It took the new ${nouns.join(", ")}.`);
  if (changed.includes("authority")) sentences.push("It is now on your word.");
  if (memory.status === "archived" && memory.expires) {
    sentences.push("Its expiry has passed, so it is among the retired memories and agents are not given it.");
  }
  if (redacted.length) sentences.push(`Left out as a secret: ${redacted.join(", ")}.`);
  if (similar.length) sentences.push(`It resembles “${similar[0].title}”.`);
  return sentences.join(" ");
}
