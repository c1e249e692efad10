// Shows which agents are wired to crumbs, whether their hooks run, and what `crumbs doctor` finds.

import { get, post } from "../lib/api.js";
import { button, dialog, toast } from "../lib/controls.js";
import { patch } from "../lib/diff.js";
import { h } from "../lib/dom.js";
import { agentTitle, capitalize, timeAgo, withCode } from "../lib/format.js";
import { badge, filePath, listSection, page, row } from "../lib/parts.js";
import { refresh } from "../lib/router.js";

export default async function agentsView() {
  const { agents, findings } = await get("/doctor");
  const present = agents.filter(isOnThisMachine);
  const absent = agents.filter((agent) => !isOnThisMachine(agent));
  const problems = findings.filter((finding) => finding.level !== "ok");
  return page(
    "Agents",
    "Installing edits only crumbs' own entries in an agent's settings, and shows you the change first.",
    null,
    listSection("On this machine", present, agentRow),
    listSection("To put right", problems, findingRow),
    listSection("Not detected", absent, agentRow),
  );
}

function isOnThisMachine(agent) {
  return Boolean(agent.wired || agent.detected || lastHookRun(agent));
}

function lastHookRun(agent) {
  const timestamps = Object.values(agent.hooks).filter(Boolean);
  return timestamps.sort().at(-1);
}

function agentRow(agent) {
  const wiring = describeWiring(agent);
  const hooks = describeHooks(agent);
  const state = wiring || hooks ? h("p.muted", wiring, hooks) : null;
  return row([h("strong", agentTitle(agent.agent)), state], wiringBadge(agent), agentButtons(agent));
}

function describeWiring(agent) {
  if (!agent.wired) return null;
  const places = agent.scopes.map((scope) => (scope === "local" ? "this project" : "all projects"));
  return `Wired for ${places.join(" and ")}. `;
}

function describeHooks(agent) {
  const lastRun = lastHookRun(agent);
  if (lastRun) return ["A hook last ran ", timeAgo(lastRun), "."];
  const hasHooks = agent.wired && Object.keys(agent.hooks).length > 0;
  return hasHooks ? "No hook has run yet." : null;
}

function wiringBadge({ wired, outdated, detected }) {
  if (wired && outdated) return badge("outdated", "warn");
  if (wired) return badge("wired", "good");
  return detected ? badge("not wired", "warn") : null;
}

function agentButtons(agent) {
  function actionButton(action, text, look) {
    const attributes = { look, "aria-label": `${text} ${agentTitle(agent.agent)}` };
    return button(text, () => showPlan(action, text, agent), attributes);
  }

  const installLook = agent.detected ? "primary" : "quiet";
  if (!agent.wired) return [actionButton("install", "Install", installLook)];
  return [
    agent.outdated && actionButton("install", "Update", installLook),
    actionButton("uninstall", "Uninstall", "quiet"),
  ];
}

function findingRow({ level, area, message, path }) {
  const title = h("strong", capitalize(agentTitle(area)));
  const text = h("p.muted", withCode(capitalize(message)), path && [" ", filePath(path)]);
  return row([title, text], badge(level, level === "problem" ? "bad" : "warn"));
}

/** Shows what `action`, "install" or "uninstall", would change, and does it once the user agrees. */
async function showPlan(action, buttonText, { agent, scopes }) {
  const isLocal = scopes.length > 0 && !scopes.includes("user");
  const values = { agents: [agent], local: isLocal };
  const plan = await post(`/${action}`, { ...values, dry_run: true });

  async function carryOut() {
    const result = await post(`/${action}`, values);
    const manualSteps = leftForUser(result);
    if (manualSteps.length) dialog("Left for you to do", manualSteps);
    else toast(`${agentTitle(agent)} is ${action === "install" ? "wired" : "no longer wired"}.`);
    refresh();
  }

  dialog(`${buttonText} ${agentTitle(agent)}`, changedFiles(plan).map(fileChange), buttonText, carryOut);
}

function changedFiles(result) {
  const files = result.agents.flatMap((agent) => agent.files);
  return files.filter((file) => file.action !== "unchanged");
}

function leftForUser(result) {
  const refusedFiles = changedFiles(result).filter((file) => file.reason);
  const notes = result.agents.flatMap((agent) => agent.notes);
  return [...refusedFiles.map(fileChange), ...notes.map((note) => h("p", withCode(note)))];
}

function fileChange({ path, action, diff, reason, snippet }) {
  const summary = h("summary", badge(action, action === "refused" ? "bad" : null), " ", filePath(path));
  const notice = reason && h("p.notice", withCode(capitalize(reason)));
  const change = snippet ? h("pre", snippet) : patch(diff);
  return h("details", { open: Boolean(reason) }, summary, h(".stack", notice, change));
}
