import { spawn } from "node:child_process";
import { once } from "node:events";

/** Starts Node, and stops it with Ctrl-C when the test ends if it is still running. */
export function startNode(context, cwd, args, env = {}, { program = process.execPath, ...options } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, ...options });
  const said = { stdout: "", all: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (said.stdout += text));
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said.all += text));
  const ended = once(child, "close").then(([code, signal]) => ({ status: code ?? signal, ...said }));

  async function interrupt() {
    child.kill("SIGINT");
    const lastResort = setTimeout(() => child.kill("SIGKILL"), 60_000);
    return ended.finally(() => clearTimeout(lastResort));
  }

  /** Gives what it has said by then, and rejects if it ends first. */
  function says(pattern) {
    return new Promise((resolve, reject) => {
      const look = () => pattern.test(said.all) && resolve({ ...said });
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      ended.then(() => reject(new Error(`${args.join(" ")} ended without saying ${pattern}:\n${said.all}`)));
      look();
    });
  }

  context.onTestFinished(interrupt);
  return { child, ended, interrupt, says };
}
