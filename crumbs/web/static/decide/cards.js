// Draws what an item of the queue is about, and what has changed in it.

import { cardDiff, fieldDiff, lineDiff, textDiff } from "../lib/diff.js";
import { h } from "../lib/dom.js";
import { agentTitle, capitalize, timeAgo, withCode } from "../lib/format.js";
import {
  badge,
  describeMark,
  factList,
  lastChanged,
  memoryBadges,
  memoryLink,
  scopeBadge,
  textBelowTitle,
} from "../lib/parts.js";
import { whatIsProposed } from "./answers.js";

const COMPARED_FIELDS = [
  ...["description", "type", "pinned", "tags", "keywords", "subject", "expires", "paths", "commands", "enforce"],
  ...["applies_to", "risk", "policy", "unattended", "verify_with", "passes_to", "role"],
];
const KIND_NAMES = {
  enforcement: "Enforcement",
  conflict: "Conflict",
  proposal: "Proposal",
  confirmation: "Confirmation",
  review: "Needs a look",
  tidying: "Tidying",
};
const STEP_EFFECTS = {
  merge: "The first takes in the other texts word for word, and the others are retired.",
  retire: "It goes to the archive, from where it can be restored.",
  shorten: "It keeps the lines that are not removed below, and the whole text goes to the archive.",
};
const MOST_NAMED = 3;
const LONGEST_SHORT_TEXT = 600;

export function cardContent(item) {
  if (item.step) return stepContent(item);
  if (item.kind === "proposal") return proposalContent(item);
  if (item.conflict) return conflictContent(item);
  return memoryContent(item);
}

export function titleOf(item) {
  return memoriesOf(item)[0].title;
}

/** Says that an item is no longer as it was shown, with the differences. */
export function changeNotice(shown, item) {
  const earlier = memoriesOf(shown);
  const diffs = [];
  for (const [index, memory] of memoriesOf(item).entries()) {
    const old = earlier[index];
    if (old && JSON.stringify(comparedValues(old)) !== JSON.stringify(comparedValues(memory))) {
      diffs.push(fieldDiff(comparedValues(old), comparedValues(memory)));
    }
  }
  const headline = h("strong", "This has changed since it was shown. ");
  return h(".notice.stack.changed", { role: "alert" }, h("p", headline, "Look at it again before you decide."), diffs);
}

/** The server's sentences name memories by id. This calls them "the old one" and "the new one" instead. */
export function withoutIds(sentence, conflict) {
  let text = sentence;
  for (const old of conflict.old) {
    const name = conflict.old.length > 1 ? `“${old.title}”` : "the old one";
    text = text.replaceAll(old.id, name);
  }
  text = text.replaceAll(conflict.new.id, "the new one");
  text = text.replaceAll(". the ", ". The ");
  return withCode(capitalize(text));
}

function memoriesOf({ memory, conflict, step }) {
  if (step) return step.memories;
  if (conflict) return [conflict.new, ...conflict.old];
  return [memory, ...(memory.awaiting ?? [])];
}

function comparedValues(memory) {
  const values = { text: memory.body };
  const isTitleInText = memory.body.replace(/\s+/g, " ").includes(memory.title.replace(/[.…]+$/, ""));
  values.title = isTitleInText ? "" : memory.title;
  for (const name of COMPARED_FIELDS) values[name] = memory[name];
  return values;
}

function metaLine(item, ...content) {
  return h(".meta", h("strong.kind", KIND_NAMES[item.kind]), content);
}

/** Keeps a long text from filling the screen. What would come into force is never put in one of these. */
function scrolling(content) {
  return content && h(".scrolls", { tabindex: 0 }, content);
}

function textOf(memory) {
  const text = textBelowTitle(memory);
  return memory.body.length > LONGEST_SHORT_TEXT ? scrolling(text) : text;
}

/** Shows short texts whole, and of long ones only the lines that differ. */
function differences(comparison) {
  const isShort = Math.max(comparison.before.length, comparison.after.length) <= LONGEST_SHORT_TEXT;
  return isShort ? cardDiff(comparison) : scrolling(lineDiff(comparison.before, comparison.after));
}

function reach(memory, enforcement) {
  const triggers = [...memory.paths, ...memory.commands].map((pattern) => [" ", h("code", pattern)]);
  return [
    triggers.length > 0 && h("p.muted", "Comes up for", triggers),
    memory.enforce && h("p", `${enforcement}: `, h("code", memory.enforce)),
    memory.verify_with && h("p.muted", "Is checked with ", h("code", memory.verify_with)),
    memory.applies_to && h("p.muted", `Only for ${memory.applies_to}.`),
    memory.expires && h("p.muted", `Expires on ${memory.expires.slice(0, "2000-01-01".length)}.`),
  ];
}

