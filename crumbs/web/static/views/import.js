// Bringing in what agents already know. The plan is shown first.

import { get, post, workspace } from "../lib/api.js";
import { button, select, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { agentTitle, count, label, number, shortPath } from "../lib/format.js";
import { badges, empty, line, memoryLink, page, rows, section } from "../lib/parts.js";
import { go, refresh } from "../lib/router.js";

const HEADINGS = {
  add: "To add",
  update: "To update",
  vanished: "Gone from their source, so every agent will be given them",
  dropped: "To archive, since they are only scraps of an index or second copies",
  edited: "Changed at the source, but kept as you edited them",
  retired: "Left out, since you forgot, rejected or replaced them",
};

export default async function importing({ source }) {
  const { counts, items, skipped, warnings } = await get("/import", { from: source });
  const due = counts.add + counts.update + counts.vanished + counts.dropped;
  const same = counts.unchanged + counts.duplicate;
  const sources = [["", "All sources"], ...workspace.import_sources.map((name) => [name, label(agentTitle(name))])];
  const group = (title, found, render) =>
    found.length > 0 && section(`${title} (${number(found.length)})`, rows(found, render));
  const remark = ({ path, reason }) => line([h("span.path", shortPath(path)), h("p.muted", label(reason))]);

  async function apply() {
    const done = (await post("/import/apply", { from: source })).counts;
    toast(`Added ${count(done.add, "memory", "memories")} and updated ${number(done.update)}.`);
    refresh();
  }

  return page(
    "Import",
    "What your agents already keep for you and this project. Their files are only read.",
    [
      select("Source", sources, source, (source) => go("import", { source })),
      due > 0 && button(`Import ${number(due)}`, apply, { look: "primary" }),
    ],
    !due &&
      empty(
        "import",
        "Nothing new to import",
        `${same ? `${count(same, "memory is", "memories are")} here already. ` : ""}For a file or a folder, run \`crumbs import --from PATH\`.`,
      ),
    Object.entries(HEADINGS).map(([action, title]) =>
      group(
        title,
        items.filter((item) => item.action === action),
        itemLine,
      ),
    ),
    group("Skipped", skipped, remark),
    group("Not all understood", warnings, remark),
  );
}

const itemLine = (item) =>
  line([item.id ? memoryLink(item) : item.title, h("p.path", item.source.split("#")[0])], badges(item));
