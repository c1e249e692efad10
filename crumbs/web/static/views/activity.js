// Lists who changed what and when, and lets the user undo it.

import { get, post, workspace } from "../lib/api.js";
import { attempt, button, toast } from "../lib/controls.js";
import { patch } from "../lib/diff.js";
import { fill, h } from "../lib/dom.js";
import { agentTitle, capitalize, longDate, number } from "../lib/format.js";
import { badge, emptyState, memoryLink, page, section } from "../lib/parts.js";
import { go, refresh } from "../lib/router.js";

const PAGE_SIZE = 40;
const MOST_ITEMS = 4;
const MOST_DIFFS = 50;
const INTERFACES = { web: "in the browser", mcp: "through MCP", worker: "in the background", hook: "in a hook" };

/** With `ref`, only the changes to that memory are listed. */
export default async function activityView({ ref }) {
  const days = h(".days");
  const more = h(".more");
  const taskTitles = workspace.project && !ref ? await taskTitlesByPath() : new Map();
  let lastDate = null;
  let lastList = null;

  function addChange(change) {
    const date = longDate(change.time);
    if (date !== lastDate) {
      lastDate = date;
      lastList = h("ul.rows");
      days.append(section(date, lastList));
    }
    lastList.append(changeRow(change, taskTitles));
  }

  async function loadPage(before) {
    const { changes, truncated } = await get("/log", { ref, before, limit: PAGE_SIZE });
    for (const change of changes) addChange(change);
    const loadEarlier = () => loadPage(changes.at(-1).id);
    fill(more, truncated && button("Show earlier changes", loadEarlier, { look: "quiet" }));
  }

  await loadPage();
  const content = days.hasChildNodes()
    ? [days, more]
    : emptyState(
        "activity",
        "Nothing has happened yet",
        "Whatever you or an agent saves, edits or retires is listed here.",
      );
  if (ref) {
    const showAll = button("Show all activity", () => go("activity"));
    return page("Activity", "The changes to one memory.", showAll, content);
  }
  const introduction = "Every change made on this machine. An undo is a change too, and can be undone.";
  return page("Activity", introduction, null, content);
}

async function taskTitlesByPath() {
  const { tasks } = await get("/tasks", { all: true });
  return new Map(tasks.map((task) => [task.path, `the task “${task.title}”`]));
}

function changeRow(change, taskTitles) {
  const clock = new Date(change.time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const items = change.items.slice(0, MOST_ITEMS).map((item) => itemLine(item, taskTitles));
  const unlisted = change.total - MOST_ITEMS;
  return h(
    "li.change",
    { "data-row": true, tabindex: -1 },
    h("time", { datetime: change.time }, clock),
    h(".main", items, unlisted > 0 && h("p.muted", `and ${number(unlisted)} more`), changeDetails(change)),
    h(".aside", undoControl(change)),
  );
}

function itemLine(item, taskTitles) {
  const what = h("span.what", capitalize(item.what));
  if (item.id && item.what !== "erased") return h("div", what, memoryLink(item));
  return h("div", what, taskTitles.get(item.path) ?? item.title);
}

/** Says who made the change. Its diffs are fetched when it is first unfolded. */
function changeDetails(change) {
  const diffs = h(".stack");

  async function loadDiffs() {
    if (diffs.hasChildNodes()) return;
    const { changes } = await get("/log", { ref: change.id });
    const items = changes[0].items.slice(0, MOST_DIFFS).filter((item) => item.diff);
    const patches = items.map((item) => patch(item.diff.split("\n")));
    fill(diffs, patches);
  }

  const words = [`By ${authorOf(change)}`, INTERFACES[change.door], `· ${change.action}`];
  const summary = h("summary", words.filter(Boolean).join(" "));
  return h("details", { ontoggle: () => attempt(loadDiffs) }, summary, diffs);
}

function authorOf({ who, door }) {
  if (who === "user") return "you";
  if (who) return agentTitle(who);
  return door === "cli" ? "an agent or a script" : "an agent";
}

function undoControl(change) {
  if (change.undone_by) return badge("undone");
  if (change.obstacle) return h("span", { title: capitalize(change.obstacle) }, "Final");
  return button("Undo", () => undo(change), { look: "quiet" });
}

async function undo(change) {
  await post("/undo", { ref: change.id });
  toast("Undone.");
  refresh();
}
