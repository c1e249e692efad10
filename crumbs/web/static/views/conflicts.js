// Lists the memories that disagree, and the ways to settle each conflict.

import { get, post } from "../lib/api.js";
import { button, dialog, toast } from "../lib/controls.js";
import { cardDiff } from "../lib/diff.js";
import { h } from "../lib/dom.js";
import { capitalize, count, withCode } from "../lib/format.js";
import {
  badge,
  card,
  cardList,
  emptyState,
  factList,
  lastChanged,
  memoryLink,
  page,
  scopeBadge,
} from "../lib/parts.js";
import { refresh } from "../lib/router.js";

const WHEN_EMPTY = "Contradictions, contested memories of others, and the losing side of a sync show up here.";

export default async function conflictsView() {
  const { conflicts } = await get("/conflicts");
  return page(
    "Conflicts",
    "Memories that cannot both be true. The one that you do not keep is retired, never erased.",
    [keepAllButton("old", conflicts), keepAllButton("new", conflicts)],
    conflicts.length ? cardList(conflicts, conflictCard) : emptyState("check", "No conflicts", WHEN_EMPTY),
  );
}

/** Returns a button that settles every conflict in which this side can be kept, if there are several. */
function keepAllButton(side, allConflicts) {
  const conflicts = allConflicts.filter((conflict) => side in conflict.choices);
  if (conflicts.length < 2) return null;
  const text = `Keep all ${side}`;

  function confirm() {
    const effects = h("ul");
    for (const conflict of conflicts) {
      effects.append(h("li", h("strong", conflict.new.title), ": ", withoutIds(conflict.choices[side], conflict)));
    }
    dialog(`Settle ${count(conflicts.length, "conflict")}?`, effects, text, () => keep(side, conflicts));
  }

  return button(text, confirm);
}

async function keep(side, conflicts) {
  const ids = conflicts.map((conflict) => conflict.id);
  const { results } = await post("/conflicts/resolve", { ids, keep: side });
  const unsettled = results.find((result) => !result.kept);
  if (unsettled) toast(unsettled.effect, { isError: true });
  else toast(`Settled ${count(results.length, "conflict")}.`);
  refresh();
}

/** The server's sentences name memories by id. This calls them "the old one" and "the new one" instead. */
function withoutIds(sentence, conflict) {
  let text = sentence;
  for (const old of conflict.old) {
    const name = conflict.old.length > 1 ? `“${old.title}”` : "the old one";
    text = text.replaceAll(old.id, name);
  }
  text = text.replaceAll(conflict.new.id, "the new one");
  text = text.replaceAll(". the ", ". The ");
  return withCode(capitalize(text));
}

function conflictCard(conflict) {
  const sides = conflict.old.map((old) => ["Old", memorySummary(old)]);
  sides.push(["New", memorySummary(conflict.new)]);
  const choices = h("footer.choices");
  for (const [side, effect] of Object.entries(conflict.choices)) {
    const keepButton = button(`Keep ${side}`, () => keep(side, [conflict]));
    choices.append(h(".choice", keepButton, h("span.muted", withoutIds(effect, conflict))));
  }
  return card(
    h(".meta", badge(conflict.kind, "warn")),
    h("h2", withoutIds(conflict.reason, conflict)),
    factList(sides),
    cardDiff(conflict),
    choices,
  );
}

function memorySummary(memory) {
  return [memoryLink(memory), scopeBadge(memory), h("span.muted", lastChanged(memory))];
}
