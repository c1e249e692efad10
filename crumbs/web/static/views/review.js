// Lists the memories that most need a look, a few at a time.

import { get, post } from "../lib/api.js";
import { button, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import {
  card,
  cardList,
  describeMark,
  emptyState,
  lastChanged,
  memoryBadges,
  memoryLink,
  page,
  textBelowTitle,
} from "../lib/parts.js";
import { go, refresh } from "../lib/router.js";

const PAGE_SIZE = 20;
const MESSAGES = { keep: "Kept, as still true.", retire: "Retired. It can be restored.", skip: "Set aside for now." };
const WHEN_EMPTY = "A memory that cites code shows up here when that code changes.";

export default async function reviewView() {
  const { items, total, set_aside: setAside } = await get("/review", { limit: PAGE_SIZE });
  const cards = items.length ? cardList(items, reviewCard) : emptyState("check", "Nothing needs a look", WHEN_EMPTY);
  const unlisted = total - items.length;
  const more = unlisted > 0 && h("p.muted", `${count(unlisted, "more memory follows", "more memories follow")} these.`);
  return page(
    "Needs a look",
    "Memories whose code has changed, that were reported wrong, or that have gone unchecked. The most serious come first.",
    setAside > 0 && button(`Bring back ${setAside} set aside`, restart),
    h(".stack", cards, more),
  );
}

async function restart() {
  await post("/review/restart");
  refresh();
}

function reviewCard({ memory, reasons }) {
  async function decide(action) {
    await post(`/review/${action}`, { refs: [memory.id] });
    toast(MESSAGES[action]);
    refresh();
  }

  const reasonLines = reasons.map((reason) => h("p", describeMark(reason)));
  return card(
    h(".meta", memoryBadges({ ...memory, marks: [] }), lastChanged(memory)),
    h("h2", memoryLink(memory)),
    textBelowTitle(memory),
    h(".notice", reasonLines),
    h(
      "footer.actions",
      button("Still true", () => decide("keep"), { look: "primary" }),
      button("Edit", () => go("memories", { id: memory.id, edit: "true" })),
      button("Retire", () => decide("retire")),
      button("Skip", () => decide("skip"), { look: "quiet" }),
    ),
  );
}
