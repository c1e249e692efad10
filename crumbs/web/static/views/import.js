// Imports what agents already know. The plan is shown first.

import { get, post, workspace } from "../lib/api.js";
import { button, select, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { agentTitle, capitalize, count, number } from "../lib/format.js";
import { emptyState, filePath, listSection, memoryBadges, memoryLink, page, row } from "../lib/parts.js";
import { go, refresh } from "../lib/router.js";

const ACTION_HEADINGS = {
  add: "To add",
  update: "To update",
  vanished: "Gone from their source, so every agent will be given them",
  dropped: "To archive, since they are only scraps of an index or second copies",
  edited: "Changed at the source, but kept as you edited them",
  retired: "Left out, since you forgot, rejected or replaced them",
};

export default async function importView({ source }) {
  const { counts, items, skipped, warnings } = await get("/import", { from: source });
  const changeCount = counts.add + counts.update + counts.vanished + counts.dropped;
  const sections = [];
  for (const [action, heading] of Object.entries(ACTION_HEADINGS)) {
    const withAction = items.filter((item) => item.action === action);
    sections.push(countedSection(heading, withAction, itemRow));
  }
  return page(
    "Import",
    "What your agents already keep for you and this project. Their files are only read.",
    [
      sourceMenu(source),
      changeCount > 0 && button(`Import ${number(changeCount)}`, () => applyImport(source), { look: "primary" }),
    ],
    changeCount === 0 && nothingToImport(counts),
    sections,
    countedSection("Skipped", skipped, problemRow),
    countedSection("Not all understood", warnings, problemRow),
  );
}

function sourceMenu(source) {
  const sources = workspace.import_sources.map((name) => [name, capitalize(agentTitle(name))]);
  return select("Source", [["", "All sources"], ...sources], source, (chosen) => go("import", { source: chosen }));
}

async function applyImport(source) {
  const { counts } = await post("/import/apply", { from: source });
  toast(`Added ${count(counts.add, "memory", "memories")} and updated ${number(counts.update)}.`);
  refresh();
}

function nothingToImport(counts) {
  const known = counts.unchanged + counts.duplicate;
  let text = "For a file or a folder, run `crumbs import --from PATH`.";
  if (known) text = `${count(known, "memory is", "memories are")} here already. ${text}`;
  return emptyState("import", "Nothing new to import", text);
}

function countedSection(title, items, render) {
  return listSection(`${title} (${number(items.length)})`, items, render);
}

function itemRow(item) {
  const title = item.id ? memoryLink(item) : item.title;
  const [file] = item.source.split("#");
  return row([title, h("p.path", file)], memoryBadges(item));
}

function problemRow({ path, reason }) {
  return row([filePath(path), h("p.muted", capitalize(reason))]);
}
