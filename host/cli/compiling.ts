import { setFlagsFromString } from "node:v8";

/** Bytes of code that a function runs before V8 optimises it. Only the V8 of Node 20 has this flag. */
const BUDGET = { usual: 66 * 1024, sparing: 1_000_000 };

function optimise(isSparing: boolean): void {
  setFlagsFromString(isSparing ? "--no-turbo-inlining" : "--turbo-inlining");
  if (process.versions.node.startsWith("20."))
    setFlagsFromString(`--interrupt-budget=${isSparing ? BUDGET.sparing : BUDGET.usual}`);
}

/** For a command that compiles and then ends. Call it before the command's own modules are loaded. */
export async function prepareToCompile(): Promise<void> {
  // Compiling is over before most optimised code repays its making, which would take the bundler's core.
  optimise(true);
  (await import("../build/background-bundler.ts")).warmBundler();
}

/** A rehearsal of machine code is one hot loop, and the bundler no longer needs its core. */
export function prepareToRehearse(): void {
  optimise(false);
}