function wholeText(memory) {
  return [memory.description && h("p.muted", memory.description), textBelowTitle(memory)];
}

function proposalContent(item) {
  const { memory: proposal, conflict } = item;
  const what = whatIsProposed(proposal);
  const badges = what === "memory" ? memoryBadges({ ...proposal, status: null }) : [badge(what), scopeBadge(proposal)];
  const warning = item.alone && badge("changes an enforced rule", "bad");
  const others = conflict?.old.filter((old) => !proposal.awaiting.some(({ path }) => path === old.path)) ?? [];
  const comparisons = proposal.awaiting.map((old) => comparison(old, proposal));
  const hasOwnReason = conflict && (conflict.kind === "sync" || others.length > 0 || /^Distill/.test(conflict.reason));
  const agent = proposal.proposed_by && h("span", `by ${agentTitle(proposal.proposed_by)}`);
  const origin = [proposal.pinned && badge("pinned", "warn"), agent, h("span", proposal.author ?? proposal.source)];
  return [
    metaLine(item, badges, warning, origin, timeAgo(proposal.created)),
    h("h2", { dir: "auto" }, withCode(proposal.title)),
    proposal.edge?.evidence && h("p.muted", `Evidence: ${proposal.edge.evidence}`),
    hasOwnReason && h("p.muted", withoutIds(conflict.reason, conflict)),
    comparisons.length > 0 ? comparisons : wholeText(proposal),
    proposal.closes?.map((goal) => h("p.muted", "Closes the goal ", memoryLink(goal))),
    reach(proposal, "Would be enforced"),
    others.map((old) => [h("p.muted", "Is at odds with ", memoryLink(old)), scrolling(textDiff(old.body, ""))]),
    others.length > 0 && h("p.muted", "If you approve: ", withoutIds(conflict.choices.new, conflict)),
  ];
}

/** Shows what the proposal would do to an existing memory. */
function comparison(old, proposal) {
  const what = whatIsProposed(proposal);
  const heading = h("p.muted", what === "forget" ? "Forgets " : "Replaces ", memoryLink(old));
  if (what === "memory") return [heading, fieldDiff(comparedValues(old), comparedValues(proposal))];
  return [heading, textDiff(old.body, "")];
}

function conflictContent(item) {
  const { conflict } = item;
  const oldName = (index) => (conflict.old.length > 1 ? `Old ${index + 1}` : "Old");
  const sides = conflict.old.map((old, index) => [oldName(index), sideSummary(old)]);
  sides.push(["New", sideSummary(conflict.new)]);
  return [
    metaLine(item, badge(conflict.kind, "warn")),
    h("h2", withoutIds(conflict.reason, conflict)),
    factList(sides),
    differences(conflict),
  ];
}

function sideSummary(memory) {
  const created = memory.created ? ["created ", timeAgo(memory.created)] : "undated";
  return [memoryLink(memory), scopeBadge(memory), h("span.muted", created)];
}

function memoryContent(item) {
  const { memory, consent, reasons } = item;
  const comesIntoForce = item.to_enforce || consent;
  const reasonLines = reasons.map((reason) => h("p", describeMark(reason)));
  return [
    metaLine(item, memoryBadges({ ...memory, marks: [] }), consent && consentBadges(consent), lastChanged(memory)),
    h("h2", { dir: "auto" }, memoryLink(memory)),
    reasons.length > 0 && h(".notice.reasons", reasonLines),
    comesIntoForce ? wholeText(memory) : textOf(memory),
    comesIntoForce && reach(memory, item.to_enforce ? "It is not your own rule, and asks to be enforced" : "Enforce"),
  ];
}

function consentBadges({ risk, backlog, last_answer: lastAnswer }) {
  return [
    risk === "sensitive" && badge("sensitive", "bad"),
    backlog && badge(`${backlog === "applied" ? "used" : "skipped"} while you were away`, "warn"),
    lastAnswer && lastAnswer !== "confirmed" && badge(`last answer: ${lastAnswer}`, "warn"),
  ];
}

function stepContent(item) {
  const { step } = item;
  return [
    metaLine(item, badge(step.action)),
    memoriesHeading(step.memories),
    h("p", withCode(step.reason)),
    h("p.muted", STEP_EFFECTS[step.action] ?? `${step.summary.replace(step.memories[0].id, "it")}.`),
    step.action === "retire" ? textOf(step.memories[0]) : differences(step),
  ];
}

function memoriesHeading(memories) {
  const heading = h("h2");
  for (const memory of memories.slice(0, MOST_NAMED)) {
    if (heading.hasChildNodes()) heading.append(h("span.muted", " + "));
    heading.append(memoryLink(memory));
  }
  if (memories.length > MOST_NAMED) heading.append(` and ${memories.length - MOST_NAMED} more`);
  return heading;
}
