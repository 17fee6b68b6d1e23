import { fork } from "node:child_process";
import { once } from "node:events";
import { UserError } from "../../../runtime/errors.ts";
import { packageFile } from "../../support/package-files.ts";
import type { VirtualBoard, VirtualBoardOptions } from "./board.ts";
import { connectControls } from "./controls.ts";

/** The one message that a board's process sends. */
export type Started = Pick<VirtualBoard, "address" | "controlAddress" | "interpreter"> | { readonly problem: string };

/** Starts a virtual board in a process of its own, which ends with this one. */
export async function spawnVirtualBoard(options: Omit<VirtualBoardOptions, "clock"> = {}): Promise<VirtualBoard> {
  const child = fork(packageFile("dist/host/boards/virtual/process.js"), { execArgv: [], serialization: "advanced" });
  const exited = once(child, "exit");
  child.send(options);
  const died = exited.then((): [Started] => [{ problem: "the virtual board's process ended as it started" }]);
  const [started] = (await Promise.race([once(child, "message"), died])) as [Started];

  async function stop(): Promise<void> {
    if (child.connected) child.disconnect();
    await exited;
  }

  if ("problem" in started) {
    await stop();
    throw new UserError(started.problem);
  }
  const controls = await connectControls(started.controlAddress);
  return { ...controls, ...started, close: () => controls.close().then(stop) };
}
