// @managed@
// Turns OpenCode's plugin callbacks into `crumbs hook @agent@ EVENT`, which answers with text for the model.
// OpenCode skips a file that exports anything but functions, and fails the user's turn when a callback throws.

import { spawn } from "node:child_process"

const [PROGRAM, ...ARGUMENTS] = "@argv@"
const TIMEOUT_MS = 10_000
const OUTPUT_KEPT = 4000
const CHANGING_TOOLS = ["bash", "write", "edit", "multiedit", "apply_patch"]

// The folders that a copy of this file already serves: the user's and a project's may both be loaded.
const SERVED_KEY = Symbol.for("crumbs.served")
globalThis[SERVED_KEY] ??= new Set()
const served = globalThis[SERVED_KEY]

// Resolves to what the hook prints. Any failure gives "".
function runHook(event, payload) {
  const finished = new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true }
    const child = spawn(PROGRAM, [...ARGUMENTS, "hook", "@agent@", event], options)
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("error", () => resolve(""))
    child.on("close", (code) => {
      const output = Buffer.concat(chunks).toString().trim()
      resolve(code === 0 ? output : "")
    })
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })
  return finished.catch(() => "")
}

// Wraps each callback so that it ignores its own errors.
function neverThrowing(callbacks) {
  const wrapped = {}
  for (const [name, callback] of Object.entries(callbacks)) {
    wrapped[name] = (...values) => callback(...values).catch(() => {})
  }
  return wrapped
}

// Notes which message is the agent's latest answer, and how many tokens the context holds with it.
function noteMessage(session, { id, role, summary, tokens }) {
  if (role !== "assistant" || summary) return
  session.answerId = id
  const total = tokens.input + tokens.output + tokens.cache.read + tokens.cache.write
  if (total) session.tokens = total
}

export const Crumbs = async ({ client, directory }) => {
  if (served.has(directory)) return {}
  served.add(directory)
  const sessions = new Map()
  let queue = Promise.resolve("")

  // Returns what is known of a session. One whose creation was not seen has been resumed.
  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, { id, source: "resume" })
    return sessions.get(id)
  }

  // Returns the user's own session, which for a subagent is the one at the top of its parents.
  function rootOf(session) {
    let root = session
    while (root.parent) root = sessionOf(root.parent)
    return root
  }

  // Runs hooks one at a time, in order. OpenCode does not wait for `event`, so `dispose` waits for what is left.
  function send(event, session, fields = {}) {
    const payload = {
      session_id: rootOf(session).id,
      agent_id: session.parent ? session.id : undefined,
      agent_type: session.agent,
      cwd: directory,
      tokens: session.tokens,
      window: session.window,
      ...fields,
    }
    queue = queue.then(() => runHook(event, payload))
    return queue
  }

  async function start(session) {
    if (session.source === "resume") {
      const found = await client.session.get({ path: { id: session.id } }).catch(() => undefined)
      session.parent = found?.data?.parentID
      session.agent = found?.data?.agent
    }
    return send("session.created", session, { source: session.source })
  }

  // Asks for the start context once. The system prompt is built anew for each request, and the same text keeps the
  // provider's cache warm.
  function startContext(session) {
    session.context ??= start(session)
    return session.context
  }

  // Throwing here is how a plugin refuses a call. The model gets the error's message as the tool's result.
  async function refuseIfRuledOut({ tool, sessionID }, { args }) {
    if (!CHANGING_TOOLS.includes(tool)) return
    const { filePath, command, workdir, patchText } = args ?? {}
    const refusal = await send("tool.execute.before", sessionOf(sessionID), {
      tool_name: tool,
      tool_input: { filePath, command, workdir, patchText },
    })
    if (refusal) throw new Error(refusal)
  }

  const callbacks = neverThrowing({
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = sessionOf(sessionID)
      session.model = message.model?.modelID
      session.reply = ""
      await startContext(session)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const text = await send("chat.message", session, { prompt })
      const lastId = parts.at(-1)?.id
      if (!text || !lastId) return
      // A part without its three ids fails the turn.
      parts.push({ id: `${lastId}c`, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },

    async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
      if (!sessionID) return
      const session = sessionOf(sessionID)
      // Titles come from another model, whose window does not count.
      if (model?.id === session.model) session.window = model?.limit?.context
      const text = await startContext(session)
      if (text) system.push(text)
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      // An MCP tool's result has no such text, and the tool touches no file that we could name.
      if (typeof result?.output !== "string") return
      const { filePath, path, command, patchText } = args ?? {}
      const text = await send("tool.execute.after", sessionOf(sessionID), {
        tool_name: tool,
        tool_input: { filePath, path, command, patchText },
        exit_code: result.metadata?.exit,
        output: result.output.slice(-OUTPUT_KEPT),
      })
      if (text) result.output += `\n\n${text}`
    },

    async "experimental.session.compacting"({ sessionID }) {
      await send("experimental.session.compacting", sessionOf(sessionID))
    },

    async event({ event: { type, properties } }) {
      const { info, part, sessionID } = properties
      if (type === "session.created") {
        const created = sessionOf(info.id)
        created.source = "startup"
        created.parent = info.parentID
        created.agent = info.agent
      }
      const session = sessions.get(sessionID ?? info?.sessionID ?? part?.sessionID)
      if (!session?.context) return // crumbs has not been told of this session's start.

      if (type === "message.updated") {
        noteMessage(session, info)
      } else if (type === "message.part.updated") {
        if (part.type === "text" && part.messageID === session.answerId) session.reply = part.text
      } else if (type === "session.compacted") {
        session.tokens = 0
        session.context = send(type, session)
      } else if (type === "session.idle") {
        const message = await send(type, session, { last_assistant_message: session.reply })
        if (message) await client.tui.showToast({ body: { message, variant: "info" } })
      }
    },

    async dispose() {
      served.delete(directory)
      for (const session of sessions.values()) {
        if (session.context && !session.parent) send("dispose", session)
      }
      await queue
    },
  })
  return { ...callbacks, "tool.execute.before": refuseIfRuledOut }
}
