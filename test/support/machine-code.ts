// Runs a script with its machine code, and gives what it printed.
import { createContext, runInContext } from "node:vm";
import { startBareBoard } from "../../host/boards/virtual/bare-board.ts";
import { Native } from "../../host/boards/virtual/node/native/index.ts";
import { runOnEspruinoArm } from "./espruino-arm.ts";
import { TestClock } from "./simulated/clock.ts";

export type Processor = "core" | "rp2040" | "stm32";

/** The bare core needs no firmware, and so has no tag. */
export const PROCESSORS = [
  { processor: "core", tags: [] },
  { processor: "rp2040", tags: ["espruino-rp2040"] },
  { processor: "stm32", tags: ["espruino-arm"] },
] as const;

export async function runMachineCode(program, processor: Processor): Promise<string> {
  return { core: onCore, rp2040: onRp2040, stm32: onStm32 }[processor](program);
}

function onCore({ code, machine }) {
  const lines = [];
  const E = { clip: (value, min, max) => Math.min(Math.max(value, min), max) };
  const btoa = (data) => Buffer.from(data, "latin1").toString("base64");
  const context = createContext({ print: (line) => lines.push(line), E, btoa });
  const native = new Native(context);
  context.chipdevs = { machine: native.place(machine) };
  runInContext(code, context);
  if (native.crash) throw native.crash;
  return lines.join("\n");
}

const END = "-- end --";

async function onRp2040({ code, machine }) {
  const clock = new TestClock();
  let printed = "";
  // USB takes a moment to come up, and only runs when a timer does.
  const delayed = `setInterval(getTime,20);setTimeout(function(){print("");${code};print("${END}")},300)`;
  const program = { code: delayed, machine };
  const board = await startBareBoard({ interpreter: "rp2040", clock, program }, (text) => (printed += text));
  try {
    for (let turns = 0; turns < 600 && !printed.includes(END) && !printed.includes("Uncaught"); turns++)
      await clock.pass(0.1);
  } finally {
    await board.close();
  }
  if (!printed.includes(END)) throw new Error(`the chip stopped after printing: ${printed}`);
  return printed
    .split("\r\n")
    .filter((line) => /^[[{]/.test(line))
    .join("\n");
}

/** Its Storage cannot be written, so the code runs from RAM. */
function onStm32({ code, machine }) {
  const bytes = `var machineBytes=E.toFlatString(atob("${Buffer.from(machine).toString("base64")}"))`;
  return runOnEspruinoArm(`${bytes},chipdevs={machine:E.getAddressOf(machineBytes,true)};${code}`);
}
