// What the reading pane shows below a memory's text: how it is used, what it names, and where it comes from.

import { get, workspace } from "../lib/api.js";
import { attempt } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { agentTitle, describeEdge, number, timeAgo } from "../lib/format.js";
import { badge, factList, filePath, memoryLink } from "../lib/parts.js";
import { href } from "../lib/router.js";

const AUTHORITIES = { user: "You", agent: "An agent", import: "An import" };
const ENFORCEMENTS = {
  first: "The first matching call in each conversation is held.",
  ask: "You are asked about each matching call.",
  deny: "Each matching call is refused.",
};
const OCCASIONS = {
  start: "at the start of a conversation",
  rules: "when rules had changed",
  prompt: "for a prompt",
  action: "for a file or command",
  failure: "when a command failed",
  held: "when it held a call",
  asked: "when it put a call to you",
  refused: "when it refused a call",
};
const MOST_LISTED = 8;
const RELATIONS_DELAY_MILLISECONDS = 150;

/** `opened` is the server's reply for the memory that `ref` names. */
export function memoryFacts(ref, { memory, usage }) {
  const origin = originFacts(memory);
  const isProposal = memory.status === "pending" || memory.relations.some((relation) => relation.from);
  if (!isProposal) attempt(() => addRelations(origin, memory.id, ref));
  return [usageFacts(memory, usage), anchorFacts(memory.anchors), origin].filter((list) => list.hasChildNodes());
}

function usageFacts(memory, usage) {
  const triggers = [...memory.paths, ...memory.commands];
  return factList([
    ["Options", memory.options.join("; ")],
    ["Outcomes", memory.outcomes.map((outcome) => h("div", outcome.text, " ", timeAgo(outcome.time)))],
    ["Only for the role", memory.role],
    ["Comes up for", triggers.map(asCode)],
    ["Enforcement", describeEnforcement(memory, usage.is_enforced)],
    ["Last came up", describeOccasion(usage.last_given)],
    ["Last used", timeAgo(usage.last_used)],
  ]);
}

function describeEnforcement({ enforce, status }, isEnforced) {
  if (!enforce) return null;
  if (isEnforced) return [badge("in force", "good"), ENFORCEMENTS[enforce]];
  const why = status === "active" ? "You have not approved enforcing it." : "It is not active.";
  return [badge("not in force", "warn"), why];
}

function describeOccasion(occasion) {
  if (!occasion) return h("span.muted", "Not in any recent conversation");
  const { time, what, about, agent, session } = occasion;
  const when = session ? h("a", { href: href("context", { session }) }, timeAgo(time)) : timeAgo(time);
  const words = [agent && `in ${agentTitle(agent)}`, OCCASIONS[what]].filter(Boolean).join(", ");
  return h("span", when, ` ${words}`, about && [": ", asCode(about)]);
}

/** Lists what the text names, which is how it comes up without a trigger of its own. */
function anchorFacts({ files, folders, symbols, commands, errors, numbers, commits }) {
  return factList([
    ["Files it names", firstFew(files, fileLink)],
    ["Folders it names", firstFew(folders, fileLink)],
    ["Symbols", firstFew(symbols, asCode)],
    ["Commands", firstFew(commands, asCode)],
    ["Errors", firstFew(errors, asCode)],
    ["Issues", firstFew(numbers, asCode)],
    ["Commits", firstFew(commits, asCode)],
  ]);
}

function asCode(text) {
  return h("code", text);
}

function fileLink(path) {
  return workspace.project ? h("a.anchor", { href: href("file", { path }) }, path) : asCode(path);
}

/** Returns the first items, and a button that puts the rest in its own place. */
function firstFew(items, render) {
  if (items.length <= MOST_LISTED + 1) return items.map(render);
  const rest = items.slice(MOST_LISTED);
  const onclick = () => more.replaceWith(...rest.map(render));
  const more = h("button.link", { type: "button", onclick }, `and ${number(rest.length)} more`);
  return [items.slice(0, MOST_LISTED).map(render), more];
}

function originFacts(memory) {
  const citations = memory.cites.map((cite) => (cite.lines ? `${cite.file}:${cite.lines}` : cite.file));
  return factList([
    ["Tags", memory.tags.map((tag) => h("a.badge", { href: href("memories", { tag }) }, tag))],
    ["Keywords", memory.keywords.join(", ")],
    ["Subject", memory.subject],
    ["Cites", citations.map(asCode)],
    ["Evidence", memory.evidence && `${memory.evidence} (${memory.basis})`],
    ["On the word of", describeAuthority(memory)],
    ["Source", memory.source],
    ["Created", timeAgo(memory.created)],
    ["Updated", timeAgo(memory.updated)],
    ["Expires", timeAgo(memory.expires)],
    ["File", filePath(memory.path)],
    ["See also", h("a", { href: href("activity", { ref: memory.id }) }, "Its history")],
  ]);
}

/** Other people's memories have the authority of an import, though nobody imported them. */
function describeAuthority({ scope, authority, author, origin }) {
  if (scope === "team") return author ? `The team; shared by ${author}` : "The team";
  if (origin) return origin;
  return AUTHORITIES[authority];
}

/** Puts the memory's relations before these facts. They are fetched late, since finding them reads every memory. */
async function addRelations(facts, id, ref) {
  await new Promise((resolve) => setTimeout(resolve, RELATIONS_DELAY_MILLISECONDS));
  const isStillShown = facts.closest(".reader") !== null;
  if (!isStillShown) return;
  const { nodes, edges } = await get("/graph/around", { ref, hints: "false" });

  function otherEnd(edge) {
    const otherId = edge.from === id ? edge.to : edge.from;
    const other = nodes.find((node) => node.id === otherId);
    return h("div", other.kind === "memory" ? memoryLink(other) : other.title);
  }

  const edgesByWording = Object.groupBy(edges, (edge) => describeEdge(edge, id));
  const relations = [];
  for (const [words, group] of Object.entries(edgesByWording)) {
    relations.push([words, h("div", firstFew(group, otherEnd))]);
  }
  facts.prepend(...factList(relations).children);
  const seeAlso = facts.lastElementChild;
  if (edges.length) seeAlso.append("·", h("a", { href: href("graph", { id }) }, "In the graph"));
}
