// The form for a new or an edited memory. What is typed is kept as a draft until it is saved or discarded.
//
// A draft has the form's `values`, the `base` values that it started from, and the memory's `revision` at that time.

import { apiPath, post, workspace, writableScopes } from "../lib/api.js";
import { attempt, button, dialog, field, select, toast, wordOptions } from "../lib/controls.js";
import { fieldDiff } from "../lib/diff.js";
import { fill, h } from "../lib/dom.js";
import { capitalize, withCode } from "../lib/format.js";
import { markdown } from "../lib/markdown.js";
import { readAddress } from "../lib/router.js";

// The fields that are lists, with what stands between their items in the form. The server splits at the commas.
const LIST_SEPARATORS = { tags: ", ", keywords: ", ", paths: "\n", commands: "\n" };
const HAS_MARKDOWN = /[`*#|[]|^\s*(-|\d\.) /m;
const OUTCOME_MESSAGES = { duplicate: "That was remembered already.", pending: "It waits in the inbox." };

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

  async function save({ asNew = isNew, revision = draft.revision } = {}) {
    if (form.ariaBusy || !form.reportValidity()) return;
    if (!asNew && !isChanged(draft)) {
      await finish(id);
      return;
    }
    form.ariaBusy = "true";
    try {
      const result = asNew ? await createMemory(draft) : await editMemory(id, draft, revision);
      if (result.outcome === "conflict") throw new Error("Another memory has this subject; edit that one.");
      await finish(result.memory.id);
      toast(describeSave(result));
    } catch (error) {
      fill(problem, failureNotice(error, draft, save));
      problem.scrollIntoView({ block: "nearest" });
    }
    form.ariaBusy = null;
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
  const values = { text: "", type: "fact", scope, title: "", description: "", expires: "" };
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
function editMemory(id, draft, revision) {
  return post(apiPath`/memories/${id}/edit`, { ...splitLists(changedValues(draft)), revision });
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
  const hasRareFields = Boolean(values.paths || values.commands || values.expires);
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
      ),
    ),
  ];
}

/** Explains why a save failed, and offers the ways to keep what was typed. */
function failureNotice(error, draft, save) {
  // The reply has a revision only if someone else changed the memory first.
  const { revision, memory, kind } = error.details ?? {};
  const saveAsNew = button("Save as a new memory", () => save({ asNew: true }));
  if (!revision) {
    return h(".notice.stack", h("p", withCode(error.message)), kind === "not_found" && h(".actions", saveAsNew));
  }
  const isActive = memory.status === "active";
  const headline = h("strong", `This memory ${isActive ? "changed" : "was retired"} while you were editing it. `);
  return h(
    ".notice.stack",
    h("p", headline, "Nothing was saved, and what you typed is below."),
    otherChange(draft, memory),
    h(".actions", isActive && button("Save mine over it", () => save({ revision })), saveAsNew),
  );
}

function otherChange(draft, memory) {
  const theirs = formValues(memory, Boolean(draft.base.title));
  const touchesForm = Object.keys(theirs).some((name) => theirs[name] !== draft.base[name]);
  if (touchesForm) return [h("p", "The other change:"), fieldDiff(draft.base, theirs)];
  if (memory.status === "active") return h("p", "The other change is to a field that this form leaves alone.");
  return null;
}

function describeSave({ outcome, redacted, similar }) {
  const sentences = [OUTCOME_MESSAGES[outcome] ?? "Saved."];
  if (redacted.length) sentences.push(`Left out as a secret: ${redacted.join(", ")}.`);
  if (similar.length) sentences.push(`It resembles “${similar[0].title}”.`);
  return sentences.join(" ");
}
