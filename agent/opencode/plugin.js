// Assent's plugin for OpenCode. `assent connect opencode` writes this file, and `assent disconnect opencode` removes it.
// It passes OpenCode's hooks to the assent program, and that program's requests to OpenCode. It opens no port.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const installed = {};

const EVENTS = /^(permission\.|question\.|session\.(created|updated|deleted|status|error)$)/;
// Assent puts this line before a command that a person must approve. The rule has no wildcard, or else
// it would also match, and so ask about, commands that the user has forbidden.
const MARKED = "ASSENT_ASKS=1 true";

/** Returns permissions with a last rule that asks about marked commands. If the shell is forbidden altogether, they stay as they are. */
function askAboutMarked(permission = {}) {
  const all = typeof permission === "string" ? { "*": permission } : permission;
  const shell = all.bash ?? all["*"];
  if (shell === "deny" || (shell?.["*"] === "deny" && Object.keys(shell).length === 1)) return permission;
  // OpenCode takes the last rule that matches, and matches a tool's name with wildcards. The second star keeps
  // this rule from replacing one that the user has under "bash*".
  return { ...all, "bash**": { [MARKED]: "ask" } };
}

/** Starts the assent program, and returns a function that sends it a message and waits for its reply. */
function start({ client, directory, worktree }, onEnd) {
  const child = spawn(installed.program, ["hook", "opencode", "--home", installed.home], { stdio: ["pipe", "pipe", "ignore"], detached: true });
  const waiting = new Map();
  let sent = 0;
  let ready = false;
  const write = (line) => child.stdin.write(JSON.stringify(line) + "\n");
  const end = () => {
    onEnd();
    // If Assent has been removed, OpenCode goes on. If Assent ends in the middle of a check, that one call is refused.
    for (const resolve of waiting.values()) resolve(ready ? { refusal: "Assent ended while it checked this call." } : {});
  };
  child.on("error", end).on("close", end).unref();
  child.stdin.on("error", () => undefined);
  createInterface({ input: child.stdout }).on("line", async (text) => {
    const line = JSON.parse(text);
    ready = true;
    if (line.url) {
      const result = await client._client.post({ url: line.url, body: line.body }).catch(() => undefined);
      write({ type: "response", id: line.id, status: result?.response?.status });
    } else {
      waiting.get(line.id)?.(line);
      waiting.delete(line.id);
    }
  });
  write({ type: "start", properties: { directory, worktree } });
  return {
    tell: (type, properties) => write({ type, properties }),
    ask: (type, properties) => new Promise((resolve) => {
      waiting.set(++sent, resolve);
      write({ type, id: sent, properties });
    }),
    close: () => child.stdin.end(),
  };
}

export const Assent = async (context) => {
  let running;
  const assent = () => (running ??= start(context, () => (running = undefined)));
  const check = async (type, properties) => {
    const reply = await assent().ask(type, properties);
    if (reply.refusal) throw new Error(reply.refusal);
    return reply;
  };
  await check("ready", {});
  return {
    config: async (config) => {
      config.permission = askAboutMarked(config.permission);
      for (const agent of Object.values(config.agent ?? {})) {
        if (agent.permission?.bash ?? agent.permission?.["*"]) agent.permission = askAboutMarked(agent.permission);
      }
    },
    event: async ({ event }) => {
      if (EVENTS.test(event.type)) running?.tell(event.type, { ...event.properties, at: Date.now() });
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      assent().tell("chat.message", { sessionID, agent: message.agent, model: message.model, text: text.join("\n") });
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => running?.tell("text.complete", { sessionID, text }),
    "tool.execute.before": async (call, { args }) => {
      const { command } = await check("tool.execute.before", { ...call, args });
      if (command) args.command = command;
    },
    "shell.env": async (call) => void (call.callID && (await check("shell.env", call))),
    dispose: async () => running?.close(),
  };
};
